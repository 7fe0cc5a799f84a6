package io.github.asyncapikafka;

import java.util.stream.Stream;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;

/**
 * The compiled classes of the library's modules.
 */
final class Library {

	static final String BASE = "io.github.asyncapikafka";

	static final JavaClasses CLASSES = new ClassFileImporter().withImportOption(new ImportOption.DoNotIncludeTests())
		.withImportOption((location) -> !location.contains("/asyncapikafka/testing/"))
		.importPackages(BASE);

	private Library() {
	}

	/** Return a class's module, whether it was read from a jar or from a folder. */
	static String module(JavaClass type) {
		return type.getSource().orElseThrow().getUri().toString().replaceFirst(".*/(asyncapi-kafka(-[a-z]+)+).*", "$1");
	}

	/** Return a class's package, without the part that all have in common. */
	static String shortPackage(JavaClass type) {
		return type.getPackageName().substring(BASE.length() + 1);
	}

	static JavaClass outermost(JavaClass type) {
		return type.getEnclosingClass().map(Library::outermost).orElse(type);
	}

	static Stream<JavaClass> topLevelTypes() {
		return CLASSES.stream()
			.filter((type) -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"));
	}

}
