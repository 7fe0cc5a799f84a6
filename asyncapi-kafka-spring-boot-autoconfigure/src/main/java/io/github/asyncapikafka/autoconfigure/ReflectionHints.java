package io.github.asyncapikafka.autoconfigure;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.action.ReplayConsumer;
import io.github.asyncapikafka.internal.binding.RetryConfigurations;
import io.github.asyncapikafka.internal.consumer.SettlingConsumer;
import io.github.asyncapikafka.internal.container.HiddenSettings;
import io.github.asyncapikafka.internal.container.PermitHolder;
import io.github.asyncapikafka.internal.forward.ClientErrors;
import io.github.asyncapikafka.internal.index.SelectiveConsumer;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.util.ReflectionUtils;

/**
 * Tells a native image of what the starter reaches by name.
 */
class ReflectionHints implements RuntimeHintsRegistrar, BeanRegistrationAotProcessor {

	@Override
	public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
		new HiddenSettings().registerHints(hints, classLoader);
		hints.reflection().registerField(RetryConfigurations.MAX_ATTEMPTS);
		hints.reflection()
			.registerType(KafkaAdmin.class,
					(type) -> type.withMethod("getCreateOrModifyTopic", List.of(), ExecutableMode.INVOKE));
		// Consumers are proxies, which find the methods of these classes by name
		Stream
			.of(Consumer.class, SettlingConsumer.class, PermitHolder.class, SelectiveConsumer.class,
					ReplayConsumer.class)
			.flatMap((type) -> Stream.of(type.getMethods()))
			.forEach((method) -> hints.reflection().registerMethod(method, ExecutableMode.INVOKE));
		ClientErrors.reflectedTypes()
			.forEach((type) -> hints.reflection()
				.registerTypeIfPresent(classLoader, type, MemberCategory.INVOKE_PUBLIC_METHODS));
		// The dead-letter page
		Stream.of("html", "css", "js")
			.forEach((type) -> hints.resources().registerPattern("io/github/asyncapikafka/internal/page/*." + type));
	}

	/** Unlike a listener's method, a {@link DltHandler} gets no hint from Spring. */
	@Override
	public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
		List<Method> handlers = Stream.of(ReflectionUtils.getUniqueDeclaredMethods(bean.getBeanClass()))
			.filter((method) -> AnnotatedElementUtils.hasAnnotation(method, DltHandler.class))
			.toList();
		return handlers.isEmpty() ? null : (generation, code) -> handlers.forEach(
				(method) -> generation.getRuntimeHints().reflection().registerMethod(method, ExecutableMode.INVOKE));
	}

}
