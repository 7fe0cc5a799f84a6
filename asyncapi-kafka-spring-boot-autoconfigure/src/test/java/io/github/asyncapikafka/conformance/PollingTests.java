package io.github.asyncapikafka.conformance;

import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.OptionalLong;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.event.NonResponsiveConsumerEvent;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.scheduling.concurrent.SimpleAsyncTaskScheduler;

import static io.github.asyncapikafka.support.Scenario.text;

/**
 * The consumers of a container, their threads and their polls.
 */
@Conformance
class PollingTests {

	@Test
	@Covers("idleBetweenPolls")
	void consumerIdlesBetweenPollsAndNotBetweenSlowCalls() {
		new Twins().with("spring.kafka.consumer.max-poll-records=4")
			.properties((side, properties) -> properties.setIdleBetweenPolls(1200))
			.input("a", "b", "c", "d", "e")
			.onCall((side, call) -> {
				if (!side.isFirst("call") && System.nanoTime() - side.awaitKept("ended", Long.class) > 1_150_000_000L) {
					side.note("had idled");
				}
				Side.work(60);
				side.keep("ended", System.nanoTime());
			})
			.ignoring("commit")
			.records("call a; call b; call c; call d; call e; had idled");
	}

	@Test
	@Covers("idleBetweenPolls")
	void consumerIdlesBetweenBatches() {
		new Twins().properties((side, properties) -> properties.setIdleBetweenPolls(300)).onCall((side, call) -> {
			if (!side.isFirst("call")) {
				side.note("had idled " + (System.nanoTime() - side.awaitKept("ended", Long.class) > 290_000_000));
			}
			side.keep("ended", System.nanoTime());
		}).batches("call a b; commit 2; call c; had idled true; commit 3");
	}

	@Test
	@Covers({ "pollTimeout", "pollTimeoutWhilePaused" })
	void pollTimeoutsSetHowOftenAnIdleConsumerComesRound() {
		// An idle event needs a poll to end, which only the time-out of a paused consumer
		// does here
		new Twins().idleAfter(1).properties((side, properties) -> {
			properties.setPollTimeout(600_000);
			properties.setPollTimeoutWhilePaused(Duration.ofMillis(10));
		}).input("a").script((side) -> {
			side.awaitCommitted(1);
			Side.work(1500);
			side.note("idle events " + side.lines("event Idle").size());
			side.container().pause();
			side.await("event Idle", 5);
		}).records("call a; commit 1; idle events 0");
	}

	@Test
	@Covers({ "monitorInterval", "noPollThreshold", "scheduler" })
	void monitorReportsACallThatKeepsTheConsumerFromPolling() {
		new Twins().properties((side, properties) -> {
			properties.setMonitorInterval(1);
			properties.setNoPollThreshold(5);
			properties.setScheduler(new SimpleAsyncTaskScheduler() {
				{
					setThreadNamePrefix("monitor-");
				}
			});
		}).input("a").onCall((side, call) -> side.await("reported")).onEvent((side, event) -> {
			if (event instanceof NonResponsiveConsumerEvent && !side.lines("call").isEmpty()
					&& side.isFirst("report")) {
				side.note("reported by " + Thread.currentThread().getName().replaceAll("-\\d+", ""));
			}
		}).records("call a; reported by monitor; commit 1").batches("call a; reported by monitor; commit 1");
	}

	@Test
	@Covers("beanName")
	void threadIsNamedAfterItsContainer() {
		threadNames().records("call a; on billing-0-C-1; commit 1");
	}

	@Test
	@Covers("listenerTaskExecutor")
	void listenerRunsOnTheGivenExecutor() {
		threadNames()
			.properties((side, properties) -> properties.setListenerTaskExecutor(new SimpleAsyncTaskExecutor("own-")))
			.records("call a; on own-1; commit 1")
			.batches("call a; on own-1; commit 1");
	}

	@Test
	@Covers({ "changeConsumerThreadName", "threadNameSupplier" })
	void supplierNamesTheThread() {
		threadNames().factory((side, factory) -> {
			factory.setChangeConsumerThreadName(true);
			factory.setThreadNameSupplier((container) -> "thread of " + container.getListenerId());
		}).records("call a; on thread of billing-0; commit 1");
	}

	private static Twins threadNames() {
		return new Twins().input("a").onCall((side, call) -> side.note("on " + Thread.currentThread().getName()));
	}

	@Test
	@Covers("consumerStartTimeout")
	void threadThatDoesNotStartInTimeIsReported() {
		new Twins().properties((side, properties) -> {
			SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor();
			executor.setTaskDecorator((task) -> () -> {
				side.await("event ConsumerFailedToStart");
				task.run();
			});
			properties.setListenerTaskExecutor(executor);
			properties.setConsumerStartTimeout(Duration.ofMillis(100));
		})
			.input("a")
			.showing("event ConsumerFailedToStart")
			.records("event ConsumerFailedToStart billing-0; call a; commit 1");
	}

	@Test
	@Covers("clientId")
	void clientIdGetsTheConsumersNumber() {
		clientIds().records("call a; commit 1; assigned {own-0=[orders-0]}, with metrics true");
	}

	@Test
	@Covers("alwaysClientIdSuffix")
	void onlyConsumersClientIdMayGoWithoutANumber() {
		clientIds().container((side, container) -> container.setAlwaysClientIdSuffix(false))
			.records("call a; commit 1; assigned {own=[orders-0]}, with metrics true");
	}

	private static Twins clientIds() {
		return new Twins()
			.container((side, container) -> container.getContainerProperties().setClientId(side.name("own")))
			.input("a")
			.script((side) -> {
				side.awaitCommitted(1);
				Map<String, Collection<TopicPartition>> assignments = side.container().getAssignmentsByClientId();
				side.note("assigned " + assignments + ", with metrics "
						+ side.container().metrics().keySet().containsAll(assignments.keySet()));
			});
	}

	@Test
	@Covers("kafkaConsumerProperties")
	void containersConsumerPropertiesOverrideTheFactorys() {
		new Twins()
			.container((side, container) -> container.getContainerProperties()
				.getKafkaConsumerProperties()
				.setProperty("max.poll.records", "3"))
			.records("call a; call b; call c; commit 3")
			.batches("call a b c; commit 3");
	}

	@Test
	@Covers("concurrency")
	void concurrentConsumersShareThePartitionsAndRunAtOnce() {
		new Twins().factory((side, factory) -> factory.setConcurrency(2))
			.partitions(2)
			.input()
			.onCall((side, call) -> side.await("call", 2))
			.script((side) -> {
				side.await("a partition each",
						() -> side.container()
							.getContainers()
							.stream()
							.allMatch((child) -> child.getAssignedPartitions().size() == 1));
				side.note("children " + side.container()
					.getContainers()
					.stream()
					.map(MessageListenerContainer::getListenerId)
					.toList());
				side.send("a", "p1:b");
				side.awaitCommitted(2);
			})
			.inAnyOrder()
			.records("children [billing-0, billing-1]; call a; call b; commit 1; commit p1:1");
	}

	@Test
	@Covers("subBatchPerPartition")
	void eachPartitionGetsItsOwnBatch() {
		new Twins().with("spring.kafka.consumer.max-poll-records=10")
			.properties((side, properties) -> properties.setSubBatchPerPartition(true))
			.partitions(2)
			.input("a", "p1:b", "c", "p1:d")
			.ignoring("commit")
			.inAnyOrder()
			.batches("call a c; call b d");
	}

	@Test
	@Covers("consumerFactory")
	void consumerFactorysListenersAndPostProcessorsSeeTheConsumer() {
		new Twins().listeners(Listeners.ConsumerAwareRecords.class, Listeners.ConsumerAwareBatches.class)
			.factory((side, factory) -> {
				ConsumerFactory<String, String> own = new DefaultKafkaConsumerFactory<>(
						factory.getConsumerFactory().getConfigurationProperties(), new StringDeserializer(),
						(topic, data) -> text(data) + "!");
				own.addListener(new ConsumerFactory.Listener<>() {

					@Override
					public void consumerAdded(String id, Consumer<String, String> consumer) {
						if (id.contains(side.id() + "-")) {
							side.note("added");
						}
					}

					@Override
					public void consumerRemoved(String id, Consumer<String, String> consumer) {
						if (id.contains(side.id() + "-")) {
							side.note("removed");
						}
					}

				});
				own.addPostProcessor((consumer) -> answeringLag(consumer, 42));
				factory.setConsumerFactory(own);
			})
			.input("a")
			.onCall((side, call) -> side.note("lag " + call.consumer().currentLag(side.partition(0)).getAsLong()))
			.records("added; call a!; lag 42; commit 1; removed")
			.batches("added; call a!; lag 42; commit 1; removed");
	}

	@SuppressWarnings("unchecked")
	private static Consumer<String, String> answeringLag(Consumer<String, String> consumer, long lag) {
		ProxyFactory proxy = new ProxyFactory(Consumer.class,
				(MethodInterceptor) (call) -> call.getMethod().getName().equals("currentLag") ? OptionalLong.of(lag)
						: call.proceed());
		proxy.setTarget(consumer);
		return (Consumer<String, String>) proxy.getProxy();
	}

	@Test
	@Covers("logContainerConfig")
	void containerLogsItsSettings() {
		Logger logger = (Logger) LoggerFactory.getLogger(KafkaMessageListenerContainer.class);
		logger.setLevel(Level.INFO);
		try {
			new Twins().properties((side, properties) -> properties.setLogContainerConfig(true))
				.ackMode(AckMode.RECORD)
				.input("a")
				.script((side) -> {
					side.awaitCommitted(1);
					side.log.containing("ContainerProperties", "ackMode=RECORD", side.name("orders"))
						.forEach((line) -> side.note("logged at " + line.getLevel()));
				})
				.records("call a; commit 1; logged at INFO");
		}
		finally {
			logger.setLevel(null);
		}
	}

}
