package io.github.asyncapikafka.autoconfigure;

import java.nio.file.Path;

import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.testing.TestDocuments;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.mock.env.MockEnvironment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

/**
 * Reads a document of the shape that Springwolf generates.
 */
class SpringwolfTests {

	private static final String DOCUMENT = """
			asyncapi: 3.1.0
			info:
			  title: Billing
			  version: 1.0.0
			  x-generator: springwolf
			defaultContentType: application/json
			servers:
			  kafka-server:
			    host: kafka:29092
			    protocol: kafka
			channels:
			  shop.orders:
			    address: shop.orders
			    messages:
			      com.example.Order:
			        $ref: "#/components/messages/com.example.Order"
			    bindings:
			      kafka:
			        bindingVersion: 0.5.0
			components:
			  schemas:
			    com.example.Order:
			      title: Order
			      type: object
			  messages:
			    com.example.Order:
			      payload:
			        schemaFormat: application/vnd.aai.asyncapi+json;version=3.1.0
			        schema:
			          $ref: "#/components/schemas/com.example.Order"
			      name: com.example.Order
			      bindings:
			        kafka:
			          bindingVersion: 0.5.0
			operations:
			  shop.orders_receive_audit:
			    action: receive
			    channel:
			      $ref: "#/channels/shop.orders"
			    bindings:
			      kafka:
			        bindingVersion: 0.5.0
			  shop.orders_receive_bill:
			    action: receive
			    channel:
			      $ref: "#/channels/shop.orders"
			    messages:
			      - $ref: "#/channels/shop.orders/messages/com.example.Order"
			    bindings:
			      kafka:
			        groupId:
			          type: string
			          enum:
			            - billing
			        bindingVersion: 0.5.0
			""";

	@Test
	void itLoadsAndTakesErrorTopicsAndProperties(@TempDir Path directory) {
		TestDocuments files = new TestDocuments(directory);
		MockEnvironment environment = new MockEnvironment().withProperty("asyncapi.kafka.locations",
				files.write("asyncapi.yaml", DOCUMENT));
		assertThat(load(environment).operations()).extracting(Operation::id, Operation::topic, Operation::groupId)
			.containsExactly(tuple("shop.orders_receive_audit", "shop.orders", null),
					tuple("shop.orders_receive_bill", "shop.orders", "billing"));

		files.write("asyncapi.yaml", DOCUMENT + """
				        x-error-topics:
				          addressTemplate: '${groupId}.${channel.address}.${suffix}'
				          retryTopics: 1
				          retry: {}
				          dlq: {}
				""");
		environment.setProperty("asyncapi.kafka.operations[shop.orders_receive_bill].max-attempts", "5");
		assertThat(load(environment).topics()).filteredOn(Topic::isOwned)
			.extracting(Topic::name)
			.containsExactlyInAnyOrder("billing.shop.orders.retry-0", "billing.shop.orders.dlq",
					"billing.shop.orders.journal");
		assertThat(load(environment).operations().get(1).chain().maxAttempts()).isEqualTo(5);
		assertThat(new TopologyLoader(environment).plan().warnings()).isEmpty();
	}

	private static Topology load(MockEnvironment environment) {
		TopologyLoader loader = new TopologyLoader(environment);
		return loader.load(Documents.open(loader.properties().getLocations()));
	}

}
