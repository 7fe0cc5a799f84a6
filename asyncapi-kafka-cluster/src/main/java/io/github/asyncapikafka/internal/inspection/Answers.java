package io.github.asyncapikafka.internal.inspection;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * What a batched request returned. A key that failed does not hide the others.
 *
 * @param <K> what was asked about
 * @param <V> the answer for one key
 * @param values the answer for each key that has one
 * @param failures why each of the others has none
 */
public record Answers<K, V>(Map<K, V> values, Map<K, KafkaException> failures) {

	/** Ask about each key, and keep Kafka's exceptions as its failure. */
	public static <K, V> Answers<K, V> collect(Collection<K> keys, Function<K, V> answer) {
		Answers<K, V> answers = new Answers<>(new HashMap<>(), new HashMap<>());
		for (K key : keys) {
			try {
				answers.values.put(key, answer.apply(key));
			}
			catch (KafkaException ex) {
				answers.failures.put(key, ex);
			}
		}
		return answers;
	}

	/** Return one key's answer, or throw its failure. */
	public V get(K key) {
		V value = this.values.get(key);
		if (value == null) {
			throw Objects.requireNonNull(this.failures.get(key));
		}
		return value;
	}

	/** Return the values, or throw a failure other than a denied right. */
	Map<K, V> allowed() {
		this.failures.forEach((key, failure) -> {
			if (!(failure instanceof AuthorizationException)) {
				throw failure;
			}
			LogFactory.getLog(Answers.class).debug("The client may not ask about '" + key + "': " + failure);
		});
		return this.values;
	}

}
