package io.github.asyncapikafka.internal.binding;

import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.container.HiddenSettings;
import io.github.asyncapikafka.internal.container.OtherTopics;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.KotlinDetector;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistrar;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.config.MultiMethodKafkaListenerEndpoint;
import org.springframework.kafka.listener.adapter.AdapterUtils;
import org.springframework.kafka.retrytopic.RetryTopicConfigurer;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.util.ClassUtils;

/**
 * A {@code @KafkaListener} on its way to being registered.
 *
 * @param endpoint its endpoint, with placeholders resolved
 * @param processor applies the annotation to an endpoint
 * @param registrar where endpoints are registered
 * @param factory the container factory that it names
 * @param defaultFactoryName the bean to use when it names none
 */
record AnnotatedListener(MethodKafkaListenerEndpoint<?, ?> endpoint, RetryTopicConfigurer.EndpointProcessor processor,
		KafkaListenerEndpointRegistrar registrar, @Nullable KafkaListenerContainerFactory<?> factory,
		String defaultFactoryName) {

	String id() {
		return Objects.requireNonNull(this.endpoint.getId());
	}

	String name() {
		String type = ClassUtils.getShortName(AopUtils.getTargetClass(this.endpoint.getBean()));
		return (this.endpoint instanceof MultiMethodKafkaListenerEndpoint) ? type
				: type + "." + this.endpoint.getMethod().getName();
	}

	List<Method> methods() {
		return (this.endpoint instanceof MultiMethodKafkaListenerEndpoint<?, ?> multi) ? multi.getMethods()
				: List.of(this.endpoint.getMethod());
	}

	List<String> topics() {
		return Stream
			.concat(this.endpoint.getTopics().stream(), partitions(this.endpoint).map(TopicPartitionOffset::getTopic))
			.distinct()
			.toList();
	}

	boolean isAsync() {
		return methods().stream()
			.anyMatch((method) -> AdapterUtils.isAsyncReply(method.getReturnType())
					|| KotlinDetector.isSuspendingFunction(method));
	}

	KafkaListenerContainerFactory<?> resolveFactory(BeanFactory beanFactory) {
		KafkaListenerContainerFactory<?> factory = (this.factory != null) ? this.factory
				: HiddenSettings.defaultFactory(this.registrar);
		return (factory != null) ? factory
				: beanFactory.getBean(this.defaultFactoryName, KafkaListenerContainerFactory.class);
	}

	/**
	 * Make a blank endpoint the listener's, for some of its topics.
	 */
	<E extends MethodKafkaListenerEndpoint<?, ?>> E copyTo(E blank, Collection<String> topics) {
		blank.setMethod(this.endpoint.getMethod());
		blank.setId(id());
		this.processor.accept(blank);
		keepOnly(blank, topics);
		return blank;
	}

	/**
	 * Return the same listener as one of its own, for its topics without error topics.
	 */
	AnnotatedListener otherTopics(Collection<String> topics, String groupId) {
		MethodKafkaListenerEndpoint<?, ?> copy = (this.endpoint instanceof MultiMethodKafkaListenerEndpoint<?, ?> multi)
				? new MultiMethodKafkaListenerEndpoint<>(multi.getMethods(), multi.getDefaultMethod(), multi.getBean())
				: new MethodKafkaListenerEndpoint<>();
		copy.setMethod(this.endpoint.getMethod());
		RetryTopicConfigurer.EndpointProcessor narrowing = this.processor.andThen((endpoint) -> {
			keepOnly(endpoint, topics);
			endpoint.setGroupId(groupId);
			endpoint.setGroup(null);
		})::accept;
		copy.setId(id() + OtherTopics.SUFFIX);
		narrowing.accept(copy);
		return new AnnotatedListener(copy, narrowing, this.registrar, this.factory, this.defaultFactoryName);
	}

	private static void keepOnly(MethodKafkaListenerEndpoint<?, ?> endpoint, Collection<String> topics) {
		endpoint.setTopicPartitions(partitions(endpoint).filter((partition) -> topics.contains(partition.getTopic()))
			.toArray(TopicPartitionOffset[]::new));
		endpoint.setTopics(endpoint.getTopics().stream().filter(topics::contains).toArray(String[]::new));
	}

	boolean assignsPartitions() {
		return partitions(this.endpoint).findAny().isPresent();
	}

	private static Stream<TopicPartitionOffset> partitions(MethodKafkaListenerEndpoint<?, ?> endpoint) {
		return Stream.ofNullable(endpoint.getTopicPartitionsToAssign()).flatMap(Stream::of);
	}

}
