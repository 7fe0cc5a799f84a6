package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class DelegatingConsumerTests {

	private static final TopicPartition PARTITION = new TopicPartition("orders", 0);

	private final MockConsumer<String, String> kafka = new MockConsumer<>("earliest");

	private final Changed changed = new Changed(this.kafka);

	private final Consumer<String, String> consumer = this.changed.asConsumer();

	@Test
	void onlyTheMethodWithTheSameSignatureIsChanged() {
		this.consumer.assign(List.of(PARTITION));
		this.consumer.seek(PARTITION, 5);
		assertThat(this.kafka.position(PARTITION)).isEqualTo(6);
		assertThat(this.consumer.position(PARTITION)).isEqualTo(6);
		assertThat(this.consumer.position(PARTITION, Duration.ZERO)).isEqualTo(-1);
	}

	@Test
	void exceptionsAreNotWrapped() {
		this.consumer.wakeup();
		assertThatExceptionOfType(WakeupException.class).isThrownBy(() -> this.consumer.poll(Duration.ZERO));
		assertThatIllegalArgumentException().isThrownBy(() -> this.consumer.seek(PARTITION, -1)).withMessage("Below 0");
	}

	@Test
	@SuppressWarnings("deprecation")
	void everyFormOfCloseReachesTheOneOverride() {
		this.consumer.close();
		this.consumer.close(Duration.ofSeconds(1));
		this.consumer.close(CloseOptions.timeout(Duration.ofSeconds(2)));
		assertThat(this.changed.timeouts).containsExactly(Optional.empty(), Optional.of(Duration.ofSeconds(1)),
				Optional.of(Duration.ofSeconds(2)));
		assertThat(this.kafka.closed()).isFalse();
	}

	@Test
	void aConsumerEqualsOnlyItself() {
		assertThat(this.consumer.equals(this.consumer)).isTrue();
		assertThat(this.consumer).isNotEqualTo(this.kafka).isNotEqualTo(new Changed(this.kafka).asConsumer());
	}

	private static final class Changed extends DelegatingConsumer<String, String, Consumer<String, String>> {

		private final List<Optional<Duration>> timeouts = new ArrayList<>();

		Changed(Consumer<String, String> delegate) {
			super(delegate);
		}

		public void seek(TopicPartition partition, long offset) {
			if (offset < 0) {
				throw new IllegalArgumentException("Below 0");
			}
			this.delegate.seek(partition, offset + 1);
		}

		public long position(TopicPartition partition, Duration timeout) {
			return -1;
		}

		@Override
		public void close(CloseOptions options) {
			this.timeouts.add(options.timeout());
		}

	}

}
