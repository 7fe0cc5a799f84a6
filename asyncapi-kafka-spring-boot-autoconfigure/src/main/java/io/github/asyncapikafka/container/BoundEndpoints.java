package io.github.asyncapikafka.container;

import org.springframework.expression.BeanResolver;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.config.MultiMethodKafkaListenerEndpoint;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.adapter.MessagingMessageListenerAdapter;
import org.springframework.kafka.support.converter.MessageConverter;
import org.springframework.kafka.support.converter.RecordMessageConverter;
import org.springframework.messaging.converter.SmartMessageConverter;

/**
 * Makes endpoints whose adapters are the starter's.
 *
 * @param errorHandler the listener's {@code errorHandler}, which an endpoint does not
 * give back
 * @param contentTypeConverter its {@code contentTypeConverter}, likewise
 */
public record BoundEndpoints(@Nullable KafkaListenerErrorHandler errorHandler,
		@Nullable SmartMessageConverter contentTypeConverter) {

	public static BoundEndpoints of(java.util.function.Consumer<MethodKafkaListenerEndpoint<?, ?>> annotation) {
		Probe probe = new Probe();
		annotation.accept(probe);
		return new BoundEndpoints(probe.errorHandler, probe.converter);
	}

	/**
	 * Return a blank endpoint for the same methods as another.
	 * @param original the other endpoint
	 * @return the endpoint
	 */
	public MethodKafkaListenerEndpoint<?, ?> like(MethodKafkaListenerEndpoint<?, ?> original) {
		if (original instanceof MultiMethodKafkaListenerEndpoint<?, ?> multi) {
			return new MultiMethodKafkaListenerEndpoint<>(multi.getMethods(), multi.getDefaultMethod(),
					multi.getBean()) {

				@Override
				protected MessagingMessageListenerAdapter<Object, Object> createMessageListenerInstance(
						@Nullable MessageConverter converter) {
					return adapter(this, converter, getBeanResolver());
				}

			};
		}
		MethodKafkaListenerEndpoint<Object, Object> endpoint = new MethodKafkaListenerEndpoint<>() {

			@Override
			protected MessagingMessageListenerAdapter<Object, Object> createMessageListenerInstance(
					@Nullable MessageConverter converter) {
				return adapter(this, converter, getBeanResolver());
			}

		};
		endpoint.setMethod(original.getMethod());
		return endpoint;
	}

	private MessagingMessageListenerAdapter<Object, Object> adapter(MethodKafkaListenerEndpoint<?, ?> endpoint,
			@Nullable MessageConverter converter, @Nullable BeanResolver resolver) {
		RecordAdapter adapter = new RecordAdapter(endpoint.getBean(), endpoint.getMethod(), this.errorHandler);
		if (converter instanceof RecordMessageConverter records) {
			adapter.setMessageConverter(records);
		}
		if (this.contentTypeConverter != null) {
			adapter.setMessagingConverter(this.contentTypeConverter);
		}
		if (resolver != null) {
			adapter.setBeanResolver(resolver);
		}
		return adapter;
	}

	private static final class Probe extends MethodKafkaListenerEndpoint<Object, Object> {

		private @Nullable KafkaListenerErrorHandler errorHandler;

		private @Nullable SmartMessageConverter converter;

		@Override
		public void setErrorHandler(KafkaListenerErrorHandler errorHandler) {
			this.errorHandler = errorHandler;
		}

		@Override
		public void setMessagingConverter(SmartMessageConverter converter) {
			this.converter = converter;
		}

	}

}
