package io.github.asyncapikafka.internal.journal;

import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetterAction;

/**
 * Closes the actions whose instances have fallen silent. Any number of instances may do
 * so at once.
 *
 * @param journal the journal
 * @param onClosed is told of each that had begun
 */
public record Recovery(Journal journal, java.util.function.Consumer<Entry> onClosed) {

	public void closeSilent(Contents contents) {
		if (contents.entries().stream().anyMatch(Entry::seemsSilent)) {
			// This machine's clock may be ahead, so the broker's time decides
			Journal.Written now = this.journal.append(List.of(Note.bare(Note.Type.CLOCK, "now")));
			contents.entries()
				.stream()
				.flatMap((entry) -> Stream.ofNullable(now.contents().find(entry.intent().id())))
				.filter((entry) -> entry.isSilent(now.time()))
				.forEach(this::close);
		}
	}

	void close(Entry entry) {
		Intent intent = entry.intent();
		if (intent.kind() == DeadLetterAction.Kind.REPLAY && entry.hasBegun()) {
			OffsetSet finished = Receipts.read(this.journal.clients.admin(), intent);
			OffsetSet all = entry.letters();
			finished.removeAll(all);
			if (!finished.isEmpty()) {
				all.addAll(finished);
				this.journal.append(all.blocksOf(finished, intent.dlqId())
					.stream()
					.map((block) -> Note.of(intent.id(), block))
					.toList());
			}
		}
		Entry closed = this.journal.append(List.of(Note.bare(Note.Type.CLOSED, intent.id())))
			.contents()
			.find(intent.id());
		if (closed != null && closed.abandoned && closed.hasBegun()) {
			this.onClosed.accept(closed);
		}
	}

}
