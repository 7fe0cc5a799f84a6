package io.github.asyncapikafka.internal.timing;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Makes the schedulers of background work. They are not beans, since one would switch off
 * Spring Boot's own scheduler.
 */
public final class Schedulers {

	private Schedulers() {
	}

	/**
	 * Start a scheduler with one daemon thread.
	 * @param name the beginning of the thread's name
	 * @return the scheduler, whose {@code shutdown} interrupts a running task
	 */
	public static ThreadPoolTaskScheduler start(String name) {
		ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
		scheduler.setThreadNamePrefix(name + "-");
		scheduler.setDaemon(true);
		// Otherwise a task could open the Admin client again after that is closed
		scheduler.setAwaitTerminationSeconds(2);
		scheduler.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
		scheduler.initialize();
		return scheduler;
	}

	/** Run one task on a daemon thread of its own. */
	public static void runOnce(String name, Runnable task) {
		Thread thread = new Thread(task, name);
		thread.setDaemon(true);
		thread.start();
	}

	/**
	 * Return an executor with one daemon thread, which exists only while it has work.
	 * @param name the beginning of the thread's name
	 * @return the executor, which needs no shutdown
	 */
	public static Executor onDemand(String name) {
		CustomizableThreadFactory threads = new CustomizableThreadFactory(name + "-");
		threads.setDaemon(true);
		return new ThreadPoolExecutor(0, 1, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads);
	}

}
