package io.github.asyncapikafka;

import java.time.Clock;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.document.Node;
import org.apache.kafka.clients.consumer.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

class ArchitectureTests {

	private static final String BASE = "io.github.asyncapikafka";

	private static final JavaClasses PRODUCT = new ClassFileImporter()
		.withImportOption(new ImportOption.DoNotIncludeTests())
		.withImportOption((location) -> !location.contains("/asyncapikafka/testing/"))
		.importPackages(BASE);

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					document   | document
					topology   | topology schema document
					plan       | plan topology schema document
					inspection | inspection topology document
					migration  | migration inspection topology document
					connection | connection
					cluster    | cluster connection migration inspection timing topology document
					retry      | retry wire
					wire       | wire
					timing     | timing
					settle     | settle wire migration
					forward    | forward connection settle retry wire timing topology document
					consumer   | consumer forward settle retry wire timing topology document
					container  | container consumer forward settle retry wire timing topology document
					binding    | binding container consumer forward settle retry wire topology document
					journal    | journal wire inspection topology
					deadletter | deadletter journal binding consumer forward connection settle retry wire cluster inspection timing topology document
					actuate    | actuate endpoint flow deadletter binding settle forward retry timing cluster inspection plan topology document
					page       | page endpoint flow cluster inspection topology
					""")
	void dataFlowsOneWay(String name, String allowed) {
		noClasses().that()
			.resideInAnyPackage(packages(name))
			.should()
			.dependOnClassesThat(resideInAPackage(BASE + "..").and(resideOutsideOfPackages(packages(allowed))))
			.check(PRODUCT);
	}

	@Test
	void everyPackageIsAccountedFor() {
		classes().should()
			.resideInAnyPackage(
					packages("document topology plan inspection migration connection cluster retry wire timing "
							+ "settle forward consumer container binding journal deadletter actuate page schema endpoint flow autoconfigure"))
			.check(PRODUCT);
	}

	@Test
	void documentsAreReadOnlyForTheTopology() {
		noClasses().that()
			.resideOutsideOfPackages(packages("document topology schema autoconfigure"))
			.should()
			.dependOnClassesThat()
			.belongToAnyOf(Documents.class, Node.class)
			.check(PRODUCT);
	}

	@Test
	void theCoreKnowsNothingOfTheRuntime() {
		noClasses().that()
			.resideInAnyPackage(packages("document topology plan"))
			.should()
			.dependOnClassesThat()
			.resideInAnyPackage("org.springframework.boot..", "org.springframework.context..",
					"org.springframework.kafka..")
			.check(PRODUCT);
	}

	@Test
	void settlingHasNoSpringNoThreadAndNoClock() {
		noClasses().that()
			.resideInAnyPackage(packages("settle wire"))
			.should()
			.dependOnClassesThat(resideInAPackage("org.springframework..")
				.or(belongToAnyOf(Thread.class, Executor.class, System.class, Clock.class, Consumer.class)))
			.check(PRODUCT);
	}

	@Test
	void springKafkasRetryTopicsStayInOnePlace() {
		noClasses().that()
			.resideOutsideOfPackages(packages("retry forward consumer binding autoconfigure"))
			.should()
			.dependOnClassesThat()
			.resideInAPackage("org.springframework.kafka.retrytopic..")
			.check(PRODUCT);
	}

	@Test
	void jackson2IsNotUsed() {
		// Jackson 3 keeps its annotations in the old package.
		noClasses().should()
			.dependOnClassesThat(resideInAPackage("com.fasterxml.jackson..")
				.and(resideOutsideOfPackages("com.fasterxml.jackson.annotation..")))
			.check(PRODUCT);
	}

	private static String[] packages(String names) {
		return Stream.of(names.split(" "))
			.flatMap((name) -> Stream.of(BASE + "." + name + "..", BASE + ".internal." + name + ".."))
			.toArray(String[]::new);
	}

}
