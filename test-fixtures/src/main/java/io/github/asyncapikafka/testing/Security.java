package io.github.asyncapikafka.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

import org.springframework.util.Assert;

/**
 * How the client listener is secured, seen from the broker and from a client.
 *
 * @param users the SASL/PLAIN users; none turns SASL and the authorizer off
 * @param tls whether connections are encrypted
 * @param keyStore where the broker's self-signed certificate is kept
 */
record Security(List<String> users, boolean tls, Path keyStore) {

	private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

	String protocol() {
		return (this.users.isEmpty() ? "" : "SASL_") + (this.tls ? "SSL" : "PLAINTEXT");
	}

	Map<String, String> server() throws IOException, InterruptedException {
		Map<String, String> properties = new HashMap<>();
		if (!this.users.isEmpty()) {
			properties.put("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
			properties.put("super.users", "User:ANONYMOUS");
			properties.put("sasl.enabled.mechanisms", "PLAIN");
			properties.put("listener.name.client.plain.sasl.jaas.config",
					this.users.stream()
						.map((user) -> "user_%s=\"%s-secret\"".formatted(user, user))
						.collect(Collectors.joining(" ", PLAIN, ";")));
		}
		if (this.tls) {
			generateKey("broker", this.keyStore);
			properties.put("ssl.keystore.type", "PKCS12");
			properties.put("ssl.keystore.location", this.keyStore.toString());
			properties.put("ssl.keystore.password", TestBroker.STORE_PASSWORD);
		}
		return properties;
	}

	Map<String, Object> client(String user) {
		Map<String, Object> properties = new HashMap<>();
		properties.put("security.protocol", protocol());
		if (!this.users.isEmpty()) {
			properties.put("sasl.mechanism", "PLAIN");
			properties.put("sasl.jaas.config", PLAIN + "username=\"%s\" password=\"%s-secret\";".formatted(user, user));
		}
		if (this.tls) {
			properties.put("ssl.truststore.type", "PKCS12");
			properties.put("ssl.truststore.location", this.keyStore.toString());
			properties.put("ssl.truststore.password", TestBroker.STORE_PASSWORD);
		}
		return properties;
	}

	static void generateKey(String name, Path keyStore) throws IOException, InterruptedException {
		Process keytool = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
				"-genkeypair", "-alias", name, "-keyalg", "EC", "-dname", "CN=" + name, "-ext", "SAN=ip:127.0.0.1",
				"-validity", "2", "-keystore", keyStore.toString(), "-storepass", TestBroker.STORE_PASSWORD)
			.redirectErrorStream(true)
			.start();
		String output = new String(keytool.getInputStream().readAllBytes());
		Assert.state(keytool.waitFor() == 0, () -> "keytool failed: " + output);
	}

}
