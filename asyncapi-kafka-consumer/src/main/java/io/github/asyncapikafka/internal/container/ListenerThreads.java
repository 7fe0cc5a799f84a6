package io.github.asyncapikafka.internal.container;

import org.springframework.boot.thread.Threading;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.support.KafkaUtils;

/**
 * Starts the threads that call one child container's listener, and gives each what Spring
 * Kafka sets up on a consumer's thread.
 *
 * @param child the container
 */
record ListenerThreads(ChildContainer child) {

	/**
	 * Start a thread.
	 * @param name what follows the container's id in its name, unless the application's
	 * executor makes it
	 * @param counted whether the application has counted it when it sized its executor
	 */
	void start(String name, boolean counted, Runnable work) {
		AsyncTaskExecutor given = this.child.getContainerProperties().getListenerTaskExecutor();
		if (given == null || !(counted || hasSpareThreads(given))) {
			SimpleAsyncTaskExecutor own = new SimpleAsyncTaskExecutor(this.child.getListenerId() + name);
			own.setVirtualThreads(
					!counted && Threading.VIRTUAL.isActive(this.child.settings().context().getEnvironment()));
			given = own;
		}
		given.execute(work);
	}

	static boolean hasSpareThreads(@Nullable AsyncTaskExecutor executor) {
		return executor instanceof SimpleAsyncTaskExecutor simple && !simple.isThrottleActive();
	}

	void setUp() {
		BoundContainer parent = this.child.parent;
		if (parent.isChangeConsumerThreadName()) {
			Thread.currentThread().setName(parent.getThreadNameSupplier().apply(this.child));
		}
		KafkaUtils.setConsumerGroupId(this.child.groupId());
	}

	ConsumerSeekAware seekAware() {
		return (this.child.settings().listener() instanceof ConsumerSeekAware aware) ? aware : new ConsumerSeekAware() {
		};
	}

	/**
	 * Register a callback whose seeks go to whichever of the listener's consumers has the
	 * partition.
	 */
	void registerSeekCallback() {
		seekAware().registerSeekCallback(new Seeks(this.child.groupId(),
				(partition, seek) -> this.child.parent.owner(partition)
					.orElse(this.child)
					.loop()
					.ifPresent((loop) -> loop.seekBeforeNextPoll(partition, seek))));
	}

	void tearDown() {
		KafkaUtils.clearConsumerGroupId();
		seekAware().unregisterSeekCallback();
	}

}
