package io.github.asyncapikafka.internal.plan;

import java.nio.file.Path;
import java.util.List;

import io.github.asyncapikafka.internal.topology.TestTopologies;
import io.github.asyncapikafka.plan.PlanFormat;
import io.github.asyncapikafka.plan.StrimziAuthentication;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

import static org.assertj.core.api.Assertions.assertThat;

class StrimziPlanTests {

	private final TestTopologies documents;

	StrimziPlanTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@Test
	void namesAreValidAndKeepTheTopicName() {
		JsonNode topic = resources(write("app", null)).get(0);
		assertThat(topic.at("/metadata/name").asString()).matches("my-group-dlq-[0-9a-f]{12}");
		assertThat(topic.at("/metadata/labels")).hasToString("{\"strimzi.io/cluster\":\"kafka\"}");
		assertThat(topic.at("/spec/topicName").asString()).isEqualTo("My_Group.__.dlq");
	}

	@ParameterizedTest
	@CsvSource({ "app,SCRAM_SHA_512,scram-sha-512", "app,TLS,tls", "CN=app,TLS,tls", "CN=app,TLS_EXTERNAL,tls-external",
			"app,NONE,''" })
	void aUserKeepsItsWayOfAuthenticating(String principal, StrimziAuthentication authentication, String type) {
		WrittenPlan plan = write(principal, authentication);
		JsonNode user = resources(plan).get(2);
		assertThat(user.at("/metadata/name").asString()).isEqualTo("app");
		assertThat(user.at("/spec/authentication/type").asString("")).isEqualTo(type);
		assertThat(user.at("/spec/authorization/acls/0/operations"))
			.hasToString("[\"DescribeConfigs\",\"Read\",\"Write\"]");
		assertThat(plan.notes()).isEmpty();
	}

	@ParameterizedTest
	@CsvSource(textBlock = """
			app,,Set asyncapi.kafka.plan.strimzi-authentication
			CN=app,,Set asyncapi.kafka.plan.strimzi-authentication
			CN=app,SCRAM_SHA_512,to tls or tls-external
			Billing_App,NONE,lower-case DNS name
			a123456789b123456789c123456789d123456789e123456789f123456789g1234,TLS,at most 64 characters
			""")
	void aUserThatCouldLoseItsCredentialOrBeSomebodyElseIsOnlyAComment(String principal,
			@Nullable StrimziAuthentication authentication, String advice) {
		WrittenPlan plan = write(principal, authentication);
		assertThat(resources(plan)).extracting((resource) -> resource.get("kind").asString())
			.containsExactly("KafkaTopic", "KafkaTopic");
		assertThat(plan.notes()).contains(advice);
		assertThat(plan.text()).contains("# ACLs that 'User:" + principal + "' needs:\n",
				"#   Read topic shop.orders\n", "#   Read group My_Group\n");
	}

	@Test
	void nothingIsPruned() {
		assertThat(resources(write("app", StrimziAuthentication.SCRAM_SHA_512))).hasSize(3)
			.allSatisfy((resource) -> assertThat(resource.at("/metadata/annotations")).hasToString("""
					{"argocd.argoproj.io/sync-options":"Prune=false,Delete=false",\
					"kustomize.toolkit.fluxcd.io/prune":"disabled","helm.sh/resource-policy":"keep"}"""));
	}

	private WrittenPlan write(String principal, @Nullable StrimziAuthentication authentication) {
		Plan plan = Plan.of(this.documents.read(TestTopologies.receiving("groupId: My_Group, principal: " + principal
				+ ", errorTopics: { addressTemplate: '${groupId}.__.${suffix}', dlq: {} }")));
		return WrittenPlan.of(PlanFormat.STRIMZI, plan, new StrimziOptions("kafka", authentication));
	}

	private static List<JsonNode> resources(WrittenPlan plan) {
		return YAMLMapper.shared().readerFor(JsonNode.class).<JsonNode>readValues(plan.text()).readAll();
	}

}
