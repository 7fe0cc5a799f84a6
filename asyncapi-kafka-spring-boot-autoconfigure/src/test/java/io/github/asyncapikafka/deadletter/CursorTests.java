package io.github.asyncapikafka.deadletter;

import java.util.Set;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class CursorTests {

	private final Uuid id = Uuid.fromString("q8Zr0kZ0RLyq3n1TQ2m5Xw");

	@Test
	void storedFormNeverChanges() {
		OffsetAndMetadata stored = new OffsetAndMetadata(3, "v1 q8Zr0kZ0RLyq3n1TQ2m5Xw *=3 orders=12");
		Cursor cursor = Cursor.read(new OffsetAndMetadata(3), this.id).advance("orders", 12);
		assertThat(cursor.write(this.id, Set.of("orders", "refunds"))).isEqualTo(stored);
		assertThat(Cursor.read(stored, this.id)).isEqualTo(cursor);
	}

	@Test
	void neverMovesBack() {
		assertThat(Cursor.START.advance("orders", 12).advance("orders", 5).position("orders")).isEqualTo(12);
	}

	@Test
	void ofAnEarlierTopicHidesNothing() {
		OffsetAndMetadata stored = Cursor.START.advance("orders", 12).write(Uuid.randomUuid(), Set.of("orders"));
		assertThat(Cursor.read(stored, this.id).position("orders")).isZero();
	}

}
