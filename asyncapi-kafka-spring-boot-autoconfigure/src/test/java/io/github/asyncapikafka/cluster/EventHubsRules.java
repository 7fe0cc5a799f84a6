package io.github.asyncapikafka.cluster;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

import io.github.asyncapikafka.testing.RequestRule;
import org.apache.kafka.common.errors.UnsupportedCompressionTypeException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.OffsetCommitRequest;
import org.apache.kafka.common.requests.ProduceRequest;

/**
 * The documented rules of Azure Event Hubs that Apache Kafka has no setting for. Its
 * documentation does not say how a commit is throttled, so a test chooses.
 */
final class EventHubsRules implements RequestRule {

	private static final long COMMIT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

	/** The last version of the request that could not carry zstd. */
	private static final short BEFORE_ZSTD = 6;

	private final Map<String, Long> committedAt = new ConcurrentHashMap<>();

	/** The commits that were refused, or held back for long, since they came too soon. */
	final AtomicInteger throttled = new AtomicInteger();

	/** How many of the next commits are refused, whenever they come. */
	final AtomicInteger toRefuse = new AtomicInteger();

	volatile Throttling throttling = Throttling.DELAY;

	void reset() {
		this.throttled.set(0);
		this.toRefuse.set(0);
		this.throttling = Throttling.DELAY;
	}

	@Override
	public Errors check(AbstractRequest request) {
		if (request instanceof ProduceRequest produce) {
			// Stricter than the service, which only may take that long
			return (produce.timeout() <= 20_000) ? Errors.POLICY_VIOLATION : checkCompression(produce);
		}
		return (request instanceof OffsetCommitRequest commit) ? throttle(commit.data().groupId()) : Errors.NONE;
	}

	private static Errors checkCompression(ProduceRequest request) {
		try {
			request.data()
				.topicData()
				.forEach((topic) -> topic.partitionData()
					.forEach((partition) -> ProduceRequest.validateRecords(BEFORE_ZSTD, partition.records())));
			return Errors.NONE;
		}
		catch (UnsupportedCompressionTypeException ex) {
			return Errors.UNSUPPORTED_FOR_MESSAGE_FORMAT;
		}
	}

	/** Each group of the tests has one partition. */
	private Errors throttle(String group) {
		if (this.toRefuse.getAndUpdate((count) -> Math.max(0, count - 1)) > 0) {
			return Errors.POLICY_VIOLATION;
		}
		Long last = this.committedAt.get(group);
		long early = (last != null) ? last + COMMIT_NANOS - System.nanoTime() : 0;
		// A client's clock counts whole milliseconds
		if (early > TimeUnit.MILLISECONDS.toNanos(2)) {
			if (this.throttling == Throttling.REFUSE || early > COMMIT_NANOS / 2) {
				this.throttled.incrementAndGet();
			}
			if (this.throttling == Throttling.REFUSE) {
				return Errors.POLICY_VIOLATION;
			}
			LockSupport.parkNanos(early);
		}
		this.committedAt.put(group, System.nanoTime());
		return Errors.NONE;
	}

	enum Throttling {

		DELAY, REFUSE

	}

}
