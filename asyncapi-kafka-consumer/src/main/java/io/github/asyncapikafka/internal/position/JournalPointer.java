package io.github.asyncapikafka.internal.position;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/**
 * Where in the journal a position is: in the first chunks of one series.
 *
 * @param series the series' random id
 * @param chunks how many of its chunks make the position
 * @param first the journal's offset of the earliest of them
 * @param last that of the latest
 * @param checksum the CRC-32C of their bytes
 */
public record JournalPointer(String series, int chunks, long first, long last, long checksum) {

	/**
	 * What the keys of chunks begin with. Version 0.2.0 logs a warning for each record of
	 * a journal that it cannot read, so a chunk has the form of the progress of an action
	 * that does not exist, with an empty JSON object as its value.
	 */
	public static final String KEY_PREFIX = "2/progress/position/";

	/** The header that holds a chunk's bytes. */
	public static final String HEADER = "chunk";

	static String key(String series, int chunk) {
		return KEY_PREFIX + series + "/" + chunk;
	}

	/**
	 * Keep a record of the journal, if it is a chunk of this series.
	 * @param record the record
	 * @param chunks the chunks so far, by their key
	 */
	public void collect(ConsumerRecord<ByteBuffer, ByteBuffer> record, Map<String, byte[]> chunks) {
		String key = (record.key() != null) ? StandardCharsets.UTF_8.decode(record.key()).toString() : "";
		Header chunk = record.headers().lastHeader(HEADER);
		if (key.contains(this.series) && chunk != null) {
			chunks.put(key, chunk.value());
		}
	}

	/**
	 * Put the position together.
	 * @param records the journal's chunks from {@link #first} to {@link #last}, by their
	 * key
	 */
	Position read(Map<String, byte[]> records) {
		ByteArrayOutputStream bytes = new ByteArrayOutputStream();
		for (int chunk = 0; chunk < this.chunks; chunk++) {
			byte[] value = records.get(key(this.series, chunk));
			if (value == null) {
				throw new UnreadablePositionException("the journal no longer has " + key(this.series, chunk));
			}
			bytes.writeBytes(value);
		}
		if (CommitMetadata.checksum(bytes.toByteArray()) != this.checksum) {
			throw new UnreadablePositionException("its chunks in the journal are damaged");
		}
		return PositionCodec.read(bytes.toByteArray());
	}

}
