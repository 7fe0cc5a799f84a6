package io.github.asyncapikafka.page;

import java.io.IOException;

import org.junit.jupiter.api.Test;

import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

import static org.assertj.core.api.Assertions.assertThat;

class PageConfigurationTests {

	@Test
	void everyFileOfThePageIsInANativeImage() throws IOException {
		RuntimeHints hints = new RuntimeHints();
		new PageConfiguration.Hints().registerHints(hints, null);
		assertThat(new PathMatchingResourcePatternResolver().getResources("classpath*:" + Page.RESOURCES + "*"))
			.extracting((file) -> Page.RESOURCES + file.getFilename())
			.filteredOn((path) -> !path.endsWith(".class"))
			.contains(Page.RESOURCES + "page.html")
			.allMatch((path) -> RuntimeHintsPredicates.resource().forResource(path).test(hints));
	}

}
