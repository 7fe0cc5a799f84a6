package io.github.asyncapikafka.internal.call;

import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.RepeatingError;
import io.github.asyncapikafka.internal.consumer.TransactionOffsets;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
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
public final class Transactions extends CommitBoundary {

	private final TransactionTemplate template;

	private final @Nullable ProducerFactory<?, ?> producers;

	private final PollLoop loop;

	private final RepeatingError error;

	private final CallContext context;

	Transactions(CallContext context, PlatformTransactionManager manager) {
		this.template = new TransactionTemplate(manager, Objects.requireNonNullElse(
				context.settings().properties().getTransactionDefinition(), TransactionDefinition.withDefaults()));
		this.producers = (manager instanceof KafkaAwareTransactionManager<?, ?> kafka) ? kafka.getProducerFactory()
				: null;
		this.context = context;
		this.loop = context.loop();
		this.error = context.error("The transactions of %s fail, so its records wait");
	}

	@SuppressWarnings("removal")
	public static @Nullable PlatformTransactionManager manager(ContainerProperties properties) {
		return (properties.getKafkaAwareTransactionManager() != null) ? properties.getKafkaAwareTransactionManager()
				: properties.getTransactionManager();
	}

	@Override
	Outbox outbox(CallContext context, Forwarder.Sender sender, DeadLetterHandling handling) {
		return (this.producers == null) ? super.outbox(context, sender, handling) : new TransactionalOutbox(context,
				sender, Objects.requireNonNullElse(this.producers.getTransactionIdPrefix(), ""), handling);
	}

	@Override
	@Nullable String problem() {
		return this.error.problem();
	}

	@Override
	void run(Runnable work) {
		this.template.executeWithoutResult((status) -> work.run());
	}

	@Override
	@Nullable RuntimeException around(Call call, Supplier<@Nullable RuntimeException> work) {
		Transaction transaction = new Transaction(call);
		RuntimeException thrown = null;
		try {
			this.template.executeWithoutResult((status) -> transaction.run(work, status));
		}
		catch (RuntimeException ex) {
			thrown = ex;
		}
		RuntimeException failure = (transaction.failure != null || thrown == null) ? transaction.failure
				: Call.wrap(thrown, this.context.settings().getGroupId());

		if (failure != null && this.producers != null
				&& ((transaction.failure != null)
						? !call.hasTimedOut() && TransactionFailures.interruptedCall(failure,
								OperationAttempt.of(call.deliveries.get(0)).policy())
						: TransactionFailures.interruptedTransaction(failure))) {
			this.error.failed(failure);
			this.loop.settlement().giveBack(call.deliveries, this.error.retryAt());
			if (transaction.committing != null) {
				transaction.committing.mayBeCommitted();
			}
			if (this.context.settings().properties().isStopContainerWhenFenced()
					&& TransactionFailures.isFence(failure)) {
				this.context.host().fail(failure);
			}
			return failure;
		}
		this.error.succeeded();
		if (failure == null && transaction.committing != null) {
			transaction.committing.committed();
		}
		return failure;
	}

	/**
	 * One transaction.
	 */
	private final class Transaction {

		private final Call call;

		private @Nullable RuntimeException failure;

		private TransactionOffsets.@Nullable Pending committing;

		Transaction(Call call) {
			this.call = call;
		}

		void run(Supplier<@Nullable RuntimeException> work, TransactionStatus status) {
			ProducerFactory<?, ?> producers = Transactions.this.producers;
			TransactionOffsets offsets = Transactions.this.loop.transactionOffsets();
			this.failure = work.get();
			// A listener may restore the flag, and the producer would throw
			Thread.interrupted();
			if (this.failure == null && producers != null && this.call.isAbandoned()) {
				// Its offsets can no longer be part of it
				this.failure = new ListenerExecutionFailedException("The transaction was aborted");
			}
			if (this.failure != null || this.call.finishing().isEmpty()) {
				status.setRollbackOnly();
			}
			else if (producers != null) {
				Producer<?, ?> producer = ((KafkaResourceHolder<?, ?>) Objects
					.requireNonNull(TransactionSynchronizationManager.getResource(producers))).getProducer();
				prepareCommit(offsets.including(this.call.finishing()), producer, status);
			}
		}

		private void prepareCommit(TransactionOffsets.Pending offsets, Producer<?, ?> producer,
				TransactionStatus status) {
			offsets.sendTo(producer);
			// A reply's template may have another producer, whose failure the commit
			// would not show
			while (this.call.expectsMore()) {
				LockSupport.parkNanos(100_000);
			}
			this.failure = this.call.failure();
			if (this.failure != null) {
				status.setRollbackOnly();
			}
			else {
				this.committing = offsets;
			}
		}

	}

}
