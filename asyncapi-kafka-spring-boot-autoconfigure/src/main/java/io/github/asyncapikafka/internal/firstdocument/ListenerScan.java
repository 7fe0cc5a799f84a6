package io.github.asyncapikafka.internal.firstdocument;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.OrderComparator;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.KafkaListenerAnnotationBeanPostProcessor.AnnotationEnhancer;
import org.springframework.kafka.annotation.KafkaListeners;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils.MethodFilter;

/**
 * Finds the {@code @KafkaListener}s of an application's beans.
 *
 * @param beans the application's beans
 */
record ListenerScan(DormantBeans beans) {

	/** Return the listeners, in an order that is the same in every run. */
	List<DeclaredListener> listeners() {
		List<AnnotationEnhancer> enhancers = this.beans.factory()
			.getBeansOfType(AnnotationEnhancer.class, false, false)
			.values()
			.stream()
			.sorted(OrderComparator.INSTANCE)
			.toList();
		List<DeclaredListener> listeners = new ArrayList<>();
		classes().forEach((beanName, type) -> {
			for (Method method : methods(type, (each) -> annotations(each).findAny().isPresent())) {
				annotations(method).forEach((annotation) -> listeners.add(new DeclaredListener(beanName, type, method,
						enhance(annotation, method, enhancers), List.of(method))));
			}
			annotations(type).forEach((annotation) -> listeners
				.add(new DeclaredListener(beanName, type, type, enhance(annotation, type, enhancers),
						methods(type, (each) -> AnnotationUtils.findAnnotation(each, KafkaHandler.class) != null))));
		});
		listeners.sort(Comparator.comparing(DeclaredListener::name).thenComparing(DeclaredListener::beanName));
		return listeners;
	}

	private Map<String, Class<?>> classes() {
		Map<String, Class<?>> classes = new LinkedHashMap<>();
		for (String name : this.beans.names(Object.class)) {
			Class<?> type = this.beans.factory().getType(name, false);
			if (type != null) {
				classes.put(name, ClassUtils.getUserClass(type));
			}
		}
		// A @Bean method may declare only an interface of its listener. Such a bean has
		// to be created, to learn its class.
		List<Class<?>> unseen = classesWithListeners()
			.filter((listener) -> classes.values().stream().noneMatch(listener::isAssignableFrom))
			.toList();
		classes.replaceAll((name, type) -> (unseen.stream().anyMatch(type::isAssignableFrom) && hasFactoryMethod(name))
				? ClassUtils.getUserClass(this.beans.factory().getBean(name)) : type);
		return classes;
	}

	private boolean hasFactoryMethod(String name) {
		return this.beans.factory().containsBeanDefinition(name) && !this.beans.factory().isPrototype(name)
				&& this.beans.factory().getBeanDefinition(name).getFactoryMethodName() != null;
	}

	private Stream<Class<?>> classesWithListeners() {
		if (!AutoConfigurationPackages.has(this.beans.factory())) {
			return Stream.empty();
		}
		var scanner = new ClassPathScanningCandidateComponentProvider(false, this.beans.environment()) {

			@Override
			protected boolean isCandidateComponent(AnnotatedBeanDefinition definition) {
				return true;
			}

		};
		scanner.addIncludeFilter((reader, readers) -> hasListener(reader.getAnnotationMetadata()));
		return AutoConfigurationPackages.get(this.beans.factory())
			.stream()
			.flatMap((name) -> scanner.findCandidateComponents(name).stream())
			.map((definition) -> ClassUtils.resolveClassName(Objects.requireNonNull(definition.getBeanClassName()),
					this.beans.factory().getBeanClassLoader()));
	}

	private static boolean hasListener(AnnotationMetadata type) {
		return Stream.of(KafkaListener.class.getName(), KafkaListeners.class.getName())
			.anyMatch((annotation) -> type.isAnnotated(annotation) || type.hasAnnotatedMethods(annotation));
	}

	private static List<Method> methods(Class<?> type, MethodFilter filter) {
		return MethodIntrospector.selectMethods(type, filter)
			.stream()
			.sorted(Comparator.comparing(Method::getName).thenComparing(Method::toString))
			.toList();
	}

	private static Stream<KafkaListener> annotations(AnnotatedElement element) {
		return Stream.concat(
				Stream.ofNullable(AnnotatedElementUtils.findMergedAnnotation(element, KafkaListener.class)),
				Stream.ofNullable(AnnotationUtils.findAnnotation(element, KafkaListeners.class))
					.flatMap((repeated) -> Stream.of(repeated.value())));
	}

	private static KafkaListener enhance(KafkaListener annotation, AnnotatedElement element,
			List<AnnotationEnhancer> enhancers) {
		Map<String, Object> attributes = attributes(annotation);
		for (AnnotationEnhancer enhancer : enhancers) {
			attributes = enhancer.apply(attributes, element);
		}
		return AnnotationUtils.synthesizeAnnotation(attributes, KafkaListener.class, null);
	}

	/** Return an annotation's attributes, from which a changed one can be made. */
	static Map<String, Object> attributes(Annotation annotation) {
		return new HashMap<>(MergedAnnotation.from(annotation).asMap());
	}

}
