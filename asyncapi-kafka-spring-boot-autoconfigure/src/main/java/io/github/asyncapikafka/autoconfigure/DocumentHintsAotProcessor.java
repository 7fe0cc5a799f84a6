package io.github.asyncapikafka.autoconfigure;

import io.github.asyncapikafka.inspection.Drift;
import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.plan.Plan;
import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ResourceHints;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;

/**
 * Puts the documents, and the files that the topology and the payload checks need through
 * {@code $ref}, into a native image.
 */
class DocumentHintsAotProcessor implements BeanFactoryInitializationAotProcessor {

	@Override
	public @Nullable BeanFactoryInitializationAotContribution processAheadOfTime(
			ConfigurableListableBeanFactory beanFactory) {
		if (!beanFactory.containsBeanDefinition(TopologyRegistrar.TOPOLOGY_BEAN_NAME)) {
			return null;
		}
		TopologyLoader loader = new TopologyLoader(beanFactory.getBean(Environment.class));
		Documents documents = Documents.open(loader.properties().getLocations());
		loader.payloadChecks(documents, loader.load(documents));
		return (generation, code) -> {
			ResourceHints resources = generation.getRuntimeHints().resources();
			documents.classpathResources().forEach(resources::registerPattern);
			new BindingReflectionHintsRegistrar().registerReflectionHints(generation.getRuntimeHints().reflection(),
					Plan.class, Drift.class);
		};
	}

}
