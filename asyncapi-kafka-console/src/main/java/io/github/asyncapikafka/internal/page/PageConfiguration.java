package io.github.asyncapikafka.internal.page;

import io.github.asyncapikafka.cluster.ClusterMonitor;
import io.github.asyncapikafka.internal.endpoint.DeadLettersEndpoint;
import io.github.asyncapikafka.internal.flow.Flows;
import io.github.asyncapikafka.topology.Topology;

import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointProperties;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.endpoint.web.WebEndpointsSupplier;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/**
 * Adds the page to whichever context serves Actuator's endpoints.
 */
@ManagementContextConfiguration(proxyBeanMethods = false)
@ConditionalOnBean({ DeadLettersEndpoint.class, WebEndpointsSupplier.class, Flows.class, ClusterMonitor.class })
public final class PageConfiguration {

	@Bean
	Page asyncApiPage(WebEndpointsSupplier endpoints, WebEndpointProperties web, Environment environment,
			Topology topology, Flows flows, ClusterMonitor monitor) {
		return new Page(endpoints, web.getBasePath(),
				new Overview(environment.getProperty("spring.application.name", ""), topology, flows, monitor));
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
	@ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
	static class ServletConfiguration {

		@Bean
		ServletPageMapping asyncApiPageMapping(Page page) {
			return new ServletPageMapping(page);
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
	static class ReactiveConfiguration {

		@Bean
		ReactivePageMapping asyncApiPageMapping(Page page) {
			return new ReactivePageMapping(page);
		}

	}

}
