package io.github.asyncapikafka.internal.binding;

import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.kafka.core.ProducerFactory;

/**
 * Warns of an operation that is to send in transactions, when no producer factory has
 * them. It is no refusal, since an application can send without a factory.
 *
 * @param topology the topology
 * @param producers the application's producer factories
 */
public record TransactionalSends(Topology topology,
		ObjectProvider<ProducerFactory<?, ?>> producers) implements SmartInitializingSingleton {

	@Override
	public void afterSingletonsInstantiated() {
		for (Operation operation : this.topology.operations()) {
			if (operation.action() == Operation.Action.SEND && Boolean.TRUE.equals(operation.transactional())
					&& this.producers.stream().noneMatch(ProducerFactory::transactionCapable)) {
				LogFactory.getLog(TransactionalSends.class)
					.warn("Operation '%s' has transactional: true, but no producer factory sends in transactions. Set spring.kafka.producer.transaction-id-prefix."
						.formatted(operation.id()));
			}
		}
	}

}
