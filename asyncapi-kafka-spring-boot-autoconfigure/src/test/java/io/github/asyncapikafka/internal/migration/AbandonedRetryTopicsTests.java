package io.github.asyncapikafka.internal.migration;

import java.time.Duration;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.cluster.Shop;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class AbandonedRetryTopicsTests {

	private final TestBroker broker = TestBroker.shared();

	@Test
	void reportsUnreadRecordsOfAShortenedOrRenamedChain(CapturedOutput output) throws Exception {
		Shop shop = new Shop().channel("partitions: 1").errorTopics(Shop.OWNED_CHAIN);
		String neverRead = shop.errorTopic("retry-2");
		String drained = shop.errorTopic("retry-1");
		String renamed = TestBroker.uniqueName("old-name");
		String unrelated = shop.errorTopic("audit");
		this.broker.createTopics(neverRead, drained, renamed, unrelated);
		for (String topic : List.of(neverRead, drained, renamed, renamed, renamed, unrelated)) {
			this.broker.send(topic, null, new byte[1]);
		}
		this.broker.admin()
			.alterConsumerGroupOffsets(shop.group + ".retry",
					Map.of(new TopicPartition(drained, 0), new OffsetAndMetadata(1), new TopicPartition(renamed, 0),
							new OffsetAndMetadata(1)))
			.all()
			.get();
		shop.on(this.broker)
			.withBean(Shop.Billing.class)
			.run((context) -> await().atMost(Duration.ofSeconds(30))
				.untilAsserted(() -> assertThat(output).contains(
						"'" + neverRead + "' is no longer in any chain, but holds 1 record",
						"'" + renamed + "' is no longer in any chain, but holds 2 record")));
		assertThat(output).doesNotContain(drained, unrelated);
	}

}
