package io.github.asyncapikafka.internal.call;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.RepeatingError;
import io.github.asyncapikafka.internal.consumer.TransactionOffsets;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.forward.TransactionFailures;
import io.github.asyncapikafka.internal.settle.Delivery;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaResourceHolder;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.transaction.KafkaAwareTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.support.TransactionCallback;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Runs one consumer's calls in its container's transactions. With Kafka's transaction
 * manager, the offsets of the records that a call finishes are part of them.
 */
public class Transactions extends CommitBoundary {

	final TransactionTemplate template;

	final CallContext context;

	private final @Nullable ProducerFactory<?, ?> producers;

	private final PollLoop loop;

	private final RepeatingError error;

	/**
	 * The most records of a batch that are expected to fit in a transaction's time-out.
	 */
	private volatile int mostRecords = Integer.MAX_VALUE;

	/** How many recreated topics the factory's producers are known to be newer than. */
	private volatile int recreations;

	Transactions(CallContext context, PlatformTransactionManager manager) {
		this.template = template(manager, context.settings().properties());
		this.producers = producers(manager);
		this.context = context;
		this.loop = context.loop();
		this.error = context.error("The transactions of %s fail, so its records wait");
	}

	private static TransactionTemplate template(PlatformTransactionManager manager, ContainerProperties properties) {
		return new TransactionTemplate(manager, Objects.requireNonNullElse(properties.getTransactionDefinition(),
				TransactionDefinition.withDefaults()));
	}

	/**
	 * Return how to run the application's code for something other than a call.
	 */
	static TransactionOperations operations(ContainerProperties properties) {
		PlatformTransactionManager manager = manager(properties);
		return (manager != null) ? template(manager, properties) : TransactionOperations.withoutTransaction();
	}

	@SuppressWarnings("removal")
	public static @Nullable PlatformTransactionManager manager(ContainerProperties properties) {
		return (properties.getKafkaAwareTransactionManager() != null) ? properties.getKafkaAwareTransactionManager()
				: properties.getTransactionManager();
	}

	/**
	 * Return the producer factory of a transaction manager.
	 * @param manager the manager
	 * @return the factory, or {@code null} if the manager is not Kafka's
	 */
	public static @Nullable ProducerFactory<?, ?> producers(@Nullable PlatformTransactionManager manager) {
		return (manager instanceof KafkaAwareTransactionManager<?, ?> kafka) ? kafka.getProducerFactory() : null;
	}

	@Override
	Outbox outbox(CallContext context, Forwarder.Sender sender, DeadLetterHandling handling) {
		return (this.producers == null) ? super.outbox(context, sender, handling)
				: new TransactionalOutbox(context, sender, idPrefix(this.producers), handling);
	}

	static String idPrefix(ProducerFactory<?, ?> producers) {
		return Objects.requireNonNullElse(producers.getTransactionIdPrefix(), "");
	}

	@Override
	int mostRecords() {
		return this.mostRecords;
	}

	@Override
	@Nullable String problem() {
		return this.error.problem();
	}

	@Override
	@Nullable RuntimeException around(Call call, Supplier<@Nullable RuntimeException> work) {
		Transaction transaction = new Transaction(call, work);
		RuntimeException thrown = null;
		try {
			execute(call, transaction);
		}
		catch (RuntimeException ex) {
			thrown = ex;
		}
		RuntimeException failure = (transaction.failure != null || thrown == null) ? transaction.failure
				: Call.wrap(thrown, this.context.settings().getGroupId());
		if (failure != null && this.producers != null
				&& (!transaction.begun || isKafkasFailure(call, failure, transaction.failure != null))) {
			return interrupted(transaction, failure);
		}
		this.error.succeeded();
		if (failure == null && transaction.committing != null) {
			transaction.committing.committed();
			if (this.context.settings().isBatch() && call.deliveries.size() >= this.mostRecords
					&& transaction.millis < timeoutMillis() / 4) {
				this.mostRecords *= 2;
			}
		}
		return failure;
	}

	/**
	 * Return whether a failure is that of the call's Kafka transaction, and not of its
	 * records.
	 * @param inCall whether the call has thrown it, or else the commit
	 */
	boolean isKafkasFailure(Call call, RuntimeException failure, boolean inCall) {
		return inCall
				? !call.hasTimedOut() && TransactionFailures.interruptedCall(failure,
						OperationAttempt.of(call.deliveries.get(0)).policy())
				: TransactionFailures.interruptedTransaction(failure);
	}

	/**
	 * Deal with a transaction that has ended for no failure of its call. Its records run
	 * again with no attempt spent, unless the call has outlasted it, and so would again.
	 */
	private RuntimeException interrupted(Transaction transaction, RuntimeException failure) {
		List<Delivery> records = transaction.call.deliveries;
		boolean stops = this.context.settings().properties().isStopContainerWhenFenced()
				&& TransactionFailures.isFence(failure);
		long timeout = timeoutMillis();
		if (transaction.millis > timeout && transaction.committing == null && !stops
				&& TransactionFailures.wasEnded(failure)) {
			this.mostRecords = (int) Math.max(1, records.size() * timeout / 2 / transaction.millis);
			return new ListenerExecutionFailedException("Listener failed", this.context.settings().getGroupId(),
					new TransactionTimedOutException(
							"The call took %d ms, and its producer's transaction.timeout.ms is %d"
								.formatted(transaction.millis, timeout)));
		}
		this.error.failed(failure);
		transaction.call.giveBack(this.error.retryAt());
		if (transaction.committing != null) {
			transaction.committing.mayBeCommitted();
		}
		if (stops) {
			this.context.host().fail(failure);
		}
		return failure;
	}

	/**
	 * Return the time by which a call is held against its transaction's time-out.
	 */
	long callTime() {
		return this.loop.now();
	}

	/**
	 * Return after how long the broker may end a call's transaction.
	 */
	private long timeoutMillis() {
		Map<String, Object> settings = (this.producers instanceof DefaultKafkaProducerFactory<?, ?> factory)
				? factory.getConfigurationProperties() : Map.of();
		return SharedProducer.number(settings, ProducerConfig.TRANSACTION_TIMEOUT_CONFIG);
	}

	/**
	 * Run a call's work in a transaction, and throw if that cannot be committed.
	 * @param work returns whether it is to be
	 */
	void execute(Call call, TransactionCallback<Boolean> work) {
		int recreations = this.loop.transactionOffsets().recreations();
		if (this.producers != null && recreations != this.recreations) {
			this.recreations = recreations;
			this.producers.reset();
		}
		this.template.execute(work);
	}

	/**
	 * Add the offsets of a call that has succeeded to its transaction.
	 * @return the offsets, or {@code null} if they are committed in another way
	 */
	TransactionOffsets.@Nullable Pending sendOffsets(Call call) {
		TransactionOffsets.Pending offsets = this.loop.transactionOffsets().including(call.finishing());
		Producer<?, ?> producer = ((KafkaResourceHolder<?, ?>) Objects
			.requireNonNull(TransactionSynchronizationManager.getResource(Objects.requireNonNull(this.producers))))
			.getProducer();
		double splits = BatchSplits.count(producer);
		try {
			offsets.sendTo(producer);
		}
		catch (KafkaException ex) {
			throw (BatchSplits.count(producer) - splits > BatchSplits.FUTILE && TransactionFailures.wasEnded(ex))
					? BatchSplits.refusal() : ex;
		}
		return offsets;
	}

	/**
	 * Return whether a call's offsets can no longer be part of its transaction.
	 */
	boolean isTooLate(Call call) {
		return this.producers != null && call.isAbandoned();
	}

	/**
	 * One transaction.
	 */
	private final class Transaction implements TransactionCallback<Boolean> {

		private final Call call;

		private final Supplier<@Nullable RuntimeException> work;

		private boolean begun;

		/** How long the call took. */
		private long millis;

		private @Nullable RuntimeException failure;

		private TransactionOffsets.@Nullable Pending committing;

		Transaction(Call call, Supplier<@Nullable RuntimeException> work) {
			this.call = call;
			this.work = work;
		}

		@Override
		public Boolean doInTransaction(TransactionStatus status) {
			this.begun = true;
			long start = callTime();
			this.failure = this.work.get();
			this.millis = callTime() - start;
			// A listener may restore the flag, and the producer would throw
			Thread.interrupted();
			if (this.failure == null && isTooLate(this.call)) {
				this.failure = new ListenerExecutionFailedException("The transaction was aborted");
			}
			boolean commits = this.failure == null && !this.call.finishing().isEmpty() && prepareCommit();
			if (!commits) {
				status.setRollbackOnly();
			}
			return commits;
		}

		private boolean prepareCommit() {
			if (Transactions.this.producers == null) {
				return true;
			}
			TransactionOffsets.Pending offsets;
			try {
				offsets = sendOffsets(this.call);
			}
			catch (RecordBatchTooLargeException ex) {
				// If it were thrown, the failure of the abort would replace it
				this.failure = Call.wrap(ex, Transactions.this.context.settings().getGroupId());
				return false;
			}
			// A reply's template may have another producer, whose failure the commit
			// would not show
			while (this.call.expectsMore()) {
				LockSupport.parkNanos(100_000);
			}
			this.failure = this.call.failure();
			this.committing = (this.failure == null) ? offsets : null;
			return this.failure == null;
		}

	}

}
