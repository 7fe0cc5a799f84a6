package io.github.asyncapikafka.internal.steering;

import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.settle.Directive;
import io.github.asyncapikafka.internal.wire.RecordPlace;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class TargetsCodecTests {

	@Test
	void recordsKeepTheIdOfTheirTopic() {
		Uuid id = Uuid.randomUuid();
		Directive.Targets targets = stored(id);
		assertThat(targets.offsets()).containsExactly(7, 900);
		assertThat(targets.stages()).containsExactly(2, 0);
		assertThat(targets.areIn(id.toString())).isTrue();
		assertThat(targets.areIn(Uuid.randomUuid().toString())).isFalse();
		assertThat(targets.areIn("")).isFalse();
	}

	@Test
	void recordsOfAClusterWithoutIdsGoByTheNameOfTheirTopic() {
		Directive.Targets targets = stored(Uuid.ZERO_UUID);
		assertThat(targets.areIn("")).isTrue();
		assertThat(targets.areIn(Uuid.randomUuid().toString())).isTrue();
	}

	private static Directive.Targets stored(Uuid topicId) {
		WaitingIndex.Result read = new WaitingIndex.Result(List.of(), true,
				Map.of("orders", new TopicOffsets(topicId, Map.of(), Map.of(), 0)));
		Map<RecordPlace, Integer> stages = Map.of(new RecordPlace("orders", 1, 900), 0, new RecordPlace("orders", 1, 7),
				2);
		return TargetsCodec.read(TargetsCodec.write(TargetsCodec.group(stages, read::topicId)))
			.get(new TopicPartition("orders", 1));
	}

}
