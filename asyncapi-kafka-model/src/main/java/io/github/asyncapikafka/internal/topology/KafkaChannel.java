package io.github.asyncapikafka.internal.topology;

import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.topology.Topic;
import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * A channel that stands for a Kafka topic.
 */
final class KafkaChannel {

	private static final List<String> KEYS = Stream.concat(Keys.TOPIC.stream(), Stream.of("topic")).toList();

	private final Declarations.Channel channel;

	private final Overrides overrides;

	private final Node binding;

	private final Address topic;

	private final @Nullable String fault;

	KafkaChannel(Declarations.Channel channel, Servers servers, Overrides overrides) {
		this.channel = channel;
		this.overrides = overrides;
		Node declared = channel.node.get("bindings").get("kafka");
		if (channel.node.isOwn()) {
			Keys.warnOfMisspelt(declared, KEYS);
			ErrorTopicKeys.refuseIn(channel.node, channel.node.get("bindings"), declared);
			if (channel.node.has(Keys.OWNERSHIP)) {
				channel.node.get(Keys.OWNERSHIP)
					.problem("Has no effect here. Move it under the channel's bindings.kafka.");
			}
		}
		this.binding = servers.applyOverrides(declared, !channel.node.isOwn());
		String name = this.binding.get("topic").text();
		name = StringUtils.hasLength(name) ? name : declaredAddress();
		this.topic = Address.of((name != null) ? name : "", channel, overrides);
		this.fault = (name != null) ? this.topic.fault()
				: "It has no address. Give it one, or name its topic in bindings.kafka.topic.";
	}

	private @Nullable String declaredAddress() {
		return this.channel.version2 ? this.channel.id : this.channel.node.get("address").text();
	}

	Address topic() {
		return this.topic;
	}

	Address address() {
		String address = declaredAddress();
		return (address != null) ? Address.of(address, this.channel, this.overrides) : this.topic;
	}

	/**
	 * Return why this channel is skipped.
	 * @return the cause and the fix, or {@code null} when it has a topic
	 */
	@Nullable String fault() {
		return this.fault;
	}

	void addTo(TopicTable topics) {
		Claim claim = Claim.ofChannel(this.channel, this.binding, this.overrides);
		Sizing sizing = Sizing.read(this.binding);
		if (this.fault == null) {
			topics.add(new TopicTable.Mention(this.topic.text(), Topic.Role.MAIN, claim, sizing, FailedRecordSize.NONE,
					this.channel.node));
		}
		else if (claim.isExplicitlyOwned()) {
			this.channel.node
				.problem("The channel is owned (" + claim.reason() + "), so it needs a topic. " + this.fault);
		}
	}

}
