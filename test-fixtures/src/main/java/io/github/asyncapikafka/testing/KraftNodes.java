package io.github.asyncapikafka.testing;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.jspecify.annotations.Nullable;

import org.springframework.util.Assert;
import org.springframework.util.FileSystemUtils;

/**
 * Brokers in this JVM, on loopback. The controller is a node of its own, so the quorum
 * outlives any broker.
 */
final class KraftNodes implements Nodes {

	private static final int CONTROLLER = 100;

	private static final Set<Integer> usedPorts = ConcurrentHashMap.newKeySet();

	private final Path directory = Files.createTempDirectory("test-broker");

	private final String clusterId = Uuid.randomUuid().toString();

	private final String controllerAddress = freeAddress();

	private final List<Addresses> brokers = new ArrayList<>();

	private final List<LoopbackProxy> proxies = new ArrayList<>();

	private final Map<Integer, KafkaRaftServer> running = new ConcurrentHashMap<>();

	private final Map<String, String> common = new HashMap<>();

	private final Security security;

	KraftNodes(int count, Map<String, String> properties, List<String> users, boolean tls, boolean proxied,
			@Nullable RequestRule rule) throws Exception {
		this.security = new Security(users, tls, this.directory.resolve("broker.p12"));
		this.common.putAll(defaults(count));
		this.common.putAll(this.security.server());
		this.common.putAll(properties);
		format(CONTROLLER);
		for (int node = 0; node < count; node++) {
			String client = freeAddress();
			String advertised = proxied ? freeAddress() : client;
			if (proxied) {
				this.proxies.add(new LoopbackProxy(port(advertised), port(client), rule));
			}
			this.brokers.add(new Addresses(client, advertised, freeAddress()));
			format(node);
		}
		start(CONTROLLER);
		for (int node = 0; node < count; node++) {
			start(node);
		}
	}

	private Map<String, String> defaults(int count) {
		Map<String, String> defaults = new HashMap<>();
		defaults.put("controller.quorum.voters", CONTROLLER + "@" + this.controllerAddress);
		defaults.put("controller.listener.names", "CONTROLLER");
		defaults.put("listener.security.protocol.map",
				"CONTROLLER:PLAINTEXT,INTERNAL:PLAINTEXT,CLIENT:" + this.security.protocol());
		defaults.put("auto.create.topics.enable", "false");
		defaults.put("group.initial.rebalance.delay.ms", "0");
		defaults.put("group.min.session.timeout.ms", "1000");
		defaults.put("group.consumer.min.heartbeat.interval.ms", "500");
		defaults.put("group.consumer.heartbeat.interval.ms", "500");
		defaults.put("broker.heartbeat.interval.ms", "250");
		// A restarted broker registers only once its old session has expired.
		defaults.put("broker.session.timeout.ms", "4000");
		defaults.put("log.cleaner.dedupe.buffer.size", "2097152");
		defaults.put("log.index.size.max.bytes", "1048576");
		String replicas = String.valueOf(Math.min(count, 3));
		defaults.put("default.replication.factor", replicas);
		defaults.put("offsets.topic.num.partitions", "1");
		defaults.put("offsets.topic.replication.factor", replicas);
		defaults.put("transaction.state.log.num.partitions", "1");
		defaults.put("transaction.state.log.replication.factor", replicas);
		defaults.put("transaction.state.log.min.isr", "1");
		defaults.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", "500");
		return defaults;
	}

	private void format(int node) throws Exception {
		new Formatter().setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
			.setNodeId(node)
			.setClusterId(this.clusterId)
			.addDirectory(logDirectory(node))
			.setMetadataLogDirectory(logDirectory(node))
			.setControllerListenerName("CONTROLLER")
			.setReleaseVersion(MetadataVersion.latestProduction())
			.run();
	}

	private String logDirectory(int node) {
		return this.directory.resolve("node-" + node).toString();
	}

	@Override
	public void start(int node) {
		Map<String, String> properties = new HashMap<>(this.common);
		properties.put("node.id", String.valueOf(node));
		properties.put("log.dirs", logDirectory(node));
		if (node == CONTROLLER) {
			properties.put("process.roles", "controller");
			properties.put("listeners", "CONTROLLER://" + this.controllerAddress);
		}
		else {
			Addresses addresses = this.brokers.get(node);
			properties.put("process.roles", "broker");
			properties.put("listeners", "CLIENT://" + addresses.client() + ",INTERNAL://" + addresses.internal());
			properties.put("advertised.listeners",
					"CLIENT://" + addresses.advertised() + ",INTERNAL://" + addresses.internal());
			properties.put("inter.broker.listener.name", "INTERNAL");
		}
		if (!this.running.containsKey(node)) {
			KafkaRaftServer server = new KafkaRaftServer(new KafkaConfig(properties, false), Time.SYSTEM);
			server.startup();
			this.running.put(node, server);
		}
	}

	@Override
	public void stop(int node) {
		KafkaRaftServer server = this.running.remove(node);
		if (server != null) {
			server.shutdown();
			server.awaitShutdown();
		}
	}

	@Override
	public void blackHole(boolean on) {
		Assert.state(!this.proxies.isEmpty(), "Start the brokers with TestBroker.builder().proxied()");
		this.proxies.forEach((proxy) -> proxy.blackHole(on));
	}

	@Override
	public String bootstrapServers() {
		return this.brokers.stream().map(Addresses::advertised).collect(Collectors.joining(","));
	}

	@Override
	public String superuserServers() {
		return this.brokers.stream().map(Addresses::internal).collect(Collectors.joining(","));
	}

	@Override
	public Map<String, Object> security(String user) {
		return this.security.client(user);
	}

	@Override
	public void close() {
		this.proxies.forEach(LoopbackProxy::close);
		for (int node = 0; node < this.brokers.size(); node++) {
			stop(node);
		}
		stop(CONTROLLER);
		FileSystemUtils.deleteRecursively(this.directory.toFile());
	}

	/**
	 * Ports come from below the ephemeral range, so that no outgoing connection takes one
	 * while its broker is stopped.
	 */
	static String freeAddress() {
		IOException failure = null;
		for (int attempt = 0; attempt < 100; attempt++) {
			int port = ThreadLocalRandom.current().nextInt(15_000, 32_000);
			if (usedPorts.add(port)) {
				try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getByName("127.0.0.1"))) {
					return "127.0.0.1:" + socket.getLocalPort();
				}
				catch (IOException ex) {
					failure = ex;
				}
			}
		}
		throw new IllegalStateException("Found no free port on 127.0.0.1", failure);
	}

	private static int port(String address) {
		return Integer.parseInt(address.substring(address.indexOf(':') + 1));
	}

	private record Addresses(String client, String advertised, String internal) {
	}

}
