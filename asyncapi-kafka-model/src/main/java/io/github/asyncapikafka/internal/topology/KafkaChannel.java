package io.github.asyncapikafka.internal.topology;

import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.topology.Topic;
import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * A channel that stands for a Kafka topic.
 *
 * @param channel its declaration
 * @param overrides what the application's properties say
 * @param binding its Kafka binding, with the server's overrides merged in
 * @param topic the topic's name
 * @param fault why it is skipped and the fix, or {@code null} when it has a topic
 */
record KafkaChannel(Declarations.Channel channel, Overrides overrides, Node binding, Address topic,
		@Nullable String fault) {

	private static final List<String> KEYS = Stream.concat(Keys.TOPIC.stream(), Stream.of("topic")).toList();

	static KafkaChannel read(Declarations.Channel channel, Servers servers, Overrides overrides) {
		Node declared = channel.node().get("bindings").get("kafka");
		if (channel.node().isOwn()) {
			Keys.warnOfMisspelt(declared, KEYS);
			ErrorTopicKeys.refuseIn(channel.node(), channel.node().get("bindings"), declared);
			if (channel.node().has(Keys.OWNERSHIP)) {
				channel.node()
					.get(Keys.OWNERSHIP)
					.problem("Has no effect here. Move it under the channel's bindings.kafka.");
			}
		}
		Node binding = servers.applyOverrides(declared, !channel.node().isOwn());
		String name = binding.get("topic").text();
		name = StringUtils.hasLength(name) ? name : declaredAddress(channel);
		Address topic = Address.of((name != null) ? name : "", channel, overrides);
		return new KafkaChannel(channel, overrides, binding, topic, (name != null) ? topic.fault()
				: "It has no address. Give it one, or name its topic in bindings.kafka.topic.");
	}

	private static @Nullable String declaredAddress(Declarations.Channel channel) {
		return channel.version2() ? channel.id() : channel.node().get("address").text();
	}

	Address address() {
		String address = declaredAddress(this.channel);
		return (address != null) ? Address.of(address, this.channel, this.overrides) : this.topic;
	}

	void addTo(TopicTable topics) {
		Claim claim = Claim.ofChannel(this.channel, this.binding, this.overrides);
		Sizing sizing = Sizing.read(this.binding);
		if (this.fault == null) {
			topics.add(new TopicTable.Mention(this.topic.text(), Topic.Role.MAIN, claim, sizing, FailedRecordSize.NONE,
					this.channel.node()));
		}
		else if (claim.isExplicitlyOwned()) {
			this.channel.node()
				.problem("The channel is owned (" + claim.reason() + "), so it needs a topic. " + this.fault);
		}
	}

}
