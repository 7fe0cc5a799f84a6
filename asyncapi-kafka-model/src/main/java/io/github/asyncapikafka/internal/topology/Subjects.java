package io.github.asyncapikafka.internal.topology;

import java.util.List;

/**
 * The subjects that could be derived, and why others could not.
 *
 * @param found the subjects, by name
 * @param problems what keeps the list from being whole or fit to provision
 * @param warnings what is allowed but probably not meant, which may repeat the topology's
 */
public record Subjects(List<Subject> found, List<String> problems, List<String> warnings) {

	/** What a running application knows, since it opens no schema. */
	public static final Subjects UNREAD = new Subjects(List.of(), List.of(), List.of());

}
