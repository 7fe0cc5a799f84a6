package io.github.asyncapikafka.autoconfigure;

import java.util.List;
import java.util.function.Supplier;

import io.github.asyncapikafka.retry.FailureClassifier;
import io.github.asyncapikafka.retry.ForwardingProducerCustomizer;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.util.function.SingletonSupplier;

/**
 * The application's beans that the starter calls. They are looked up once all singletons
 * exist: not while a listener is registered, since they may depend on its bean, and not
 * on a consumer's thread, which must not wait for one.
 */
final class CallbackBeans implements SmartInitializingSingleton {

	final Supplier<List<FailureClassifier>> classifiers;

	final Supplier<List<ForwardingProducerCustomizer>> customizers;

	CallbackBeans(BeanFactory beans) {
		this.classifiers = ordered(beans, FailureClassifier.class);
		this.customizers = ordered(beans, ForwardingProducerCustomizer.class);
	}

	private static <T> Supplier<List<T>> ordered(BeanFactory beans, Class<T> type) {
		return SingletonSupplier.of(() -> beans.getBeanProvider(type).orderedStream().toList());
	}

	@Override
	public void afterSingletonsInstantiated() {
		this.classifiers.get();
		this.customizers.get();
	}

}
