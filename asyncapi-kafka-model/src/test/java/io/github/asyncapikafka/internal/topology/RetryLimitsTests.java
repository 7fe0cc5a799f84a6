package io.github.asyncapikafka.internal.topology;

import java.nio.file.Path;
import java.time.Duration;

import io.github.asyncapikafka.topology.Chain;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import static io.github.asyncapikafka.internal.topology.TestTopologies.failing;
import static io.github.asyncapikafka.internal.topology.TestTopologies.receiving;
import static org.assertj.core.api.Assertions.assertThat;

class RetryLimitsTests {

	private final TestTopologies documents;

	RetryLimitsTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@Test
	void propertyWinsOverTheDocumentAndThatOverTheDefaults() {
		String declaring = "retryTopics: 2, x-maxAttempts: 5, x-retryJitter: 0.5, x-retryTimeout: 5m";
		assertLimits("retryTopics: 2", 3, 0, null);
		this.documents.defaultLimits = new RetryLimits(4, 0.4, Duration.ofMinutes(4), null, null);
		assertLimits("retryTopics: 2", 4, 0.4, Duration.ofMinutes(4));
		assertLimits(declaring, 5, 0.5, Duration.ofMinutes(5));
		own(new RetryLimits(6, 0.0, null, null, null));
		assertLimits(declaring, 6, 0, Duration.ofMinutes(5));
	}

	@Test
	void wrongPropertyIsNamed() {
		this.documents.defaultLimits = new RetryLimits(4, null, null, null, null);
		assertThat(this.documents.problem(failing("retryTopics: 0")))
			.startsWith("asyncapi.kafka.defaults.max-attempts: Is 4, but 'bill' has no retry topic");
		own(new RetryLimits(1, null, null, null, null));
		assertLimits("retryTopics: 0", 1, 0, null);
		own(new RetryLimits(1, -0.1, Duration.ofDays(366), null, null));
		assertThat(this.documents.problems(failing("retryTopics: 1"))).map((problem) -> problem.split(":")[0])
			.containsExactlyInAnyOrder("asyncapi.kafka.operations.bill.max-attempts",
					"asyncapi.kafka.operations.bill.retry-jitter", "asyncapi.kafka.operations.bill.retry-timeout");
		assertThat(this.documents.read(receiving("groupId: g")).warnings()).singleElement()
			.asString()
			.contains("configures error topics, but the operation has none");
	}

	@Test
	void totalDelayCountsEveryAttemptAndItsJitterUpToTheTimeOut() {
		String fields = "retryTopics: 2, x-retryDelays: [2s, 10s], x-maxAttempts: 5, x-retryJitter: 0.5";
		assertThat(chain(fields).totalDelay()).hasSeconds(3 + 3 * 15);
		assertThat(chain(fields + ", x-retryTimeout: 20s").totalDelay()).hasSeconds(20 + 15);
		assertThat(this.documents.problem(failing(fields + ", x-ordering: key").replace("address: shop.orders",
				"address: shop.orders, bindings: { kafka: { topicConfiguration: { retention.ms: 40000 } } }")))
			.contains("delays of 48000 ms in all");
	}

	@Test
	void maxHoldIsAnHourUnlessItIsSetOrNothingWaits() {
		assertThat(chain("retryTopics: 0").maxHold()).hasHours(1);
		this.documents.defaultLimits = new RetryLimits(null, null, null, null, Duration.ofHours(2));
		assertThat(chain("retryTopics: 0").maxHold()).hasHours(2);
		own(new RetryLimits(null, null, null, false, null));
		assertThat(chain("retryTopics: 0").maxHold()).isZero();
	}

	private void own(RetryLimits limits) {
		this.documents.operations.put("bill", new Overrides.OperationOverrides(null, null, null, null, null, limits));
	}

	private void assertLimits(String fields, int attempts, double jitter, Duration timeout) {
		assertThat(chain(fields)).extracting(Chain::maxAttempts, Chain::retryJitter, Chain::retryTimeout)
			.containsExactly(attempts, jitter, timeout);
	}

	private Chain chain(String fields) {
		return this.documents.read(failing(fields)).operations().get(0).chain();
	}

}
