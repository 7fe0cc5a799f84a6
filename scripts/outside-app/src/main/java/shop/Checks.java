package shop;

import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;

import javax.management.ObjectName;

import io.github.asyncapikafka.deadletter.DeadLetters;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;

import org.springframework.aot.AotDetector;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaTemplate;

/**
 * What the starter must do for {@link Billing}.
 */
final class Checks {

	private final ApplicationContext context;

	private final Environment environment;

	private final String run;

	Checks(ApplicationContext context) {
		this.context = context;
		this.environment = context.getEnvironment();
		this.run = this.environment.getRequiredProperty("run");
	}

	void run() throws Exception {
		checkRetriesAndDeadLetters();
		String variant = this.environment.getRequiredProperty("variant");
		expect("generated code", AotDetector.useGeneratedArtifacts(), variant.contains("aot"));
		expect("a web server", this.environment.containsProperty("local.server.port"), variant.contains("web"));
		expect("a health indicator", this.context.containsBean("asyncapiHealthIndicator"), variant.contains("actuator"));
		if (variant.contains("actuator")) {
			expect("health over JMX", jmx("Health", "health").get("status"), "UP");
		}
		if (variant.contains("actuator") && variant.contains("web")) {
			expectIn("health/asyncapi", "\"UP\"");
			expectIn("asyncapi", this.run + ".billing.dlq");
			expectIn("deadletters/billOrder", "Cannot bill");
			expectIn("metrics", "dead.lettered");
		}
	}

	@SuppressWarnings("unchecked")
	private void checkRetriesAndDeadLetters() {
		KafkaTemplate<String, String> template = this.context.getBean(KafkaTemplate.class);
		ConsumerFactory<String, String> consumers = this.context.getBean(ConsumerFactory.class);
		expect("partitions", template.partitionsFor(this.run + ".orders").size(), 2);
		List.of("good", "flaky", "bad").forEach((order) -> template.send(this.run + ".orders", "key", order).join());
		try (Consumer<String, String> consumer = consumers.createConsumer()) {
			consumer.assign(List.of(new TopicPartition(this.run + ".billing.dlq", 0)));
			expect("the dead letter", consumer.poll(Duration.ofSeconds(60)).iterator().next().value(), "bad");
		}
		expect("listed dead letters", this.context.getBean(DeadLetters.class).list("billOrder", 9, null).records().size(), 1);
		expect("calls", Billing.calls, List.of("good", "flaky", "bad", "flaky", "bad", "bad"));
	}

	private static Map<?, ?> jmx(String endpoint, String operation) throws Exception {
		ObjectName name = new ObjectName("org.springframework.boot:type=Endpoint,name=" + endpoint);
		return (Map<?, ?>) ManagementFactory.getPlatformMBeanServer()
			.invoke(name, operation, new Object[0], new String[0]);
	}

	private void expectIn(String endpoint, String text) throws Exception {
		URI uri = URI.create(this.environment.resolvePlaceholders("http://127.0.0.1:${local.server.port}/actuator/"));
		try (InputStream in = uri.resolve(endpoint).toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
			String body = new String(in.readAllBytes(), StandardCharsets.UTF_8);
			expect(text + " in " + body, body.contains(text), true);
		}
	}

	private static void expect(String what, Object actual, Object expected) {
		if (!expected.equals(actual)) {
			throw new AssertionError(what + ": expected " + expected + ", but found " + actual);
		}
	}

}
