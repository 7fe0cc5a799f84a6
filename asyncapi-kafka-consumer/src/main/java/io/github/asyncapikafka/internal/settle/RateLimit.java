package io.github.asyncapikafka.internal.settle;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

/**
 * One instance's share of the rate at which its group may call an operation's listener.
 * The share is that of the main topic's partitions that it owns. All of the operation's
 * consumers draw on it.
 */
public final class RateLimit {

	public static final RateLimit NONE = new RateLimit(0);

	/**
	 * What was not used is kept this long, which makes up for a thread that wakes late.
	 */
	private static final int BURST_MILLIS = 30;

	/** A consumer that has used up its share rests at least this long. */
	private static final int REST_MILLIS = 10;

	/** What instances without a main partition have for their retries, all together. */
	private static final double RETRY_SHARE = 0.02;

	/** What such an instance has at the least, as for a replay. */
	private static final double LEAST_SHARE = 0.002;

	private static final Pattern RATE = Pattern.compile("\\s*(\\d+(?:\\.\\d+)?)\\s*/\\s*([smh])\\s*");

	private final Map<String, Integer> partitions = new HashMap<>();

	private final Map<String, Integer> ownedMain = new HashMap<>();

	private final Map<String, Integer> ownedOthers = new HashMap<>();

	private final double configured;

	private volatile double groupRate;

	/** The records for each millisecond. */
	private double rate;

	private double tokens;

	private long refilled = Long.MAX_VALUE;

	/**
	 * Create an instance.
	 * @param perSecond the whole group's records a second, or 0 for no limit
	 */
	public RateLimit(double perSecond) {
		this.configured = perSecond;
		this.groupRate = perSecond / 1000;
	}

	/**
	 * Read a rate such as {@code 100/s}, {@code 600/m} or {@code 50/h}.
	 * @param text the rate
	 * @return the records a second, or 0 if it is no rate
	 */
	public static double perSecond(String text) {
		Matcher parts = RATE.matcher(text);
		return parts.matches() ? Double.parseDouble(parts.group(1)) / Math.pow(60, "smh".indexOf(parts.group(2))) : 0;
	}

	/**
	 * Replace the configured rate, or go back to it.
	 * @param perSecond the whole group's records a second, or {@code null} for the latter
	 */
	public synchronized void throttle(@Nullable Double perSecond) {
		this.groupRate = ((perSecond != null) ? perSecond : this.configured) / 1000;
		divide();
	}

	public boolean isSet() {
		return this.groupRate > 0;
	}

	/**
	 * Note how many partitions one of the operation's topics has.
	 * @param topic the topic
	 * @param count the count
	 */
	public synchronized void setPartitions(String topic, int count) {
		this.partitions.put(topic, count);
		divide();
	}

	synchronized void own(Ledger ledger, int change) {
		String topic = ledger.partition.topic();
		(ledger.attempt.isMain(topic) ? this.ownedMain : this.ownedOthers).merge(topic, change, Integer::sum);
		divide();
	}

	private void divide() {
		double main = share(this.ownedMain);
		this.rate = this.groupRate * ((main > 0) ? main
				: Math.max(LEAST_SHARE, RETRY_SHARE * share(this.ownedOthers) / Math.max(1, this.partitions.size())));
	}

	private double share(Map<String, Integer> owned) {
		return owned.entrySet()
			.stream()
			.mapToDouble((each) -> (double) each.getValue()
					/ Math.max(1, Math.max(each.getValue(), this.partitions.getOrDefault(each.getKey(), 0))))
			.sum();
	}

	/**
	 * Return how many records may begin now.
	 */
	int available(long now) {
		if (!isSet()) {
			return Integer.MAX_VALUE;
		}
		synchronized (this) {
			this.refilled = Math.min(this.refilled, now + BURST_MILLIS);
			this.tokens = Math.min(this.tokens + Math.max(0, now - this.refilled) * this.rate,
					Math.max(1, BURST_MILLIS * this.rate));
			this.refilled = Math.max(this.refilled, now);
			return (int) (this.tokens + 1e-9);
		}
	}

	boolean take(long now) {
		if (!isSet()) {
			return true;
		}
		synchronized (this) {
			boolean available = available(now) > 0;
			this.tokens -= available ? 1 : 0;
			return available;
		}
	}

	/**
	 * Return when further records may begin.
	 * @param offered how many are on their way to the listener already
	 */
	long dueAt(int offered, long now) {
		if (available(now) > offered) {
			return now;
		}
		synchronized (this) {
			double missing = offered + Math.max(1, REST_MILLIS * this.rate) - this.tokens;
			return this.refilled + Math.max(1, (long) Math.ceil(missing / this.rate - 1e-6));
		}
	}

}
