package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.Finding;
import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.internal.inspection.UsedTopic;
import io.github.asyncapikafka.internal.migration.LostOffsets;
import io.github.asyncapikafka.internal.migration.RetryHandover;
import io.github.asyncapikafka.internal.timing.BackOffs;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;

import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.BackOffExecution;

/**
 * One run of the startup check: verify, and only then create what is missing.
 */
final class StartupRun {

	private static final Log logger = LogFactory.getLog(StartupCheck.class);

	private static final Duration FIRST_REQUEST = Duration.ofSeconds(2);

	private static final Duration LONGEST_REQUEST = Duration.ofSeconds(10);

	private static final BackOff BACK_OFF = BackOffs.doubling(10, 1000);

	private final Cluster cluster;

	private final StartupRules rules;

	private final Duration timeout;

	private final boolean allowAutoCreate;

	private final Set<String> created = new LinkedHashSet<>();

	private Deadline deadline;

	private BackOffExecution backOff = BACK_OFF.start();

	StartupRun(Cluster cluster, Clients clients, Duration timeout, boolean allowAutoCreate) {
		this.cluster = cluster;
		this.rules = new StartupRules(cluster, clients);

		this.timeout = timeout;
		this.allowAutoCreate = allowAutoCreate;
		this.deadline = Deadline.in(timeout);
	}

	Inspection run(boolean oneOfSeveral) {
		long started = System.nanoTime();
		Inspection inspection = inspect(Inspection.NONE);
		this.rules.enforce(inspection);
		if (!this.allowAutoCreate) {
			this.rules.enforceNoAutoCreation(inspection, LONGEST_REQUEST);
		}
		ask((queries) -> RetryHandover.run(queries, this.cluster.listeners(), inspection));
		Inspection complete = (this.cluster.createTopics() && !pending(inspection).isEmpty()) ? create(inspection)
				: inspection;
		ask((queries) -> new LostOffsets(queries).mend(this.cluster.listeners(), complete));
		logger.info(StartupSummary.of(this.cluster, complete, this.created, oneOfSeveral,
				Duration.ofNanos(System.nanoTime() - started)));
		for (UsedTopic topic : complete.where((each, state) -> state.isMissing())) {
			logger.warn("Topic " + topic.label() + " does not exist, and spring.kafka.admin.auto-create is false."
					+ " Starting anyway, since another process may still create it. If none does, provision it");
		}
		return complete;
	}

	private Inspection create(Inspection inspection) {
		// A broker that came up at the last moment still gets its time to create topics.
		this.deadline = Deadline.in(this.timeout);
		this.backOff = BACK_OFF.start();
		Set<UsedTopic> accepted = Collections.newSetFromMap(new IdentityHashMap<>());
		for (List<UsedTopic> pending = pending(inspection); !pending.isEmpty(); pending = pending(inspection)) {
			List<UsedTopic> next = new ArrayList<>(TopicCreator.next(inspection));
			next.removeIf(accepted::contains);
			if (next.isEmpty()) {
				awaitMetadata(pending);
			}
			else {
				Inspection latest = inspection;
				untilAnswered(LONGEST_REQUEST, (timeout) -> {
					new TopicCreator(this.cluster.admin()).create(next, latest, timeout, this.created::add);
					return accepted.addAll(next);
				});
			}
			inspection = inspect(inspection);
		}
		this.rules.enforce(inspection);
		return inspection;
	}

	/** The owned topics that are missing, or so new that not every broker knows them. */
	private static List<UsedTopic> pending(Inspection inspection) {
		return inspection
			.where((topic, state) -> topic.topic().isOwned() && state.config() == null && !state.isDenied());
	}

	private void awaitMetadata(List<UsedTopic> pending) {
		if (this.deadline.hasPassed()) {
			throw new TopicCreationException(pending.stream()
				.map((topic) -> new Finding(
						topic.label() + ": it did not appear in time; raise asyncapi.kafka.startup.timeout", null))
				.toList());
		}
		backOff();
	}

	private Inspection inspect(Inspection known) {
		return untilAnswered(FIRST_REQUEST, (timeout) -> this.cluster.inspect(known, timeout));
	}

	private void ask(Function<AdminQueries, ?> request) {
		untilAnswered(LONGEST_REQUEST,
				(timeout) -> request.apply(new AdminQueries(this.cluster.admin().get(), Deadline.in(timeout))));
	}

	private <T> T untilAnswered(Duration first, Function<Duration, T> request) {
		String servers = this.cluster.admin().bootstrapServers();
		for (int attempt = 0;; attempt++) {
			try {
				return request.apply(capped((attempt == 0) ? first : LONGEST_REQUEST));
			}
			catch (KafkaException ex) {
				if (!mayPass(ex)) {
					throw BrokerUnreachableException.cannotConnect(servers, ex);
				}
				if (this.deadline.hasPassed()) {
					throw BrokerUnreachableException.timedOut(servers, this.timeout, ex);
				}
				if (attempt == 0) {
					logger.warn("Waiting up to %d ms more for Kafka at %s: %s"
						.formatted(this.deadline.remainingMillis(), servers, BrokerUnreachableException.reason(ex)));
				}
				backOff();
			}
		}
	}

	private static boolean mayPass(KafkaException failure) {
		// A client cannot even be created while the broker's name is not in DNS yet.
		return failure instanceof RetriableException
				|| BrokerUnreachableException.reason(failure).contains("No resolvable bootstrap");
	}

	private void backOff() {
		this.deadline.pause(Duration.ofMillis(this.backOff.nextBackOff()));
	}

	/** A request ends just after the deadline, but always has a second to be answered. */
	private Duration capped(Duration timeout) {
		return Duration.ofMillis(Math.max(1000, Math.min(timeout.toMillis(), this.deadline.remainingMillis() + 50L)));
	}

}
