package io.github.asyncapikafka.internal.settle;

import java.lang.reflect.Method;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.position.Position;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.implementation.StubMethod;
import net.bytebuddy.matcher.ElementMatchers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import org.springframework.core.OverridingClassLoader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * Runs the {@link Simulation}. For a longer run, set {@code -Dsimulation.schedules}.
 */
class SimulationTests {

	private static final int SCHEDULES = Integer.getInteger("simulation.schedules", 600);

	@Test
	void everyScheduleKeepsThePromise() {
		assertThatCode(() -> LongStream.range(0, SCHEDULES).parallel().forEach(Simulation::run))
			.doesNotThrowAnyException();
	}

	@ParameterizedTest
	@MethodSource
	void catchesABrokenCore(Class<?> type, String method, Implementation body, String finding) throws Exception {
		byte[] broken = new ByteBuddy().redefine(type)
			.method(ElementMatchers.named(method))
			.intercept(body)
			.make()
			.getBytes();
		ClassLoader loader = new OverridingClassLoader(getClass().getClassLoader()) {

			@Override
			protected boolean isEligibleForOverriding(String name) {
				return name.startsWith("io.github.asyncapikafka.");
			}

			@Override
			protected byte[] transformIfNecessary(String name, byte[] bytes) {
				return name.equals(type.getName()) ? broken : bytes;
			}

		};
		Method run = loader.loadClass(Simulation.class.getName()).getMethod("run", long.class);
		assertThat(LongStream.range(0, 3000)
			.mapToObj((seed) -> catchThrowable(() -> run.invoke(null, seed)))
			.filter((failure) -> failure != null && failure.getCause().getMessage().contains(finding))
			.findFirst()).isPresent();
	}

	static Stream<Arguments> catchesABrokenCore() {
		return Stream.of(
				Arguments.of(State.class, "isInFlight", FixedValue.value(false), "Committed past the unsettled"),
				Arguments.of(State.class, "isDone", FixedValue.value(true), "Committed past the unsettled"),
				Arguments.of(Position.class, "isEmpty", FixedValue.value(true), "ran again without a fault"),
				Arguments.of(MemoryBudget.Account.class, "hasRoom", FixedValue.value(true), "over budget"),
				Arguments.of(RunQueue.class, "putBack", StubMethod.INSTANCE, "does not end"),
				Arguments.of(KeyQueues.class, "isBlocked", FixedValue.value(false), "overtook"),
				Arguments.of(KeyQueues.class, "admit", FixedValue.value(true), "beside another of its key"),
				Arguments.of(StrictOffsets.class, "keyHash", FixedValue.value(0), "finished beyond the commit"),
				Arguments.of(Retention.class, "refill", StubMethod.INSTANCE, "does not end"),
				Arguments.of(Removals.class, "isEmpty", FixedValue.value(true), "vanished unseen"),
				Arguments.of(FailedCall.class, "isUnavailable", FixedValue.value(false),
						"spent an attempt in an outage"),
				Arguments.of(FailedCall.class, "namedDelay", FixedValue.value(0L), "ran early"),
				Arguments.of(KeyOrder.class, "followsUncommitted", FixedValue.value(false), "was committed before"),
				Arguments.of(Controls.class, "holdsRecords", FixedValue.value(false), "ran in an operator's pause"),
				Arguments.of(Surrender.class, "advance", StubMethod.INSTANCE, "does not end"),
				Arguments.of(ReturnedCall.class, "isWhole", FixedValue.value(true), "ran again without a fault"));
	}

}
