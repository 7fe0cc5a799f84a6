package io.github.asyncapikafka.internal.firstdocument;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;

import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.adapter.ConsumerRecordMetadata;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.util.ClassUtils;

/**
 * One {@code @KafkaListener} of a bean.
 *
 * @param beanName the bean's name
 * @param type the bean's class
 * @param element the method or the class that has the annotation
 * @param annotation the annotation
 * @param methods that method, or the class's {@code @KafkaHandler} methods
 */
record DeclaredListener(String beanName, Class<?> type, AnnotatedElement element, KafkaListener annotation,
		List<Method> methods) {

	private static final List<Class<?>> NOT_PAYLOADS = List.of(Acknowledgment.class, Consumer.class,
			ConsumerRecordMetadata.class);

	/** Return the listener as the starter's messages name it. */
	String name() {
		return ClassUtils.getShortName(this.type)
				+ ((this.element instanceof Method method) ? "." + method.getName() : "");
	}

	/** Return the name of its method, or else of its class. */
	String shortName() {
		return (this.element instanceof Method method) ? method.getName() : this.type.getSimpleName();
	}

	boolean assignsPartitions() {
		return this.annotation.topicPartitions().length > 0;
	}

	/**
	 * Return the classes that it reads values as. Text, bytes and the like say nothing
	 * about a message, and are left out.
	 */
	Stream<Class<?>> payloads() {
		return this.methods.stream()
			.flatMap((method) -> IntStream.range(0, method.getParameterCount())
				.mapToObj((index) -> new MethodParameter(method, index).withContainingClass(this.type))
				.filter(DeclaredListener::isPayload)
				.limit(1))
			.<Class<?>>map((parameter) -> value(ResolvableType.forMethodParameter(parameter)))
			.filter((payload) -> !payload.isArray() && !payload.isPrimitive()
					&& !payload.getName().matches("(java|kotlin|org\\.apache\\.kafka|org\\.springframework)\\..*"));
	}

	private static boolean isPayload(MethodParameter parameter) {
		return !parameter.hasParameterAnnotation(Header.class) && !parameter.hasParameterAnnotation(Headers.class)
				&& !NOT_PAYLOADS.contains(parameter.getParameterType());
	}

	private static Class<?> value(ResolvableType parameter) {
		boolean batch = Collection.class.isAssignableFrom(parameter.toClass())
				|| parameter.toClass() == ConsumerRecords.class;
		ResolvableType one = batch ? parameter.as(Iterable.class).getGeneric(0) : parameter;
		if (one.toClass() == ConsumerRecord.class) {
			return one.getGeneric(1).toClass();
		}
		return ((one.toClass() == Message.class) ? one.getGeneric(0) : one).toClass();
	}

}
