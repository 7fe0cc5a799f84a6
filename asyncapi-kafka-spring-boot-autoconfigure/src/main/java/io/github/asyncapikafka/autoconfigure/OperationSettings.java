package io.github.asyncapikafka.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.binding.RetryConfigurations;
import io.github.asyncapikafka.internal.forward.CallRules;
import io.github.asyncapikafka.internal.settle.CallMode;
import io.github.asyncapikafka.internal.settle.RateLimit;
import io.github.asyncapikafka.internal.topology.Overrides;
import io.github.asyncapikafka.internal.topology.PayloadChecks;
import io.github.asyncapikafka.internal.topology.RetryLimits;
import io.github.asyncapikafka.retry.FailureClassifier;
import io.github.asyncapikafka.topology.Operation;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.retrytopic.RetryTopicConfiguration;

/**
 * What holds for one operation: its own properties, however its id was spelled in their
 * names, and otherwise the defaults.
 *
 * @param properties all properties
 * @param id the operation's id in the document
 */
record OperationSettings(AsyncApiKafkaProperties properties, String id) {

	RetryTopicConfiguration retryConfiguration(Operation operation) {
		return RetryConfigurations.of(operation, get(OperationDefaults::getRetryable).orElse(List.of()), nonRetryable(),
				get(OperationDefaults::getRetryConcurrency).orElse(null));
	}

	CallRules callRules(Supplier<List<FailureClassifier>> classifiers, PayloadChecks payloads) {
		Function<OperationDefaults, @Nullable List<Class<? extends Throwable>>> exceptions = (
				given) -> given.getOutage().getExceptions();
		Function<OperationDefaults, @Nullable Duration> interval = (given) -> given.getTransaction()
			.getCommitInterval();
		return new CallRules(classifiers, nonRetryable(), get((given) -> given.getOutage().getEnabled()).orElse(true),
				Stream.concat(own(exceptions).stream(), shared(exceptions).stream()).flatMap(List::stream).toList(),
				get((given) -> given.getOutage().getAfter()).orElse(3),
				get((given) -> given.getOutage().getMaxHold()).orElse(RetryLimits.DEFAULT_MAX_HOLD),
				get((given) -> given.getBatch().getEarlierRecordsDone()).orElse(false),
				get(OperationDefaults::getRateLimit).map(RateLimit::perSecond).orElse(0.0),
				get(OperationDefaults::getCallTimeout).orElse(null),
				get(interval)
					.map((each) -> new CallMode.Sharing(each.toMillis(),
							get((given) -> given.getTransaction().getMaxRecords()).orElse(10_000)))
					.orElse(null),
				own(interval).isPresent(), payloads.of(this.id));
	}

	boolean validatesPayload() {
		return get(OperationDefaults::getValidatePayload).orElse(false);
	}

	boolean validatesPayloadItself() {
		return own(OperationDefaults::getValidatePayload).orElse(false);
	}

	int parallelism() {
		return get(OperationDefaults::getParallelism).orElse(1);
	}

	private List<Class<? extends Throwable>> nonRetryable() {
		return get(OperationDefaults::getNonRetryable).orElse(List.of());
	}

	private <T> Optional<T> get(Function<OperationDefaults, @Nullable T> setting) {
		return own(setting).or(() -> shared(setting));
	}

	private <T> Optional<T> own(Function<OperationDefaults, @Nullable T> setting) {
		return Overrides.find(this.properties.getOperations(), this.id, setting::apply);
	}

	private <T> Optional<T> shared(Function<OperationDefaults, @Nullable T> setting) {
		return Optional.ofNullable(setting.apply(this.properties.getDefaults()));
	}

}
