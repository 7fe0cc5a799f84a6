package io.github.asyncapikafka.autoconfigure;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.document.Problems;
import io.github.asyncapikafka.internal.plan.Plan;
import io.github.asyncapikafka.internal.topology.Overrides;
import io.github.asyncapikafka.internal.topology.Overrides.OperationOverrides;
import io.github.asyncapikafka.internal.topology.PayloadChecks;
import io.github.asyncapikafka.internal.topology.RetryLimits;
import io.github.asyncapikafka.internal.topology.SubjectReader;
import io.github.asyncapikafka.internal.topology.TopologyReader;
import io.github.asyncapikafka.topology.Ordering;
import io.github.asyncapikafka.topology.Ownership;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * Loads the topology from an {@link Environment}, before there are any beans.
 *
 * @param environment the application's environment
 * @param properties the starter's properties in it
 */
record TopologyLoader(Environment environment, AsyncApiKafkaProperties properties) {

	TopologyLoader(Environment environment) {
		this(environment, BindHandler.DEFAULT);
	}

	TopologyLoader(Environment environment, BindHandler binding) {
		this(environment, Binder.get(environment)
			.bindOrCreate(AsyncApiKafkaProperties.PREFIX, Bindable.of(AsyncApiKafkaProperties.class), binding));
	}

	Topology load(Documents documents) {
		refuseUnbound("channels", true, settingsOf(AsyncApiKafkaProperties.Channel.class), documents.problems());
		refuseUnbound("operations", true, settingsOf(AsyncApiKafkaProperties.Operation.class), documents.problems());
		refuseUnbound("defaults", false, settingsOf(OperationDefaults.class), documents.problems());
		return TopologyReader.read(documents, overrides());
	}

	PayloadChecks payloadChecks(Documents documents, Topology topology) {
		return new PayloadChecks(documents, topology,
				(id) -> new OperationSettings(this.properties, id).validatesPayload(),
				(id) -> new OperationSettings(this.properties, id).validatesPayloadItself());
	}

	Plan plan() {
		Documents documents = Documents.open(this.properties.getLocations());
		Topology topology = load(documents);
		return Plan.of(topology,
				SubjectReader.read(documents, overrides(), topology, this.properties.getPlan().getSubjectNaming()));
	}

	private Overrides overrides() {
		Map<String, Ownership> channels = new LinkedHashMap<>();
		this.properties.getChannels()
			.forEach((key, given) -> channels.computeIfAbsent(key, (id) -> given.getOwnership()));
		Map<String, OperationOverrides> operations = new LinkedHashMap<>();
		this.properties.getOperations()
			.forEach((key, operation) -> operations.put(key,
					new OperationOverrides(textOrNull(operation.getGroupId()), operation.getRetryDelays(),
							operation.getRetryOwnership(), operation.getDlqOwnership(), operation.getOrdering(),
							limits(operation))));
		String[] active = this.environment.getActiveProfiles();
		String defaultGroupId = Binder.get(this.environment)
			.bind("spring.kafka.consumer.group-id", String.class)
			.orElse(null);
		return new Overrides(textOrNull(this.properties.getServer()),
				List.of((active.length > 0) ? active : this.environment.getDefaultProfiles()),
				this.properties.getParameters(), this.properties.getReplicas(), this.properties.getOwnership(),
				channels, operations, textOrNull(defaultGroupId), transactionalIdPrefix(),
				Objects.requireNonNullElse(this.properties.getDefaults().getOrdering(), Ordering.NONE),
				limits(this.properties.getDefaults()), this.environment::getProperty);
	}

	private static RetryLimits limits(OperationDefaults given) {
		return new RetryLimits(given.getMaxAttempts(), given.getRetryJitter(), given.getRetryTimeout(),
				given.getOutage().getEnabled(), given.getOutage().getMaxHold());
	}

	// A placeholder may differ between instances, and from where the plan is written.
	private @Nullable String transactionalIdPrefix() {
		String unresolved = textOrNull(new Binder(ConfigurationPropertySources.get(this.environment))
			.bind("spring.kafka.producer.transaction-id-prefix", String.class)
			.orElse(null));
		return (unresolved != null) ? unresolved.split("\\$\\{", 2)[0] : null;
	}

	private static @Nullable String textOrNull(@Nullable String value) {
		return StringUtils.hasText(value) ? value : null;
	}

	// Boot ignores a dotted id that lacks its brackets, which would leave a topic owned
	// that was meant to be external.
	private void refuseUnbound(String map, boolean byId, List<String> settings, Problems problems) {
		ConfigurationPropertyName prefix = ConfigurationPropertyName.of(AsyncApiKafkaProperties.PREFIX + "." + map);
		List<String> known = settings.stream().map((setting) -> setting.replaceAll("[-.]", "")).toList();
		for (ConfigurationPropertySource source : ConfigurationPropertySources.get(this.environment)) {
			if (source instanceof IterableConfigurationPropertySource names) {
				names.stream()
					.filter((name) -> prefix.isAncestorOf(name)
							&& !known.contains(setting(name, prefix.getNumberOfElements() + (byId ? 1 : 0))))
					.forEach((name) -> problems.add(name.toString(),
							!byId ? "Unknown property. The defaults are " + String.join(", ", settings) + "."
									: "Unknown property. After the id comes " + String.join(" or ", settings)
											+ ". An id with dots goes in brackets, as in " + prefix + "[shop.orders]."
											+ settings.get(0)
											+ ", and loses them in an environment variable, as in SHOPORDERS."));
			}
		}
	}

	static List<String> settingsOf(Class<?> type) {
		return Stream.of(BeanUtils.getPropertyDescriptors(type)).flatMap((property) -> {
			String name = DataObjectPropertyName.toDashedForm(property.getName());
			return (property.getPropertyType().getEnclosingClass() == OperationDefaults.class)
					? settingsOf(property.getPropertyType()).stream().map((nested) -> name + "." + nested)
					: Stream.of(name).filter((each) -> property.getWriteMethod() != null);
		}).toList();
	}

	private static String setting(ConfigurationPropertyName name, int from) {
		return IntStream.range(from, name.getNumberOfElements())
			.filter((index) -> !name.isNumericIndex(index))
			.mapToObj((index) -> name.getElement(index, Form.UNIFORM))
			.collect(Collectors.joining());
	}

}
