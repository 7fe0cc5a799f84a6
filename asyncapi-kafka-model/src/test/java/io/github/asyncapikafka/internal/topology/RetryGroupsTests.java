package io.github.asyncapikafka.internal.topology;

import java.nio.file.Path;

import io.github.asyncapikafka.internal.plan.Acl;
import io.github.asyncapikafka.internal.plan.Plan;
import io.github.asyncapikafka.topology.Chain;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.asyncapikafka.internal.topology.TestTopologies.receiving;
import static org.assertj.core.api.Assertions.assertThat;

class RetryGroupsTests {

	private final TestTopologies documents;

	RetryGroupsTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@ParameterizedTest
	@ValueSource(strings = { "[billing-retry-3, billing-retry-6]", "'${groupId}-${suffix}'",
			"['${app.group}-retry-3', { type: string, const: billing-retry-6 }]",
			"{ retry-6: billing-retry-6, shop.orders-retry-3: billing-retry-3 }" })
	void everyShapeNamesEachTopicsGroup(String groups) {
		this.documents.properties.put("app.group", "billing");
		Plan plan = this.documents.plan(withGroups(groups));
		assertThat(plan.operations().get(0).retries()).extracting(Plan.RetryEntry::groupId)
			.containsExactly("billing-retry-3", "billing-retry-6");
		assertThat(plan.acls()).filteredOn((acl) -> acl.resourceType().equals("group"))
			.extracting(Acl::name)
			.containsExactly("billing", "billing-dlq", "billing-retry-3", "billing-retry-6", "billing.dlq");
	}

	@Test
	void oneNameServesAllTopicsAndWithoutTheKeyTheStartersGroupDoes() {
		assertThat(chain("billing").retries()).extracting((retry) -> retry.readBy("billing")).containsOnly("billing");
		assertThat(chain("null").retries()).extracting((retry) -> retry.readBy("billing"))
			.containsOnly("billing.retry");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
			[a]                                  | Has 1 groups, but retryTopics is 2
			[a, ' ']                             | Needs the group that reads the retry topic with the suffix 'retry-6'
			{ retry-3: a }                       | Needs the group that reads the retry topic with the suffix 'retry-6'
			{ retry-3: a, retry-6: b, dlq: c }   | 'dlq' is no retry suffix
			[a, '${nothing}']                    | The placeholder '${nothing}' has no value
			'a, b'                               | Write several as a list
			[a, b], x-ordering: key              | Cannot be used with key order
			""")
	void mistakeIsNamed(String groups, String problem) {
		assertThat(this.documents.problem(withGroups(groups))).contains("x-retryGroups", problem);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
			'${groupId}-${suffix}' | shop.orders-dlt | billing-dlt
			'${groupId}-${suffix}' | shop.orders.DLT | billing.DLT
			billing                | shop.orders-dlt | billing
			billing                | shop.dead       |
			'${groupId}-${suffix}' | shop.dead       |
			'${groupId}-${suffix}' | shop.orders.dlq |
			[a, b]                 | shop.orders-dlt |
			null                   | shop.orders-dlt |
			""")
	void dlqHasAGroupWhereSpringKafkaWouldReadIt(String groups, String dlq, String group) {
		String document = withGroups(groups + ", dlq: { x-address: " + dlq + " }");
		assertThat(DltGroup.of(this.documents.read(document).operations().get(0), "billing")).isEqualTo(group);
	}

	@Test
	void templateNeedsTheGroupThatItNames() {
		assertThat(this.documents.problem(withGroups("'${groupId}-${suffix}'").replace("groupId: billing, ", "")))
			.contains("the operation names no group");
	}

	private Chain chain(String groups) {
		return this.documents.read(withGroups(groups)).operations().get(0).chain();
	}

	private static String withGroups(String groups) {
		return receiving("groupId: billing, x-principal: billing, x-error-topics: { retryTopics: 2, "
				+ "addressTemplate: '${channel.topic}-${suffix}', retrySuffixes: [retry-3, retry-6], x-retryGroups: "
				+ groups + " }");
	}

}
