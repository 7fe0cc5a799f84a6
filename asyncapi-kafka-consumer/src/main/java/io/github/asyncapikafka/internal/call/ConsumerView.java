package io.github.asyncapikafka.internal.call;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;

import org.apache.kafka.clients.consumer.Consumer;

import org.springframework.util.Assert;

/**
 * What interceptors are given as the consumer on a thread that is not its own. It answers
 * what it can without touching the consumer.
 */
final class ConsumerView implements InvocationHandler {

	private final Consumer<?, ?> consumer;

	private volatile Map<String, Object> answers = Map.of();

	ConsumerView(Consumer<?, ?> consumer) {
		this.consumer = consumer;
	}

	/**
	 * Look at the consumer again, on its thread.
	 */
	void refresh() {
		this.answers = Map.of("groupMetadata", this.consumer.groupMetadata(), "assignment", this.consumer.assignment());
	}

	@SuppressWarnings("unchecked")
	Consumer<Object, Object> asConsumer() {
		return (Consumer<Object, Object>) Proxy.newProxyInstance(Consumer.class.getClassLoader(),
				new Class<?>[] { Consumer.class }, this);
	}

	@Override
	public Object invoke(Object proxy, Method method, Object[] arguments) {
		Object answer = switch (method.getName()) {
			case "equals" -> proxy == arguments[0];
			case "hashCode" -> System.identityHashCode(proxy);
			case "toString" -> this.consumer.toString();
			case "metrics" -> this.consumer.metrics();
			default -> this.answers.get(method.getName());
		};
		Assert.state(answer != null, () -> "Consumer." + method.getName()
				+ " cannot be called with parallelism, since calls do not run on the consumer's thread");
		return answer;
	}

}
