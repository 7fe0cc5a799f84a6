package io.github.asyncapikafka.internal.settle;

import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class StateTests {

	private static final Set<State> ENDS = EnumSet.of(State.HANDLED, State.FORWARDED, State.RELEASED);

	@ParameterizedTest
	@EnumSource
	void anEndLeadsNowhereAndAllElseMayBeReleased(State state) {
		assertThat(Stream.of(State.values()).anyMatch(state::mayBecome)).isEqualTo(!ENDS.contains(state));
		assertThat(state.mayBecome(State.RELEASED)).isEqualTo(!ENDS.contains(state));
	}

	@Test
	void ledgerRefusesATransitionThatIsNotInTheTable() {
		SimulatedConsumer consumer = new SimulatedConsumer(new Outage(3, 1000), false);
		Delivery delivery = consumer.fetch(1).get(0);
		assertThatIllegalStateException().isThrownBy(() -> delivery.become(State.FORWARDED))
			.withMessage("orders-0@0 is WAITING, and cannot become FORWARDED");
		assertThat(consumer.start()).isSameAs(delivery);
	}

}
