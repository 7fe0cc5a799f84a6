package io.github.asyncapikafka.autoconfigure;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Stream;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.github.asyncapikafka.cluster.Shop;
import io.github.asyncapikafka.internal.consumer.DelegatingConsumer;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.consumer.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.javapoet.ClassName;
import org.springframework.http.HttpStatusCode;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.web.client.RestClientResponseException;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The hints of an application that is processed ahead of time.
 */
class ReflectionHintsTests {

	private static final RuntimeHints hints = new RuntimeHints();

	@BeforeAll
	static void processAheadOfTime() throws Exception {
		try (var context = new AnnotationConfigApplicationContext()) {
			TestPropertyValues.of(new Shop().errorTopics(Shop.OWNED_CHAIN).properties())
				.and("spring.kafka.bootstrap-servers=" + TestBroker.unusedAddress())
				.applyTo(context);
			context.register(Application.class);
			new ApplicationContextAotGenerator().processAheadOfTime(context, generation());
		}
	}

	/** The type of the first argument has another name in Spring Framework 7.1. */
	private static DefaultGenerationContext generation() throws Exception {
		Constructor<?> constructor = Stream.of(DefaultGenerationContext.class.getConstructors())
			.filter((each) -> each.getParameterCount() == 3)
			.findFirst()
			.orElseThrow();
		Object names = constructor.getParameterTypes()[0].getConstructor(ClassName.class)
			.newInstance(ClassName.get(Application.class));
		return (DefaultGenerationContext) constructor.newInstance(names, new InMemoryGeneratedFiles(), hints);
	}

	@Test
	void everyMemberThatTheStarterLooksUpHasOne() throws Exception {
		List<Field> constants = new ClassFileImporter().withImportOption(new ImportOption.DoNotIncludeTests())
			.importPackages("io.github.asyncapikafka")
			.stream()
			.flatMap((type) -> type.getFields().stream())
			.filter((field) -> field.getRawType().isAssignableTo(Member.class))
			.map(JavaField::reflect)
			.filter((field) -> Modifier.isStatic(field.getModifiers()))
			.toList();
		assertThat(constants).isNotEmpty();
		for (Field constant : constants) {
			constant.setAccessible(true);
			Object member = constant.get(null);
			assertThat(hints).as(member.toString())
				.matches((member instanceof Method method)
						? RuntimeHintsPredicates.reflection().onMethodInvocation(method)
						: RuntimeHintsPredicates.reflection().onFieldAccess((Field) member));
		}
		assertThat(hints).matches(RuntimeHintsPredicates.proxies().forInterfaces(Consumer.class));
		assertThat(hints).matches(RuntimeHintsPredicates.reflection().onMethodInvocation(Consumer.class, "assignment"));
	}

	@Test
	void everyMethodThatAConsumersProxyCallsHasOne() {
		Stream<Class<?>> types = new ClassFileImporter().withImportOption(new ImportOption.DoNotIncludeTests())
			.importPackages("io.github.asyncapikafka")
			.get(DelegatingConsumer.class)
			.getAllSubclasses()
			.stream()
			.map(JavaClass::reflect);
		assertThat(Stream.concat(Stream.of(Consumer.class, DelegatingConsumer.class), types)
			.flatMap((type) -> Stream.of(type.getDeclaredMethods()))
			.filter((method) -> Modifier.isPublic(method.getModifiers()))).isNotEmpty()
			.allMatch((method) -> RuntimeHintsPredicates.reflection().onMethodInvocation(method).test(hints));
	}

	@Test
	void aDeadLetterHandlerAndNestedPropertiesHaveOne() {
		assertThat(hints).matches(RuntimeHintsPredicates.reflection().onMethodInvocation(Application.class, "dead"))
			.matches(RuntimeHintsPredicates.reflection().onMethodInvocation(OperationDefaults.Outage.class, "setAfter"))
			.matches(RuntimeHintsPredicates.reflection()
				.onMethodInvocation(AsyncApiKafkaProperties.Operation.class, "setGroupId"));
	}

	@Test
	void whatIsReadFromAClientsExceptionHasOne() {
		assertThat(hints)
			.matches(RuntimeHintsPredicates.reflection()
				.onMethodInvocation(RestClientResponseException.class, "getResponseHeaders"))
			.matches(RuntimeHintsPredicates.reflection().onMethodInvocation(HttpStatusCode.class, "value"));
	}

	@Test
	void everyFileOfThePageHasOne() throws Exception {
		String folder = "io/github/asyncapikafka/internal/page/";
		Resource[] files = new PathMatchingResourcePatternResolver().getResources("classpath*:" + folder + "*.*");
		assertThat(files).extracting(Resource::getFilename)
			.filteredOn((name) -> !name.endsWith(".class"))
			.contains("page.html")
			.allMatch((name) -> RuntimeHintsPredicates.resource().forResource(folder + name).test(hints));
	}

	@EnableAutoConfiguration
	static class Application {

		@DltHandler
		void dead(String order) {
		}

	}

}
