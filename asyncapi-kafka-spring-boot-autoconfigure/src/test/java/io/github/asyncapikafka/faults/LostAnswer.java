package io.github.asyncapikafka.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.TimeoutException;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;

/**
 * A commit of the listener's transactions that times out. The suite asks for one with a
 * file in the run's directory, which the application deletes when it loses the answer.
 */
enum LostAnswer {

	/** The broker has committed the transaction. */
	AFTER_THE_COMMIT,

	/** The broker has not heard of the commit, and the transaction is still open. */
	BEFORE_THE_COMMIT;

	void ask(Path directory) throws IOException {
		Files.write(directory.resolve(name()), new byte[0]);
	}

	boolean hasHappened(Path directory) {
		return !Files.exists(directory.resolve(name()));
	}

	/** In the application: have a factory's producers lose what is asked for. */
	@SuppressWarnings("unchecked")
	static <K, V> void install(DefaultKafkaProducerFactory<K, V> factory, Path directory) {
		factory.addPostProcessor(
				(producer) -> (Producer<K, V>) ProxyFactory.getProxy(Producer.class, (MethodInterceptor) (call) -> {
					if (call.getMethod().getName().equals("commitTransaction")) {
						loseIfAsked(producer, directory);
					}
					return AopUtils.invokeJoinpointUsingReflection(producer, call.getMethod(), call.getArguments());
				}));
	}

	private static void loseIfAsked(Producer<?, ?> producer, Path directory) throws IOException {
		for (LostAnswer answer : values()) {
			if (Files.deleteIfExists(directory.resolve(answer.name()))) {
				if (answer == AFTER_THE_COMMIT) {
					producer.commitTransaction();
				}
				throw new TimeoutException("The commit was not answered");
			}
		}
	}

}
