package io.github.asyncapikafka.internal.consumer;

import java.util.Map;

import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * What a consumer's settings allow between two polls.
 *
 * @param records the most records of one poll
 * @param intervalMillis the longest time from one to the next
 * @param sessionMillis how long the group waits for a heartbeat
 */
public record PollLimits(int records, long intervalMillis, long sessionMillis) {

	private static final long LONGEST_SLICE_MILLIS = 100;

	public static PollLimits of(Map<String, Object> properties) {
		return new PollLimits(number(properties, ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 500),
				number(properties, ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 300_000),
				number(properties, ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 45_000));
	}

	private static int number(Map<String, Object> properties, String name, int otherwise) {
		return (Integer) ConfigDef.parseType(name, properties.getOrDefault(name, otherwise), ConfigDef.Type.INT);
	}

	/**
	 * Return for how long after a poll a call may still begin. It is short, since the
	 * call may take nearly the whole interval.
	 * @return the time in milliseconds
	 */
	public long sliceMillis() {
		return Math.max(10, Math.min(LONGEST_SLICE_MILLIS, this.intervalMillis / 50));
	}

	/**
	 * Return the longest that the consumer's thread may wait for anything but a call.
	 * @return the time in milliseconds
	 */
	public long patienceMillis() {
		return this.intervalMillis / 4;
	}

}
