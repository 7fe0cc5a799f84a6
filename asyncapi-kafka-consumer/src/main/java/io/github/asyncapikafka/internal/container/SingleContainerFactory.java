package io.github.asyncapikafka.internal.container;

import java.util.function.Supplier;
import java.util.regex.Pattern;

import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.TopicPartitionOffset;

/**
 * Puts off building one endpoint's container until the registry asks for it.
 *
 * @param container builds the container
 */
public record SingleContainerFactory(Supplier<MessageListenerContainer> container)
		implements
			KafkaListenerContainerFactory<MessageListenerContainer> {

	@Override
	public MessageListenerContainer createListenerContainer(KafkaListenerEndpoint endpoint) {
		return this.container.get();
	}

	@Override
	public MessageListenerContainer createContainer(TopicPartitionOffset... partitions) {
		throw new UnsupportedOperationException();
	}

	@Override
	public MessageListenerContainer createContainer(String... topics) {
		throw new UnsupportedOperationException();
	}

	@Override
	public MessageListenerContainer createContainer(Pattern topicPattern) {
		throw new UnsupportedOperationException();
	}

}
