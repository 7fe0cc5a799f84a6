package io.github.asyncapikafka.internal.topology;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.document.InvalidDocumentException;
import io.github.asyncapikafka.internal.document.Problems;
import io.github.asyncapikafka.internal.topology.Declarations.Channel;
import io.github.asyncapikafka.internal.topology.Declarations.Use;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;

/**
 * Derives a {@link Topology} from documents and properties.
 */
public final class TopologyReader {

	private TopologyReader() {
	}

	/**
	 * Derive the topology. It does not depend on the order of the documents' keys.
	 * @param documents the application's documents
	 * @param overrides what its properties say
	 * @return the topology
	 * @throws InvalidDocumentException with every problem that was found
	 */
	public static Topology read(Documents documents, Overrides overrides) {
		Problems problems = documents.problems();
		Declarations declarations = new Declarations(documents);
		Servers servers = new Servers(documents, overrides);
		overrides.check(declarations.channelIds(), declarations.operationIds, problems);
		TopicTable table = new TopicTable(problems);
		Map<Channel, KafkaChannel> channels = new IdentityHashMap<>();
		Set<Topology.Skipped> skipped = new TreeSet<>(
				Comparator.comparing(Topology.Skipped::channel).thenComparing(Topology.Skipped::reason));
		for (Channel declared : declarations.channels) {
			if (!declared.node().isBroken() && servers.isKafka(declared)) {
				KafkaChannel channel = KafkaChannel.read(declared, servers, overrides);
				channels.put(declared, channel);
				channel.addTo(table);
				if (channel.fault() != null) {
					skipped.add(new Topology.Skipped(declared.id(), channel.fault()));
				}
			}
		}
		OperationReader reader = new OperationReader(overrides, new ChainReader(overrides, servers, table, problems),
				problems);
		List<Operation> operations = new ArrayList<>();
		for (Use use : declarations.uses) {
			KafkaChannel channel = channels.get(use.channel());
			if (channel != null) {
				operations.addAll(reader.read(use, channel, channels.get(use.reply())));
			}
		}
		operations
			.sort(Comparator.comparing(Operation::id).thenComparing(Operation::topic).thenComparing(Operation::action));
		List<Topic> topics = table.topics(overrides.replicas());
		problems.throwIfAny();
		if (channels.isEmpty()) {
			problems.warn(
					"The documents have no Kafka channel. Give a channel a Kafka binding, or a server the protocol 'kafka'.");
		}
		return new Topology(topics, operations, List.copyOf(skipped), problems.warnings(), overrides.defaultGroupId(),
				overrides.transactionalIdPrefix());
	}

}
