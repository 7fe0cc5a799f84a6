package io.github.asyncapikafka.internal.container;

import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

/**
 * What surrounds a call, such as a transaction.
 */
@FunctionalInterface
interface Boundary {

	Boundary NONE = (call, work) -> work.get();

	/**
	 * Do a call's work.
	 * @param work returns why it has failed, or {@code null}
	 * @return why the work or what surrounds it has failed, or {@code null}
	 */
	@Nullable RuntimeException around(Call call, Supplier<@Nullable RuntimeException> work);

}
