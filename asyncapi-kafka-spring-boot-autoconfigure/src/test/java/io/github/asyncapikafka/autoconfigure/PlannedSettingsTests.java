package io.github.asyncapikafka.autoconfigure;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.plan.Acl;
import io.github.asyncapikafka.internal.plan.Plan;
import io.github.asyncapikafka.internal.plan.StrimziOptions;
import io.github.asyncapikafka.internal.plan.WrittenPlan;
import io.github.asyncapikafka.plan.PlanFormat;
import io.github.asyncapikafka.plan.StrimziAuthentication;
import io.github.asyncapikafka.testing.TestDocuments;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.mock.env.MockEnvironment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Key order and transactions, from the document and the properties to the plan.
 */
class PlannedSettingsTests {

	private static final String PREFIX = "spring.kafka.producer.transaction-id-prefix";

	private static final String ORDERED = "retryTopics: 2, x-retryDelays: [1m, 2m], x-ordering: key";

	private final MockEnvironment environment = new MockEnvironment();

	private final TestDocuments documents;

	PlannedSettingsTests(@TempDir Path directory) {
		this.documents = new TestDocuments(directory);
	}

	@ParameterizedTest
	@CsvSource({ ",,,none", ",,key,key", ",key,,key", ",none,key,none", "none,key,key,none", "key,none,none,key" })
	void theOperationsOrderingWinsOverTheDocumentsAndThatOverTheDefault(String own, String declared, String fallback,
			String expected) {
		Optional.ofNullable(own)
			.ifPresent((value) -> this.environment.setProperty("asyncapi.kafka.operations.bill.ordering", value));
		Optional.ofNullable(fallback)
			.ifPresent((value) -> this.environment.setProperty("asyncapi.kafka.defaults.ordering", value));
		Plan plan = plan(TestDocuments.failing((declared != null) ? "x-ordering: " + declared : ""));
		assertThat(json(plan).at("/operations/0/ordering").asString()).isEqualTo(expected);
	}

	@Test
	void anUnknownOrderingIsRefused() {
		assertThatThrownBy(() -> plan(TestDocuments.failing("x-ordering: partition")))
			.hasMessageContaining("x-ordering: Must be 'key' or 'none'");
	}

	@Test
	void keyOrderIsShownAndChangesNoRight() {
		Plan plan = plan(withPrincipal(ORDERED));
		assertThat(write(PlanFormat.TEXT, plan)).containsPattern("bill +receive +billing +key +shop.orders");
		assertThat(write(PlanFormat.MERMAID, plan)).contains("bill<br>group billing<br>key order");
		assertThat(plan.acls()).contains(new Acl("User:billing", "group", "billing.retry", "Read"))
			.isEqualTo(plan(withPrincipal(ORDERED.replace("key", "none"))).acls());
	}

	@Test
	void keyOrderNeedsAMainTopicThatOutlastsAllDelays() {
		assertThatThrownBy(() -> plan(keeping("retention.ms: 180000", ORDERED)))
			.hasMessageContainingAll("'shop.orders', which keeps it for 180000 ms", "Raise the channel's retention.ms");
		assertThat(List.of(keeping("retention.ms: 180001", ORDERED), keeping("retention.ms: -1", ORDERED),
				keeping("retention.ms: 1, cleanup.policy: compact", ORDERED),
				keeping("retention.ms: 1", ORDERED.replace("key", "none"))))
			.allSatisfy((document) -> assertThat(plan(document).operations()).hasSize(1));
	}

	@Test
	void everyFormatGrantsTheFixedPartOfTheTransactionalIds() {
		this.environment.withProperty(PREFIX, "tx-${HOSTNAME}-").withProperty("HOSTNAME", "build-agent");
		Plan plan = plan(withPrincipal(""));
		assertThat(json(plan).get("acls")).filteredOn((acl) -> acl.get("patternType").asString().equals("prefixed"))
			.extracting((acl) -> Stream.of("principal", "operation", "resourceType", "name")
				.map((field) -> acl.get(field).asString())
				.toList())
			.containsExactly(List.of("User:billing", "Describe", "transactionalId", "tx-"),
					List.of("User:billing", "Write", "transactionalId", "tx-"));
		assertThat(write(PlanFormat.TEXT, plan)).containsPattern("Write +transactionalId +tx- \\(prefix\\)");
		assertThat(write(PlanFormat.TERRAFORM, plan)).containsIgnoringWhitespaces("""
				resource_name = "tx-" resource_type = "TransactionalID" resource_pattern_type_filter = "Prefixed"
				""");
		assertThat(write(PlanFormat.TERRAFORM_CONFLUENT, plan)).containsIgnoringWhitespaces("""
				resource_name = "tx-" resource_type = "TRANSACTIONAL_ID" pattern_type = "PREFIXED"
				""");
		assertThat(write(PlanFormat.STRIMZI, plan)).containsIgnoringWhitespaces("""
				type: "transactionalId" name: "tx-" patternType: "prefix" operations: - "Describe" - "Write"
				""");
		assertThat(plan.warnings()).isEmpty();
	}

	@Test
	void aPrefixWithNoFixedPartIsAWarningAndGrantsNothing() {
		this.environment.setProperty(PREFIX, "${random.uuid}-tx-");
		Plan plan = plan(withPrincipal(""));
		assertThat(plan.acls()).extracting(Acl::resourceType).containsOnly("topic", "group");
		assertThat(plan.warnings()).singleElement().asString().contains(PREFIX, "Begin it with fixed text");
	}

	private static String withPrincipal(String errorTopics) {
		return TestDocuments.failing(errorTopics).replace("groupId: billing", "groupId: billing, x-principal: billing");
	}

	private static String keeping(String settings, String errorTopics) {
		return TestDocuments.failing(errorTopics)
			.replace("shop.orders }",
					"shop.orders, bindings: { kafka: { topicConfiguration: { " + settings + " } } } }");
	}

	private Plan plan(String document) {
		this.environment.setProperty("asyncapi.kafka.locations", this.documents.write("asyncapi.yml", document));
		return new TopologyLoader(this.environment).plan();
	}

	private static JsonNode json(Plan plan) {
		return JsonMapper.shared().readTree(write(PlanFormat.JSON, plan));
	}

	private static String write(PlanFormat format, Plan plan) {
		return WrittenPlan.of(format, plan, new StrimziOptions("kafka", StrimziAuthentication.SCRAM_SHA_512)).text();
	}

}
