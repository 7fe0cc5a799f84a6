package io.github.asyncapikafka.testing;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;

import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

import org.springframework.util.function.SingletonSupplier;

/**
 * A real Kafka cluster for tests. Its helpers act with every right, and return once their
 * change is visible. Topics are never auto-created unless a builder asks for it.
 */
public final class TestBroker implements AutoCloseable {

	/** Password of the trust store that {@link #clientProperties()} names under TLS. */
	public static final String STORE_PASSWORD = "test-broker";

	private static final Duration TIMEOUT = Duration.ofSeconds(60);

	private static final SingletonSupplier<TestBroker> shared = SingletonSupplier.of(() -> {
		TestBroker broker = new TestBroker(inDocker() ? new DockerNodes() : builder().startNodes());
		Runtime.getRuntime().addShutdownHook(new Thread(broker::close, "test-broker-shutdown"));
		return broker;
	});

	private final Nodes nodes;

	private final Admin admin;

	private @Nullable Producer<byte[], byte[]> producer;

	private TestBroker(Nodes nodes) {
		this.nodes = nodes;
		this.admin = Admin.create(superuser());
	}

	/** The one broker that a JVM's tests share. Use unique names, and never close it. */
	public static TestBroker shared() {
		return shared.obtain();
	}

	private static boolean inDocker() {
		return "testcontainers".equals(System.getProperty("shared-broker"));
	}

	/** Start describing a private cluster, which the caller closes. */
	public static Builder builder() {
		return new Builder();
	}

	public static String uniqueName(String prefix) {
		return prefix + "-" + UUID.randomUUID().toString().substring(0, 8);
	}

	/** An address on loopback at which nothing listens. */
	public static String unusedAddress() {
		return KraftNodes.freeAddress();
	}

	/** Write a key store with a self-signed certificate for {@code CN=name}. */
	public static void generateKey(String name, Path keyStore) throws IOException, InterruptedException {
		Security.generateKey(name, keyStore);
	}

	/**
	 * Run a cluster until standard input closes or the process is terminated. Prints
	 * {@code bootstrap.servers=...} once it is ready.
	 * @param args the number of brokers, then any {@code key=value} broker properties
	 */
	public static void main(String[] args) throws Exception {
		Builder builder = builder().brokers((args.length > 0) ? Integer.parseInt(args[0]) : 1);
		Arrays.stream(args).skip(1).map((arg) -> arg.split("=", 2)).forEach((p) -> builder.property(p[0], p[1]));
		TestBroker broker = builder.start();
		Runtime.getRuntime().addShutdownHook(new Thread(broker::close, "test-broker-shutdown"));
		System.out.println("bootstrap.servers=" + broker.bootstrapServers());
		System.in.transferTo(OutputStream.nullOutputStream());
		System.exit(0);
	}

	public String bootstrapServers() {
		return this.nodes.bootstrapServers();
	}

	/** Kafka client properties for a cluster without SASL. */
	public Map<String, Object> clientProperties() {
		return clientProperties("");
	}

	/** Kafka client properties that sign in as a user. */
	public Map<String, Object> clientProperties(String user) {
		Map<String, Object> properties = new HashMap<>(this.nodes.security(user));
		properties.put("bootstrap.servers", bootstrapServers());
		return properties;
	}

	/** The {@code spring.kafka.*=...} pairs for a cluster without SASL. */
	public String[] springProperties() {
		return springProperties("");
	}

	/** The {@code spring.kafka.*=...} pairs that sign in as a user. */
	public String[] springProperties(String user) {
		List<String> pairs = new ArrayList<>(List.of("spring.kafka.bootstrap-servers=" + bootstrapServers()));
		this.nodes.security(user).forEach((key, value) -> pairs.add("spring.kafka.properties." + key + "=" + value));
		return pairs.toArray(String[]::new);
	}

	/** The fixture's own client, which has every right. Do not close it. */
	public Admin admin() {
		return this.admin;
	}

	/** Stop a broker, counted from 0, keeping its data and ports. */
	public void stop(int node) {
		this.nodes.stop(node);
	}

	/** Start a stopped broker again. */
	public void start(int node) {
		this.nodes.start(node);
	}

	/**
	 * Begin or end a silence between applications and {@link Builder#proxied() proxied}
	 * brokers. The fixture's own clients are not affected.
	 */
	public void blackHole(boolean on) {
		this.nodes.blackHole(on);
	}

	public void createTopic(String name, int partitions) {
		createTopic(name, partitions, Map.of());
	}

	/** Create a topic with a replica on every broker, up to three. */
	public void createTopic(String name, int partitions, Map<String, String> config) {
		createTopics(new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(config));
	}

	/** Create topics with one partition each. */
	public void createTopics(String... names) {
		createTopics(Arrays.stream(names)
			.map((name) -> new NewTopic(name, Optional.of(1), Optional.empty()))
			.toArray(NewTopic[]::new));
	}

	/** Create topics, and wait until the leader of every partition answers. */
	public void createTopics(NewTopic... topics) {
		get(this.admin.createTopics(List.of(topics)).all());
		List<String> names = Arrays.stream(topics).map(NewTopic::name).toList();
		await(() -> get(this.admin
			.listOffsets(get(this.admin.describeTopics(names).allTopicNames()).values()
				.stream()
				.flatMap((topic) -> partitions(topic).stream())
				.collect(Collectors.toMap((partition) -> partition, (partition) -> OffsetSpec.latest())))
			.all()) != null);
	}

	public void deleteTopic(String name) {
		get(this.admin.deleteTopics(List.of(name)).all());
		await(() -> !topics().contains(name));
	}

	public Set<String> topics() {
		return get(this.admin.listTopics().names());
	}

	public TopicDescription describe(String topic) {
		return get(this.admin.describeTopics(List.of(topic)).allTopicNames()).values().iterator().next();
	}

	/** The effective value of one of a topic's settings. */
	public String config(String topic, String key) {
		ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
		return get(this.admin.describeConfigs(List.of(resource)).all()).values().iterator().next().get(key).value();
	}

	/** Change one of a topic's settings. */
	public void configure(String topic, String key, String value) {
		get(this.admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic),
				List.of(new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET))))
			.all());
		await(() -> value.equals(config(topic, key)));
	}

	/** Send a record and wait for its acknowledgement. */
	public RecordMetadata send(String topic, byte @Nullable [] key, byte @Nullable [] value, Header... headers) {
		return get(producer().send(new ProducerRecord<>(topic, null, key, value, List.of(headers))));
	}

	/** The fixture's own producer, for sends in bulk. Do not close it. */
	public synchronized Producer<byte[], byte[]> producer() {
		if (this.producer == null) {
			Map<String, Object> properties = superuser();
			properties.put("max.request.size", 16 * 1024 * 1024);
			this.producer = new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
		}
		return this.producer;
	}

	/** Every record that a topic holds now, in order within each partition. */
	public List<ConsumerRecord<byte[], byte[]>> records(String topic) {
		Map<String, Object> properties = superuser();
		properties.putAll(Map.of("allow.auto.create.topics", false, "auto.offset.reset", "earliest",
				"fetch.max.wait.ms", 10, "enable.metrics.push", false, "isolation.level", "read_committed"));
		List<TopicPartition> partitions = partitions(describe(topic));
		List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
		try (var consumer = new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
			consumer.assign(partitions);
			Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
			long deadline = System.nanoTime() + TIMEOUT.toNanos();
			while (ends.entrySet().stream().anyMatch((end) -> consumer.position(end.getKey()) < end.getValue())) {
				if (System.nanoTime() - deadline > 0) {
					throw new IllegalStateException("Did not reach the end of " + topic + " within " + TIMEOUT);
				}
				consumer.poll(Duration.ofMillis(50)).forEach(records::add);
			}
		}
		return records;
	}

	/** The offsets that a group has committed. */
	public Map<TopicPartition, Long> committed(String group) {
		Map<TopicPartition, Long> offsets = new HashMap<>();
		get(this.admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()).forEach((partition, offset) -> {
			if (offset != null) {
				offsets.put(partition, offset.offset());
			}
		});
		return offsets;
	}

	public void grant(String user, ResourceType type, String name, AclOperation... operations) {
		grant(user, new ResourcePattern(type, name, PatternType.LITERAL), operations);
	}

	public void grant(String user, ResourcePattern resource, AclOperation... operations) {
		List<AclBinding> acls = acls(user, resource, operations);
		get(this.admin.createAcls(acls).all());
		await(() -> acls.stream().allMatch(this::exists));
	}

	public void revoke(String user, ResourceType type, String name, AclOperation... operations) {
		List<AclBinding> acls = acls(user, new ResourcePattern(type, name, PatternType.LITERAL), operations);
		get(this.admin.deleteAcls(acls.stream().map(AclBinding::toFilter).toList()).all());
		await(() -> acls.stream().noneMatch(this::exists));
	}

	private boolean exists(AclBinding acl) {
		return !get(this.admin.describeAcls(acl.toFilter()).values()).isEmpty();
	}

	private static List<AclBinding> acls(String user, ResourcePattern resource, AclOperation... operations) {
		return Arrays.stream(operations)
			.map((operation) -> new AclBinding(resource,
					new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW)))
			.toList();
	}

	@Override
	public synchronized void close() {
		if (this.producer != null) {
			this.producer.close(Duration.ZERO);
		}
		this.admin.close(Duration.ZERO);
		this.nodes.close();
	}

	private Map<String, Object> superuser() {
		return new HashMap<>(Map.of("bootstrap.servers", this.nodes.superuserServers(), "retry.backoff.ms", 20,
				"reconnect.backoff.max.ms", 200));
	}

	private static List<TopicPartition> partitions(TopicDescription topic) {
		return topic.partitions().stream().map((info) -> new TopicPartition(topic.name(), info.partition())).toList();
	}

	private static void await(Callable<Boolean> condition) {
		Awaitility.await()
			.pollInSameThread()
			.pollDelay(Duration.ZERO)
			.pollInterval(Duration.ofMillis(20))
			.atMost(TIMEOUT)
			.dontCatchUncaughtExceptions()
			.ignoreExceptions()
			.until(condition);
	}

	private static <T> T get(Future<T> future) {
		try {
			return future.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new IllegalStateException(ex);
		}
		catch (ExecutionException | TimeoutException ex) {
			throw new IllegalStateException(ex);
		}
	}

	/**
	 * Describes a private cluster.
	 */
	public static final class Builder {

		private final Map<String, String> properties = new HashMap<>();

		private int brokers = 1;

		private List<String> users = List.of();

		private boolean tls;

		private boolean proxied;

		private @Nullable RequestRule rule;

		private Builder() {
		}

		public Builder brokers(int brokers) {
			this.brokers = brokers;
			return this;
		}

		public Builder property(String key, String value) {
			this.properties.put(key, value);
			return this;
		}

		/** Require SASL/PLAIN and ACLs. The users start without any right. */
		public Builder sasl(String... users) {
			this.users = List.of(users);
			return this;
		}

		/** Require TLS, with a self-signed certificate. */
		public Builder tls() {
			this.tls = true;
			return this;
		}

		/** Put a proxy on loopback between applications and each broker. */
		public Builder proxied() {
			this.proxied = true;
			return this;
		}

		/**
		 * Have the proxies enforce a rule. They then know neither TLS nor black holes.
		 */
		public Builder enforcing(RequestRule rule) {
			this.rule = rule;
			return proxied();
		}

		public TestBroker start() {
			TestBroker broker = new TestBroker(startNodes());
			await(() -> get(broker.admin.describeCluster().nodes()).size() == this.brokers);
			return broker;
		}

		private Nodes startNodes() {
			try {
				return new KraftNodes(this.brokers, this.properties, this.users, this.tls, this.proxied, this.rule);
			}
			catch (Exception ex) {
				throw new IllegalStateException("The test broker did not start", ex);
			}
		}

	}

}
