package io.github.asyncapikafka.internal.guard;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.Supplier;

import io.github.asyncapikafka.cluster.ExternalTopicDeclaredException;
import io.github.asyncapikafka.internal.topology.TopicNames;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.clients.admin.NewTopic;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.support.TopicForRetryable;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Keeps {@link KafkaAdmin} from creating or expanding an external topic on behalf of the
 * application's own {@link NewTopic} beans.
 */
public final class NewTopicGuard implements BeanPostProcessor, PriorityOrdered {

	/** What comes before an owned topic's name in that of its bean. */
	public static final String BEAN_PREFIX = "asyncApiTopic.";

	/** KafkaAdmin has no public way to add to the application's own predicate. */
	private static final Method CURRENT_PREDICATE = Objects
		.requireNonNull(ReflectionUtils.findMethod(KafkaAdmin.class, "getCreateOrModifyTopic"));

	private final Supplier<Map<String, Topic>> topics;

	/** The topics whose beans the startup check acts on, whoever has defined them. */
	private final Set<String> checked = ConcurrentHashMap.newKeySet();

	private final List<KafkaAdmin> admins = new CopyOnWriteArrayList<>();

	public NewTopicGuard(Supplier<Topology> topology) {
		this.topics = SingletonSupplier.of(() -> TopicNames.index(topology.get()));
		ReflectionUtils.makeAccessible(CURRENT_PREDICATE);
	}

	@Override
	public int getOrder() {
		// Being PriorityOrdered, the guard is in place before other post-processors can
		// need the KafkaAdmin
		return LOWEST_PRECEDENCE;
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String beanName) {
		if (bean instanceof NewTopic topic) {
			refuseExternal(topic, "Bean '" + beanName + "'");
			if (beanName.startsWith(BEAN_PREFIX)
					&& this.topics.get().containsKey(beanName.substring(BEAN_PREFIX.length()))) {
				this.checked.add(topic.name());
			}
		}
		if (bean instanceof KafkaAdmin admin) {
			this.admins.add(admin);
		}
		// Any bean may have set a predicate of its own while it was initialized.
		this.admins.forEach(this::guard);
		return bean;
	}

	@SuppressWarnings("unchecked")
	private void guard(KafkaAdmin admin) {
		Predicate<NewTopic> current = (Predicate<NewTopic>) ReflectionUtils.invokeMethod(CURRENT_PREDICATE, admin);
		if (current != null && !(current instanceof Guarded)) {
			admin.setCreateOrModifyTopic(new Guarded(this, current));
		}
	}

	private void refuseExternal(NewTopic declared, String declaration) {
		Topic topic = this.topics.get().get(declared.name());
		if (topic != null && !topic.isOwned()) {
			throw new ExternalTopicDeclaredException(topic, declaration);
		}
	}

	private record Guarded(NewTopicGuard guard, Predicate<NewTopic> delegate) implements Predicate<NewTopic> {

		@Override
		public boolean test(NewTopic topic) {
			// @RetryableTopic declares its main topic unasked. As with any NewTopic bean,
			// the document's description takes its place.
			if (topic instanceof TopicForRetryable && this.guard.topics.get().containsKey(topic.name())) {
				return false;
			}
			this.guard.refuseExternal(topic, "A NewTopic of the application");
			return !this.guard.checked.contains(topic.name()) && this.delegate.test(topic);
		}

	}

}
