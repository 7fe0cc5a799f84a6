package io.github.asyncapikafka.internal.journal;

import java.nio.ByteBuffer;
import java.util.function.Function;

import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;

/**
 * The clients with which one operation reaches its cluster.
 */
public interface KafkaClients {

	Admin admin();

	Producer<byte[], byte[]> producer();

	/**
	 * Borrow a consumer that is in no group.
	 * @param <T> the type of the result
	 * @param topic the topic that it is to read
	 * @param work assigns its partitions, seeks and reads
	 * @return the result
	 */
	<T> T read(String topic, Function<Consumer<ByteBuffer, ByteBuffer>, T> work);

	/**
	 * Borrow a consumer that gets through a whole topic quickly, and whose records have
	 * no values.
	 * @param <T> the type of the result
	 * @param topic the topic that it is to read
	 * @param work assigns its partitions, seeks and reads
	 * @return the result
	 */
	<T> T skim(String topic, Function<Consumer<ByteBuffer, ByteBuffer>, T> work);

}
