package io.github.asyncapikafka.actuate;

import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

@NeedsBroker
class AsyncApiMetersTests {

	@Test
	void failingForwardIsCountedAndAnUnknownBacklogIsNotZero() {
		try (Scenario scenario = new Scenario()) {
			String dlq = scenario.name("dlq");
			scenario.broker.createTopics(dlq);
			MeterRegistry registry = scenario
				.receive("bill", "orders", "billing",
						"x-error-topics: { addressTemplate: '${groupId}.${suffix}', dlq: { x-address: " + dlq + " } }")
				.start(Billing.class)
				.getBean(MeterRegistry.class);
			Gauge pending = registry.get("asyncapi.kafka.dead.letters.pending").tag("operation", "bill").gauge();
			Scenario.eventually().until(() -> pending.value() == 0);
			scenario.broker.deleteTopic(dlq);
			scenario.send("orders", "bad");
			Scenario.eventually()
				.until(() -> Double.isNaN(pending.value())
						&& registry.get("asyncapi.kafka.forward.failures").functionCounter().count() > 0);
			assertThat(registry.get("asyncapi.kafka.dead.lettered").functionCounter().count()).isZero();
			scenario.broker.createTopics(dlq);
			Scenario.eventually().until(() -> pending.value() == 1);
			assertThat(registry.get("asyncapi.kafka.dead.lettered").functionCounter().count()).isOne();
		}
	}

}
