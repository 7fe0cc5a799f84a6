package io.github.asyncapikafka.internal.position;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * A journal in memory, which answers when a test says so.
 */
public final class SimulatedJournal implements PositionJournal {

	public final Map<String, byte[]> values = new HashMap<>();

	private final Deque<Runnable> unanswered = new ArrayDeque<>();

	public boolean denied;

	public long bytes;

	private long next;

	@Override
	public CompletableFuture<Long> append(String key, byte[] value) {
		CompletableFuture<Long> offset = new CompletableFuture<>();
		this.unanswered.add(() -> {
			if (this.denied) {
				offset.completeExceptionally(new IllegalStateException("denied"));
				return;
			}
			this.values.compute(key, (same, old) -> value);
			this.bytes += (value != null) ? value.length : 0;
			offset.complete(this.next++);
		});
		return offset;
	}

	public void answer(int most) {
		for (int count = 0; count < most && !this.unanswered.isEmpty(); count++) {
			this.unanswered.remove().run();
		}
	}

	public void answerAll() {
		answer(Integer.MAX_VALUE);
	}

	public StoredPosition read(OffsetAndMetadata commit, String topicId) {
		return StoredPosition.read(commit, () -> topicId, (pointer) -> this.values);
	}

}
