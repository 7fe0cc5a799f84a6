package io.github.asyncapikafka.internal.migration;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.retrytopic.RetryTopicHeaders;
import org.springframework.kafka.retrytopic.SameIntervalTopicReuseStrategy;
import org.springframework.kafka.retrytopic.TopicSuffixingStrategy;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.scheduling.annotation.EnableScheduling;

/**
 * A service before and after it has adopted the starter, for a JVM of its own. Each line
 * of standard input starts it or stops it. A record is {@code <number>/<failures>}.
 */
@EnableAutoConfiguration
final class RollingApplication {

	/**
	 * It finds something unavailable in every call of the new version, and in no other.
	 */
	static final String UNREACHABLE = "-1/0";

	private static final String QUICK = "heartbeat.interval.ms=200";

	private static final String COOPERATIVE = "partition.assignment.strategy=org.apache.kafka.clients.consumer.CooperativeStickyAssignor";

	private static final String NEW_PROTOCOL = "group.protocol=consumer";

	private RollingApplication() {
	}

	public static void main(String[] args) throws IOException {
		BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
		while (input.readLine() != null) {
			try (ConfigurableApplicationContext context = new SpringApplicationBuilder(RollingApplication.class,
					args[0].equals("old") ? Old.class : New.class)
				.web(WebApplicationType.NONE)
				.run(args)) {
				System.out.println("Has started");
				input.readLine();
			}
			System.out.println("Has stopped");
		}
		System.exit(0);
	}

	/** Note a call as {@code <version> <listener> <value> <attempt> <early>}. */
	private static synchronized void handle(Environment settings, String version, String listener,
			ConsumerRecord<String, String> record) {
		org.apache.kafka.common.header.Header header = record.headers()
			.lastHeader(RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS);
		int attempt = (header != null) ? ByteBuffer.wrap(header.value()).getInt() : 1;
		org.apache.kafka.common.header.Header due = record.headers()
			.lastHeader(RetryTopicHeaders.DEFAULT_HEADER_BACKOFF_TIMESTAMP);
		boolean early = due != null && new BigInteger(due.value()).longValue() > System.currentTimeMillis();
		try {
			Files.writeString(Path.of(settings.getRequiredProperty("calls")),
					"%s %s %s %d %b\n".formatted(version, listener, record.value(), attempt, early),
					StandardOpenOption.APPEND);
			if (record.value().equals(UNREACHABLE) && version.equals("new")) {
				throw new ConnectException("Refused");
			}
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
		if (attempt <= Integer.parseInt(record.value().split("/")[1])) {
			throw new IllegalStateException("Declined");
		}
	}

	/** Note a handler's call as {@code <topic> <value> <sender> <version>}. */
	private static synchronized void bury(Environment settings, String version, String topic,
			ConsumerRecord<String, String> letter) throws IOException {
		Files.writeString(Path.of(settings.getRequiredProperty("letters")),
				"%s %s %s %s\n".formatted(topic, letter.value(),
						(letter.headers().lastHeader("asyncapi_dlt_group") != null) ? "new" : "old", version),
				StandardOpenOption.APPEND);
	}

	@EnableScheduling
	record Old(Environment settings) {

		@RetryableTopic(backOff = @BackOff(delay = 600, multiplier = 2), numPartitions = "2")
		@KafkaListener(topics = "${p}.by-delay", groupId = "${p}.billing", properties = QUICK)
		void byDelay(ConsumerRecord<String, String> record) {
			handle(this.settings, "old", "by-delay", record);
		}

		@RetryableTopic(backOff = @BackOff(delay = 600, multiplier = 1.5, jitter = 200), numPartitions = "2",
				topicSuffixingStrategy = TopicSuffixingStrategy.SUFFIX_WITH_INDEX_VALUE,
				sameIntervalTopicReuseStrategy = SameIntervalTopicReuseStrategy.MULTIPLE_TOPICS)
		@KafkaListener(topics = "${p}.jittered", id = "${p}.stock", properties = { QUICK, COOPERATIVE })
		void jittered(ConsumerRecord<String, String> record) {
			handle(this.settings, "old", "jittered", record);
		}

		@RetryableTopic(attempts = "4", backOff = @BackOff(delay = 600), numPartitions = "2")
		@KafkaListener(topics = "${p}.reused", groupId = "${p}.mail", properties = NEW_PROTOCOL)
		void reused(ConsumerRecord<String, String> record) {
			handle(this.settings, "old", "reused", record);
		}

		@RetryableTopic(backOff = @BackOff(delay = 600, multiplier = 2), numPartitions = "2")
		@KafkaListener(topics = "${p}.no-group", properties = QUICK)
		void noGroup(ConsumerRecord<String, String> record) {
			handle(this.settings, "old", "no-group", record);
		}

		@DltHandler
		void dead(ConsumerRecord<String, String> letter, @Header(KafkaHeaders.ORIGINAL_TOPIC) String topic,
				@Header(KafkaHeaders.ORIGINAL_PARTITION) byte[] partition,
				@Header(KafkaHeaders.ORIGINAL_OFFSET) byte[] offset,
				@Header(KafkaHeaders.ORIGINAL_TIMESTAMP) byte[] time, @Header(KafkaHeaders.EXCEPTION_FQCN) String type,
				@Header(KafkaHeaders.EXCEPTION_CAUSE_FQCN) String cause,
				@Header(KafkaHeaders.EXCEPTION_MESSAGE) String message,
				@Header(KafkaHeaders.EXCEPTION_STACKTRACE) String trace) throws IOException {
			bury(this.settings, "old", topic, letter);
		}

	}

	record New(Environment settings) {

		@KafkaListener(topics = "${p}.by-delay", groupId = "${p}.billing", properties = QUICK)
		void byDelay(ConsumerRecord<String, String> record) {
			handle(this.settings, "new", "by-delay", record);
		}

		@KafkaListener(topics = "${p}.jittered", id = "${p}.stock", properties = { QUICK, COOPERATIVE })
		void jittered(ConsumerRecord<String, String> record) {
			handle(this.settings, "new", "jittered", record);
		}

		@KafkaListener(topics = "${p}.reused", groupId = "${p}.mail", properties = NEW_PROTOCOL)
		void reused(ConsumerRecord<String, String> record) {
			handle(this.settings, "new", "reused", record);
		}

		@KafkaListener(topics = "${p}.no-group", properties = QUICK)
		void noGroup(ConsumerRecord<String, String> record) {
			handle(this.settings, "new", "no-group", record);
		}

		@DltHandler
		void dead(ConsumerRecord<String, String> letter, @Header(KafkaHeaders.ORIGINAL_TOPIC) String topic)
				throws IOException {
			bury(this.settings, "new", topic, letter);
		}

	}

}
