package io.github.asyncapikafka.conformance;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.JoinGroupRequest;
import org.apache.kafka.common.requests.OffsetCommitRequest;
import org.apache.kafka.common.requests.TxnOffsetCommitRequest;

/**
 * The suite's broker, behind a proxy that shows each side the requests of its listener's
 * group. So commits are seen as the broker sees them, however they were made.
 */
final class WatchedBroker {

	private static final Map<String, Side> sides = new ConcurrentHashMap<>();

	static final TestBroker broker = TestBroker.builder().enforcing(WatchedBroker::check).start();

	static {
		Runtime.getRuntime().addShutdownHook(new Thread(broker::close, "watched-broker-shutdown"));
	}

	private WatchedBroker() {
	}

	static void watch(Side side) {
		sides.put(side.id(), side);
	}

	static void forget(Side side) {
		sides.remove(side.id());
	}

	private static Errors check(AbstractRequest request) {
		Map<Integer, Long> offsets = new TreeMap<>();
		Side side = null;
		if (request instanceof OffsetCommitRequest commit) {
			side = sides.get(commit.data().groupId());
			commit.data()
				.topics()
				.forEach((topic) -> topic.partitions()
					.forEach((partition) -> offsets.put(partition.partitionIndex(), partition.committedOffset())));
		}
		else if (request instanceof TxnOffsetCommitRequest commit) {
			side = sides.get(commit.data().groupId());
			commit.data()
				.topics()
				.forEach((topic) -> topic.partitions()
					.forEach((partition) -> offsets.put(partition.partitionIndex(), partition.committedOffset())));
		}
		else if (request instanceof JoinGroupRequest join) {
			side = sides.get(join.data().groupId());
		}
		return (side != null) ? side.onRequest(request, offsets) : Errors.NONE;
	}

}
