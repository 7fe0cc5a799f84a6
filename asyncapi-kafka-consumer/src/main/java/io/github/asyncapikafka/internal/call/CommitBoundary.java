package io.github.asyncapikafka.internal.call;

import java.util.function.Supplier;

import io.github.asyncapikafka.internal.forward.Forwarder;
import org.jspecify.annotations.Nullable;

import org.springframework.transaction.PlatformTransactionManager;

/**
 * The strategy for what a call's records are committed with. This class leaves their
 * offsets to the consumer's own commits, after the call.
 *
 * @see Transactions
 * @see SharedTransactions
 */
class CommitBoundary {

	static final CommitBoundary AFTER_CALLS = new CommitBoundary();

	static CommitBoundary of(CallContext context, Forwarder.Sender sender) {
		PlatformTransactionManager manager = Transactions.manager(context.settings().properties());
		if (manager == null) {
			return AFTER_CALLS;
		}
		return (context.loop().settlement().mode().sharing() != null) ? new SharedTransactions(context, manager, sender)
				: new Transactions(context, manager);
	}

	/**
	 * Return the most records that the next call may be given.
	 */
	int mostRecords() {
		return Integer.MAX_VALUE;
	}

	/**
	 * Do a call's work.
	 * @param work returns why it has failed, or {@code null}
	 * @return why the work or what surrounds it has failed, or {@code null}
	 */
	@Nullable RuntimeException around(Call call, Supplier<@Nullable RuntimeException> work) {
		return work.get();
	}

	/**
	 * Return the sender of the failed records' copies.
	 */
	Outbox outbox(CallContext context, Forwarder.Sender sender, DeadLetterHandling handling) {
		return new Outbox(context.loop().settlement(), sender, handling, handling::acknowledged);
	}

	@Nullable String problem() {
		return null;
	}

}
