package io.github.asyncapikafka.internal.inspection;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Function;

import org.apache.kafka.common.KafkaException;

/**
 * What a batched request returned. A key that failed does not hide the others.
 *
 * @param <K> what was asked about
 * @param <V> the answer for one key
 * @param values the answer for each key that has one
 * @param failures why each of the others has none
 */
public record Answers<K, V>(Map<K, V> values, Map<K, KafkaException> failures) {

	static <K, V> Answers<K, V> none() {
		return new Answers<>(Map.of(), Map.of());
	}

	static <K, V> Answers<K, V> await(Collection<K> keys, Function<K, Future<V>> answer, Deadline deadline) {
		Answers<K, V> answers = new Answers<>(new HashMap<>(), new HashMap<>());
		for (K key : keys) {
			try {
				answers.values.put(key, deadline.await(answer.apply(key)));
			}
			catch (KafkaException ex) {
				answers.failures.put(key, ex);
			}
		}
		return answers;
	}

	/** Return the values, or throw one of the failures. */
	public Map<K, V> all() {
		if (!this.failures.isEmpty()) {
			throw this.failures.values().iterator().next();
		}
		return this.values;
	}

}
