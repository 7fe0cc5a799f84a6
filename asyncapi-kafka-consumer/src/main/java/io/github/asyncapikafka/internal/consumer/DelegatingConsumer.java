package io.github.asyncapikafka.internal.consumer;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Changes some methods of a consumer, and leaves the others to it. A subclass declares
 * each change as a public method with the signature that it has in {@link Consumer}.
 * {@link #asConsumer()} is a proxy that calls those, so it also has the methods that a
 * later Kafka client adds.
 *
 * @param <K> the type of the keys that it returns
 * @param <V> the type of the values that it returns
 * @param <D> the type of the other consumer
 */
public abstract class DelegatingConsumer<K, V, D extends Consumer<?, ?>> implements InvocationHandler {

	protected final D delegate;

	/** For each method that was called, the subclass's own version or else the same. */
	private final Map<Method, Method> targets = new ConcurrentHashMap<>();

	protected DelegatingConsumer(D delegate) {
		this.delegate = delegate;
	}

	/**
	 * Return a consumer that has this object as its invocation handler.
	 */
	@SuppressWarnings("unchecked")
	public final Consumer<K, V> asConsumer() {
		return (Consumer<K, V>) Proxy.newProxyInstance(Consumer.class.getClassLoader(),
				new Class<?>[] { Consumer.class }, this);
	}

	@Override
	public final @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
		if (ReflectionUtils.isEqualsMethod(method)) {
			return proxy == arguments[0];
		}
		Method target = this.targets.computeIfAbsent(method, this::target);
		Object receiver = target.getDeclaringClass().isInstance(this) ? this : this.delegate;
		return AopUtils.invokeJoinpointUsingReflection(receiver, target, arguments);
	}

	private Method target(Method called) {
		Method own = ClassUtils.getMethodIfAvailable(getClass(), called.getName(), called.getParameterTypes());
		return (own != null) ? own : called;
	}

	public void close(CloseOptions options) {
		this.delegate.close(options);
	}

	public final void close() {
		close(CloseOptions.timeout(null));
	}

	public final void close(Duration timeout) {
		close(CloseOptions.timeout(timeout));
	}

}
