package io.github.asyncapikafka.actuate;

import io.github.asyncapikafka.cluster.Shop;
import io.github.asyncapikafka.internal.plan.Plan;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

import static org.assertj.core.api.Assertions.assertThat;

@NeedsBroker
class AsyncApiEndpointTests {

	@Test
	void showsThePlanWithLiveStateAndDrift() {
		TestBroker broker = TestBroker.shared();
		Shop shop = new Shop().channel("partitions: 3").errorTopics(Shop.OWNED_CHAIN);
		broker.createTopic(shop.orders, 2);
		shop.on(broker).withPropertyValues("management.endpoints.web.exposure.include=asyncapi").run((context) -> {
			JsonNode body = JsonMapper.shared().valueToTree(context.getBean(AsyncApiEndpoint.class).describe());
			JsonMapper.shared()
				.<ObjectNode>valueToTree(Plan.of(context.getBean(Topology.class)))
				.without("subjects")
				.forEachEntry((field, planned) -> assertThat(body.get(field)).isEqualTo(planned));
			JsonNode orders = body.at("/live/topics/" + shop.orders);
			assertThat(orders.get("state").asString()).isEqualTo("present");
			assertThat(orders.get("id").asString()).isEqualTo(broker.describe(shop.orders).topicId().toString());
			assertThat(orders.get("partitions").asInt()).isEqualTo(2);
			assertThat(body.get("drift")).hasSize(1);
			assertThat(body.at("/drift/0/fix").asString()).endsWith("--topic " + shop.orders + " --partitions 3");
		});
	}

}
