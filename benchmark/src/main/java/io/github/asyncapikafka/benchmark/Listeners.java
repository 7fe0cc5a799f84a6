package io.github.asyncapikafka.benchmark;

import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.retrytopic.TopicSuffixingStrategy;
import org.springframework.kafka.support.Acknowledgment;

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
		};
	}

	enum Style {

		TEXT, JSON, MANUAL

	}

	public record Base(String topic, String group, Workload workload) {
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
