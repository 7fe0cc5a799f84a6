package io.github.asyncapikafka.internal.position;

import java.util.concurrent.CompletableFuture;

import org.jspecify.annotations.Nullable;

/**
 * Writes to one operation's journal.
 */
@FunctionalInterface
public interface PositionJournal {

	/**
	 * Write a chunk, without blocking.
	 * @param key its key
	 * @param value its bytes, or {@code null} to delete the key
	 * @return its offset, once the broker has it
	 */
	CompletableFuture<Long> append(String key, byte @Nullable [] value);

}
