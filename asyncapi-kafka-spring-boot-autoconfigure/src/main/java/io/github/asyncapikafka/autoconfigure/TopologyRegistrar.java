package io.github.asyncapikafka.autoconfigure;

import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.topology.PayloadChecks;
import io.github.asyncapikafka.topology.Topology;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.BeanRegistrar;
import org.springframework.beans.factory.BeanRegistry;
import org.springframework.core.env.Environment;

/**
 * Registers the {@link Topology} and the beans that follow from it. A registrar runs
 * again in an application that was processed ahead of time, so these follow its runtime
 * properties.
 */
final class TopologyRegistrar implements BeanRegistrar {

	static final String TOPOLOGY_BEAN_NAME = "asyncApiTopology";

	private static final Log logger = LogFactory.getLog(TopologyRegistrar.class);

	@Override
	public void register(BeanRegistry registry, Environment environment) {
		TopologyLoader loader = new TopologyLoader(environment);
		Documents documents = Documents.open(loader.properties().getLocations());
		Topology topology = loader.load(documents);
		PayloadChecks payloads = loader.payloadChecks(documents, topology);
		documents.problems().warnings().forEach(logger::warn);
		topology.skipped()
			.forEach((skipped) -> logger
				.warn("Skipping the channel " + Text.quote(skipped.channel()) + ". " + skipped.reason()));
		registry.registerBean(TOPOLOGY_BEAN_NAME, Topology.class, (spec) -> spec.supplier((context) -> topology));
		registry.registerBean("asyncApiPayloadChecks", PayloadChecks.class,
				(spec) -> spec.infrastructure().supplier((context) -> payloads));
		registry.registerBean("asyncApiTopologyBeans", TopologyBeans.class,
				(spec) -> spec.infrastructure().supplier((context) -> new TopologyBeans(topology, environment)));
	}

}
