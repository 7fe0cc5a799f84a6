package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.consumer.TransactionOffsets;
import io.github.asyncapikafka.internal.forward.Forwarder;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaResourceHolder;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionCallback;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Lets one consumer's calls share Kafka transactions. Each call finds a transaction in
 * progress whose producer only holds what it is sent. If the call succeeds, the
 * {@link TransactionThread} writes that with the outputs of others, so a call that fails
 * has nothing to abort.
 */
public final class SharedTransactions extends Transactions {

	private final DefaultKafkaProducerFactory<?, ?> factory;

	private final SharedProducer producer;

	private final int mostRecords;

	private @Nullable TransactionThread thread;

	SharedTransactions(CallContext context, PlatformTransactionManager manager, Forwarder.Sender sender) {
		super(context, manager);
		this.factory = (DefaultKafkaProducerFactory<?, ?>) Objects.requireNonNull(producers(manager));
		this.producer = new SharedProducer(this.factory, sender);
		this.mostRecords = Objects.requireNonNull(context.loop().settlement().mode().sharing()).records();
		// Any other propagation would go round the transaction in progress
		this.template.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRED);
	}

	/**
	 * Return whether a producer with a factory's settings is the same as one that the
	 * factory makes.
	 * @param producers the factory
	 * @return {@code false} if it makes them in a way of its own
	 */
	public static boolean supports(ProducerFactory<?, ?> producers) {
		return producers instanceof DefaultKafkaProducerFactory
				&& Stream.of(ReflectionUtils.getAllDeclaredMethods(ClassUtils.getUserClass(producers)))
					.noneMatch((method) -> method.getName().matches("create.*Producer|get.*ProducerConfigs")
							&& !method.getDeclaringClass().isAssignableFrom(DefaultKafkaProducerFactory.class));
	}

	@Override
	Outbox outbox(CallContext context, Forwarder.Sender sender, DeadLetterHandling handling) {
		this.thread = new TransactionThread(context, sender, this.producer, idPrefix(this.factory), handling);
		return this.thread;
	}

	@Override
	int mostRecords() {
		return this.mostRecords;
	}

	@Override
	@Nullable String problem() {
		String problem = Objects.requireNonNull(this.thread).commitProblem();
		return (problem != null) ? problem : super.problem();
	}

	@Override
	void execute(Call call, TransactionCallback<Boolean> work) {
		HoldingProducer holding = this.producer.borrow();
		HeldOutputs outputs = new HeldOutputs(call);
		holding.holdIn(outputs);
		KafkaResourceHolder<?, ?> resource = new KafkaResourceHolder<>(holding.asProducer(), Duration.ZERO);
		TransactionSynchronizationManager.bindResource(this.factory, resource);
		try {
			if (Boolean.TRUE.equals(this.template.execute(work))) {
				if (resource.isRollbackOnly()) {
					throw new UnexpectedRollbackException(
							"Transaction rolled back because it has been marked as rollback-only");
				}
				outputs.checkSends();
				call.outputs = outputs;
			}
		}
		finally {
			TransactionSynchronizationManager.unbindResourceIfPossible(this.factory);
			holding.holdIn(null);
			this.producer.giveBack(holding);
		}
	}

	@Override
	boolean isKafkasFailure(Call call, RuntimeException failure, boolean inCall) {
		// Kafka's transaction begins only after the call
		return false;
	}

	@Override
	TransactionOffsets.@Nullable Pending sendOffsets(Call call) {
		return null;
	}

	@Override
	boolean isTooLate(Call call) {
		return false;
	}

	@Override
	long callTime() {
		// No transaction is open during a call, and the clock is not free
		return 0;
	}

}
