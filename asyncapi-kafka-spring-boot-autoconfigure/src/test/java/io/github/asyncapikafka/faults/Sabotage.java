package io.github.asyncapikafka.faults;

import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;

import net.bytebuddy.ByteBuddy;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.loading.ClassLoadingStrategy;
import net.bytebuddy.matcher.ElementMatchers;
import net.bytebuddy.pool.TypePool;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Breaks the forwarder from outside, by rewriting Kafka's producer before it is loaded.
 * Of every ten orders, one is acknowledged without being sent, one has a bit flipped and
 * one is sent twice.
 */
final class Sabotage {

	private Sabotage() {
	}

	static void install() throws IllegalAccessException {
		ClassLoader loader = Sabotage.class.getClassLoader();
		new ByteBuddy()
			.redefine(TypePool.Default.of(loader).describe("org.apache.kafka.clients.producer.KafkaProducer").resolve(),
					ClassFileLocator.ForClassLoader.of(loader))
			.visit(Advice.to(Sabotage.class).on(ElementMatchers.named("send").and(ElementMatchers.takesArguments(2))))
			.make()
			.load(loader, ClassLoadingStrategy.UsingLookup
				.of(MethodHandles.privateLookupIn(ProducerRecord.class, MethodHandles.lookup())));
	}

	@Advice.OnMethodEnter(skipOn = Advice.OnNonDefaultValue.class)
	static boolean send(@Advice.This Producer<byte[], byte[]> producer,
			@Advice.Argument(0) ProducerRecord<byte[], byte[]> record, @Advice.Argument(1) Callback callback) {
		int digit = ByteBuffer.wrap(record.value()).getInt() % 10;
		if (digit == 0) {
			callback.onCompletion(null, null);
		}
		else if (digit == 1 && record.topic().endsWith("dlq")) {
			record.headers().headers("tag").iterator().next().value()[0] ^= 1;
		}
		else if (digit == 2 && record.topic().endsWith("dlq") && callback != null) {
			producer.send(record);
		}
		return digit == 0;
	}

}
