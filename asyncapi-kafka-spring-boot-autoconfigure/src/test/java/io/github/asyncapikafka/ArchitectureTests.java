package io.github.asyncapikafka;

import java.util.stream.Stream;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.github.asyncapikafka.document.Documents;
import io.github.asyncapikafka.document.Node;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
	@CsvSource(delimiter = '|', textBlock = """
			document   | document
			topology   | topology document
			plan       | plan topology document
			inspection | inspection topology document
			migration  | migration inspection topology document
			cluster    | cluster migration inspection topology document
			retry      | retry topology document
			deadletter | deadletter retry cluster inspection topology document
			actuate    | actuate deadletter retry cluster inspection plan topology document
			""")
	void dataFlowsOneWay(String name, String allowed) {
		noClasses().that()
			.resideInAPackage(BASE + "." + name + "..")
			.should()
			.dependOnClassesThat(resideInAPackage(BASE + "..").and(resideOutsideOfPackages(packages(allowed))))
			.check(PRODUCT);
	}

	@Test
	void everyPackageIsAccountedFor() {
		classes().should()
			.resideInAnyPackage(packages(
					"document topology plan inspection migration cluster retry deadletter actuate autoconfigure"))
			.check(PRODUCT);
	}

	@Test
	void documentsAreReadOnlyForTheTopology() {
		noClasses().that()
			.resideOutsideOfPackages(packages("document topology autoconfigure"))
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
	void springKafkasRetryTopicsStayInOnePlace() {
		noClasses().that()
			.resideOutsideOfPackages(packages("retry deadletter autoconfigure"))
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
		return Stream.of(names.split(" ")).map((name) -> BASE + "." + name + "..").toArray(String[]::new);
	}

}
