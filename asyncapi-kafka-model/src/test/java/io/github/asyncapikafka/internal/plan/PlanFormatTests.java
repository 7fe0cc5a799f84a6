package io.github.asyncapikafka.internal.plan;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

import io.github.asyncapikafka.internal.topology.TestTopologies;
import io.github.asyncapikafka.plan.PlanFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.yaml.YAMLMapper;

import static org.assertj.core.api.Assertions.assertThat;

class PlanFormatTests {

	private static final String HOSTILE = "a\"]\n${b} %{c} <i>`d`</i> \\";

	private final TestTopologies documents;

	private final Plan billing;

	PlanFormatTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
		this.billing = Plan.of(this.documents.open("classpath:documents/billing.yml"));
	}

	@Test
	void aclsAreWhatTheOperationsNeedAndNoMore() {
		assertThat(this.billing.acls()).extracting(Acl::principal).containsOnly("User:billing");
		assertThat(this.billing.acls()).filteredOn((acl) -> acl.operation().equals("DescribeConfigs"))
			.extracting(Acl::name)
			.containsExactlyElementsOf(this.billing.topics().stream().map(Plan.TopicEntry::name).toList());
		assertThat(this.billing.acls()).filteredOn((acl) -> !acl.operation().equals("DescribeConfigs"))
			.extracting((acl) -> acl.operation() + " " + acl.resourceType() + " " + acl.name())
			.containsExactly("Write topic billing.invoices", "Read topic billing.shop.orders.journal",
					"Write topic billing.shop.orders.journal", "Read topic billing.shop.orders.retry-1m",
					"Write topic billing.shop.orders.retry-1m", "Read topic billing.shop.orders.retry-5s",
					"Write topic billing.shop.orders.retry-5s", "Read topic platform.dlq", "Write topic platform.dlq",
					"Read topic shop.orders", "Read group billing", "Read group billing.dlq",
					"Read group billing.retry");
		assertThat(plan("groupId: g, principal: 'User:CN=a'").acls()).containsExactly(
				new Acl("User:CN=a", "topic", "shop.orders", "DescribeConfigs"),
				new Acl("User:CN=a", "topic", "shop.orders", "Read"), new Acl("User:CN=a", "group", "g", "Read"));
		assertThat(plan("groupId: g").acls()).isEmpty();
	}

	@Test
	void aReplyIsPartOfItsOperationAndHasItsRight() {
		Plan plan = Plan.of(this.documents
			.read(TestTopologies.receiving("principal: p") + "    reply: { channel: { address: answers } }"));
		assertThat(plan.operations()).extracting(Plan.OperationEntry::replyTopic).containsExactly("answers");
		assertThat(plan.acls()).contains(new Acl("User:p", "topic", "answers", "Write"));
		assertThat(plan.warnings()).singleElement().asString().contains("no ACL covers its group");
	}

	@Test
	void furtherAttemptsJitterAndTheTimeOutAreShown() {
		Plan plan = Plan.of(this.documents.read(TestTopologies.failing(
				"retryTopics: 2, x-retryDelays: [2s, 10s], x-maxAttempts: 6, x-retryJitter: 0.5, x-retryTimeout: 1h")));
		assertThat(write(PlanFormat.TEXT, plan)).containsPattern("retry 1 +2s to 3s")
			.containsPattern("retry 2 to 5 +10s to 15s")
			.containsPattern("dlq +time-out 1h");
		assertThat(write(PlanFormat.MERMAID, plan)).contains("|retry after 10s to 15s|", "|give up, or after 1h|")
			.containsPattern("(t\\d) -\\.->\\|3 more\\| \\1");
		assertThat(write(PlanFormat.JSON, plan)).contains("\"maxAttempts\": 6", "\"retryJitter\": 0.5",
				"\"retryTimeoutMs\": 3600000");
	}

	@Test
	void jsonKeepsNullsAndAFixedOrder() {
		JsonNode json = JsonMapper.shared().readTree(write(PlanFormat.JSON, this.billing));
		assertThat(json.propertyNames()).containsExactly("topics", "operations", "acls", "subjects", "skipped",
				"warnings");
		assertThat(json.at("/topics/2")).hasToString(
				"""
						{"name":"billing.shop.orders.retry-1m","role":"retry","ownership":"owned","ownershipReason":"has a retry block",\
						"partitions":1,"replicas":null,"config":{"max.message.bytes":"1114124"}}""");
		assertThat(json.at("/operations/1")).hasToString("""
				{"id":"sendInvoice","action":"send","topic":"billing.invoices","groupId":null,"principal":"billing",\
				"retries":[],"dlq":null,"replyTopic":null,"ordering":"none","maxAttempts":null,\
				"retryJitter":0.0,"retryTimeoutMs":null}""");
		assertThat(json.at("/operations/0/retries/0/delayMs").asLong()).isEqualTo(5000);
	}

	@Test
	void textSaysWhoOwnsEachTopicAndWhy() {
		assertThat(write(PlanFormat.TEXT, this.billing))
			.containsPattern("platform.dlq +dlq +- +- +external +named by x-address")
			.containsPattern("retry 2 +1m +billing.shop.orders.retry-1m")
			.contains("Topics: 4 owned, 2 external", "Skipped 'audit'");
	}

	@Test
	void mermaidFollowsAFailedRecord() {
		assertThat(write(PlanFormat.MERMAID, this.billing)).containsSubsequence("t3[\"platform.dlq<br>external dlq\"]",
				"o0([\"billOrder<br>group billing\"])", "t4 --> o0", "o0 -.->|retry after 5s| t2",
				"t2 -.->|retry after 1m| t1", "t1 -.->|give up| t3");
	}

	@Test
	void terraformHoldsOwnedTopicsAndAsksForWhatIsNotGiven() {
		String module = write(PlanFormat.TERRAFORM, this.billing);
		assertThat(Pattern.compile("(?m)^  name += \"(.*)\"").matcher(module).results().map((match) -> match.group(1)))
			.containsExactly("billing.invoices", "billing.shop.orders.journal", "billing.shop.orders.retry-1m",
					"billing.shop.orders.retry-5s");
		assertThat(module).contains("variable \"default_replication_factor\"", "= var.default_replication_factor")
			.doesNotContain("default_partitions");
		assertThat(module.lines().filter((line) -> line.startsWith("resource \"kafka_acl\""))).hasSize(19)
			.doesNotHaveDuplicates();
	}

	@Test
	void confluentSpellsTopicsAndAclsAsItsProviderDoes() {
		assertThat(write(PlanFormat.TERRAFORM_CONFLUENT, this.billing))
			.contains("source = \"confluentinc/confluent\"", """
					resource "confluent_kafka_topic" "topic_billing_invoices" {
					  topic_name       = "billing.invoices"
					  partitions_count = 6

					  config = {
					    "cleanup.policy" = "compact,delete"
					  }

					  lifecycle {
					    prevent_destroy = true
					  }
					}
					""", """
					  resource_name = "shop.orders"
					  resource_type = "TOPIC"
					  pattern_type  = "LITERAL"
					  principal     = "User:billing"
					  host          = "*"
					  operation     = "DESCRIBE_CONFIGS"
					  permission    = "ALLOW"
					""")
			.doesNotContain("replication", "topic_shop_orders\"");
	}

	@Test
	void aGuessedSizeNeverLowersAnExistingTopic() {
		Plan plan = Plan.of(this.documents.read(TestTopologies.failing("dlq: {}")));
		assertThat(write(PlanFormat.TERRAFORM, plan)).containsSubsequence("\"max.message.bytes\" = \"1114124\"",
				"lifecycle {", "ignore_changes  = [config[\"max.message.bytes\"]]\n  }");
		assertThat(write(PlanFormat.TERRAFORM_CONFLUENT, plan))
			.containsSubsequence("\"max.message.bytes\" = \"2162700\"", "ignore_changes");
		assertThat(write(PlanFormat.STRIMZI, plan)).contains("max.message.bytes: \"104857600\"");
	}

	@Test
	void aSizeThatFollowsFromTheDocumentIsEnforced() {
		String ofTheDlq = TestTopologies.failing("dlq: { topicConfiguration: { max.message.bytes: 1114124 } }");
		String ofTheChannel = TestTopologies.failing("dlq: {}")
			.replace("shop.orders }",
					"shop.orders, bindings: { kafka: { topicConfiguration: { max.message.bytes: 1048588 } } } }");
		assertThat(List.of(ofTheDlq, ofTheChannel)).allSatisfy((document) -> {
			Plan plan = Plan.of(this.documents.read(document));
			assertThat(write(PlanFormat.TERRAFORM, plan)).contains("\"1114124\"").doesNotContain("ignore_changes");
			assertThat(write(PlanFormat.STRIMZI, plan)).contains("\"1114124\"").doesNotContain("104857600");
		});
	}

	@Test
	void usersTextStaysText() {
		Plan plan = plan(
				"groupId: \"g]\\n<i>`d` %{c}\", principal: &text " + JsonMapper.shared().writeValueAsString(HOSTILE)
						+ ", errorTopics: { addressTemplate: a.__.b.__.c, dlq: { topicConfiguration: { k: *text } } }");
		assertThat(write(PlanFormat.TERRAFORM, plan)).contains("= \"a\\\"]\\u000a$${b} %%{c} <i>`d`</i> \\\\\"\n");
		assertThat(YAMLMapper.shared()
			.readerFor(JsonNode.class)
			.<JsonNode>readValues(write(PlanFormat.STRIMZI, plan))
			.next()
			.at("/spec/config/k")
			.asString()).isEqualTo(HOSTILE);
		assertThat(write(PlanFormat.TEXT, plan)).contains("a\"]<U+000A>${b}", "g]<U+000A><i>");
		assertThat(write(PlanFormat.MERMAID, plan)).containsPattern("group [\\w#;]+\"]\\)\n").contains("a.#95;#95;.b");
	}

	private Plan plan(String binding) {
		return Plan.of(this.documents.read(TestTopologies.receiving(binding)));
	}

	static String write(PlanFormat format, Plan plan) {
		return WrittenPlan.of(format, plan, new StrimziOptions("kafka", null)).text();
	}

}
