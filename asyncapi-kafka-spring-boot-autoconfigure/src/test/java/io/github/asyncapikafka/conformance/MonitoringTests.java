package io.github.asyncapikafka.conformance;

import java.util.Map;
import java.util.concurrent.CompletableFuture;

import io.micrometer.common.KeyValues;
import io.micrometer.observation.ObservationRegistry;
import org.junit.jupiter.api.Test;

import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.support.micrometer.KafkaListenerObservationConvention;
import org.springframework.kafka.support.micrometer.KafkaRecordReceiverContext;

/**
 * The listener's timers, and its observations.
 */
@Conformance
class MonitoringTests {

	private static final String TIMER = "meter spring.kafka.listener";

	@Test
	@Covers({ "micrometerEnabled", "applicationContext" })
	void timerCountsCallsByTheirResult() {
		String failures = TIMER + " exception=IllegalStateException name=billing-0 result=failure x2; ";
		String successes = TIMER + " exception=none name=billing-0 result=success x";
		new Twins().input("a", "b", "bad")
			.failing()
			.showing(TIMER)
			.records("call a; call b; call bad; call bad; gave up for IllegalStateException; " + failures + successes
					+ 2)
			.batches("call a b; call bad; call bad; gave up for IllegalStateException; " + failures + successes + 1);
	}

	@Test
	@Covers("micrometerEnabled")
	void timersMayBeSwitchedOff() {
		new Twins().properties((side, properties) -> properties.setMicrometerEnabled(false))
			.input("a")
			.showing("meter")
			.records("call a; commit 1")
			.batches("call a; commit 1");
	}

	@Test
	@Covers({ "micrometerTags", "micrometerTagsProvider" })
	void timerHasFixedTagsAndThoseOfItsRecord() {
		new Twins().properties((side, properties) -> {
			properties.setMicrometerTags(Map.of("team", "sales"));
			properties.setMicrometerTagsProvider((record) -> Map.of("of", String.valueOf(record.value())));
		})
			.input("a")
			.showing(TIMER)
			.records("call a; commit 1; " + TIMER + " exception=none name=billing-0 of=a result=success team=sales x1")
			.batches("call a; commit 1; " + TIMER + " exception=none name=billing-0 result=success team=sales x1");
	}

	@Test
	@Covers({ "observationEnabled", "applicationContext" })
	void callIsInTheTraceOfItsFirstRecord() {
		String timer = TIMER
				+ " error=none messaging.kafka.consumer.group=billing messaging.operation=process messaging.source.kind=topic messaging.source.name=orders messaging.system=kafka spring.kafka.listener.id=billing-0 x";
		observed().input("a", "b")
			.showing("span", TIMER)
			.records("call a in trace-a; span trace-a ok; call b in trace-b; span trace-b ok; commit 2; " + timer + 2)
			.batches("call a b in trace-a; span trace-a ok; commit 2; " + timer + 1);
	}

	@Test
	@Covers("observationEnabled")
	void eachFailedAttemptIsASpanWithItsError() {
		String story = "call bad in trace-bad; call bad in trace-bad; gave up for IllegalStateException; span trace-bad IllegalStateException; span trace-bad IllegalStateException";
		observed().input("bad").failing().showing("span").inAnyOrder().records(story).batches(story);
	}

	@Test
	@Covers("observationEnabled")
	void interceptorIsInTheRecordsTrace() {
		observed().factory((side, factory) -> factory.setRecordInterceptor((record, consumer) -> {
			side.note("intercept" + Telemetry.currentTrace());
			return record;
		})).input("a").records("intercept in trace-a; call a in trace-a; commit 1");
	}

	@Test
	@Covers("observationEnabled")
	void filteredRecordsSpanEnds() {
		observed().factory((side, factory) -> factory.setRecordFilterStrategy((record) -> record.value().equals("a")))
			.input("a", "b")
			.showing("span")
			.records("span trace-a ok; call b in trace-b; span trace-b ok; commit 2");
	}

	@Test
	@Covers("observationEnabled")
	void spanOfAnAsynchronousCallEndsWithItsResult() {
		observed().listener(Listeners.AsyncRecords.class).input("a").script((side) -> {
			CompletableFuture<?> result = side.awaitKept("a", CompletableFuture.class);
			side.note("spans " + side.lines("span ").size());
			result.complete(null);
			side.awaitCommitted(1);
			side.await("span ");
		})
			.showing("span")
			.inAnyOrder()
			.ignoring("event ConsumerPaused", "event ConsumerResumed")
			.records("call a in trace-a; spans 0; span trace-a ok; commit 1");
	}

	@Test
	@Covers("recordObservationsInBatch")
	void eachRecordOfABatchMayHaveItsOwnSpan() {
		observed().properties((side, properties) -> properties.setRecordObservationsInBatch(true))
			.input("a", "b")
			.showing("span")
			.batches("span trace-a ok; span trace-b ok; call a b; commit 2");
	}

	@Test
	@Covers({ "observationConvention", "kafkaAdmin" })
	void conventionAndAdminNameTheSpan() {
		String story = "call a in trace-a; tags trace-a billed Apache Kafka: own-cluster [keyValue(by=billing-0)]; commit 1";
		observed().properties(
				(side, properties) -> properties.setObservationConvention(new KafkaListenerObservationConvention() {

					@Override
					public KeyValues getLowCardinalityKeyValues(KafkaRecordReceiverContext context) {
						return KeyValues.of("by", context.getListenerId());
					}

					@Override
					public String getContextualName(KafkaRecordReceiverContext context) {
						return "billed";
					}

				}))
			.container((side, container) -> {
				KafkaAdmin admin = new KafkaAdmin(side.broker.clientProperties());
				admin.setClusterId("own-cluster");
				container.setKafkaAdmin(admin);
			})
			.input("a")
			.showing("tags")
			.records(story)
			.batches(story);
	}

	@Test
	@Covers("observationRegistry")
	void containersOwnRegistryIsUsed() {
		observed().properties((side, properties) -> {
			ObservationRegistry own = ObservationRegistry.create();
			own.observationConfig().observationHandler(side.telemetry).observationPredicate((name, context) -> {
				side.note("own registry");
				return true;
			});
			properties.setObservationRegistry(own);
		})
			.input("a")
			.showing("span")
			.records("own registry; call a in trace-a; span trace-a ok; commit 1")
			.batches("own registry; call a in trace-a; span trace-a ok; commit 1");
	}

	private static Twins observed() {
		return new Twins().properties((side, properties) -> properties.setObservationEnabled(true));
	}

}
