package io.github.asyncapikafka.internal.firstdocument;

import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.config.BeanExpressionContext;
import org.springframework.beans.factory.config.BeanExpressionResolver;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindingPostProcessor;
import org.springframework.context.annotation.ContextAnnotationAutowireCandidateResolver;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.context.support.SimpleThreadScope;
import org.springframework.core.env.Environment;

/**
 * The beans of an application that does not start. A bean is created only when it is
 * asked for, and what it depends on only when it calls that. So reading a topic's name
 * from a bean opens no database and runs no migration.
 *
 * @param factory has the beans' definitions
 * @param environment the application's environment
 */
record DormantBeans(DefaultListableBeanFactory factory, Environment environment) {

	/**
	 * Read an application's configuration.
	 * @param context a context that has not been refreshed
	 * @return its beans
	 */
	static DormantBeans of(GenericApplicationContext context) {
		context.refreshForAotProcessing(new RuntimeHints());
		DefaultListableBeanFactory factory = context.getDefaultListableBeanFactory();
		if (!factory.hasEmbeddedValueResolver()) {
			factory.addEmbeddedValueResolver(context.getEnvironment()::resolveRequiredPlaceholders);
		}
		factory.getBeanProvider(ConfigurationPropertiesBindingPostProcessor.class, false)
			.ifAvailable(factory::addBeanPostProcessor);
		factory.setAutowireCandidateResolver(new LazyDependencies());
		return new DormantBeans(factory, context.getEnvironment());
	}

	/** Return the names of a type's beans, without creating any. */
	List<String> names(Class<?> type) {
		return List.of(this.factory.getBeanNamesForType(type, true, false));
	}

	/**
	 * Return what evaluates the attributes of one listener.
	 * @param beanRef what its expressions call its own bean
	 * @param beanName the name of that bean
	 */
	Expressions expressions(String beanRef, String beanName) {
		return new Expressions(Objects.requireNonNull(this.factory.getBeanExpressionResolver()),
				new BeanExpressionContext(this.factory, new SimpleThreadScope() {

					@Override
					public @Nullable Object resolveContextualObject(String key) {
						return key.equals(beanRef) ? factory().getBean(beanName) : null;
					}

				}));
	}

	/**
	 * Evaluates placeholders and expressions, as Spring Kafka does in its annotations.
	 *
	 * @param resolver the application's resolver
	 * @param context has the application's beans and the listener's own
	 */
	record Expressions(BeanExpressionResolver resolver, BeanExpressionContext context) {

		@Nullable Object evaluate(String attribute) {
			return this.resolver.evaluate(this.context.getBeanFactory().resolveEmbeddedValue(attribute), this.context);
		}

		String text(String attribute) {
			return Objects.toString(evaluate(attribute), "");
		}

	}

	/**
	 * Treats a dependency as {@code @Lazy}, where a proxy can stand in for it.
	 */
	private static final class LazyDependencies extends ContextAnnotationAutowireCandidateResolver {

		/** Such beans are harmless to create, and are often cast to their class. */
		private static final Pattern INFRASTRUCTURE = Pattern
			.compile("org\\.(apache\\.kafka|springframework\\.(beans|boot|context|core|kafka))\\..*");

		@Override
		protected boolean isLazy(DependencyDescriptor descriptor) {
			Class<?> type = descriptor.getDependencyType();
			return super.isLazy(descriptor) || (descriptor.isRequired() && getSuggestedValue(descriptor) == null
					&& !INFRASTRUCTURE.matcher(type.getName()).matches() && canBeProxied(type));
		}

		// A proxy's own fields are empty, so a class that shows its fields cannot have
		// one
		private static boolean canBeProxied(Class<?> type) {
			return !type.isSealed() && !Modifier.isFinal(type.getModifiers())
					&& (type.isInterface() || anyIsVisible(type.getDeclaredConstructors()))
					&& !anyIsVisible(type.getDeclaredFields());
		}

		private static boolean anyIsVisible(Member[] members) {
			return Stream.of(members)
				.anyMatch((member) -> (member.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0);
		}

	}

}
