package io.github.asyncapikafka.internal.call;

/**
 * One thread's run of calls. If a call outlasts its time-out and ignores the interrupt,
 * the shift is abandoned: another thread takes its place, and this one only reports how
 * that call has ended.
 */
final class Shift {

	private final Runnable replace;

	private volatile boolean abandoned;

	/**
	 * Create an instance.
	 * @param replace lets another thread go on
	 */
	Shift(Runnable replace) {
		this.replace = replace;
	}

	boolean isAbandoned() {
		return this.abandoned;
	}

	synchronized void abandon() {
		this.abandoned = true;
		this.replace.run();
	}

	/**
	 * Use the consumer, which is this thread's until the shift is abandoned.
	 */
	synchronized void unlessAbandoned(Runnable use) {
		if (!this.abandoned) {
			use.run();
		}
	}

}
