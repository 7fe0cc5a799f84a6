package io.github.asyncapikafka.internal.topology;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.document.InvalidDocumentException;
import io.github.asyncapikafka.internal.plan.Plan;
import io.github.asyncapikafka.internal.plan.StrimziOptions;
import io.github.asyncapikafka.internal.plan.WrittenPlan;
import io.github.asyncapikafka.plan.PlanFormat;
import io.github.asyncapikafka.plan.StrimziAuthentication;
import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.yaml.YAMLMapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

/**
 * Properties of generated documents. Each run uses the same seeds.
 */
class DocumentInvariantsTests {

	private static final List<String> DAMAGE = List.of("", "~", "[]", "{}", "-1", "1e999", "'${x}'", "{ $ref: '#' }",
			"{ $ref: '#/channels' }", "{ $ref: '#/operations/op0' }", "{ $ref: \"\\0\" }", "{ $ref: 'file:%' }",
			"[[a]]", "[~]", "*a", "&a ", "!!set ", "\"", "\t", "\n", ": ", "- ", "? ", "\"\\UFFFFFFFF\"", "\"\\x\"",
			"%TAG", "|9", "<<: ", "\uD83D\uDE00", "99999999999999999999d");

	private final TestTopologies documents;

	DocumentInvariantsTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
		this.documents.server = "dev";
	}

	@Test
	void spellingKeyOrderFormatAndReferencesNeverChangeTheTopology() {
		for (int seed = 0; seed < 150; seed++) {
			Random random = new Random(seed);
			Map<String, Object> document = document(random);
			Topology expected = this.documents.read(YAMLMapper.shared().writeValueAsString(document));
			assertThat(expected.operations()).isNotEmpty();
			assertThat(this.documents.read(restyled(document, random))).as("seed %d", seed).isEqualTo(expected);
		}
	}

	@Test
	void aDamagedDocumentGivesATopologyOrOurOwnError() {
		int refused = 0;
		int runs = 1000;
		for (int seed = 0; seed < runs; seed++) {
			Random random = new Random(seed);
			String text = damaged(restyled(document(random), random), random);
			Throwable thrown = catchThrowableOfType(Throwable.class, () -> {
				Plan plan = this.documents.plan(text);
				Stream.of(PlanFormat.values())
					.filter((format) -> format != PlanFormat.ASYNCAPI)
					.forEach((format) -> WrittenPlan.of(format, plan,
							new StrimziOptions("kafka", StrimziAuthentication.TLS)));
			});
			if (thrown != null) {
				assertThat(thrown).as("seed %d", seed).isInstanceOf(InvalidDocumentException.class);
				refused++;
			}
		}
		assertThat(refused).isBetween(50, runs - 50);
	}

	private static Map<String, Object> document(Random random) {
		Map<String, Object> channels = new TreeMap<>();
		Map<String, Object> operations = new TreeMap<>();
		for (int i = random.nextInt(3); i >= 0; i--) {
			channels.put("c" + i, map("address", "t" + i + ".{env}", "parameters", map("env", map("default", "live")),
					"bindings", map("kafka", random.nextBoolean() ? sizing(random) : map())));
			Map<String, Object> errorTopics = map("addressTemplate", "${groupId}.${channel.address}.${suffix}",
					"retryTopics", 2, "retrySuffixes", List.of("r-" + random.nextInt(60) + "s", "last"),
					random.nextBoolean() ? "retry" : "dlq", sizing(random));
			operations.put("op" + i,
					map("action", "receive", "channel", map("$ref", "#/channels/c" + i), "traits",
							List.of(map("bindings", map("kafka", map("principal", "app")))), "bindings",
							map("kafka", map("groupId", map("enum", List.of("g" + random.nextInt(2))), "errorTopics",
									errorTopics))));
		}
		return map("asyncapi", "3.0.0", "servers", map("dev", map("protocol", "kafka")), "channels", channels,
				"operations", operations);
	}

	private static Map<String, Object> sizing(Random random) {
		return map("partitions", 1 + random.nextInt(9), "topicConfiguration",
				map("retention.ms", 60_000 + random.nextInt(9), "cleanup.policy", List.of("delete")),
				"envServerOverrides", map("dev", map("replicas", 1 + random.nextInt(3))));
	}

	private static Map<String, Object> map(Object... keysAndValues) {
		Map<String, Object> map = new TreeMap<>();
		for (int i = 0; i < keysAndValues.length; i += 2) {
			map.put((String) keysAndValues[i], keysAndValues[i + 1]);
		}
		return map;
	}

	private static String restyled(Map<String, Object> document, Random random) {
		Map<String, Object> extracted = new LinkedHashMap<>();
		Map<String, Object> root = restyleEntries(document, extracted, random);
		root.put("x-parts", extracted);
		return random.nextBoolean() ? YAMLMapper.shared().writeValueAsString(root)
				: JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValueAsString(root);
	}

	private static Map<String, Object> restyleEntries(Map<?, ?> map, Map<String, Object> extracted, Random random) {
		List<Object> keys = new ArrayList<>(map.keySet());
		Collections.shuffle(keys, random);
		Map<String, Object> result = new LinkedHashMap<>();
		for (Object key : keys) {
			List<String> spellings = switch (key.toString()) {
				case "errorTopics" -> Documents.ERROR_TOPICS;
				case "envServerOverrides" -> Keys.SERVER_OVERRIDES;
				case "groupId", "principal" -> List.of(key.toString(), "x-" + key);
				default -> List.of(key.toString());
			};
			result.put(pick(spellings, random),
					key.equals("$ref") ? map.get(key) : restyle(map.get(key), extracted, random));
		}
		return result;
	}

	private static Object restyle(Object value, Map<String, Object> extracted, Random random) {
		Object result = random.nextBoolean() ? value.toString() : value;
		if (value instanceof Map<?, ?> map) {
			result = restyleEntries(map, extracted, random);
		}
		else if (value instanceof List<?> list) {
			result = list.stream().map((item) -> restyle(item, extracted, random)).toList();
		}
		if (random.nextInt(5) > 0) {
			return result;
		}
		extracted.put("p/" + extracted.size(), result);
		return Map.of("$ref", "#/x-parts/p~1" + (extracted.size() - 1));
	}

	private static String damaged(String text, Random random) {
		int at = random.nextInt(text.length());
		int lineEnd = (text + "\n").indexOf('\n', at);
		int colon = text.lastIndexOf(": ", lineEnd);
		return switch (random.nextInt(4)) {
			case 0 -> text.substring(0, at);
			case 1 -> text.substring(0, at) + pick(DAMAGE, random) + text.substring(at + 1);
			case 2 -> text.substring(0, colon + 2) + pick(DAMAGE, random) + text.substring(lineEnd);
			default -> text.substring(0, text.lastIndexOf('\n', at - 1) + 1) + text.substring(lineEnd);
		};
	}

	private static String pick(List<String> choices, Random random) {
		return choices.get(random.nextInt(choices.size()));
	}

}
