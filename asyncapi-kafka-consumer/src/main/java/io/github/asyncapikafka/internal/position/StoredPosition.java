package io.github.asyncapikafka.internal.position;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What a commit's metadata says, in any stored format.
 *
 * @param position the position
 * @param pointer where it was in the journal, if it was there
 * @param exact whether each offset that it calls unfinished was a record's
 * @param keys narrows its runs down to some keys, in format 2
 */
public record StoredPosition(Position position, @Nullable JournalPointer pointer, boolean exact,
		Format2.@Nullable Keys keys) {

	private static final String MARK = " v3=";

	private static final Pattern FORMAT_3 = Pattern
		.compile(MARK + "((\\w{1,12})\\.([\\w-]*)\\.(\\w{1,12})\\.([\\w:-]+))\\.(\\w{1,7})( |$)");

	/**
	 * Read a commit. One that was written for another offset or another topic, as by a
	 * tool that copies offsets between clusters, says only where to begin.
	 * @param commit the commit
	 * @param topicId supplies the id that the partition's topic has now
	 * @param journal reads the values that a pointer spans, by their key
	 * @return what it says
	 * @throws UnreadablePositionException if it is damaged, or its chunks are
	 */
	public static StoredPosition read(OffsetAndMetadata commit, Supplier<String> topicId,
			Function<JournalPointer, Map<String, byte[]>> journal) {
		if (!isFormat3(commit)) {
			return Format2.read(commit);
		}
		Matcher parts = verified(commit);
		if (parts == null) {
			throw new UnreadablePositionException("the commit's metadata is damaged");
		}
		if (number(parts.group(2)) != commit.offset()
				|| !(parts.group(3).isEmpty() || parts.group(3).equals(topicId.get()))) {
			return at(commit.offset());
		}
		String[] body = parts.group(5).split(":");
		if (body.length == 1) {
			return new StoredPosition(PositionCodec.read(Base64.getUrlDecoder().decode(body[0])), null, true, null);
		}
		JournalPointer pointer = new JournalPointer(body[0], (int) number(body[1]), number(body[2]), number(body[3]),
				number(body[4]));
		return new StoredPosition(pointer.read(journal.apply(pointer)), pointer, true, null);
	}

	public static StoredPosition at(long offset) {
		return new StoredPosition(Position.at(offset), null, true, null);
	}

	/**
	 * Return how many offsets beyond a commit are finished, or wait for a retry or behind
	 * one.
	 * @param commit the commit
	 * @return the count, or 0 if its metadata does not say
	 */
	public static long passed(OffsetAndMetadata commit) {
		Matcher parts = isFormat3(commit) ? verified(commit) : null;
		return (parts != null && number(parts.group(2)) == commit.offset()) ? number(parts.group(4)) : 0;
	}

	private static boolean isFormat3(OffsetAndMetadata commit) {
		return commit.metadata().startsWith("v2") && commit.metadata().contains(MARK);
	}

	private static @Nullable Matcher verified(OffsetAndMetadata commit) {
		Matcher parts = FORMAT_3.matcher(commit.metadata());
		return (parts.find() && parts.group(6)
			.equals(CommitMetadata.digits(CommitMetadata.checksum(parts.group(1).getBytes(StandardCharsets.UTF_8)))))
					? parts : null;
	}

	static long number(@Nullable String digits) {
		return (digits != null) ? Long.parseLong(digits, CommitMetadata.RADIX) : 0;
	}

}
