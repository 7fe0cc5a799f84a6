package io.github.asyncapikafka.autoconfigure;

import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.context.event.ApplicationStartingEvent;
import org.springframework.context.ApplicationListener;

/**
 * Stops an application on an older Spring Boot before any class is found missing. It may
 * use only what Spring Boot 3 has too.
 */
class BootVersionCheck implements ApplicationListener<ApplicationStartingEvent> {

	@Override
	public void onApplicationEvent(ApplicationStartingEvent event) {
		check(SpringBootVersion.getVersion());
	}

	static void check(String version) {
		if (version.matches("[23]\\..*")) {
			throw new IllegalStateException(
					"Needs Spring Boot 4: asyncapi-kafka-spring-boot-starter cannot run on Spring Boot " + version
							+ ". Upgrade the application, or remove the starter.");
		}
	}

}
