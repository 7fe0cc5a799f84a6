package io.github.asyncapikafka.internal.consumer;

import java.util.ArrayList;
import java.util.List;

import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.metrics.Monitorable;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * The deserializer that Kafka's consumer is given. It leaves the bytes as they are, and
 * passes what the consumer tells its plugins on to the application's.
 */
final class PluginRelay extends ByteBufferDeserializer implements ClusterResourceListener, Monitorable {

	private final List<ClusterResourceListener> listeners = new ArrayList<>();

	private @Nullable PluginMetrics metrics;

	private @Nullable ClusterResource cluster;

	synchronized void add(Object plugin) {
		if (plugin instanceof Monitorable monitorable && this.metrics != null) {
			monitorable.withPluginMetrics(this.metrics);
		}
		if (plugin instanceof ClusterResourceListener listener) {
			this.listeners.add(listener);
			if (this.cluster != null) {
				listener.onUpdate(this.cluster);
			}
		}
	}

	synchronized String clusterId() {
		return (this.cluster != null) ? String.valueOf(this.cluster.clusterId()) : "";
	}

	@Override
	public synchronized void withPluginMetrics(PluginMetrics metrics) {
		this.metrics = metrics;
	}

	@Override
	public synchronized void onUpdate(ClusterResource cluster) {
		this.cluster = cluster;
		this.listeners.forEach((listener) -> listener.onUpdate(cluster));
	}

}
