package com.example.shop;

import io.github.asyncapikafka.testing.TestBroker;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs the guide's test that needs no broker, where there is none. It has the tag of the
 * tests that do, since it takes far less time in the JVM that they warm up.
 */
@Tag("broker")
@DirtiesContext
class WithoutBrokerTests extends ContextTests {

	@DynamicPropertySource
	static void noBroker(DynamicPropertyRegistry registry) {
		String address = TestBroker.unusedAddress();
		registry.add("spring.kafka.bootstrap-servers", () -> address);
	}

	@Test
	void documentHasTheOperationOfEveryPage(@Autowired Topology topology) {
		assertThat(topology.operations()).extracting(Operation::id)
			.containsExactlyInAnyOrder("billOrder", "sendInvoice", "shipOrder", "payOrder", "storeSales",
					"invoiceOrder");
	}

}
