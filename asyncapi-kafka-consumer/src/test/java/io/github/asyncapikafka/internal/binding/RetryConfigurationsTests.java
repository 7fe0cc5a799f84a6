package io.github.asyncapikafka.internal.binding;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Ordering;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationBuilder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class RetryConfigurationsTests {

	@ParameterizedTest
	@CsvSource({ "'', 1, 2", "5, 2, 3", "5, 10000, 3", "5 5, 3, 4", "1 5, 6, 4", "5 5, 5, 6", "5 1 5, 6, 7",
			"1 1 5, 6, 5" })
	void generatedConfigurationSaysAllThatItsChainDoes(String delays, int attempts, int destinations) {
		Operation operation = operation(delays, attempts, Duration.ofMinutes(1));
		RetryTopicConfiguration configuration = RetryConfigurations.of(operation, List.of(), List.of(), null);
		assertThat(configuration.getDestinationTopicProperties()).hasSize(destinations);
		assertThat(RetryConfigurations.withDelays(operation, configuration)).isEqualTo(operation);
	}

	@Test
	void reusedTopicAndTimeOutTakeEffect() {
		assertThat(configure("1 1",
				builder(9).exponentialBackoff(10, 2, 20).useSingleTopicForSameIntervals().timeoutAfter(500)))
			.isEqualTo(operation("10 20", 9, Duration.ofMillis(500)));
		assertThat(configure("1 1", builder(4).fixedBackOff(10).useSingleTopicForSameIntervals()))
			.isEqualTo(operation("10 10", 4, null));
	}

	@Test
	void attemptsThatTheTopicsCannotHoldAreRefused() {
		assertThatThrownBy(() -> configure("1 1", builder(2))).hasMessageContaining("maxAttempts(3)");
		assertThatThrownBy(() -> configure("", builder(2))).hasMessageContaining("maxAttempts(1)");
		assertThatThrownBy(() -> configure("1 1", builder(9).exponentialBackoff(10, 2, 40)))
			.hasMessageContaining("needs 3 retry topics for its delays where the document has 2");
	}

	private static RetryTopicConfigurationBuilder builder(int attempts) {
		return RetryTopicConfigurationBuilder.newInstance().maxAttempts(attempts);
	}

	private static Operation configure(String delays, RetryTopicConfigurationBuilder builder) {
		return RetryConfigurations.withDelays(operation(delays, 3, Duration.ofDays(1)),
				builder.create(new KafkaTemplate<Object, Object>(() -> null)));
	}

	private static Operation operation(String delays, int attempts, Duration timeout) {
		List<Chain.Retry> retries = Stream.of(delays.split(" "))
			.filter((delay) -> !delay.isEmpty())
			.map((delay) -> new Chain.Retry("retry", Duration.ofMillis(Long.parseLong(delay))))
			.toList();
		return new Operation("bill", Operation.Action.RECEIVE, "orders", "billing", null,
				new Chain(retries, "dlq", "journal", Ordering.NONE, attempts, 0.5, timeout, Duration.ofHours(1)), null);
	}

}
