package io.github.asyncapikafka.conformance;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import org.slf4j.MDC;

import org.springframework.kafka.support.micrometer.KafkaRecordReceiverContext;
import org.springframework.kafka.support.micrometer.KafkaRecordSenderContext;

/**
 * One side's meters and observations. As a tracer does, it takes a trace id from a
 * received record's header, keeps it in the MDC while the observation is in scope, and
 * adds it to the records that are sent.
 */
final class Telemetry implements ObservationHandler<Observation.Context> {

	/** The name of the header, and the key in the MDC. */
	static final String TRACE = "trace";

	final MeterRegistry meters = new SimpleMeterRegistry();

	final ObservationRegistry observations = ObservationRegistry.create();

	/** A container removes its timers when it stops, so they are kept here. */
	private final List<Meter> registered = new CopyOnWriteArrayList<>();

	private final ThreadLocal<Deque<Optional<String>>> outerTraces = ThreadLocal.withInitial(ArrayDeque::new);

	private final DefaultMeterObservationHandler timers = new DefaultMeterObservationHandler(this.meters);

	private final Side side;

	Telemetry(Side side) {
		this.side = side;
		this.meters.config().onMeterAdded(this.registered::add);
		this.observations.observationConfig().observationHandler(this);
	}

	/** Return what ends a line that is noted within a trace. */
	static String currentTrace() {
		return (MDC.get(TRACE) != null) ? " in " + MDC.get(TRACE) : "";
	}

	/** Note each of Spring Kafka's meters that has counted something. */
	void noteMeters() {
		Map<String, Long> counts = new TreeMap<>();
		for (Meter meter : this.registered) {
			long count = (meter instanceof Timer timer) ? timer.count()
					: (meter instanceof Counter counter) ? (long) counter.count() : 0;
			if (count > 0 && meter.getId().getName().startsWith("spring.kafka")) {
				counts.merge(meter.getId().getName() + meter.getId()
					.getTags()
					.stream()
					.map((tag) -> " " + tag.getKey() + "=" + tag.getValue())
					.collect(Collectors.joining()), count, Long::sum);
			}
		}
		counts.forEach((meter, count) -> this.side.note("meter " + meter + " x" + count));
	}

	@Override
	public boolean supportsContext(Observation.Context context) {
		return true;
	}

	@Override
	public void onStart(Observation.Context context) {
		this.timers.onStart(context);
		String trace = (context instanceof KafkaRecordReceiverContext received)
				? received.getGetter().get(received.getCarrier(), TRACE) : MDC.get(TRACE);
		if (trace != null) {
			context.put(TRACE, trace);
			if (context instanceof KafkaRecordSenderContext sent) {
				sent.getSetter().set(sent.getCarrier(), TRACE, trace);
			}
		}
	}

	@Override
	public void onScopeOpened(Observation.Context context) {
		this.outerTraces.get().push(Optional.ofNullable(MDC.get(TRACE)));
		enter(context.get(TRACE));
	}

	@Override
	public void onScopeClosed(Observation.Context context) {
		enter(this.outerTraces.get().pop().orElse(null));
	}

	private static void enter(String trace) {
		if (trace != null) {
			MDC.put(TRACE, trace);
		}
		else {
			MDC.remove(TRACE);
		}
	}

	@Override
	public void onStop(Observation.Context context) {
		// Spring Kafka stops a batch's observation twice, which does not make two spans
		if (context.containsKey("stopped")) {
			return;
		}
		context.put("stopped", true);
		this.timers.onStop(context);
		if (context instanceof KafkaRecordReceiverContext received) {
			String outcome = (context.getError() != null) ? context.getError().getClass().getSimpleName() : "ok";
			this.side.note("span " + context.get(TRACE) + " " + outcome);
			this.side.note("tags " + context.get(TRACE) + " " + context.getContextualName() + " "
					+ received.getRemoteServiceName() + " " + context.getAllKeyValues());
		}
	}

}
