package io.github.asyncapikafka.internal.endpoint;

import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;

import io.github.asyncapikafka.deadletter.DeadLetter;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/**
 * Dead letters as JSON Lines, each made only when it is read.
 */
final class JsonLines extends InputStream {

	static final String MEDIA_TYPE = "application/x-ndjson";

	/**
	 * Pure ASCII, so that no reader finds a line end or a terminal's escape in a record.
	 */
	private static final ObjectWriter JSON = JsonMapper.shared().writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);

	private final Iterator<DeadLetter> letters;

	private ByteBuffer line = ByteBuffer.allocate(0);

	JsonLines(Iterator<DeadLetter> letters) {
		this.letters = letters;
	}

	@Override
	public int read() {
		return advance() ? this.line.get() & 0xff : -1;
	}

	@Override
	public int read(byte[] target, int offset, int length) {
		int read = 0;
		while (read < length && advance()) {
			int count = Math.min(length - read, this.line.remaining());
			this.line.get(target, offset + read, count);
			read += count;
		}
		return (read > 0 || length == 0) ? read : -1;
	}

	private boolean advance() {
		if (!this.line.hasRemaining() && this.letters.hasNext()) {
			this.line = StandardCharsets.UTF_8
				.encode(JSON.writeValueAsString(DeadLetterJson.letter(this.letters.next()).fields) + "\n");
		}
		return this.line.hasRemaining();
	}

}
