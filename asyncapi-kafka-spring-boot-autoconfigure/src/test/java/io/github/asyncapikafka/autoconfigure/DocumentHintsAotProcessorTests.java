package io.github.asyncapikafka.autoconfigure;

import org.junit.jupiter.api.Test;

import org.springframework.aot.generate.GenerationContext;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.beans.factory.aot.AotServices;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.BDDMockito.given;
import static org.mockito.Mockito.mock;

class DocumentHintsAotProcessorTests {

	private final DocumentHintsAotProcessor processor = new DocumentHintsAotProcessor();

	@Test
	void theDocumentAndTheFilesItRefersToHaveHints() {
		RuntimeHints hints = new RuntimeHints();
		GenerationContext generation = mock();
		given(generation.getRuntimeHints()).willReturn(hints);
		new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(AsyncApiKafkaAutoConfiguration.class))
			.withPropertyValues("asyncapi.kafka.locations=classpath:documents/billing.yml")
			.run((context) -> this.processor.processAheadOfTime(context.getBeanFactory()).applyTo(generation, mock()));
		assertThat(hints).matches(RuntimeHintsPredicates.resource().forResource("documents/billing.yml"))
			.matches(RuntimeHintsPredicates.resource().forResource("documents/shared/plans.yml"));
	}

	@Test
	void itIsRegisteredButAddsNothingWithoutATopology() {
		assertThat(AotServices.factories().load(BeanFactoryInitializationAotProcessor.class))
			.hasAtLeastOneElementOfType(DocumentHintsAotProcessor.class);
		new ApplicationContextRunner()
			.run((context) -> assertThat(this.processor.processAheadOfTime(context.getBeanFactory())).isNull());
	}

}
