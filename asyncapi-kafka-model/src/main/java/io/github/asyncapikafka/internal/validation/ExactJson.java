package io.github.asyncapikafka.internal.validation;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;

import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.DecimalNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.NumericNode;

/**
 * Reads JSON so that a check sees what was written. Every number is a decimal without
 * trailing zeros, since the validator rounds other kinds and tells them apart.
 */
final class ExactJson {

	private static final int MAX_DEPTH = 200;

	private static final int MAX_DIGITS = 1000;

	private static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
		// Valid JSON may have names whose hashes collide
		.disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
		.streamReadConstraints(StreamReadConstraints.builder()
			.maxNestingDepth(MAX_DEPTH)
			.maxNumberLength(MAX_DIGITS)
			.maxNameLength(Integer.MAX_VALUE)
			.maxStringLength(Integer.MAX_VALUE)
			.build())
		.build())
		.nodeFactory(new Decimals())
		.enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
		.enable(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
		.disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
		.enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
		.build();

	private static final ObjectReader TREES = MAPPER.readerFor(JsonNode.class);

	private ExactJson() {
	}

	/**
	 * Read a value.
	 * @throws NotJsonException if it is not one JSON text within the limits
	 */
	static JsonNode read(ByteBuffer value) {
		byte[] bytes = new byte[value.remaining()];
		value.get(value.position(), bytes);
		// Jackson's exceptions quote what they have read, so none is kept as a cause
		try (JsonParser parser = TREES.createParser(bytes)) {
			if (parser.nextToken() == null) {
				throw new NotJsonException("is empty, which is not JSON");
			}
			JsonNode tree = TREES.readValue(parser);
			if (parser.nextToken() != null) {
				throw new NotJsonException("is not JSON: more follows its end");
			}
			return tree;
		}
		catch (StreamConstraintsException | NumberFormatException | ArithmeticException ex) {
			throw new NotJsonException(
					"passes the limit of %d levels, or of %d digits in a number".formatted(MAX_DEPTH, MAX_DIGITS));
		}
		catch (DatabindException ex) {
			// A deserializer might take the other one than was checked
			throw new NotJsonException("has an object with a duplicate key");
		}
		catch (JacksonException ex) {
			throw new NotJsonException("is not JSON");
		}
	}

	/**
	 * Return a copy of a tree with its numbers as {@link #read} gives them.
	 */
	static JsonNode copy(JsonNode tree) {
		return read(ByteBuffer.wrap(MAPPER.writeValueAsBytes(tree)));
	}

	static String write(JsonNode tree) {
		return MAPPER.writeValueAsString(tree);
	}

	/**
	 * Says what is wrong with a value, as the end of a sentence about it.
	 */
	static final class NotJsonException extends RuntimeException {

		NotJsonException(String message) {
			super(message, null, false, false);
		}

	}

	private static final class Decimals extends JsonNodeFactory {

		@Override
		public NumericNode numberNode(int value) {
			return numberNode(BigDecimal.valueOf(value));
		}

		@Override
		public NumericNode numberNode(long value) {
			return numberNode(BigDecimal.valueOf(value));
		}

		@Override
		public NumericNode numberNode(BigInteger value) {
			return numberNode(new BigDecimal(value));
		}

		@Override
		public NumericNode numberNode(BigDecimal value) {
			// Dividing 1e999999999 for multipleOf would hold the consumer up
			if (value.scale() > MAX_DIGITS || value.scale() < -MAX_DIGITS) {
				throw new ArithmeticException("The exponent is too large");
			}
			return DecimalNode.valueOf(value.stripTrailingZeros());
		}

	}

}
