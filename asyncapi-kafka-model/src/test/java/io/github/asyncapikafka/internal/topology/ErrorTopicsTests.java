package io.github.asyncapikafka.internal.topology;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.asyncapikafka.internal.topology.TestTopologies.TEMPLATE;
import static io.github.asyncapikafka.internal.topology.TestTopologies.failing;
import static io.github.asyncapikafka.internal.topology.TestTopologies.receiving;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

class ErrorTopicsTests {

	private static final String SECOND_OPERATION = """
			  ship:
			    action: receive
			    channel: { $ref: '#/channels/orders' }
			    bindings: { kafka: { groupId: %s, x-error-topics: { %s } } }
			""";

	private final TestTopologies documents;

	ErrorTopicsTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@Test
	void retryTopicsAreNumberedAndBackOffUpToAnHour() {
		Chain chain = chain(failing("retryTopics: 8"));
		assertThat(chain.topics()).hasSize(9)
			.startsWith("billing.shop.orders.retry-0")
			.endsWith("billing.shop.orders.retry-7", "billing.shop.orders.dlq");
		assertThat(chain.retries()).extracting((retry) -> retry.delay().toSeconds())
			.containsExactly(1L, 5L, 25L, 125L, 625L, 3125L, 3600L, 3600L);
	}

	@Test
	void aChainWithoutRetriesStillEndsInADlq() {
		assertThat(chain(failing("extraHeaders: { $ref: never-opened.yml }, x-team: shop")).topics())
			.containsExactly("billing.shop.orders.dlq");
	}

	@ParameterizedTest
	@CsvSource({ "retry-500ms, PT0.5S", "retry-30s, PT30S", "wait5m, PT5M", "r-1h30m, PT1H30M", "r-2d, PT48H",
			"r-10min, PT10M", "slow, PT1S", "r-5, PT1S" })
	void aSuffixMayEndInItsDelay(String suffix, Duration delay) {
		assertThat(chain(failing("retryTopics: 1, retrySuffixes: [" + suffix + "]")).retries())
			.containsExactly(new Chain.Retry("billing.shop.orders." + suffix, delay));
	}

	@Test
	void declaredDelaysWinOverSuffixesAndThePropertyOverBoth() {
		String document = failing("retryTopics: 2, retrySuffixes: [a-5s, b-5s], x-retryDelays: [PT2M, 250]");
		assertThat(chain(document).retries()).extracting((retry) -> retry.delay().toMillis())
			.containsExactly(120_000L, 250L);
		this.documents.operations.put("bill", new Overrides.OperationOverrides(null,
				List.of(Duration.ZERO, Duration.ofDays(2)), null, null, null, RetryLimits.NONE));
		assertThat(chain(document).retries()).extracting(Chain.Retry::delay)
			.containsExactly(Duration.ZERO, Duration.ofDays(2));
		assertThat(this.documents.problem(failing("retryTopics: 1")))
			.startsWith("asyncapi.kafka.operations.bill.retry-delays: Has 2 delays");
	}

	@ParameterizedTest
	@ValueSource(strings = { "groupId: g", "x-groupId: g", "groupId: { const: g, enum: [x] }",
			"groupId: { enum: [g, x], default: x }", "groupId: { default: g }", "groupId: { const: [g] }",
			"groupId: { type: string }, x-groupId: g" })
	void theGroupComesFromTheBinding(String group) {
		Topology topology = this.documents.read(receiving(group + ", errorTopics: { " + TEMPLATE + " }"));
		assertThat(topology.operations()).extracting(Operation::groupId, (operation) -> operation.chain().dlq())
			.containsExactly(tuple("g", "g.shop.orders.dlq"));
		assertThat(topology.warnings()).isEmpty();
	}

	@Test
	void aMissingGroupFallsBackWithAWarning() {
		String document = receiving("groupId: { type: string }, errorTopics: { " + TEMPLATE + " }");
		assertThat(chain(document).dlq()).isEqualTo(".shop.orders.dlq");
		this.documents.defaultGroupId = "app";
		assertThat(chain(document).dlq()).isEqualTo("app.shop.orders.dlq");
		assertThat(this.documents.read(document).operations().get(0).groupId()).isNull();
		assertThat(this.documents.read(document).warnings()).singleElement()
			.asString()
			.contains("spring.kafka.consumer.group-id, 'app'");
	}

	@Test
	void aPlanUnderComponentsIsFoundByAnySpelling() {
		Topology topology = this.documents.read(failing("dlq: { $ref: '#/components/error-topics/dlq/long' }")
				+ "components: { errorTopics: { dlq: { long: { replicas: 3, topicConfiguration: { cleanup.policy: [delete] } } } } }");
		assertThat(topology.topics().get(0)).extracting(Topic::role, Topic::partitions, Topic::replicas, Topic::config)
			.containsExactly(Topic.Role.DLQ, null, 3,
					Map.of("cleanup.policy", "delete", "max.message.bytes", "1114124", "retention.ms", "-1"));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			dlq: {}                                               | -1
			dlq: { topicConfiguration: { retention.ms: 1000 } }   | 1000
			dlq: { topicConfiguration: { retention.bytes: 100 } } |
			dlq: { x-ownership: external }                        |
			""")
	void anOwnedDlqKeepsItsRecordsUnlessTheDocumentGivesARetention(String block, String retention) {
		assertThat(this.documents.read(failing(block)).topics().get(0).config().get("retention.ms"))
			.isEqualTo(retention);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			addressTemplate: 'a.${suffix}', dlq: { x-address: all, replicas: 3 } | a.journal
			addressTemplate: dead, dlq: { replicas: 3 }                          | dead.journal
			""")
	void theJournalIsNamedByTheTemplateAndHasTheReplicasOfTheDlq(String errorTopics, String name) {
		assertThat(this.documents.read(TestTopologies.receiving("groupId: g, errorTopics: { " + errorTopics + " }"))
			.topics())
			.filteredOn((topic) -> topic.role() == Topic.Role.JOURNAL)
			.extracting(Topic::name, Topic::isOwned, Topic::partitions, Topic::replicas,
					(topic) -> topic.config().get("cleanup.policy"))
			.containsExactly(tuple(name, true, 1, 3, "compact"));
	}

	@Test
	void aSharedDlqHasRoomForItsLargestSource() {
		Topology topology = this.documents
			.read("""
					asyncapi: 2.6.0
					channels:
					  big:
					    bindings: { kafka: { topicConfiguration: { max.message.bytes: 5000000 } } }
					    publish: &shared { bindings: { kafka: { groupId: g, errorTopics: { %s, dlq: { x-address: all } } } } }
					  small: { publish: *shared }
					"""
				.formatted(TEMPLATE));
		assertThat(topology.operations()).extracting((operation) -> operation.chain().dlq())
			.containsExactly("all", "all");
		assertThat(topology.topics().get(0).config()).containsEntry("max.message.bytes", "5065536");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			retryTopic: 2                                        | Unknown key 'retryTopic'. Did you mean 'retryTopics'?
			dlq: { partition: 2 }                                | Did you mean 'partitions'?
			retry: {}                                            | Needs 'retryTopics'
			retrySuffixes: [a]                                   | Needs 'retryTopics'
			retryTopics: 101                                     | Must be a whole number from 0 to 100
			retryTopics: 1.5                                     | Must be a whole number from 0 to 100
			retryTopics: 2, retrySuffixes: [a]                   | Has 1 suffixes, but retryTopics is 2
			retryTopics: 2, retrySuffixes: [a, a]                | 'a' is given twice
			retryTopics: 1, retrySuffixes: [dlq]                 | is also the retry topic of
			retryTopics: 2, retrySuffixes: [a.b, a_b]            | differs only in '.' and '_'
			retryTopics: 1, retrySuffixes: [a/b]                 | it contains '/'
			retryTopics: 1, retrySuffixes: [r-1.5s]              | '1.5s' cannot be a delay
			retryTopics: 2, x-retryDelays: [1s]                  | Has 1 delays, but retryTopics is 2
			retryTopics: 2, x-maxAttempts: 2                     | which takes 3 attempts
			x-maxAttempts: 2                                     | has no retry topic to use again
			retryTopics: 1, x-maxAttempts: many                  | Must be a whole number from 1 to 10000
			retryTopics: 1, x-retryJitter: 1.5                   | Jitter is a share from 0 to 1
			retryTopics: 1, x-retryJitter: NaN                   | Jitter is a share from 0 to 1
			retryTopics: 1, x-retryJitter: 20%                   | '20%' cannot be jitter
			retryTopics: 1, x-retryTimeout: soon                 | 'soon' cannot be a time-out
			retryTopics: 1, x-retryTimeout: -1s                  | from 0 to 365 days
			retryTopics: 1, x-retryDelays: [4d], x-retryJitter: 1, retry: {} | during its delay of 691200000 ms
			retryTopics: 1, x-retryDelays: [soon]                | 'soon' cannot be a delay
			retryTopics: 1, x-retryDelays: [-1s]                 | '-1s' cannot be a delay
			retryTopics: 1, x-retryDelays: [1500us]              | '1500us' cannot be a delay
			retryTopics: 1, x-retryDelays: [7d], retry: {}       | by Kafka's default, so it could be deleted
			retryTopics: 1, retry: { topicConfiguration: { retention.ms: 1000 } } | could be deleted during its delay
			dlq: { topicConfiguration: { retention.ms: 7d } }    | retention.ms: Must be a whole number, but is '7d'
			dlq: { topicConfiguration: { cleanup.policy: [delete, compact] } } | cannot be compacted
			dlq: { x-address: shop.orders }                      | is also the topic of channels.orders (asyncapi.yml:3)
			dlq: { x-address: shop_orders }                      | differs only in '.' and '_'
			dlq: { x-address: .. }                               | is not a legal topic name
			dlq: { x-ownership: mine }                           | Must be 'owned' or 'external'
			dlq: true                                            | Must be a mapping
			""")
	void aMistakeIsOneProblemWithItsLine(String fields, String message) {
		assertThat(this.documents.problem(failing(fields)))
			.startsWith("asyncapi.yml:9: operations.bill.bindings.kafka.x-error-topics")
			.contains(message);
	}

	@Test
	void theTemplateIsChecked() {
		assertThat(this.documents.problem(receiving("errorTopics: {}"))).contains("Needs 'addressTemplate'");
		assertThat(this.documents.problem(receiving("errorTopics: { addressTemplate: '${group}' }")))
			.contains("Unknown variable '${group}'");
		assertThat(this.documents.problem(receiving("errorTopics: { addressTemplate: " + "a".repeat(250) + " }")))
			.contains("Kafka allows 249");
		String renamed = failing("").replace("address: shop.orders",
				"address: shop/orders, bindings: { kafka: { topic: orders } }");
		assertThat(this.documents.problem(renamed)).contains("use ${channel.topic}");
		assertThat(chain(renamed.replace("channel.address", "channel.topic")).dlq()).isEqualTo("billing.orders.dlq");
		assertThat(chain(renamed.replace("address: shop/orders,", "")).dlq()).isEqualTo("billing.orders.dlq");
	}

	@Test
	void errorTopicsThatCouldNotWorkAreRefused() {
		assertThat(this.documents.problem(failing("").replace("receive", "send")))
			.contains("Only an operation that receives");
		assertThat(this.documents.problem(failing("").replace("shop.orders", "'{shop}'")))
			.contains("has error topics, so it needs a topic");
		assertThat(this.documents.problem(receiving("") + "    x-error-topics: {}"))
			.contains("Move them under bindings.kafka");
		assertThat(this.documents.problem(failing("").replace("groupId: billing", "errorTopics: {}")))
			.contains("are the same key");
	}

	@Test
	void twoChainsShareNeitherAGroupNorARetryTopic() {
		assertThat(
				this.documents.problem(failing("") + SECOND_OPERATION.formatted("billing", "addressTemplate: other")))
			.contains("cannot tell them apart");
		assertThat(this.documents.problem(failing("retryTopics: 1") + SECOND_OPERATION.formatted("shipping",
				"retryTopics: 1, addressTemplate: 'billing.shop.orders.${suffix}'")))
			.contains("is also the retry topic of");
	}

	@Test
	void anIgnoredKeyThatLooksLikeOursIsAWarning() {
		assertThat(this.documents.read(receiving("x-principle: a")).warnings()).singleElement()
			.asString()
			.contains("Did you mean 'x-principal'?");
		assertThat(this.documents.read(receiving("x-error-topics: ~")).warnings()).singleElement()
			.asString()
			.contains("Check the indentation");
		assertThat(this.documents.read(receiving("groupId: a, x-groupId: b")).warnings()).singleElement()
			.asString()
			.contains("'b' is ignored");
	}

	@Test
	void allProblemsAreReportedTogether() {
		this.documents.server = "prod";
		assertThat(
				this.documents.problems(failing("retryTopics: x, dlq: { replicas: 0 }") + "  other: { action: read }"))
			.extracting((problem) -> problem.substring(0, problem.indexOf(": ")))
			.containsExactlyInAnyOrder("asyncapi.kafka.server", "asyncapi.yml:9", "asyncapi.yml:9", "asyncapi.yml:10",
					"asyncapi.yml:10");
	}

	private Chain chain(String document) {
		return this.documents.read(document).operations().get(0).chain();
	}

}
