package io.github.asyncapikafka.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Writes small AsyncAPI documents into a directory.
 */
public class TestDocuments {

	public static final String TEMPLATE = "addressTemplate: '${groupId}.${channel.address}.${suffix}'";

	protected final Path directory;

	public TestDocuments(Path directory) {
		this.directory = directory;
	}

	/**
	 * A document in which 'bill' receives from 'shop.orders' with the given Kafka
	 * binding.
	 */
	public static String receiving(String binding) {
		return """
				asyncapi: 3.0.0
				channels:
				  orders: { address: shop.orders }
				operations:
				  bill:
				    action: receive
				    channel: { $ref: '#/channels/orders' }
				    bindings:
				      kafka: { %s }
				""".formatted(binding);
	}

	/** The same in the group 'billing', with error topics that have the given fields. */
	public static String failing(String fields) {
		return receiving("groupId: billing, x-error-topics: { " + TEMPLATE + ", " + fields + " }");
	}

	/** A document whose owned channel 'shop.orders' has the given messages. */
	public static String owning(String messages) {
		return """
				asyncapi: 3.0.0
				channels:
				  orders:
				    address: shop.orders
				    bindings: { kafka: { partitions: 1, replicas: 1 } }
				    messages: { %s }
				""".formatted(messages);
	}

	public String write(String name, String text) {
		return write(name, text.getBytes(StandardCharsets.UTF_8));
	}

	public String write(String name, byte[] content) {
		try {
			Path file = this.directory.resolve(name);
			Files.createDirectories(file.getParent());
			return Files.write(file, content).toString();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
