package io.github.asyncapikafka.inspection;

import io.github.asyncapikafka.internal.inspection.Finding;
import org.jspecify.annotations.Nullable;

/**
 * A difference between the document and an existing topic.
 *
 * @param topic the topic's name
 * @param setting {@code partitions}, {@code replicas} or a configuration key
 * @param declared the document's value
 * @param actual the cluster's value, or {@value #UNKNOWN} when the client cannot read it
 * @param fix the command that mends it, or {@code null} when none does
 * @param note what to know before mending it
 * @since 0.2.0
 */
public record Drift(String topic, String setting, String declared, String actual, @Nullable String fix,
		@Nullable String note) {

	/** The actual value of a setting that the client cannot read. */
	public static final String UNKNOWN = "unknown";

	/**
	 * Return whether the cluster's value could be read, and so is known to differ.
	 * @return whether this is a real difference
	 */
	public boolean differs() {
		return !UNKNOWN.equals(this.actual);
	}

	/**
	 * Return the difference as a sentence.
	 * @return the sentence
	 */
	public String describe() {
		return new Finding("Topic '%s' has %s=%s, but should have %s%s".formatted(this.topic, this.setting, this.actual,
				this.declared, (this.note != null) ? ". " + this.note : ""), this.fix)
			.inOneLine();
	}

}
