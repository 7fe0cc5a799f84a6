package io.github.asyncapikafka.internal.index;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import org.jspecify.annotations.Nullable;

import org.springframework.core.task.SimpleAsyncTaskExecutor;

/**
 * Shares the partitions of a long scan among threads. A consumer asks a broker for more
 * only when it has used up the last answer, so a single one spends a third of its time
 * waiting.
 */
final class ParallelScan {

	private static final int MOST = 3;

	/** Below so many records, opening a further consumer takes longer than it saves. */
	private static final long RECORDS_EACH = 50_000;

	private static final Executor THREADS = new SimpleAsyncTaskExecutor("asyncapi-dead-letter-scan-");

	private ParallelScan() {
	}

	/**
	 * Read partitions, and return when all readers have ended. The first failure ends the
	 * others, and is thrown.
	 * @param reader reads some of the partitions until it is told to give up
	 */
	static void run(List<Integer> partitions, long records, BooleanSupplier giveUp,
			BiConsumer<List<Integer>, BooleanSupplier> reader) {
		int count = (int) Math.max(1, Math.min(Math.min(MOST, partitions.size()), records / RECORDS_EACH));
		AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
		IntFunction<Runnable> share = (number) -> () -> {
			try {
				reader.accept(IntStream.range(0, partitions.size())
					.filter((i) -> i % count == number)
					.mapToObj(partitions::get)
					.toList(), () -> failure.get() != null || giveUp.getAsBoolean());
			}
			catch (RuntimeException ex) {
				failure.compareAndSet(null, ex);
			}
		};
		List<CompletableFuture<Void>> others = IntStream.range(1, count)
			.mapToObj((number) -> CompletableFuture.runAsync(share.apply(number), THREADS))
			.toList();
		share.apply(0).run();
		others.forEach(CompletableFuture::join);
		RuntimeException first = failure.get();
		if (first != null) {
			throw first;
		}
	}

}
