package io.github.asyncapikafka.cluster;

import java.util.List;

import io.github.asyncapikafka.internal.inspection.Finding;

/**
 * Thrown when topics that the application needs, and may not create, do not exist.
 *
 * @since 0.1.0
 */
public final class MissingTopicsException extends StartupCheckException {

	MissingTopicsException(List<Finding> findings, boolean someOwned) {
		super("These Kafka topics do not exist and must be provisioned before the application can start:", findings,
				"Check that spring.kafka.bootstrap-servers names the right cluster. "
						+ (someOwned ? "Owned topics are not created while spring.kafka.admin.auto-create is false. "
								: "A topic that is this application's to create needs 'x-ownership: owned'. ")
						+ "On a throwaway broker, importing ExternalTopicProvisioner creates the external ones. "
						+ "Otherwise have the topics' owner create them:");
	}

}
