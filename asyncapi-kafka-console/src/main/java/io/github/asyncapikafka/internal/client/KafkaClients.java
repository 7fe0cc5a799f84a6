package io.github.asyncapikafka.internal.client;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Supplier;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;

/**
 * The clients with which one operation reaches its cluster. They connect as its listener
 * does.
 *
 * @param home the application's own cluster
 * @param pool keeps consumers and producers open
 * @param settings supplies the listener's current consumer settings
 */
public record KafkaClients(ClusterAdmin home, ClientPool pool, Supplier<Map<String, Object>> settings) {

	public ClusterAdmin cluster() {
		return this.home.beside(this.settings.get());
	}

	public Admin admin() {
		return cluster().get();
	}

	public Producer<byte[], byte[]> producer() {
		return this.pool.producer(this.settings.get());
	}

	/**
	 * Borrow a consumer that is in no group.
	 * @param topic the topic that it is to read
	 * @param reading what for
	 * @param work assigns its partitions, seeks and reads
	 */
	public void read(String topic, Reading reading,
			java.util.function.Consumer<Consumer<ByteBuffer, ByteBuffer>> work) {
		this.pool.borrow(this.settings.get(), topic, reading, work);
	}

}
