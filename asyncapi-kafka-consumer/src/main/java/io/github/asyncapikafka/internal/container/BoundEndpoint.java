package io.github.asyncapikafka.internal.container;

import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.call.BatchAdapter;
import io.github.asyncapikafka.internal.call.DeadLetterAdapter;
import io.github.asyncapikafka.internal.call.RecordAdapter;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.expression.BeanResolver;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.config.MultiMethodKafkaListenerEndpoint;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.adapter.HandlerAdapter;
import org.springframework.kafka.listener.adapter.MessagingMessageListenerAdapter;
import org.springframework.kafka.support.converter.BatchMessageConverter;
import org.springframework.kafka.support.converter.MessageConverter;
import org.springframework.kafka.support.converter.RecordMessageConverter;
import org.springframework.messaging.converter.SmartMessageConverter;
import org.springframework.messaging.handler.annotation.support.MessageHandlerMethodFactory;
import org.springframework.util.ReflectionUtils;

/**
 * An endpoint whose adapters are the starter's. It notes the settings that they need,
 * which Spring Kafka's endpoint does not give back.
 */
public final class BoundEndpoint extends MethodKafkaListenerEndpoint<Object, Object> {

	private @Nullable KafkaListenerErrorHandler errorHandler;

	private @Nullable SmartMessageConverter contentTypeConverter;

	@Override
	public void setErrorHandler(KafkaListenerErrorHandler errorHandler) {
		super.setErrorHandler(errorHandler);
		this.errorHandler = errorHandler;
	}

	@Override
	public void setMessagingConverter(SmartMessageConverter converter) {
		this.contentTypeConverter = converter;
	}

	/**
	 * Return a blank endpoint with this one's adapters, for a class's
	 * {@code @KafkaHandler} methods.
	 * @param multi Spring Kafka's endpoint for those methods
	 * @return the endpoint
	 */
	public MethodKafkaListenerEndpoint<?, ?> forHandlersOf(MultiMethodKafkaListenerEndpoint<?, ?> multi) {
		return new MultiMethodKafkaListenerEndpoint<>(multi.getMethods(), multi.getDefaultMethod(), multi.getBean()) {

			@Override
			protected MessagingMessageListenerAdapter<Object, Object> createMessageListenerInstance(
					@Nullable MessageConverter converter) {
				return adapter(this, converter, getBeanResolver());
			}

		};
	}

	@Override
	protected MessagingMessageListenerAdapter<Object, Object> createMessageListenerInstance(
			@Nullable MessageConverter converter) {
		return adapter(this, converter, getBeanResolver());
	}

	/**
	 * Return an adapter for the bean's {@link DltHandler}.
	 * @param factory the listener's container factory
	 * @return the adapter, or {@code null} if the bean has no such method
	 */
	public @Nullable DeadLetterAdapter deadLetterHandler(ConcurrentKafkaListenerContainerFactory<?, ?> factory) {
		Object bean = getBean();
		MessageHandlerMethodFactory methods = Objects.requireNonNull(getMessageHandlerMethodFactory());
		return findDeadLetterHandler(AopUtils.getTargetClass(bean)).map((found) -> {
			Method method = AopUtils.selectInvocableMethod(found, bean.getClass());
			DeadLetterAdapter adapter = new DeadLetterAdapter(bean, method);
			adapter.setHandlerMethod(new HandlerAdapter(methods.createInvocableHandlerMethod(bean, method)));
			convertWith(adapter, HiddenSettings.recordConverter(factory));
			return adapter;
		}).orElse(null);
	}

	public static Optional<Method> findDeadLetterHandler(Class<?> type) {
		return Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type))
			.filter((method) -> !method.isBridge() && AnnotatedElementUtils.hasAnnotation(method, DltHandler.class))
			.findFirst();
	}

	private MessagingMessageListenerAdapter<Object, Object> adapter(MethodKafkaListenerEndpoint<?, ?> endpoint,
			@Nullable MessageConverter converter, @Nullable BeanResolver resolver) {
		MessagingMessageListenerAdapter<Object, Object> adapter = endpoint.isBatchListener()
				? new BatchAdapter(endpoint.getBean(), endpoint.getMethod(), this.errorHandler)
				: new RecordAdapter(endpoint.getBean(), endpoint.getMethod(), this.errorHandler);
		convertWith(adapter, converter);
		if (resolver != null) {
			adapter.setBeanResolver(resolver);
		}
		return adapter;
	}

	private void convertWith(MessagingMessageListenerAdapter<?, ?> adapter, @Nullable MessageConverter converter) {
		if (adapter instanceof BatchAdapter batch) {
			if (converter instanceof BatchMessageConverter batches) {
				batch.setBatchMessageConverter(batches);
			}
		}
		else if (converter instanceof RecordMessageConverter records) {
			adapter.setMessageConverter(records);
		}
		if (this.contentTypeConverter != null) {
			adapter.setMessagingConverter(this.contentTypeConverter);
		}
	}

}
