package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.List;

import io.github.asyncapikafka.inspection.Inspection;
import io.github.asyncapikafka.inspection.Inspector;
import io.github.asyncapikafka.inspection.UsedTopic;

/**
 * The application's topics on one cluster.
 *
 * @param admin the way to the cluster
 * @param topics the topics that the application owns or uses
 * @param createTopics whether missing owned topics are created
 */
record Cluster(ClusterAdmin admin, List<UsedTopic> topics, boolean createTopics) {

	Inspection inspect(Inspection known, Duration timeout) {
		return new Inspector(this.admin.get(), this.topics).inspect(known, timeout);
	}

}
