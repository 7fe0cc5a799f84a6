package io.github.asyncapikafka.benchmark;

import java.util.List;
import java.util.function.Supplier;

import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.context.ApplicationContext;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.retrytopic.TopicSuffixingStrategy;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.util.function.SingletonSupplier;

/**
 * The contenders' listeners, which differ in nothing but {@code @RetryableTopic}.
 */
final class Listeners {

	private Listeners() {
	}

	static Object create(Contender contender, Style style, Base base) {
		return switch (style) {
			case TEXT -> contender.isStock() ? new StockText(base) : new Text(base);
			case JSON -> contender.isStock() ? new StockJson(base) : new Json(base);
			case MANUAL -> contender.isStock() ? new StockManual(base) : new Manual(base);
			case BATCH, NAMING_BATCH -> new Batch(base, style == Style.NAMING_BATCH);
			case SENDING -> new Sending(base);
			case SENDING_BATCH -> new SendingBatch(base);
			case COPYING -> Copying.of(base);
			case COPYING_BATCH -> new CopyingBatch(base, Copying.of(base));
		};
	}

	enum Style {

		TEXT, JSON, MANUAL, BATCH, NAMING_BATCH, SENDING, SENDING_BATCH, COPYING, COPYING_BATCH;

		boolean isBatch() {
			return this == BATCH || this == NAMING_BATCH || this == SENDING_BATCH || this == COPYING_BATCH;
		}

		boolean isTransactional() {
			return this == SENDING || this == SENDING_BATCH || this == COPYING || this == COPYING_BATCH;
		}

	}

	public record Base(String topic, String group, Workload workload, ApplicationContext context) {

		@SuppressWarnings("unchecked")
		void send(String order) {
			this.context.getBean("kafkaTemplate", KafkaTemplate.class).send(this.group + ".out", order);
		}

	}

	public record Batch(Base base, boolean names) {

		@Listens
		public void handle(List<String> orders) {
			for (int i = 0; i < orders.size(); i++) {
				try {
					this.base.workload().handle(Payloads.id(orders.get(i)));
				}
				catch (IllegalStateException ex) {
					throw this.names ? new BatchListenerFailedException("Declined", ex, i) : ex;
				}
			}
		}

	}

	public record Sending(Base base) {

		@Listens
		public void handle(String order) {
			this.base.send(order);
			this.base.workload().handle(Payloads.id(order));
		}

	}

	/**
	 * Sends each record on with its key, as Kafka Streams does.
	 */
	public record Copying(Base base, String output, int outputs, Supplier<KafkaTemplate<String, String>> template) {

		@SuppressWarnings("unchecked")
		static Copying of(Base base) {
			return new Copying(base, base.group() + ".out",
					base.context().getEnvironment().getRequiredProperty("outputs", Integer.class), SingletonSupplier
						.of(() -> (KafkaTemplate<String, String>) base.context().getBean("kafkaTemplate")));
		}

		@Listens
		public void handle(ConsumerRecord<String, String> record) {
			for (int i = 0; i < this.outputs; i++) {
				this.template.get().send(this.output, record.key(), record.value());
			}
			this.base.workload().handle(Payloads.id(record.value()));
		}

	}

	public record CopyingBatch(Base base, Copying each) {

		@Listens
		public void handle(List<ConsumerRecord<String, String>> records) {
			records.forEach(this.each::handle);
		}

	}

	public record SendingBatch(Base base) {

		@Listens
		public void handle(List<String> orders) {
			orders.forEach(new Sending(this.base)::handle);
		}

	}

	@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
	@KafkaListener(topics = "#{__listener.base().topic()}", groupId = "#{__listener.base().group()}")
	@interface Listens {

	}

	@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
	@RetryableTopic(attempts = "${attempts}",
			backOff = @BackOff(delayString = "${delay}", multiplierString = "${multiplier}"),
			autoCreateTopics = "false", retryTopicSuffix = ".${run}.retry", dltTopicSuffix = ".${run}.dlq",
			topicSuffixingStrategy = TopicSuffixingStrategy.SUFFIX_WITH_INDEX_VALUE)
	@interface Retries {

	}

	public record Text(Base base) {

		@Listens
		public void handle(String order) {
			this.base.workload().handle(Payloads.id(order));
		}

	}

	public record StockText(Base base) {

		@Retries
		@Listens
		public void handle(String order) {
			this.base.workload().handle(Payloads.id(order));
		}

	}

	public record Json(Base base) {

		@Listens
		public void handle(Payloads.Order order) {
			this.base.workload().handle(order.id());
		}

	}

	public record StockJson(Base base) {

		@Retries
		@Listens
		public void handle(Payloads.Order order) {
			this.base.workload().handle(order.id());
		}

	}

	public record Manual(Base base) {

		@Listens
		public void handle(String order, Acknowledgment acknowledgment) {
			this.base.workload().handle(Payloads.id(order));
			acknowledgment.acknowledge();
		}

	}

	public record StockManual(Base base) {

		@Retries
		@Listens
		public void handle(String order, Acknowledgment acknowledgment) {
			this.base.workload().handle(Payloads.id(order));
			acknowledgment.acknowledge();
		}

	}

}
