package io.github.asyncapikafka.conformance;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.SendResult;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.messaging.support.MessageBuilder;

import static io.github.asyncapikafka.support.Scenario.bytes;
import static io.github.asyncapikafka.support.Scenario.text;

/**
 * What a listener returns, and where {@code @SendTo} sends it.
 */
@Conformance
class ReplyTests {

	@Test
	@Covers("replyTemplate")
	void resultsAreSentThroughTheFactorysTemplate() {
		replies(2).listeners(Records.class, Batches.class).input("a", "b").factory((side, factory) -> {
			KafkaTemplate<?, ?> template = new KafkaTemplate<>(side.template().getProducerFactory(), Map.of()) {

				@Override
				public CompletableFuture<SendResult<String, String>> send(String topic, String data) {
					return super.send(topic, data + "!");
				}

				@Override
				public CompletableFuture<SendResult<String, String>> send(Message<?> message) {
					return super.send(MessageBuilder.createMessage(message.getPayload() + "!", message.getHeaders()));
				}

			};
			factory.setReplyTemplate(template);
		}).records("commit 2; reply A! []; reply B! []").batches("commit 2; reply A! []; reply B! []");
	}

	@Test
	@Covers({ "replyHeadersConfigurer", "correlationHeaderName" })
	void replyGoesWhereTheRequestSaysWithItsCorrelationAndChosenHeaders() {
		replies(1).listener(Answering.class).input().factory((side, factory) -> {
			factory.setCorrelationHeaderName("request");
			factory.setReplyHeadersConfigurer((name, value) -> name.equals(Telemetry.TRACE));
		}).before((side) -> {
			side.broker.createTopics(side.name("replies"));
			ProducerRecord<byte[], byte[]> request = side.record("orders", "a");
			request.headers().add(KafkaHeaders.REPLY_TOPIC, bytes(side.name("replies"))).add("request", bytes("17"));
			side.broker.producer().send(request);
		}).records("commit 1; reply A [request=17, trace=trace-a]");
	}

	@Test
	@Covers("observationEnabled")
	void replyIsInTheTraceOfItsRequest() {
		replies(1).listeners(Records.class, Batches.class)
			.with("spring.kafka.listener.observation-enabled=true", "spring.kafka.template.observation-enabled=true")
			.input("a")
			.records("commit 1; reply A [trace=trace-a]")
			.batches("commit 1; reply A [trace=trace-a]");
	}

	@Test
	void errorHandlersResultIsTheReply() {
		replies(1).listener(Apologizing.class).input("bad").records("commit 1; reply Sorry for bad []");
	}

	private static Twins replies(int count) {
		return new Twins().before((side) -> side.broker.createTopics(side.name("replies"))).script((side) -> {
			side.awaitCommitted(count);
			side.await("the replies", () -> side.broker.records(side.name("replies")).size() >= count);
			side.broker.records(side.name("replies"))
				.forEach((reply) -> side.note("reply " + text(reply.value()) + " "
						+ Stream.of(reply.headers().toArray())
							.filter((header) -> !header.key().startsWith("spring_json"))
							.map((header) -> header.key() + "=" + text(header.value()))
							.sorted()
							.toList()));
		});
	}

	record Records() {

		@OrdersListener
		@SendTo("${side}.replies")
		String listen(String value) {
			return value.toUpperCase(Locale.ROOT);
		}

	}

	record Batches() {

		@OrdersListener
		@SendTo("${side}.replies")
		List<String> listen(List<String> values) {
			return values.stream().map((value) -> value.toUpperCase(Locale.ROOT)).toList();
		}

	}

	record Answering() {

		@OrdersListener
		@SendTo
		String listen(String value) {
			return value.toUpperCase(Locale.ROOT);
		}

	}

	record Apologizing() {

		@KafkaListener(id = "${side}.billing", topics = "${side}.orders", errorHandler = "apology")
		@SendTo("${side}.replies")
		String listen(String value) {
			throw new IllegalStateException("Declined");
		}

		@Bean
		static KafkaListenerErrorHandler apology() {
			return (message, ex) -> "Sorry for " + message.getPayload();
		}

	}

}
