package io.github.asyncapikafka.stored;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

import io.github.asyncapikafka.testing.TestBroker;

/**
 * Kafka's MirrorMaker 2 in a JVM of its own. It has the settings of docs/clusters.md, and
 * short intervals.
 */
final class MirrorMaker implements AutoCloseable {

	private static final String SETTINGS = """
			clusters = primary, standby
			primary.bootstrap.servers = %s
			standby.bootstrap.servers = %s
			primary->standby.enabled = true
			replication.policy.class = org.apache.kafka.connect.mirror.IdentityReplicationPolicy
			sync.group.offsets.enabled = true
			primary.consumer.isolation.level = read_committed

			emit.heartbeats.enabled = false
			sync.topic.acls.enabled = false
			refresh.topics.interval.seconds = 1
			refresh.groups.interval.seconds = 1
			emit.checkpoints.interval.seconds = 1
			sync.group.offsets.interval.seconds = 1
			replication.factor = 1
			checkpoints.topic.replication.factor = 1
			offset-syncs.topic.replication.factor = 1
			offset.storage.replication.factor = 1
			offset.storage.partitions = 1
			status.storage.replication.factor = 1
			config.storage.replication.factor = 1
			standby.plugin.discovery = service_load
			""";

	private final Process process;

	MirrorMaker(String classPath, TestBroker primary, TestBroker standby) throws IOException {
		Path directory = Files.createDirectories(Path.of("target", "mirror-maker"));
		Path settings = Files.writeString(directory.resolve("mirror-maker.properties"),
				SETTINGS.formatted(primary.bootstrapServers(), standby.bootstrapServers()));
		this.process = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
				"-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", classPath,
				"org.apache.kafka.connect.mirror.MirrorMaker", settings.toString())
			.redirectErrorStream(true)
			.redirectOutput(directory.resolve("mirror-maker.log").toFile())
			.start();
	}

	@Override
	public void close() {
		this.process.destroyForcibly().onExit().join();
	}

}
