package io.github.asyncapikafka.internal.container;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.consumer.WireConsumer;
import io.github.asyncapikafka.internal.forward.ForwardingObserver;
import io.github.asyncapikafka.internal.forward.Hop;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.support.micrometer.KafkaListenerObservation;
import org.springframework.kafka.support.micrometer.KafkaListenerObservation.DefaultKafkaListenerObservationConvention;
import org.springframework.kafka.support.micrometer.KafkaRecordReceiverContext;
import org.springframework.kafka.support.micrometer.MicrometerHolder;

/**
 * Observes or times one consumer's calls, as its container's properties ask and under
 * Spring Kafka's names.
 */
final class CallMeters {

	private final ContainerProperties properties;

	private final String listenerId;

	private final @Nullable String clientId;

	private final @Nullable String groupId;

	private final Supplier<String> clusterId;

	private final ForwardingObserver observer;

	private final ObservationRegistry registry;

	private final @Nullable MicrometerHolder timers;

	private final boolean batch;

	private final Measurement none = new Measurement(null, null, null);

	CallMeters(ListenerSettings settings, ApplicationContext context, String listenerId, WireConsumer wire,
			ForwardingObserver observer) {
		this.properties = settings.properties();
		this.listenerId = listenerId;
		this.clientId = wire.clientId();
		this.groupId = settings.getGroupId();
		this.clusterId = wire::clusterId;
		this.observer = observer;
		this.batch = settings.isBatch();
		ObservationRegistry given = this.properties.getObservationRegistry();
		this.registry = (given.isNoop()
				&& (this.properties.isObservationEnabled() || this.properties.isRecordObservationsInBatch()))
						? context.getBeanProvider(ObservationRegistry.class).getIfUnique(() -> given) : given;
		this.timers = (KafkaUtils.MICROMETER_PRESENT && this.properties.isMicrometerEnabled()
				&& (this.batch || !this.properties.isObservationEnabled())) ? timers(context) : null;
	}

	/**
	 * Spring Kafka's adapters stop whichever observation is current, which even the no-op
	 * registry tells them, so they get one that knows of none.
	 */
	static void keepFromAdapters(Object listener) {
		Object adapter = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(listener), listener);
		BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(adapter);
		if (properties.isWritableProperty("observationRegistry")) {
			properties.setPropertyValue("observationRegistry", new NoObservations());
		}
		if (adapter instanceof DelegatingMessageListener<?> delegating) {
			keepFromAdapters(Objects.requireNonNull(delegating.getDelegate()));
		}
	}

	private @Nullable MicrometerHolder timers(ApplicationContext context) {
		try {
			return new MicrometerHolder(context, this.listenerId, "spring.kafka.listener", "Kafka Listener Timer",
					this::tags);
		}
		catch (IllegalStateException ex) {
			// There is no meter registry
			return null;
		}
	}

	private Map<String, String> tags(@Nullable Object record) {
		Map<String, String> tags = new HashMap<>(this.properties.getMicrometerTags());
		Function<ConsumerRecord<?, ?>, Map<String, String>> provider = this.properties.getMicrometerTagsProvider();
		if (provider != null && record != null) {
			tags.putAll(provider.apply((ConsumerRecord<?, ?>) record));
		}
		return tags;
	}

	/**
	 * Begin to measure a call, and open its observation's scope on this thread.
	 */
	Measurement begin(List<Delivery> deliveries, long now) {
		for (Delivery delivery : deliveries) {
			Hop hop = Hop.of(delivery);
			if (hop.attempt() > 1) {
				// A worker's time may be older than the record's admission
				this.observer.retryStarted(hop.operation(), Math.max(0, now - delivery.due()));
			}
			if (this.batch && this.properties.isRecordObservationsInBatch()) {
				observe(delivery.decoded()).stop();
			}
		}
		if (this.timers == null && (this.batch || this.registry.isNoop())) {
			return this.none;
		}
		if (this.batch) {
			return new Measurement(null, Objects.requireNonNull(this.timers).start(), null);
		}
		ConsumerRecord<?, ?> record = deliveries.get(0).decoded();
		return new Measurement(this.registry.isNoop() ? null : observe(record),
				(this.timers != null) ? this.timers.start() : null,
				(this.properties.getMicrometerTagsProvider() != null) ? record : null);
	}

	private Observation observe(ConsumerRecord<?, ?> record) {
		return KafkaListenerObservation.LISTENER_OBSERVATION
			.observation(this.properties.getObservationConvention(), DefaultKafkaListenerObservationConvention.INSTANCE,
					() -> new KafkaRecordReceiverContext(record, this.listenerId, this.clientId, this.groupId,
							this.clusterId),
					this.registry)
			.start();
	}

	void close() {
		if (this.timers != null) {
			this.timers.destroy();
		}
	}

	private static Throwable cause(RuntimeException failure) {
		return Objects.requireNonNullElse(failure.getCause(), failure);
	}

	/**
	 * The timer and the observation of one call. The timer ends when the listener
	 * returns, and the observation when the outcome is known.
	 */
	final class Measurement {

		private final @Nullable Observation observation;

		private final Observation.@Nullable Scope scope;

		private final @Nullable Object sample;

		private final @Nullable Object tagged;

		private Measurement(@Nullable Observation observation, @Nullable Object sample, @Nullable Object tagged) {
			this.observation = observation;
			this.scope = (observation != null) ? observation.openScope() : null;
			this.sample = sample;
			this.tagged = tagged;
		}

		void inScope(Runnable work) {
			if (this.observation != null) {
				this.observation.scoped(work);
			}
			else {
				work.run();
			}
		}

		void returned(@Nullable RuntimeException failure) {
			MicrometerHolder timers = CallMeters.this.timers;
			Object sample = this.sample;
			if (timers != null && sample != null) {
				Plugins.notify(timers, () -> time(timers, sample, failure));
			}
			if (this.scope != null) {
				Plugins.notify(this.scope, this.scope::close);
			}
		}

		private void time(MicrometerHolder timers, Object sample, @Nullable RuntimeException failure) {
			if (failure != null && this.tagged != null) {
				timers.failure(sample, cause(failure).getClass().getSimpleName(), this.tagged);
			}
			else if (failure != null) {
				timers.failure(sample, cause(failure).getClass().getSimpleName());
			}
			else if (this.tagged != null) {
				timers.success(sample, this.tagged);
			}
			else {
				timers.success(sample);
			}
		}

		void ended(@Nullable RuntimeException failure) {
			Observation observation = this.observation;
			if (observation != null) {
				if (failure != null) {
					Plugins.notify(observation, () -> observation.error(cause(failure)));
				}
				Plugins.notify(observation, observation::stop);
			}
		}

	}

}
