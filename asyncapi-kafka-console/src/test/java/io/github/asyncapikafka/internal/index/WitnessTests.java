package io.github.asyncapikafka.internal.index;

import java.util.Map;

import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.journal.Scope;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class WitnessTests {

	private static final Scope ORDERS = new Scope("dlq", "orders", "billing");

	private static final Scope REFUNDS = new Scope("dlq", "refunds", "billing");

	@Test
	void storedFormIsFixed() {
		assertThat(Witness.write(new Scope("dlq", "123456789", "billing"), null, 36))
			.isEqualTo(new OffsetAndMetadata(0, "a3:" + Long.toString(0xE3069283L, 36) + ":10"));
	}

	@Test
	void operationsShareACommitAndNoTimeGoesBack() {
		OffsetAndMetadata commit = Witness.write(ORDERS, null, 5);
		assertThat(Witness.read(REFUNDS, commit)).isZero();
		commit = Witness.write(ORDERS, Witness.write(ORDERS, Witness.write(REFUNDS, commit, 7), 9), 8);
		assertThat(Witness.read(ORDERS, commit)).isEqualTo(9);
		assertThat(Witness.read(REFUNDS, commit)).isEqualTo(7);
		assertThat(commit.metadata().split(" ")).hasSize(2);
	}

	@Test
	void cursorOfFormat1IsKept() {
		Uuid id = new Uuid(1, 2);
		OffsetAndMetadata commit = Witness.write(ORDERS, new OffsetAndMetadata(3, "v1 " + id + " *=3 refunds=4"), 5);
		assertThat(commit.offset()).isEqualTo(3);
		assertThat(LegacyCursor
			.read(Map.of(new TopicPartition("dlq", 0), commit), REFUNDS,
					new TopicOffsets(id, Map.of(), Map.of(0, 9L), 0))
			.positions()).isEqualTo(Map.of(0, 4L));
	}

}
