package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class CommitLockTests {

	@Test
	void consumerRunsTheErrandOfATransactionThatItWaitsFor() throws InterruptedException {
		CommitLock lock = new CommitLock();
		CountDownLatch held = new CountDownLatch(1);
		CompletableFuture<Thread> errand = new CompletableFuture<>();
		new Thread(() -> lock.hold(() -> {
			lock.leaveErrand(() -> errand.complete(Thread.currentThread()));
			held.countDown();
			return errand.join();
		})).start();
		held.await();
		assertThat(lock.tryHold(Duration.ZERO, () -> "committed", "skipped")).isEqualTo("skipped");
		assertThat(lock.tryHold(Duration.ofSeconds(30), () -> "committed", "skipped")).isEqualTo("committed");
		assertThat(errand).isCompletedWithValue(Thread.currentThread());
	}

}
