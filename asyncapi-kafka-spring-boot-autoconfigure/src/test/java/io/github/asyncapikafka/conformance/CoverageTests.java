package io.github.asyncapikafka.conformance;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.container.ContainerSettings;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Holds the suite to the list of properties that a bound container honours.
 */
class CoverageTests {

	@Test
	void everyHonouredPropertyHasAScenario() {
		Set<String> covered = ReflectionSupport
			.streamAllClassesInPackage(getClass().getPackageName(),
					(type) -> type.isAnnotationPresent(Conformance.class), (name) -> true)
			.flatMap((type) -> Stream.of(type.getDeclaredMethods()))
			.filter((method) -> method.isAnnotationPresent(Test.class) && method.isAnnotationPresent(Covers.class))
			.flatMap((method) -> Stream.of(method.getAnnotation(Covers.class).value()))
			.collect(Collectors.toSet());
		assertThat(covered).containsExactlyInAnyOrderElementsOf(ContainerSettings.honoured());
	}

}
