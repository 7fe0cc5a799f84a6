package io.github.asyncapikafka.internal.container;

import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.RepeatingError;
import io.github.asyncapikafka.internal.consumer.TransactionOffsets;
import io.github.asyncapikafka.internal.forward.Hop;
import io.github.asyncapikafka.internal.forward.TransactionFailures;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.KafkaResourceHolder;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.transaction.KafkaAwareTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Runs one consumer's calls in its container's transactions. With Kafka's transaction
 * manager, the offsets of the records that a call finishes are part of them.
 */
final class Transactions implements Boundary {

	private static final long CROWDED_MILLIS = 100;

	private final TransactionTemplate template;

	private final @Nullable ProducerFactory<?, ?> producers;

	private final PollLoop loop;

	private final RepeatingError error;

	private final @Nullable String groupId;

	Transactions(String name, ListenerSettings settings, PlatformTransactionManager manager, PollLoop loop) {
		this.template = new TransactionTemplate(manager, Objects.requireNonNullElse(
				settings.properties().getTransactionDefinition(), TransactionDefinition.withDefaults()));
		this.producers = (manager instanceof KafkaAwareTransactionManager<?, ?> kafka) ? kafka.getProducerFactory()
				: null;
		this.loop = loop;
		this.error = new RepeatingError("The transactions of " + name + " fail, so its records wait");
		this.groupId = settings.getGroupId();
	}

	@SuppressWarnings("removal")
	static @Nullable PlatformTransactionManager manager(ContainerProperties properties) {
		return (properties.getKafkaAwareTransactionManager() != null) ? properties.getKafkaAwareTransactionManager()
				: properties.getTransactionManager();
	}

	/**
	 * Return what the application's transactional ids begin with, if offsets are part of
	 * the transactions.
	 */
	@Nullable String idPrefix() {
		return (this.producers != null) ? Objects.requireNonNullElse(this.producers.getTransactionIdPrefix(), "")
				: null;
	}

	@Nullable String problem() {
		return this.error.problem();
	}

	/**
	 * Run the application's code for something other than a call.
	 */
	void run(Runnable work) {
		this.template.executeWithoutResult((status) -> work.run());
	}

	@Override
	public @Nullable RuntimeException around(Call call, Supplier<@Nullable RuntimeException> work) {
		Attempt attempt = new Attempt(call);
		RuntimeException thrown = null;
		try {
			this.template.executeWithoutResult((status) -> attempt.run(work, status));
		}
		catch (RuntimeException ex) {
			thrown = ex;
		}
		RuntimeException failure = (attempt.failure != null || thrown == null) ? attempt.failure
				: Call.wrap(thrown, this.groupId);
		if (attempt.crowded) {
			this.loop.settlement().crowdedOut(call.deliveries, System.currentTimeMillis() + CROWDED_MILLIS);
			return new ListenerExecutionFailedException("The call waits for earlier records to be forwarded");
		}
		if (failure != null && this.producers != null
				&& ((attempt.failure != null)
						? TransactionFailures.interruptedCall(failure, Hop.of(call.deliveries.get(0)).policy())
						: TransactionFailures.interruptedTransaction(failure))) {
			this.error.failed(failure);
			this.loop.settlement().giveBack(call.deliveries, this.error.retryAt());
			if (attempt.committing != null) {
				attempt.committing.mayBeCommitted();
			}
			return failure;
		}
		this.error.succeeded();
		if (failure == null && attempt.committing != null) {
			attempt.committing.committed();
		}
		return failure;
	}

	/**
	 * One transaction.
	 */
	private final class Attempt {

		private final Call call;

		private @Nullable RuntimeException failure;

		private boolean crowded;

		private TransactionOffsets.@Nullable Pending committing;

		Attempt(Call call) {
			this.call = call;
		}

		void run(Supplier<@Nullable RuntimeException> work, TransactionStatus status) {
			ProducerFactory<?, ?> producers = Transactions.this.producers;
			TransactionOffsets offsets = Transactions.this.loop.transactionOffsets();
			this.crowded = producers != null && offsets.including(this.call.deliveries) == null;
			this.failure = this.crowded ? null : work.get();
			// A listener may restore the flag, and the producer would throw
			Thread.interrupted();
			if (this.crowded || this.failure != null || this.call.finishing().isEmpty()) {
				status.setRollbackOnly();
			}
			else if (producers != null) {
				Producer<?, ?> producer = ((KafkaResourceHolder<?, ?>) Objects
					.requireNonNull(TransactionSynchronizationManager.getResource(producers))).getProducer();
				prepareCommit(offsets.including(this.call.finishing()), producer, status);
			}
		}

		private void prepareCommit(TransactionOffsets.@Nullable Pending offsets, Producer<?, ?> producer,
				TransactionStatus status) {
			this.crowded = offsets == null;
			if (offsets != null) {
				offsets.sendTo(producer);
				// A reply's template may have another producer, whose failure the commit
				// would not show
				while (this.call.expectsMore()) {
					LockSupport.parkNanos(100_000);
				}
				this.failure = this.call.failure();
			}
			if (this.crowded || this.failure != null) {
				status.setRollbackOnly();
			}
			else {
				this.committing = offsets;
			}
		}

	}

}
