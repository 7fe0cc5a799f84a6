package io.github.asyncapikafka.internal.topology;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Ownership;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

class ChannelsTests {

	private static final String OVERRIDDEN = """
			asyncapi: 3.0.0
			servers: { dev: { protocol: kafka }, prod: { protocol: kafka } }
			channels:
			  orders:
			    address: orders
			    bindings:
			      kafka:
			        partitions: 20
			        replicas: 3
			        topicConfiguration: { retention.ms: 9, cleanup.policy: [compact, delete] }
			        envServerOverrides:
			          dev: { partitions: 1, topicConfiguration: { cleanup.policy: [delete] } }
			""";

	private final TestTopologies documents;

	ChannelsTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@Test
	void version2PublishIsAReceiveAndItsTraitsWin() {
		assertThat(this.documents.read("""
				asyncapi: 2.6.0
				channels:
				  orders:
				    publish:
				      bindings: { kafka: { groupId: own, x-principal: app } }
				      traits: [{ bindings: { kafka: { groupId: first } } }, { bindings: { kafka: { groupId: last } } }]
				    subscribe: { traits: [{ operationId: place }] }
				""").operations()).containsExactly(
				new Operation("orders.publish", Operation.Action.RECEIVE, "orders", "last", "app", null),
				new Operation("place", Operation.Action.SEND, "orders", null, null, null));
	}

	@Test
	void version3OperationsWinOverTheirTraitsAndLaterTraitsOverEarlier() {
		Operation operation = this.documents
			.read(TestTopologies.receiving("groupId: own, errorTopics: { retryTopics: 1 }")
					+ """
							    traits:
							      - bindings: { kafka: { groupId: first, principal: first, x-error-topics: { retryTopics: 5, addressTemplate: 'e.${suffix}' } } }
							      - bindings: { kafka: { groupId: last, x-principal: last } }
							""")
			.operations()
			.get(0);
		assertThat(operation).extracting(Operation::groupId, Operation::principal).containsExactly("own", "last");
		assertThat(operation.chain().topics()).containsExactly("e.retry-0", "e.dlq");
	}

	@Test
	void otherProtocolsAreLeftOut() {
		assertThat(names("""
				asyncapi: 2.6.0
				servers: { k: { protocol: kafka-secure }, m: { protocol: mqtt } }
				channels:
				  any: {}
				  bound: { servers: [m], publish: { bindings: { kafka: {} } } }
				  listed: { servers: [m, k] }
				  sensors: { servers: [m] }
				""")).containsExactly("any", "bound", "listed");
		assertThat(names("""
				asyncapi: 3.0.0
				servers: { k: { protocol: kafka }, m: { protocol: mqtt } }
				channels:
				  a: { address: a, servers: [$ref: '#/servers/k'] }
				  b: { address: b, servers: [$ref: '#/servers/m'] }
				""")).containsExactly("a");
		assertThat(names("asyncapi: 2.0.0\nchannels: { plain: , queue: { bindings: { amqp: {} } } }"))
			.containsExactly("plain");
	}

	@Test
	void parametersComeFromPropertiesThenDefaultsThenOnlyValues() {
		this.documents.parameters.put("tenantid", "acme");
		assertThat(
				names("""
						asyncapi: 3.0.0
						channels:
						  c:
						    address: '{tenantId}.{env}.{version}'
						    parameters: { tenantId: { default: x }, env: { enum: [dev, prod], default: prod }, version: { enum: [v1] } }
						"""))
			.containsExactly("acme.prod.v1");
		assertThat(names("asyncapi: 2.6.0\nchannels: { 'a.{n}': { parameters: { n: { schema: { const: 1 } } } } }"))
			.containsExactly("a.1");
	}

	@Test
	void aChannelWithoutAUsableNameIsSkippedUnlessExplicitlyOwned() {
		String document = """
				asyncapi: 3.0.0
				channels:
				  dynamic: { address: null }
				  slashed: { address: a/b, bindings: { kafka: { partitions: 1 } } }
				  unfilled: { address: 'a.{id}', parameters: { id: { enum: [x, y] } } }
				operations: { o: { action: send, channel: { $ref: '#/channels/slashed' } } }
				""";
		Topology topology = this.documents.read(document);
		assertThat(topology.skipped()).extracting(Topology.Skipped::channel)
			.containsExactly("dynamic", "slashed", "unfilled");
		assertThat(topology.topics()).isEmpty();
		assertThat(topology.operations()).isEmpty();
		assertThat(this.documents.problem(document.replace("partitions: 1", "x-ownership: owned")))
			.contains("so it needs a topic", "'/'");
	}

	@Test
	void aReplyGoesTheOtherWay() {
		assertThat(this.documents
			.read(TestTopologies.receiving("groupId: g") + "    reply: { channel: { address: answers } }")
			.operations()).extracting(Operation::id, Operation::action, Operation::topic, Operation::replyTo)
			.containsExactly(tuple("bill", Operation.Action.RECEIVE, "shop.orders", null),
					tuple("bill.reply", Operation.Action.SEND, "answers", "bill"));
	}

	@Test
	void channelsOnOneTopicAreOneTopicAndMustAgree() {
		String document = """
				asyncapi: 3.0.0
				channels:
				  a: { address: t, bindings: { kafka: { partitions: 3 } } }
				  b: { address: t, bindings: { kafka: { replicas: 2 } } }
				  c: { address: t }
				""";
		assertThat(this.documents.read(document).topics())
			.extracting(Topic::ownership, Topic::partitions, Topic::replicas)
			.containsExactly(tuple(Ownership.OWNED, 3, 2));
		assertThat(this.documents.problem(document.replace("replicas", "partitions"))).contains(":4:",
				"channels.a (asyncapi.yml:3)", "partitions is '2' here and '3' there");
	}

	@Test
	void anIdMayRepeatOnlyWithoutErrorTopics() {
		String first = this.documents.write("first.yml", TestTopologies.receiving("groupId: other"));
		assertThat(
				this.documents.open(first, this.documents.write("second.yml", TestTopologies.receiving(""))).warnings())
			.singleElement()
			.asString()
			.contains("Several operations have the id 'bill'");
		assertThat(this.documents.problemsAt(first, this.documents.write("second.yml", TestTopologies.failing(""))))
			.singleElement()
			.asString()
			.contains("needs an id of its own");
	}

	@Test
	void theServerOfAnActiveProfileMergesDeeplyUnlessThePropertyNamesAnother() {
		this.documents.profiles = List.of("cloud", "dev");
		assertThat(this.documents.read(OVERRIDDEN).topics())
			.extracting(Topic::partitions, Topic::replicas, Topic::config)
			.containsExactly(tuple(1, 3, Map.of("retention.ms", "9", "cleanup.policy", "delete")));
		this.documents.server = "prod";
		this.documents.replicas = 1;
		assertThat(this.documents.read(OVERRIDDEN).topics()).extracting(Topic::partitions, Topic::replicas)
			.containsExactly(tuple(20, 1));
	}

	@Test
	void aServerThatIsUnknownOrAmbiguousIsRefused() {
		assertThat(this.documents.problem(OVERRIDDEN.replace("  dev: { part", "  dve: { part"))).contains(":12:",
				"Did you mean 'dev'?");
		this.documents.profiles = List.of("dev", "prod");
		assertThat(this.documents.problem(OVERRIDDEN)).contains("dev and prod each name a server");
		this.documents.server = "production";
		assertThat(this.documents.problem(OVERRIDDEN)).startsWith("asyncapi.kafka.server: 'production' is not among");
	}

	@Test
	void aSharedPlanMayNameServersOfOtherApplications() {
		this.documents.write("plans.yml", "x-env-server-overrides: { lab: { replicas: 1 } }");
		assertThat(this.documents.read(TestTopologies.failing("dlq: { $ref: plans.yml }")).warnings()).singleElement()
			.asString()
			.contains("Never applies");
	}

	private List<String> names(String document) {
		return this.documents.read(document).topics().stream().map(Topic::name).toList();
	}

}
