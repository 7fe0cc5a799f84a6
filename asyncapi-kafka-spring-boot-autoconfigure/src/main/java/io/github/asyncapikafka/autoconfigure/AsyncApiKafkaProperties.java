package io.github.asyncapikafka.autoconfigure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import io.github.asyncapikafka.plan.PlanFormat;
import io.github.asyncapikafka.plan.StrimziAuthentication;
import io.github.asyncapikafka.topology.Ownership;
import io.github.asyncapikafka.topology.SubjectNaming;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;

/**
 * Configuration properties for Kafka topics that AsyncAPI documents describe.
 *
 * @since 0.1.0
 */
@ConfigurationProperties(AsyncApiKafkaProperties.PREFIX)
public class AsyncApiKafkaProperties {

	/** The prefix of every property. */
	public static final String PREFIX = "asyncapi.kafka";

	/**
	 * Whether to derive topics, retries and the startup check from AsyncAPI documents.
	 */
	private boolean enabled = true;

	/**
	 * Locations of the application's own AsyncAPI documents. Defaults to the first of
	 * asyncapi.yml, asyncapi.yaml and asyncapi.json on the classpath.
	 */
	private List<String> locations = new ArrayList<>();

	/**
	 * Name of the server whose envServerOverrides apply. Defaults to the active profile
	 * that names a server.
	 */
	private @Nullable String server;

	/**
	 * Values of the parameters in channel addresses, by name.
	 */
	private final Map<String, String> parameters = new LinkedHashMap<>();

	/**
	 * Replication factor that replaces that of every topic.
	 */
	private @Nullable Integer replicas;

	/**
	 * Set to 'external' to verify every topic and create none.
	 */
	private @Nullable Ownership ownership;

	/**
	 * Settings of single channels, by channel id.
	 */
	private final Map<String, Channel> channels = new LinkedHashMap<>();

	/**
	 * Settings of single operations, by operation id.
	 */
	private final Map<String, Operation> operations = new LinkedHashMap<>();

	@NestedConfigurationProperty
	private final OperationDefaults defaults = new OperationDefaults();

	private final Startup startup = new Startup();

	private final Plan plan = new Plan();

	private final DeadLetters deadLetters = new DeadLetters();

	public boolean isEnabled() {
		return this.enabled;
	}

	public void setEnabled(boolean enabled) {
		this.enabled = enabled;
	}

	public List<String> getLocations() {
		return this.locations;
	}

	public void setLocations(List<String> locations) {
		this.locations = locations;
	}

	public @Nullable String getServer() {
		return this.server;
	}

	public void setServer(@Nullable String server) {
		this.server = server;
	}

	public Map<String, String> getParameters() {
		return this.parameters;
	}

	public @Nullable Integer getReplicas() {
		return this.replicas;
	}

	public void setReplicas(@Nullable Integer replicas) {
		this.replicas = replicas;
	}

	public @Nullable Ownership getOwnership() {
		return this.ownership;
	}

	public void setOwnership(@Nullable Ownership ownership) {
		this.ownership = ownership;
	}

	public Map<String, Channel> getChannels() {
		return this.channels;
	}

	public Map<String, Operation> getOperations() {
		return this.operations;
	}

	public Startup getStartup() {
		return this.startup;
	}

	public Plan getPlan() {
		return this.plan;
	}

	/**
	 * Return the settings for acting on dead letters.
	 * @return the settings
	 * @since 0.3.0
	 */
	public DeadLetters getDeadLetters() {
		return this.deadLetters;
	}

	public OperationDefaults getDefaults() {
		return this.defaults;
	}

	/**
	 * Settings of one channel.
	 */
	public static class Channel {

		/**
		 * Who provisions the channel's topic, whatever the document says.
		 */
		private @Nullable Ownership ownership;

		public @Nullable Ownership getOwnership() {
			return this.ownership;
		}

		public void setOwnership(@Nullable Ownership ownership) {
			this.ownership = ownership;
		}

	}

	/**
	 * Settings of one operation.
	 */
	public static class Operation extends OperationDefaults {

		/**
		 * Consumer group, in place of the one in the operation's Kafka binding.
		 */
		private @Nullable String groupId;

		/**
		 * Delay of each retry topic, in place of those in the document.
		 */
		private @Nullable List<Duration> retryDelays;

		/**
		 * Who provisions the retry topics, whatever the document says.
		 */
		private @Nullable Ownership retryOwnership;

		/**
		 * Who provisions the dead-letter topic, whatever the document says.
		 */
		private @Nullable Ownership dlqOwnership;

		public @Nullable String getGroupId() {
			return this.groupId;
		}

		public void setGroupId(@Nullable String groupId) {
			this.groupId = groupId;
		}

		public @Nullable List<Duration> getRetryDelays() {
			return this.retryDelays;
		}

		public void setRetryDelays(@Nullable List<Duration> retryDelays) {
			this.retryDelays = retryDelays;
		}

		public @Nullable Ownership getRetryOwnership() {
			return this.retryOwnership;
		}

		public void setRetryOwnership(@Nullable Ownership retryOwnership) {
			this.retryOwnership = retryOwnership;
		}

		public @Nullable Ownership getDlqOwnership() {
			return this.dlqOwnership;
		}

		public void setDlqOwnership(@Nullable Ownership dlqOwnership) {
			this.dlqOwnership = dlqOwnership;
		}

	}

	/**
	 * Settings of the startup check.
	 */
	public static class Startup {

		/**
		 * Whether to check, create and watch the topics. Turn it off in tests that have
		 * no broker.
		 */
		private boolean enabled = true;

		/**
		 * How long to wait for the broker before startup fails.
		 */
		private Duration timeout = Duration.ofSeconds(30);

		/**
		 * Whether to start although the broker would auto-create an external retry or
		 * dead-letter topic.
		 */
		private boolean allowAutoCreate;

		public boolean isEnabled() {
			return this.enabled;
		}

		public void setEnabled(boolean enabled) {
			this.enabled = enabled;
		}

		public Duration getTimeout() {
			return this.timeout;
		}

		public void setTimeout(Duration timeout) {
			this.timeout = timeout;
		}

		public boolean isAllowAutoCreate() {
			return this.allowAutoCreate;
		}

		public void setAllowAutoCreate(boolean allowAutoCreate) {
			this.allowAutoCreate = allowAutoCreate;
		}

	}

	/**
	 * Settings for printing the plan.
	 */
	public static class Plan {

		/**
		 * Format in which to write the plan. When set, the application writes the plan
		 * and exits instead of starting.
		 */
		private @Nullable PlanFormat format;

		/**
		 * File to write the plan to. Defaults to standard output.
		 */
		private @Nullable String output;

		/**
		 * How the plan names Schema Registry subjects.
		 */
		private SubjectNaming subjectNaming = SubjectNaming.STRATEGY;

		/**
		 * Name of the Kafka resource that the resources of a Strimzi plan belong to.
		 */
		private String strimziCluster = "my-cluster";

		/**
		 * How the users of a Strimzi plan authenticate. Without it no KafkaUser is
		 * written.
		 */
		private @Nullable StrimziAuthentication strimziAuthentication;

		public @Nullable PlanFormat getFormat() {
			return this.format;
		}

		public void setFormat(@Nullable PlanFormat format) {
			this.format = format;
		}

		public @Nullable String getOutput() {
			return this.output;
		}

		public void setOutput(@Nullable String output) {
			this.output = output;
		}

		public SubjectNaming getSubjectNaming() {
			return this.subjectNaming;
		}

		public void setSubjectNaming(SubjectNaming subjectNaming) {
			this.subjectNaming = subjectNaming;
		}

		public String getStrimziCluster() {
			return this.strimziCluster;
		}

		public void setStrimziCluster(String strimziCluster) {
			this.strimziCluster = strimziCluster;
		}

		public @Nullable StrimziAuthentication getStrimziAuthentication() {
			return this.strimziAuthentication;
		}

		public void setStrimziAuthentication(@Nullable StrimziAuthentication strimziAuthentication) {
			this.strimziAuthentication = strimziAuthentication;
		}

	}

	/**
	 * Settings for acting on dead letters.
	 *
	 * @since 0.3.0
	 */
	public static class DeadLetters {

		/**
		 * Whether a dead letter may be replayed with another value.
		 */
		private boolean editing;

		/**
		 * Roles of which a caller of the endpoint needs one to edit. When empty, whoever
		 * may replay may edit.
		 */
		private final Set<String> editingRoles = new LinkedHashSet<>();

		public boolean isEditing() {
			return this.editing;
		}

		public void setEditing(boolean editing) {
			this.editing = editing;
		}

		public Set<String> getEditingRoles() {
			return this.editingRoles;
		}

	}

}
