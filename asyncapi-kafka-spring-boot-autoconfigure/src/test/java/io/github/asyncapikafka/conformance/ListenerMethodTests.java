package io.github.asyncapikafka.conformance;

import java.nio.ByteBuffer;
import java.util.List;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.KafkaListenerConfigurer;
import org.springframework.kafka.config.ContainerPostProcessor;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.adapter.ConsumerRecordMetadata;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.support.converter.BatchMessagingMessageConverter;
import org.springframework.kafka.support.converter.StringJacksonJsonMessageConverter;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.validation.Validator;
import org.springframework.validation.annotation.Validated;

import static io.github.asyncapikafka.support.Scenario.text;

/**
 * What a listener's method may take, and how it is chosen, checked and answered for.
 */
@Conformance
class ListenerMethodTests {

	private static final String ORDER = "{\"id\":7}";

	@Test
	@Covers({ "groupId", "listenerInfo" })
	void recordListenerGetsHeadersMetadataAndItsGroup() {
		new Twins().listener(Headers.class)
			.input("a")
			.records("a of key-a in trace-a at orders-0@0, on time true; group billing billing, info about; commit 1");
	}

	@Test
	@Covers({ "groupId", "listenerInfo" })
	void batchListenerGetsListsOfHeaders() {
		new Twins().listener(HeaderLists.class)
			.input("a", "b")
			.batches(
					"[a, b] of [key-a, key-b] at [0, 1] of [orders, orders]; group billing billing, info about; commit 2");
	}

	@Test
	void batchListenerMayTakeMessagesOrThePollsResult() {
		new Twins().listener(Messages.class).input("a", "b").batches("a at 0; b at 1; commit 2");
		new Twins().listener(WholePoll.class).input("a", "b").batches("a b of [orders-0]; commit 2");
	}

	@Test
	void recordHasOnlyTheHeadersThatItWasSentWith() {
		new Twins().input("a")
			.onCall((side,
					call) -> call.records().get(0).headers().forEach((header) -> side.note("header " + header.key())))
			.ignoring("header " + KafkaHeaders.DELIVERY_ATTEMPT)
			.records("call a; header trace; commit 1")
			.batches("call a; header trace; commit 1");
	}

	@Test
	@Covers("deliveryAttemptHeader")
	void attemptsAreCounted() {
		new Twins().properties((side, properties) -> properties.setDeliveryAttemptHeader(true))
			.input("a", "bad")
			.onCall((side,
					call) -> side.note("attempt " + ByteBuffer
						.wrap(call.records().get(0).headers().lastHeader(KafkaHeaders.DELIVERY_ATTEMPT).value())
						.getInt()))
			.failing()
			.records("call a; attempt 1; call bad; attempt 1; call bad; attempt 2; gave up for IllegalStateException");
	}

	@Test
	void tombstoneIsANullPayload() {
		new Twins().listeners(Optionally.class, Listeners.Batches.class)
			.input("a", "null")
			.records("call a of key-a; call null of key-null; commit 2")
			.batches("call a null; commit 2");
	}

	@Test
	void handlerIsChosenByThePayloadsType() {
		new Twins().listener(Handlers.class)
			.factory((side, factory) -> factory.setConsumerFactory(new DefaultKafkaConsumerFactory<>(
					factory.getConsumerFactory().getConfigurationProperties(), new StringDeserializer(), typed())))
			.input("7", "a", "null", "true")
			.records("number 7; text a; commit 2; tombstone key-null; other true; commit 4");
	}

	@SuppressWarnings("unchecked")
	private static Deserializer<String> typed() {
		Deserializer<?> typed = (topic, data) -> (data == null) ? null : switch (text(data)) {
			case "7" -> 7;
			case "true" -> true;
			default -> text(data);
		};
		return (Deserializer<String>) typed;
	}

	@Test
	@Covers("recordMessageConverter")
	void converterMakesTheMethodsType() {
		new Twins().listener(Orders.class)
			.factory((side, factory) -> factory.setRecordMessageConverter(new StringJacksonJsonMessageConverter()))
			.input(ORDER)
			.records("call Order[id=7]; commit 1");
	}

	@Test
	@Covers("batchMessageConverter")
	void batchConverterMakesTheListsType() {
		new Twins().listener(OrderLists.class)
			.factory((side, factory) -> factory
				.setBatchMessageConverter(new BatchMessagingMessageConverter(new StringJacksonJsonMessageConverter())))
			.input(ORDER, ORDER)
			.batches("call [Order[id=7], Order[id=7]]; commit 2");
	}

	@Test
	void valueThatCannotBeConvertedIsGivenUpAtOnce() {
		new Twins().listener(Orders.class)
			.factory((side, factory) -> factory.setRecordMessageConverter(new StringJacksonJsonMessageConverter()))
			.input(ORDER, "a")
			.failing()
			.records("call Order[id=7]; gave up for StreamReadException");
	}

	@Test
	void invalidPayloadGoesToTheListenersErrorHandler() {
		new Twins().listener(Validating.class)
			.input("a", "b")
			.records("call a; handled MethodArgumentNotValidException for b; commit 2");
	}

	@Test
	void errorHandlerThatReturnsSettlesTheCall() {
		new Twins().listeners(HandledRecords.class, HandledBatches.class)
			.beans(Recovering.class)
			.input("a", "bad")
			.records("call a; call bad; handled Declined in group billing; commit 2")
			.batches("call a bad; handled Declined in group billing; commit 2");
	}

	@Test
	void annotationsAttributesOverrideTheFactory() {
		new Twins().listener(Attributes.class).script((side) -> {
			side.note("running " + side.container().isRunning());
			side.container().start();
			side.awaitCommitted(3);
			side.note("clients " + side.container().getAssignmentsByClientId().keySet());
		}).records("post-processed billing; running false; call [a, c]; commit 3; clients [own-0]");
	}

	record Order(int id) {
	}

	record Headers(Side side) {

		@KafkaListener(id = "${side}.billing", topics = "${side}.orders", info = "about")
		void listen(@Payload String value, @Header(KafkaHeaders.RECEIVED_KEY) String key,
				@Header(Telemetry.TRACE) String trace, ConsumerRecordMetadata metadata,
				@Header(KafkaHeaders.GROUP_ID) String group, @Header(KafkaHeaders.LISTENER_INFO) String info) {
			this.side.note("%s of %s in %s at %s-%d@%d, on time %s".formatted(value, key, trace, metadata.topic(),
					metadata.partition(), metadata.offset(), metadata.timestamp() == this.side.firstTimestamp));
			this.side.note("group %s %s, info %s".formatted(group, KafkaUtils.getConsumerGroupId(), info));
		}

	}

	record HeaderLists(Side side) {

		@KafkaListener(id = "${side}.billing", topics = "${side}.orders", info = "about")
		void listen(@Payload List<String> values, @Header(KafkaHeaders.RECEIVED_KEY) List<String> keys,
				@Header(KafkaHeaders.OFFSET) List<Long> offsets,
				@Header(KafkaHeaders.RECEIVED_TOPIC) List<String> topics, @Header(KafkaHeaders.GROUP_ID) String group,
				@Header(KafkaHeaders.LISTENER_INFO) String info) {
			this.side.note("%s of %s at %s of %s".formatted(values, keys, offsets, topics));
			this.side.note("group %s %s, info %s".formatted(group, KafkaUtils.getConsumerGroupId(), info));
		}

	}

	record Messages(Side side) {

		@OrdersListener
		void listen(List<Message<String>> messages) {
			messages.forEach((message) -> this.side
				.note(message.getPayload() + " at " + message.getHeaders().get(KafkaHeaders.OFFSET)));
		}

	}

	record WholePoll(Side side) {

		@OrdersListener
		void listen(ConsumerRecords<String, String> records) {
			this.side.note(Call.values(records) + " of " + records.partitions());
		}

	}

	record Optionally(Side side) {

		@OrdersListener
		void listen(@Payload(required = false) String value, @Header(KafkaHeaders.RECEIVED_KEY) String key) {
			this.side.note("call " + value + " of " + key);
		}

	}

	@OrdersListener
	record Handlers(Side side) {

		@KafkaHandler
		void number(Integer number) {
			this.side.note("number " + number);
		}

		@KafkaHandler
		void string(String value) {
			this.side.note("text " + value);
		}

		@KafkaHandler
		void tombstone(@Payload(required = false) KafkaNull nothing, @Header(KafkaHeaders.RECEIVED_KEY) String key) {
			this.side.note("tombstone " + key);
		}

		@KafkaHandler(isDefault = true)
		void other(Object value) {
			this.side.note("other " + value);
		}

	}

	record Orders(Side side) {

		@OrdersListener
		void listen(Order order) {
			this.side.note("call " + order);
		}

	}

	record OrderLists(Side side) {

		@OrdersListener
		void listen(List<Order> orders) {
			this.side.note("call " + orders);
		}

	}

	record Validating(Side side) {

		@KafkaListener(id = "${side}.billing", topics = "${side}.orders", errorHandler = "invalid")
		void listen(@Payload @Validated String value) {
			this.side.note("call " + value);
		}

		@Bean
		static KafkaListenerConfigurer validator() {
			return (registrar) -> registrar.setValidator(Validator.forType(String.class, (value, errors) -> {
				if (value.equals("b")) {
					errors.reject("unknown");
				}
			}));
		}

		@Bean
		static KafkaListenerErrorHandler invalid(Side side) {
			return (message, ex) -> {
				side.note("handled " + ex.getCause().getClass().getSimpleName() + " for " + message.getPayload());
				return null;
			};
		}

	}

	static class Recovering {

		@Bean
		KafkaListenerErrorHandler recovering(Side side) {
			return (message, ex) -> {
				side.note("handled " + ex.getCause().getMessage() + " in group " + KafkaUtils.getConsumerGroupId());
				return null;
			};
		}

	}

	record HandledRecords(Side side) {

		@KafkaListener(id = "${side}.billing", topics = "${side}.orders", errorHandler = "recovering")
		void listen(ConsumerRecord<String, String> record) {
			this.side.handle(new Call(List.of(record)));
		}

	}

	record HandledBatches(Side side) {

		@KafkaListener(id = "${side}.billing", topics = "${side}.orders", errorHandler = "recovering")
		void listen(List<ConsumerRecord<String, String>> records) {
			this.side.handle(new Call(records));
		}

	}

	record Attributes(Side side) {

		@KafkaListener(id = "${side}.billing", topics = "#{__listener.topic()}", clientIdPrefix = "${side}.own",
				autoStartup = "false", batch = "true", filter = "notB", properties = "max.poll.records=3",
				containerPostProcessor = "noting")
		void listen(List<String> values) {
			this.side.note("call " + values);
		}

		public String topic() {
			return this.side.name("orders");
		}

		@Bean
		static RecordFilterStrategy<String, String> notB() {
			return (record) -> record.value().equals("b");
		}

		@Bean
		static ContainerPostProcessor<String, String, AbstractMessageListenerContainer<String, String>> noting(
				Side side) {
			return (container) -> side.note("post-processed " + container.getListenerId());
		}

	}

}
