package io.github.asyncapikafka.internal.call;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.consumer.WireConsumer;
import io.github.asyncapikafka.internal.forward.ForwardingObserver;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.support.micrometer.KafkaListenerObservation;
import org.springframework.kafka.support.micrometer.KafkaListenerObservation.DefaultKafkaListenerObservationConvention;
import org.springframework.kafka.support.micrometer.KafkaRecordReceiverContext;
import org.springframework.kafka.support.micrometer.MicrometerHolder;
import org.springframework.kafka.support.serializer.DeserializationException;

/**
 * Observes or times one consumer's calls, as its container's properties ask and under
 * Spring Kafka's names.
 */
public final class CallMeters {

	private final ContainerProperties properties;

	private final Function<ConsumerRecord<?, ?>, KafkaRecordReceiverContext> contexts;

	private final ForwardingObserver observer;

	private final ObservationRegistry registry;

	private final @Nullable MicrometerHolder timers;

	private final boolean batch;

	private final Measurement none = new Measurement(null, Map.of(), null);

	@SuppressWarnings("NullAway") // The context takes null for no cluster, but does not
									// declare it
	CallMeters(CallContext context, WireConsumer wire, ForwardingObserver observer) {
		ListenerSettings settings = context.settings();
		this.properties = settings.properties();
		String groupId = settings.getGroupId();
		KafkaAdmin admin = settings.container().getKafkaAdmin();
		// Unless it is given an admin, Spring Kafka names no cluster for a whole batch
		boolean named = !settings.isBatch() || this.properties.isRecordObservationsInBatch();
		Supplier<String> clusterId = (admin != null) ? admin::clusterId : named ? wire::clusterId : () -> null;
		this.contexts = (record) -> new KafkaRecordReceiverContext(record, settings.getListenerId(),
				context.host().mainClientId(), groupId, clusterId);
		this.observer = observer;
		this.timers = settings.timers();
		this.batch = settings.isBatch();
		ObservationRegistry given = this.properties.getObservationRegistry();
		this.registry = (given.isNoop() && this.properties.isObservationEnabled())
				? settings.context().getBeanProvider(ObservationRegistry.class).getIfUnique(() -> given)
				: (this.batch && !this.properties.isObservationEnabled()) ? ObservationRegistry.NOOP : given;
		keepFromAdapters(settings.listener());
	}

	/**
	 * Spring Kafka's adapters stop whichever observation is current, which even the no-op
	 * registry tells them, so they get one that knows of none.
	 */
	private static void keepFromAdapters(Object listener) {
		Object adapter = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(listener), listener);
		BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(adapter);
		if (properties.isWritableProperty("observationRegistry")) {
			properties.setPropertyValue("observationRegistry", new NoObservations());
		}
		if (adapter instanceof DelegatingMessageListener<?> delegating) {
			keepFromAdapters(Objects.requireNonNull(delegating.getDelegate()));
		}
	}

	/**
	 * Create the timers of a child container, which its retries and replays share.
	 * @param container the container
	 * @param context the application's context
	 * @return the timers, or {@code null} if calls are observed instead, or not measured
	 */
	public static @Nullable MicrometerHolder timers(MessageListenerContainer container, ApplicationContext context) {
		ContainerProperties properties = container.getContainerProperties();
		try {
			return (KafkaUtils.MICROMETER_PRESENT && properties.isMicrometerEnabled()
					&& !properties.isObservationEnabled())
							? new MicrometerHolder(context, container.getListenerId(), "spring.kafka.listener",
									"Kafka Listener Timer", (record) -> tags(properties, record))
							: null;
		}
		catch (IllegalStateException ex) {
			// There is no meter registry
			return null;
		}
	}

	private static Map<String, String> tags(ContainerProperties properties, @Nullable Object record) {
		Map<String, String> tags = new HashMap<>(properties.getMicrometerTags());
		Function<ConsumerRecord<?, ?>, Map<String, String>> provider = properties.getMicrometerTagsProvider();
		if (provider != null && record != null) {
			tags.putAll(provider.apply((ConsumerRecord<?, ?>) record));
		}
		return tags;
	}

	/**
	 * Begin to measure a call, and open its observation's scope on this thread. A batch
	 * has the observation of its first record, or else each record has one that ends at
	 * once.
	 */
	Measurement begin(List<Delivery> deliveries, long now) {
		boolean observed = !this.registry.isNoop();
		boolean eachRecord = observed && this.batch && this.properties.isRecordObservationsInBatch();
		Map<Delivery, Observation> ofRecords = eachRecord ? new HashMap<>() : Map.of();
		for (Delivery delivery : deliveries) {
			if (delivery.attempt().number() > 1) {
				// A worker's time may be older than the record's admission
				this.observer.retryStarted(OperationAttempt.of(delivery).operation(),
						Math.max(0, now - delivery.due()));
			}
			if (eachRecord) {
				ofRecords.computeIfAbsent(delivery, this::observation).observe(() -> {
				});
			}
		}
		if (this.timers == null && !observed) {
			return this.none;
		}
		return new Measurement((observed && !eachRecord) ? observation(deliveries.get(0)).start() : null, ofRecords,
				(!this.batch && this.properties.getMicrometerTagsProvider() != null) ? deliveries.get(0).decoded()
						: null);
	}

	private Observation observation(Delivery delivery) {
		return KafkaListenerObservation.LISTENER_OBSERVATION.observation(this.properties.getObservationConvention(),
				DefaultKafkaListenerObservationConvention.INSTANCE, () -> this.contexts.apply(delivery.decoded()),
				this.registry);
	}

	/**
	 * Return what a failure is counted as: what the listener threw, or a record's failure
	 * to be deserialized.
	 */
	private static Throwable cause(RuntimeException failure) {
		return (failure instanceof DeserializationException || failure.getCause() == null) ? failure
				: failure.getCause();
	}

	/**
	 * The timer and the observation of one call. The timer ends when the listener
	 * returns, and the observation when the outcome is known.
	 */
	final class Measurement {

		private final @Nullable Observation observation;

		private final Map<Delivery, Observation> ofRecords;

		private final Observation.@Nullable Scope scope;

		private final @Nullable Object sample;

		private final @Nullable Object tagged;

		private Measurement(@Nullable Observation observation, Map<Delivery, Observation> ofRecords,
				@Nullable Object tagged) {
			this.observation = observation;
			this.ofRecords = ofRecords;
			this.scope = (observation != null) ? observation.openScope() : null;
			this.sample = (CallMeters.this.timers != null) ? CallMeters.this.timers.start() : null;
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

		/**
		 * Return what runs later work for a record in its observation, also after that
		 * has ended.
		 */
		java.util.function.Consumer<Runnable> scope(Delivery delivery) {
			Observation own = (this.observation != null) ? this.observation : this.ofRecords.get(delivery);
			return (own == null) ? Runnable::run : (work) -> {
				Observation.Scope[] opened = { Observation.Scope.NOOP };
				Plugins.notify(own, () -> opened[0] = own.openScope());
				try {
					work.run();
				}
				finally {
					Plugins.notify(own, opened[0]::close);
				}
			};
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
