package io.github.asyncapikafka.internal.forward;

import java.util.List;

import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;

/**
 * The forwarder connects as the application does, on a broker with SASL, ACLs and TLS.
 */
@NeedsBroker
class ForwardingConnectionTests {

	private static TestBroker broker;

	private final Scenario app = new Scenario(broker).errorTopics("{ x-ownership: external }")
		.channel("orders", "{}")
		.billing();

	@BeforeAll
	static void startBroker() {
		broker = TestBroker.builder().sasl("billing").tls().start();
	}

	@AfterAll
	static void stopBroker() {
		broker.close();
	}

	@BeforeEach
	void provision() {
		broker.createTopics(this.app.name("orders"), this.app.name("bill.dlq"));
		broker.grant("billing", ResourceType.TOPIC, this.app.name("orders"), AclOperation.READ);
		broker.grant("billing", ResourceType.GROUP, this.app.name("billing"), AclOperation.READ);
		broker.grant("billing", ResourceType.TOPIC, this.app.name("bill.dlq"), AclOperation.WRITE,
				AclOperation.DESCRIBE);
		this.app.with(broker.springProperties("billing"));
	}

	@AfterEach
	void close() {
		this.app.close();
	}

	@Test
	void revokedWriteHoldsTheCommitUntilItIsGrantedAgain() {
		this.app.start(Billing.class);
		broker.revoke("billing", ResourceType.TOPIC, this.app.name("bill.dlq"), AclOperation.WRITE);
		this.app.send("orders", "good", "bad", "good too");
		FailingForwardTests.awaitProblem(this.app, "Write on the topic is denied");
		this.app.awaitCommitted("billing", 1);
		broker.grant("billing", ResourceType.TOPIC, this.app.name("bill.dlq"), AclOperation.WRITE);
		FailingForwardTests.assertRecovers(this.app, 3, "good", "bad", "good too");
	}

	@Test
	void sslBundleIsUsed() {
		withBundleInPlaceOfTrustStore().with("spring.kafka.ssl.bundle=kafka").start(Billing.class);
		this.app.send("orders", "bad");
		FailingForwardTests.assertRecovers(this.app, 1, "bad");
	}

	@Test
	void connectionDetailsAreUsed() {
		withBundleInPlaceOfTrustStore()
			.with("spring.kafka.bootstrap-servers=" + TestBroker.unusedAddress(),
					"spring.kafka.properties.security.protocol=")
			.start(Billing.class, Details.class);
		this.app.send("orders", "bad");
		FailingForwardTests.assertRecovers(this.app, 1, "bad");
	}

	private Scenario withBundleInPlaceOfTrustStore() {
		return this.app.with("spring.kafka.properties.ssl.truststore.type=",
				"spring.kafka.properties.ssl.truststore.location=", "spring.kafka.properties.ssl.truststore.password=",
				"spring.ssl.bundle.jks.kafka.truststore.type=PKCS12",
				"spring.ssl.bundle.jks.kafka.truststore.password=" + TestBroker.STORE_PASSWORD,
				"spring.ssl.bundle.jks.kafka.truststore.location=file:"
						+ broker.clientProperties("billing").get("ssl.truststore.location"));
	}

	record Details(SslBundles bundles) implements KafkaConnectionDetails {

		@Override
		public List<String> getBootstrapServers() {
			return List.of(broker.bootstrapServers());
		}

		@Override
		public SslBundle getSslBundle() {
			return this.bundles.getBundle("kafka");
		}

		@Override
		public String getSecurityProtocol() {
			return "SASL_SSL";
		}

	}

}
