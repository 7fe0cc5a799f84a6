package io.github.asyncapikafka.autoconfigure;

import java.util.Set;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.cluster.ClusterMonitor;
import io.github.asyncapikafka.deadletter.DeadLetterRuntime;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.internal.action.Editing;
import io.github.asyncapikafka.deadletter.Steering;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.endpoint.DeadLetterAudit;
import io.github.asyncapikafka.internal.endpoint.DeadLettersEndpoint;
import io.github.asyncapikafka.internal.endpoint.UnknownArgumentGuard;
import io.github.asyncapikafka.internal.flow.Flows;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.index.Queues;
import io.github.asyncapikafka.internal.monitoring.AsyncApiMeters;
import io.github.asyncapikafka.internal.monitoring.DeadLetterHealthDetails;
import io.github.asyncapikafka.internal.monitoring.FlowMeters;
import io.github.asyncapikafka.internal.monitoring.SteeringHealthDetails;
import io.github.asyncapikafka.internal.monitoring.SteeringMeters;
import io.github.asyncapikafka.internal.steering.SteeringRuntime;
import io.github.asyncapikafka.topology.Topology;
import io.micrometer.core.instrument.binder.MeterBinder;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaAdmin;

/**
 * Auto-configuration for {@link DeadLetters}, and for its endpoint, health details and
 * meters.
 *
 * @since 0.1.0
 */
@AutoConfiguration(after = { AsyncApiKafkaRetryAutoConfiguration.class, AsyncApiKafkaHealthAutoConfiguration.class })
@ConditionalOnBooleanProperty(name = "asyncapi.kafka.enabled", matchIfMissing = true)
public final class AsyncApiKafkaDeadLetterAutoConfiguration {

	@Bean
	SteeringRuntime asyncApiSteeringRuntime(Topology topology, ListenerBindings bindings, ClusterAdmin admin,
			ObjectProvider<ConsumerFactory<?, ?>> consumers, ObjectProvider<KafkaAdmin> kafkaAdmin, Forwarder forwarder,
			KafkaProperties kafka, BeanFactory beans, ApplicationEventPublisher events) {
		Topology actual = TopologyBeans.asTheBeansHaveIt(topology, beans);
		return new SteeringRuntime(() -> new Queues(actual, bindings, admin, () -> {
			ConsumerFactory<?, ?> factory = consumers.getIfUnique();
			return (factory != null) ? factory.getConfigurationProperties()
					: kafkaAdmin.getObject().getConfigurationProperties();
		}, forwarder, kafka.getAdmin().isAutoCreate()), actual, events);
	}

	@Bean
	DeadLetterRuntime asyncApiDeadLetterRuntime(SteeringRuntime steering, Flows flows, Editing editing,
			ApplicationEventPublisher events) {
		return new DeadLetterRuntime(steering::openQueues, flows, steering, editing, events);
	}

	@Bean
	Editing asyncApiDeadLetterEditing(AsyncApiKafkaProperties properties) {
		return new Editing(properties.getDeadLetters().isEditing(),
				Set.copyOf(properties.getDeadLetters().getEditingRoles()));
	}

	@Bean
	Flows asyncApiFlows(Topology topology, ListenerBindings bindings, ClusterAdmin admin) {
		return new Flows(topology, bindings, admin);
	}

	@Bean
	@ConditionalOnMissingBean
	DeadLetters asyncApiDeadLetters(DeadLetterRuntime runtime) {
		return new DeadLetters(runtime);
	}

	@Bean
	@ConditionalOnMissingBean
	Steering asyncApiSteering(DeadLetterRuntime runtime) {
		return new DeadLetters(runtime).steering();
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
	static class EndpointConfiguration {

		@Bean
		@ConditionalOnMissingBean
		@ConditionalOnAvailableEndpoint
		DeadLettersEndpoint deadLettersEndpoint(DeadLetters deadLetters) {
			return new DeadLettersEndpoint(deadLetters);
		}

		@Bean
		DeadLetterAudit asyncApiDeadLetterAudit(ApplicationEventPublisher events) {
			return new DeadLetterAudit(events);
		}

		@Bean
		@ConditionalOnAvailableEndpoint(DeadLettersEndpoint.class)
		UnknownArgumentGuard deadLettersArgumentGuard() {
			return new UnknownArgumentGuard();
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnBean(name = "asyncapiHealthIndicator")
	static class HealthConfiguration {

		@Bean
		@ConditionalOnMissingBean
		DeadLetterHealthDetails asyncApiDeadLetterHealthDetails(DeadLetterRuntime runtime) {
			return new DeadLetterHealthDetails(runtime);
		}

		@Bean
		@ConditionalOnMissingBean
		SteeringHealthDetails asyncApiSteeringHealthDetails(SteeringRuntime steering) {
			return new SteeringHealthDetails(steering);
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(MeterBinder.class)
	static class MetersConfiguration {

		@Bean
		@ConditionalOnMissingBean
		AsyncApiMeters asyncApiMeters(Topology topology, DeadLetterRuntime runtime) {
			return new AsyncApiMeters(topology, runtime);
		}

		@Bean
		@ConditionalOnMissingBean
		FlowMeters asyncApiFlowMeters(Flows flows, ListenerBindings bindings, ClusterMonitor monitor) {
			return new FlowMeters(flows, bindings, monitor);
		}

		@Bean
		@ConditionalOnMissingBean
		SteeringMeters asyncApiSteeringMeters(SteeringRuntime steering, Flows flows) {
			return new SteeringMeters(steering, flows);
		}

	}

}
