package io.github.asyncapikafka.internal.consumer;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.asyncapikafka.internal.forward.TopicLookup;
import io.github.asyncapikafka.internal.timing.BackOffs;
import io.github.asyncapikafka.internal.timing.Ticker;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.Assert;
import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.BackOffExecution;

/**
 * Notices that a topic was deleted and created again. Kafka's consumer would carry its
 * position over to the new one without a word. But it fetches by topic id, so it has to
 * update its metadata first, and each update is reason to compare the ids.
 */
final class TopicIds {

	private static final Log logger = LogFactory.getLog(TopicIds.class);

	private static final BackOff BACK_OFF = BackOffs.doubling(1000, 60_000);

	private static final long TIMEOUT_MILLIS = 2000;

	private final Map<String, Uuid> ids = new ConcurrentHashMap<>();

	private final Set<String> described = new HashSet<>();

	private final Set<String> missing = new HashSet<>();

	private final Set<String> everRecreated = new HashSet<>();

	private final Set<String> topics;

	private final TopicLookup lookup;

	private final Ticker ticker;

	private final long timeoutMillis;

	private BackOffExecution backOff = BACK_OFF.start();

	private long notBefore;

	private volatile boolean stale = true;

	/** How often one of the topics has got another id. */
	final AtomicInteger recreations = new AtomicInteger();

	TopicIds(ConsumerSetup setup, PollLimits limits) {
		this.topics = setup.attempts().keySet();
		this.lookup = setup.topics();
		this.ticker = setup.ticker();
		this.timeoutMillis = Math.min(TIMEOUT_MILLIS, limits.patienceMillis());
	}

	void metadataUpdated() {
		this.stale = true;
	}

	/**
	 * Return a topic's id, or nothing if it has none or that is not known.
	 */
	String of(String topic) {
		return Objects.toString(this.ids.get(topic), "");
	}

	/**
	 * Return a topic's id, or nothing if the cluster has said that it has none.
	 * @throws IllegalStateException if the cluster has yet to say
	 */
	String require(String topic) {
		Assert.state(this.described.contains(topic), () -> "the id of " + topic
				+ " cannot be read, so it is not known whether its stored position is its own");
		return of(topic);
	}

	boolean wasRecreated(String topic) {
		return this.everRecreated.contains(topic);
	}

	boolean isMissing(String topic) {
		return this.missing.contains(topic);
	}

	/**
	 * Return the topics that have got another id since the last call.
	 */
	Set<String> takeRecreated() {
		if (!this.stale || this.ticker.now() < this.notBefore) {
			return Set.of();
		}
		this.stale = false;
		Map<String, CompletableFuture<TopicDescription>> answers = new HashMap<>();
		this.topics.forEach((topic) -> answers.put(topic,
				CompletableFuture.completedFuture(topic)
					.thenCompose(this.lookup::describe)
					.orTimeout(this.timeoutMillis, TimeUnit.MILLISECONDS)));
		Set<String> recreated = new HashSet<>();
		boolean answered = true;
		for (Map.Entry<String, CompletableFuture<TopicDescription>> answer : answers.entrySet()) {
			answered &= compare(answer.getKey(), answer.getValue(), recreated);
		}
		if (answered) {
			this.backOff = BACK_OFF.start();
		}
		else {
			this.stale = true;
			this.notBefore = this.ticker.now() + this.backOff.nextBackOff();
		}
		this.everRecreated.addAll(recreated);
		this.recreations.addAndGet(recreated.size());
		return recreated;
	}

	private boolean compare(String topic, CompletableFuture<TopicDescription> answer, Set<String> recreated) {
		try {
			Uuid id = answer.join().topicId();
			this.missing.remove(topic);
			this.described.add(topic);
			// A broker without ids may be upgraded to one that has them
			Uuid before = Uuid.ZERO_UUID.equals(id) ? null : this.ids.put(topic, id);
			if (before != null && !before.equals(id)) {
				recreated.add(topic);
			}
			return true;
		}
		catch (CompletionException ex) {
			boolean unknown = NestedExceptionUtils.getMostSpecificCause(ex) instanceof UnknownTopicOrPartitionException;
			if (unknown && this.ids.containsKey(topic)) {
				this.missing.add(topic);
			}
			logger.debug("The id of '" + topic + "' cannot be read: " + ex);
			return unknown;
		}
	}

}
