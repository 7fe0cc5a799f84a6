package io.github.asyncapikafka;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import io.github.asyncapikafka.internal.consumer.DelegatingConsumer;
import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.timing.Ticker;
import org.apache.kafka.clients.consumer.Consumer;
import org.junit.jupiter.api.Test;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static io.github.asyncapikafka.Library.BASE;
import static io.github.asyncapikafka.Library.CLASSES;
import static org.assertj.core.api.Assertions.assertThat;

class ArchitectureTests {

	/**
	 * Each module with its packages, from the bottom up. A class may use only its own
	 * package and those before it. A class that is named here has a place of its own.
	 */
	private static final String LAYERS = """
			model: internal.document topology plan internal.schema internal.validation internal.topology internal.plan
			cluster: internal.timing internal.connection Finding inspection internal.inspection StartupCheckException RetryHandoverException internal.migration cluster internal.guard
			consumer: internal.wire retry internal.position internal.settle internal.forward internal.consumer internal.call internal.container internal.binding
			console: deadletter internal.client internal.journal internal.decoding internal.index internal.action internal.steering internal.flow Steering DeadLetterRuntime DeadLetters internal.endpoint internal.page
			spring-boot-autoconfigure: actuate internal.monitoring internal.firstdocument autoconfigure
			""";

	/** The layers in their order, each as {@code <module> <package or class>}. */
	private static final List<String> ORDER = LAYERS.lines()
		.map((line) -> line.split(":? +"))
		.flatMap((words) -> Stream.of(words).skip(1).map((layer) -> "asyncapi-kafka-" + words[0] + " " + layer))
		.toList();

	@Test
	void everyPackageIsInItsOneModule() {
		assertThat(CLASSES.stream().map(ArchitectureTests::layer).distinct())
			.containsExactlyInAnyOrderElementsOf(ORDER);
		assertThat(ORDER).extracting((layer) -> layer.split(" ")[1]).doesNotHaveDuplicates();
	}

	@Test
	void dependenciesPointDownwards() {
		assertThat(CLASSES.stream()
			.flatMap((type) -> type.getDirectDependenciesFromSelf().stream())
			.filter(ArchitectureTests::pointsUpwards)
			.map(Dependency::getDescription)).isEmpty();
	}

	@Test
	void noTwoTypesShareAName() {
		assertThat(Library.topLevelTypes().map(JavaClass::getSimpleName)).doesNotHaveDuplicates();
	}

	@Test
	void documentsAreReadOnlyForTheTopology() {
		noClasses().that()
			.resideOutsideOfPackages(
					packages("internal.document internal.topology internal.schema internal.validation autoconfigure"))
			.should()
			.dependOnClassesThat()
			.belongToAnyOf(Documents.class, Node.class)
			.check(CLASSES);
	}

	@Test
	void theModelHasNoKafkaClientAndNoApplicationContext() {
		noClasses().that(describe("are in the model", (JavaClass type) -> Library.module(type).endsWith("-model")))
			.should()
			.dependOnClassesThat()
			.resideInAnyPackage("org.apache.kafka..", "org.springframework.kafka..", "org.springframework.boot..",
					"org.springframework.context..")
			.check(CLASSES);
	}

	@Test
	void settlingHasNoSpringNoThreadAndNoClock() {
		noClasses().that()
			.resideInAnyPackage(packages("internal.settle internal.position internal.wire"))
			.should()
			.dependOnClassesThat(resideInAPackage("org.springframework..")
				.or(belongToAnyOf(Thread.class, Executor.class, System.class, Clock.class, Consumer.class))
				.or(resideInAPackage(BASE + "..").and(resideOutsideOfPackages(packages(
						"internal.settle internal.position internal.wire retry internal.migration internal.timing")))))
			.orShould()
			.callMethod(Instant.class, "now")
			.orShould()
			.accessField(Ticker.class, "SYSTEM")
			.check(CLASSES);
	}

	@Test
	void consumersWaitByAClockThatNeverSteps() {
		noClasses()
			.that(describe("are in the consumer", (JavaClass type) -> Library.module(type).endsWith("-consumer")))
			.should()
			.callMethod(System.class, "currentTimeMillis")
			.check(CLASSES);
	}

	@Test
	void springKafkasRetryTopicsStayInOnePlace() {
		noClasses().that()
			.resideOutsideOfPackages(packages(
					"retry internal.forward internal.consumer internal.call internal.binding internal.firstdocument autoconfigure"))
			.should()
			.dependOnClassesThat()
			.resideInAPackage("org.springframework.kafka.retrytopic..")
			.check(CLASSES);
	}

	/** The compiler cannot check this, since a proxy calls those methods. */
	@Test
	void aChangedMethodOfAConsumerIsOneOfKafkas() {
		List<Method> changes = CLASSES.stream()
			.filter((type) -> type.isAssignableTo(DelegatingConsumer.class)
					&& !type.isEquivalentTo(DelegatingConsumer.class))
			.flatMap((type) -> Stream.of(type.reflect().getDeclaredMethods()))
			.filter((method) -> Modifier.isPublic(method.getModifiers()))
			.filter((method) -> !List.of("loop", "admit").contains(method.getName()))
			.toList();
		assertThat(changes).isNotEmpty()
			.allSatisfy((method) -> assertThat(
					Consumer.class.getMethod(method.getName(), method.getParameterTypes()).getReturnType())
				.isEqualTo(method.getReturnType()));
	}

	@Test
	void onlyValidationNeedsTheOptionalValidator() {
		noClasses().that()
			.resideOutsideOfPackages(packages("internal.validation"))
			.should()
			.dependOnClassesThat()
			.resideInAPackage("com.networknt..")
			.check(CLASSES);
	}

	@Test
	void jackson2IsNotUsed() {
		// Jackson 3 keeps its annotations in the old package.
		noClasses().should()
			.dependOnClassesThat(resideInAPackage("com.fasterxml.jackson..")
				.and(resideOutsideOfPackages("com.fasterxml.jackson.annotation..")))
			.check(CLASSES);
	}

	private static boolean pointsUpwards(Dependency dependency) {
		JavaClass target = dependency.getTargetClass().getBaseComponentType();
		return target.getPackageName().startsWith(BASE)
				&& ORDER.indexOf(layer(target)) > ORDER.indexOf(layer(dependency.getOriginClass()));
	}

	private static String layer(JavaClass type) {
		String own = Library.module(type) + " " + Library.outermost(type).getSimpleName();
		return ORDER.contains(own) ? own : Library.module(type) + " " + Library.shortPackage(type);
	}

	private static String[] packages(String names) {
		return Stream.of(names.split(" ")).map((name) -> BASE + "." + name + "..").toArray(String[]::new);
	}

}
