package io.github.asyncapikafka.cluster;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.security.KeyStore;
import java.time.Instant;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.inspection.TopicState;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslBundleRegistry;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.kafka.core.ConsumerFactory;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * An application signs in with the certificate "old", and is given "new" while it runs.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@NeedsBroker
class RotatedKeysTests {

	private static final String PASSWORD = TestBroker.STORE_PASSWORD;

	@TempDir
	static Path stores;

	private static TestBroker broker;

	private final Scenario app = new Scenario(broker).billing();

	private final Path keys = stores.resolve(this.app.name("p12"));

	@BeforeAll
	static void startBroker() throws Exception {
		TestBroker.generateKey("old", stores.resolve("old"));
		TestBroker.generateKey("new", stores.resolve("new"));
		trust("old", "new");
		broker = TestBroker.builder()
			.tls()
			.property("ssl.client.auth", "required")
			.property("ssl.truststore.type", "PKCS12")
			.property("ssl.truststore.location", stores.resolve("trusted").toString())
			.property("ssl.truststore.password", PASSWORD)
			.property("authorizer.class.name", StandardAuthorizer.class.getName())
			.property("super.users", "User:ANONYMOUS;User:CN=new")
			.start();
		broker.grant("CN=old", ResourceType.GROUP, "*", AclOperation.ALL);
	}

	@AfterAll
	static void stopBroker() {
		broker.close();
	}

	@BeforeEach
	void useTheOldKey() throws Exception {
		Files.copy(stores.resolve("old"), this.keys);
		broker.grant("CN=old", ResourceType.TOPIC, "*", AclOperation.ALL);
	}

	@AfterEach
	void close() {
		this.app.close();
	}

	@Test
	void aRewrittenKeyStoreIsTakenUpOnceItCanBeRead() throws Exception {
		startWithKeyStore();
		Files.writeString(this.keys, "half written");
		assertWorks(2);
		Files.copy(stores.resolve("new"), this.keys, StandardCopyOption.REPLACE_EXISTING);
		restartWithoutTheOldRights();
		assertWorks(3);
	}

	@Test
	void aReloadedBundleIsTakenFromTheConsumerFactory() throws Exception {
		String bundle = "spring.ssl.bundle.jks.kafka.";
		this.app
			.with("spring.kafka.ssl.bundle=kafka", "spring.kafka.properties.ssl.truststore.type=",
					"spring.kafka.properties.ssl.truststore.location=",
					"spring.kafka.properties.ssl.truststore.password=", bundle + "keystore.location=file:" + this.keys,
					bundle + "keystore.password=" + PASSWORD, bundle + "truststore.password=" + PASSWORD,
					bundle + "truststore.location=file:" + broker.clientProperties().get("ssl.truststore.location"))
			.start(Billing.class);
		forward(1);
		SslBundles bundles = this.app.bean(SslBundles.class);
		ConsumerFactory<?, ?> consumers = this.app.bean(ConsumerFactory.class);
		bundles.addBundleUpdateHandler("kafka",
				(reloaded) -> consumers.updateConfigs(Map.of(SslBundle.class.getName(), reloaded)));
		this.app.bean(SslBundleRegistry.class)
			.updateBundle("kafka", SslBundle.of(
					SslStoreBundle.of(load("new"), PASSWORD, bundles.getBundle("kafka").getStores().getTrustStore()),
					SslBundleKey.NONE));
		restartWithoutTheOldRights();
		assertWorks(2);
	}

	@Test
	@Order(Integer.MAX_VALUE)
	void aChangeThatNothingShowsIsTakenUpAfterARefusedHandshake() throws Exception {
		startWithKeyStore();
		this.app.container("billing").stop();
		Path unnoticed = Files.copy(stores.resolve("new"), stores.resolve("unnoticed"));
		FileTime written = Files.getLastModifiedTime(this.keys);
		Files.move(Files.setLastModifiedTime(unnoticed, written), this.keys, StandardCopyOption.ATOMIC_MOVE);
		trust("new");
		broker.stop(0);
		broker.start(0);
		this.app.container("billing").start();
		assertWorks(2);
	}

	private void startWithKeyStore() {
		this.app
			.with("spring.kafka.ssl.key-store-type=PKCS12", "spring.kafka.ssl.key-store-location=file:" + this.keys,
					"spring.kafka.ssl.key-store-password=" + PASSWORD)
			.start(Billing.class);
		forward(1);
	}

	private void restartWithoutTheOldRights() {
		this.app.container("billing").stop();
		broker.revoke("CN=old", ResourceType.TOPIC, "*", AclOperation.ALL);
		this.app.container("billing").start();
	}

	private void assertWorks(int number) {
		Instant changed = Instant.now();
		ClusterStatus status = Scenario.eventually()
			.until(this.app.bean(ClusterMonitor.class)::status, (latest) -> latest.inspectedAt().isAfter(changed));
		assertThat(status.topics().values()).allMatch(TopicState::isPresent);
		forward(number);
	}

	private void forward(int number) {
		this.app.send("orders", "bad " + number);
		this.app.awaitCommitted("billing", number);
		assertThat(this.app.values("bill.dlq")).hasSize(number);
	}

	private static void trust(String... names) throws Exception {
		KeyStore trusted = KeyStore.getInstance("PKCS12");
		trusted.load(null, null);
		for (String name : List.of(names)) {
			trusted.setCertificateEntry(name, load(name).getCertificate(name));
		}
		try (OutputStream file = Files.newOutputStream(stores.resolve("trusted"))) {
			trusted.store(file, PASSWORD.toCharArray());
		}
	}

	private static KeyStore load(String name) throws Exception {
		return KeyStore.getInstance(stores.resolve(name).toFile(), PASSWORD.toCharArray());
	}

}
