package io.github.asyncapikafka.autoconfigure;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.KafkaListenerAnnotationBeanPostProcessor.AnnotationEnhancer;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.annotation.TopicPartition;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.retrytopic.DltStrategy;
import org.springframework.kafka.retrytopic.ExceptionBasedDltDestination;
import org.springframework.kafka.retrytopic.RetryTopicComponentFactory;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationBuilder;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationSupport;
import org.springframework.kafka.retrytopic.RetryTopicNamesProviderFactory;
import org.springframework.kafka.retrytopic.SameIntervalTopicReuseStrategy;
import org.springframework.kafka.retrytopic.SuffixingRetryTopicNamesProviderFactory.SuffixingRetryTopicNamesProvider;
import org.springframework.kafka.retrytopic.TopicSuffixingStrategy;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Applications that use plain Spring Kafka, and have no document yet.
 */
final class Adopters {

	private Adopters() {
	}

	record Order() {
	}

	record Refund() {
	}

	static class Billing {

		@RetryableTopic(attempts = "3", backOff = @BackOff(delay = 3000, multiplier = 2),
				exclude = IllegalArgumentException.class)
		@KafkaListener(topics = "shop.orders", groupId = "billing")
		void bill(String order) {
		}

	}

	static class Plain {

		@KafkaListener(topics = "123", groupId = "#{environment['group']}")
		void on(String value) {
		}

	}

	@Import(Events.class)
	static class Namings {

		@RetryableTopic(attempts = "4")
		@KafkaListener(id = "fixer", topics = "fixed")
		void fixed(String value) {
		}

		@RetryableTopic(backOff = @BackOff(delay = 500, multiplier = 3),
				topicSuffixingStrategy = TopicSuffixingStrategy.SUFFIX_WITH_INDEX_VALUE)
		@KafkaListener(id = "indexed", idIsGroup = false, topics = "index")
		void byIndex(String value) {
		}

		@RetryableTopic(attempts = "6", backOff = @BackOff(multiplier = 2, maxDelay = 2000), timeout = "60000")
		@KafkaListener(topics = "capped", groupId = "c")
		void capped(String value) {
		}

		@RetryableTopic(attempts = "1")
		@KafkaListener(topics = "once")
		void once(String value) {
		}

		@RetryableTopic(attempts = "${app.attempts:2}", backOff = @BackOff(delayString = "1m"),
				retryTopicSuffix = ".again", dltTopicSuffix = ".DEAD")
		@KafkaListener(topics = { "${app.topic}", "returns" }, groupId = "${app.group}")
		void several(String value) {
		}

		@KafkaListener(topics = "batches", batch = "true")
		void batch(List<ConsumerRecord<String, Order>> records) {
		}

	}

	@RetryableTopic
	@KafkaListener(topics = "events", groupId = "audit")
	static class Events {

		@KafkaHandler
		void placed(@Header(KafkaHeaders.RECEIVED_KEY) Refund key, Order order) {
		}

		@KafkaHandler
		void refunded(Message<Refund> refund) {
		}

		@KafkaHandler(isDefault = true)
		void unknown(Object value) {
		}

	}

	static class Configured {

		@Bean
		RetryTopicConfiguration retries(KafkaTemplate<?, ?> template) {
			return RetryTopicConfigurationBuilder.newInstance()
				.maxAttempts(5)
				.exponentialBackoff(1000, 2, 2000)
				.sameIntervalTopicReuseStrategy(SameIntervalTopicReuseStrategy.MULTIPLE_TOPICS)
				.excludeTopic("excluded")
				.retryOn(IOException.class)
				.create(template);
		}

		@KafkaListener(topics = "first", groupId = "g")
		@KafkaListener(topics = "second")
		void repeated(String value) {
		}

		// Long enough that two draws are never the same
		@RetryableTopic(attempts = "4", backOff = @BackOff(delayString = "100d", jitterString = "50d"),
				topicSuffixingStrategy = TopicSuffixingStrategy.SUFFIX_WITH_INDEX_VALUE)
		@KafkaListener(topics = "jittered", groupId = "g")
		void jittered(String value) {
		}

		@KafkaListener(topics = { "third", "excluded" }, groupId = "g")
		void notCovered(String value) {
		}

	}

	static class OwnNames extends RetryTopicConfigurationSupport {

		@Override
		protected RetryTopicComponentFactory createComponentFactory() {
			return new RetryTopicComponentFactory() {

				@Override
				public RetryTopicNamesProviderFactory retryTopicNamesProviderFactory() {
					return (destination) -> new SuffixingRetryTopicNamesProvider(destination) {

						@Override
						public String getTopicName(String topic) {
							return (destination.isMainEndpoint() ? "" : "errors.") + super.getTopicName(topic);
						}

					};
				}

			};
		}

		@Bean
		static ThreadPoolTaskScheduler scheduler() {
			return new ThreadPoolTaskScheduler();
		}

		@Bean
		static Billing billing() {
			return new Billing();
		}

	}

	static class Oddities {

		@Bean
		DefaultErrorHandler errorHandler() {
			return new DefaultErrorHandler();
		}

		@Bean
		RetryTopicConfiguration drawn(KafkaTemplate<?, ?> template) {
			return RetryTopicConfigurationBuilder.newInstance()
				.maxAttempts(2)
				.customBackoff(() -> () -> ThreadLocalRandom.current().nextLong(100_000_000) * 2 + 1)
				.useSingleTopicForSameIntervals()
				.includeTopic("draws")
				.notRetryOn(List.of(IOException.class, ArithmeticException.class))
				.create(template);
		}

		@KafkaListener(topics = "draws", groupId = "g")
		void random(String value) {
		}

		@RetryableTopic
		@KafkaListener(topics = "orders", groupId = "a")
		void aBill(String value) {
		}

		@RetryableTopic(numPartitions = "2")
		@KafkaListener(topics = "orders", groupId = "b")
		void bShip(String value) {
		}

		@KafkaListener(topics = "orders-dlt", groupId = "g")
		void deadLetters(String value) {
		}

		@KafkaListener(topics = "prices", groupId = "cache-#{T(java.util.UUID).randomUUID()}")
		void broadcast(String value) {
		}

		@KafkaListener(topics = "replies-#{T(java.util.UUID).randomUUID()}")
		void replies(String value) {
		}

		@KafkaListener(topicPattern = "logs\\..*\nchannels: 1")
		void pattern(String value) {
		}

		@RetryableTopic(attempts = "200",
				sameIntervalTopicReuseStrategy = SameIntervalTopicReuseStrategy.MULTIPLE_TOPICS)
		@KafkaListener(topics = "endless", groupId = "g")
		void endless(String value) {
		}

		@RetryableTopic(dltStrategy = DltStrategy.NO_DLT, backOff = @BackOff(delayString = "10d"))
		@KafkaListener(topics = "drops", groupId = "g")
		void dropping(String value) {
		}

		@RetryableTopic(backOff = @BackOff(multiplier = 2, jitter = 100))
		@KafkaListener(topics = "j1", groupId = "g")
		void jitterByDelay(String value) {
		}

		@RetryableTopic(backOff = @BackOff(delay = 2000, jitterString = "500ms"),
				topicSuffixingStrategy = TopicSuffixingStrategy.SUFFIX_WITH_INDEX_VALUE)
		@KafkaListener(topics = "j2", groupId = "g")
		void jitterByIndex(String value) {
		}

		@RetryableTopic(exclude = IllegalStateException.class, excludeNames = "java.lang.Error", concurrency = "2",
				exceptionBasedDltRouting = @ExceptionBasedDltDestination(suffix = "-io",
						exceptions = IOException.class))
		@KafkaListener(topics = "routes", groupId = "g")
		void routed(String value) {
		}

		@KafkaListener(topicPartitions = @TopicPartition(topic = "both", partitions = "0"), groupId = "g")
		void twice(String value) {
		}

		@KafkaListener(topicPartitions = @TopicPartition(topic = "both", partitions = "1"), groupId = "g")
		void twiceMore(String value) {
		}

	}

	static class Splitting {

		@RetryableTopic
		@KafkaListener(groupId = "g", topicPartitions = { @TopicPartition(topic = "split", partitions = "0"),
				@TopicPartition(topic = "side", partitions = "0") })
		void low(String value) {
		}

		@KafkaListener(topicPartitions = @TopicPartition(topic = "split", partitions = "1"), groupId = "g")
		void high(String value) {
		}

		@RetryableTopic
		@KafkaListener(topicPartitions = @TopicPartition(topic = "whole", partitions = "0-1"), groupId = "g")
		void whole(String value) {
		}

	}

	static class Ledgers {

		@Bean
		NewTopic refundsJournal() {
			return TopicBuilder.name("refunds-journal").build();
		}

		@KafkaListener(topics = { "payments-journal", "drops-dlq" }, groupId = "g")
		void audit(String value) {
		}

		@RetryableTopic
		@KafkaListener(topics = "payments", groupId = "g")
		void pay(String value) {
		}

		@RetryableTopic(attempts = "1")
		@KafkaListener(topics = "refunds", groupId = "a")
		@KafkaListener(topics = "refunds", groupId = "b")
		void refund(String value) {
		}

		@RetryableTopic(attempts = "1", dltStrategy = DltStrategy.NO_DLT)
		@KafkaListener(topics = "drops", groupId = "g")
		void drop(String value) {
		}

		@DltHandler
		void dead(String value) {
		}

	}

	static class Declaring {

		@Bean
		NewTopic mine() {
			return TopicBuilder.name("mine")
				.partitions(6)
				.config("cleanup.policy", "compact,delete")
				.config("retention.ms", "-1")
				.build();
		}

		@Bean
		KafkaAdmin.NewTopics others() {
			return new KafkaAdmin.NewTopics(TopicBuilder.name("mine-dlt").build());
		}

		@RetryableTopic(autoCreateTopics = "false")
		@KafkaListener(topics = "mine", groupId = "g")
		void readMine(String value) {
		}

		@RetryableTopic(numPartitions = "4", replicationFactor = "3")
		@KafkaListener(topics = "theirs", groupId = "g")
		void readTheirs(String value) {
		}

	}

	@Import({ Database.class, Tenant.class, Lists.class })
	@EnableConfigurationProperties(Settings.class)
	static class WithDatabase {

		WithDatabase(Database database) {
		}

		@Bean
		TopicList topics(Settings settings) {
			return new TopicList(settings.getTopics());
		}

		@Bean
		ConcurrentKafkaListenerContainerFactory<?, ?> tenantFactory(Database database) {
			var factory = new ConcurrentKafkaListenerContainerFactory<>();
			factory.getContainerProperties().setGroupId("tenants");
			return factory;
		}

		@Bean
		static AnnotationEnhancer groups() {
			return (attributes, element) -> {
				attributes.replace("groupId", "replace-me", "enhanced");
				return attributes;
			};
		}

		@Bean
		Handler handler() {
			return new HiddenHandler();
		}

	}

	static class Database {

		Database() {
			throw new IllegalStateException("The database must not be opened");
		}

	}

	@ConfigurationProperties("app")
	public static class Settings {

		private List<String> topics = List.of();

		public List<String> getTopics() {
			return this.topics;
		}

		public void setTopics(List<String> topics) {
			this.topics = topics;
		}

	}

	public record TopicList(List<String> names) {
	}

	public static class Tenant {

		Tenant(Database database) {
		}

		public String getTopic() {
			return "tenant-1";
		}

		@KafkaListener(topics = "#{__listener.topic}", containerFactory = "tenantFactory")
		void own(String value) {
		}

	}

	static class Lists {

		Lists() {
			throw new IllegalStateException("The listener must not be created");
		}

		@KafkaListener(topics = "#{@topics.names}", groupId = "g")
		void listed(String value) {
		}

		@KafkaListener(topics = "any", groupId = "replace-me")
		void enhanced(String value) {
		}

	}

	interface Handler {

	}

	static class HiddenHandler implements Handler {

		@KafkaListener(topics = "hidden-by-interface", groupId = "g")
		void accept(String value) {
		}

	}

}
