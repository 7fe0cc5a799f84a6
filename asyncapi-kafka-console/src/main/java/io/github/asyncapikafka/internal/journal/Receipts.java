package io.github.asyncapikafka.internal.journal;

import java.time.Duration;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * Tells exactly which letters a replay's transactions have finished. The journal cannot
 * join a listener's transaction, but a group's offset can, so its metadata lists those
 * that the journal may not have yet: {@code r2 <action id> 0:h,1,3 1:2s}, each offset in
 * base 36 and as the distance from the one before.
 */
public final class Receipts {

	/** So many fit into the 4,096 characters that brokers allow. */
	public static final int MOST_LETTERS = 300;

	private static final int RADIX = Character.MAX_RADIX;

	private static final Duration TIMEOUT = Duration.ofSeconds(5);

	private Receipts() {
	}

	public static OffsetAndMetadata write(String id, OffsetSet letters) {
		StringBuilder text = new StringBuilder(prefix(id));
		for (int partition : letters.partitions()) {
			text.append(' ').append(partition);
			char separator = ':';
			long previous = 0;
			for (long offset = letters.next(partition, 0); offset >= 0; offset = letters.next(partition, offset + 1)) {
				text.append(separator).append(Long.toString(offset - previous, RADIX));
				separator = ',';
				previous = offset;
			}
		}
		return new OffsetAndMetadata(0, text.toString());
	}

	/**
	 * Return the letters on an action's last receipt. While a transaction of the group is
	 * open this fails, since the broker has yet to decide it.
	 */
	public static OffsetSet read(Admin admin, Intent intent) {
		OffsetSet letters = new OffsetSet();
		Deadline deadline = Deadline.in(TIMEOUT);
		try {
			deadline
				.await(admin.listConsumerGroupOffsets(Operation.dlqGroup(intent.scope().groupId()),
						new ListConsumerGroupOffsetsOptions().requireStable(true).timeoutMs(deadline.remainingMillis()))
					.partitionsToOffsetAndMetadata())
				.values()
				.stream()
				.filter((stored) -> stored != null && stored.metadata().startsWith(prefix(intent.id()) + " "))
				.flatMap((stored) -> Stream.of(stored.metadata().split(" ")).skip(2))
				.forEach((partition) -> add(partition.split("[:,]"), letters));
		}
		catch (AuthorizationException ex) {
			// Then no transaction could write one either
		}
		return letters;
	}

	private static void add(String[] numbers, OffsetSet letters) {
		long offset = 0;
		for (int i = 1; i < numbers.length; i++) {
			offset += Long.parseLong(numbers[i], RADIX);
			letters.add(Integer.parseInt(numbers[0]), offset);
		}
	}

	private static String prefix(String id) {
		return "r2 " + id;
	}

}
