package io.github.asyncapikafka.autoconfigure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import static org.assertj.core.api.Assertions.assertThat;

class PropertyReferenceTests {

	private static final Pattern ROW = Pattern.compile("(?m)^\\| `([a-z<>.-]+)` \\|([^|]*)\\|");

	@Test
	void theReferenceListsEveryPropertyWithItsDefault() throws IOException {
		Map<String, String> documented = ROW.matcher(Files.readString(Path.of("../docs/properties.md")))
			.results()
			.collect(Collectors.toMap((row) -> row.group(1), (row) -> row.group(2)));
		List<String> expected = new ArrayList<>();
		for (JsonNode property : JsonMapper.shared()
			.readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json"))
			.get("properties")) {
			String name = property.get("name").asString();
			if (name.startsWith(AsyncApiKafkaProperties.PREFIX)) {
				assertThat(property.path("description").asString()).as("description of %s", name).isNotBlank();
				String shortName = name.substring(AsyncApiKafkaProperties.PREFIX.length() + 1);
				expected.addAll(rows(shortName));
				if (property.has("defaultValue")) {
					assertThat(documented.get(shortName)).as("default of %s", name)
						.contains("`" + property.get("defaultValue").asString() + "`");
				}
			}
		}
		assertThat(documented.keySet()).isNotEmpty().hasSameElementsAs(expected);
	}

	// The metadata does not describe the values of a map.
	private static List<String> rows(String name) {
		if (name.startsWith("defaults.")) {
			return List.of(name.replace("defaults.", "operations.<id>."));
		}
		return switch (name) {
			case "parameters" -> List.of("parameters.<name>");
			case "channels" -> rows(name, AsyncApiKafkaProperties.Channel.class);
			case "operations" -> rows(name, AsyncApiKafkaProperties.Operation.class);
			default -> List.of(name);
		};
	}

	private static List<String> rows(String name, Class<?> settings) {
		return TopologyLoader.settingsOf(settings).stream().map((setting) -> name + ".<id>." + setting).toList();
	}

}
