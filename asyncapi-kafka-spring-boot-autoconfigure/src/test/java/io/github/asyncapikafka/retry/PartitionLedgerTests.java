package io.github.asyncapikafka.retry;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;

import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;

import static org.assertj.core.api.Assertions.assertThat;

class PartitionLedgerTests {

	private static final ForwardingObserver NOBODY = new ForwardingObserver() {
	};

	/**
	 * Records, with gaps between their offsets, succeed or fail while the broker
	 * acknowledges forwards in any order.
	 */
	@Property(seed = "3", tries = 2000)
	void commitsNeverPassAnUnsafeRecordAndReachTheEnd(@ForAll long seed, @ForAll Style style) {
		Random random = new Random(seed);
		PartitionLedger ledger = new PartitionLedger();
		TreeSet<Long> unsafe = new TreeSet<>();
		List<Runnable> pending = new ArrayList<>();
		long end = random.nextInt(5);
		long committed = -1;
		for (int polls = 1 + random.nextInt(8); polls > 0 || !pending.isEmpty();) {
			if (polls > 0 && (pending.isEmpty() || random.nextInt(3) == 0)) {
				polls--;
				long[] offsets = random.longs(end, end + 8).distinct().limit(1 + random.nextInt(5)).sorted().toArray();
				end = offsets[offsets.length - 1] + 1;
				long previousEnd = ledger.deliver(offsets[0], end);
				for (long offset : offsets) {
					unsafe.add(offset);
					Runnable outcome = random.nextBoolean() ? () -> unsafe.remove(offset)
							: failure(ledger, previousEnd, offset, unsafe, pending);
					if (style == Style.ASYNCHRONOUS) {
						ledger.begin(offset);
						pending.add(() -> {
							outcome.run();
							ledger.finish(offset);
						});
					}
					else {
						outcome.run();
					}
					if (style != Style.MANUAL || !unsafe.contains(offset)) {
						ledger.request(new OffsetAndMetadata(offset + 1));
					}
					previousEnd = offset + 1;
				}
			}
			else {
				pending.remove(random.nextInt(pending.size())).run();
			}
			OffsetAndMetadata next = ledger.uncommitted();
			if (next != null) {
				assertThat(next.offset()).isBetween(committed, unsafe.isEmpty() ? end : unsafe.first());
				committed = next.offset();
				ledger.setCommitted(committed);
			}
		}
		assertThat(committed).isEqualTo(end);
	}

	@Example
	void abandonedForwardStillHoldsCommitsBack() {
		PartitionLedger ledger = new PartitionLedger();
		ledger.deliver(0, 3);
		Forward forward = forward();
		ledger.add(1, 1, forward);
		ledger.request(new OffsetAndMetadata(3));
		ledger.release();
		assertThat(forward.record()).isNull();
		assertThat(ledger.uncommitted().offset()).isEqualTo(1);
	}

	private static Runnable failure(PartitionLedger ledger, long previousEnd, long offset, Set<Long> unsafe,
			List<Runnable> pending) {
		return () -> {
			Forward forward = forward();
			ledger.add(previousEnd, offset, forward);
			pending.add(() -> {
				forward.acknowledge(NOBODY);
				unsafe.remove(offset);
			});
		};
	}

	private static Forward forward() {
		return new Forward(new ProducerRecord<>("dlq", new byte[1]), null, true, new MemoryBudget());
	}

	enum Style {

		/** The container asks for every record. */
		AUTOMATIC,

		/** Nobody asks for a record that has failed. */
		MANUAL,

		/** The container asks even before the outcome is known. */
		ASYNCHRONOUS

	}

}
