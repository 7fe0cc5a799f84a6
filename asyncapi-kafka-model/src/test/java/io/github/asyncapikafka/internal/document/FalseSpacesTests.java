package io.github.asyncapikafka.internal.document;

import java.nio.file.Path;

import io.github.asyncapikafka.internal.topology.TestTopologies;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class FalseSpacesTests {

	private final TestTopologies documents;

	FalseSpacesTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	private static final String DOCUMENT = """
			asyncapi: 3.0.0
			channels:
			  orders:
			    address: shop.orders
			    bindings:
			      kafka:
			        partitions: 6
			        topicConfiguration:
			          cleanup.policy:
			            - delete
			operations:
			  bill:
			    action: receive
			    channel: { $ref: '#/channels/orders' }
			    bindings:
			      kafka:
			        groupId:
			          const: billing
			""";

	@ParameterizedTest
	@ValueSource(strings = { "\u00A0", "\u202F", "\u3000" })
	void inPlaceOfAnySpaceItIsNamedWithItsLine(String space) {
		for (int at = DOCUMENT.indexOf(' '); at >= 0; at = DOCUMENT.indexOf(' ', at + 1)) {
			assertNamed(DOCUMENT.substring(0, at) + space + DOCUMENT.substring(at + 1), at, space);
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "\u00A0", "\u200B" })
	void atTheEndOfAnyLineItIsNamedWithItsLine(String space) {
		for (int at = DOCUMENT.indexOf('\n'); at >= 0; at = DOCUMENT.indexOf('\n', at + 1)) {
			assertNamed(DOCUMENT.substring(0, at) + space + DOCUMENT.substring(at), at, space);
		}
	}

	@Test
	void aWholePastedDocumentIsNamedAtItsFirstLine() {
		assertThat(this.documents.problem(DOCUMENT.replace(' ', '\u00A0')))
			.startsWith("asyncapi.yml:1: Has a no-break space (U+00A0)");
	}

	@Test
	void itIsNamedInJsonAndInTheIndentationOfProse() {
		assertThat(this.documents.problem("{\"asyncapi\":\n\u00A0\"3.0.0\"}"))
			.startsWith("asyncapi.yml:2: Has a no-break space");
		assertThat(this.documents.problem(DOCUMENT + "x-note: |\n  one\n\u00A0 two\n"))
			.startsWith("asyncapi.yml:21: Has a no-break space");
	}

	@Test
	void proseAndCommentsMayHaveThem() {
		assertThat(this.documents.read(DOCUMENT + """
				#_\uD83D\uDE00 note:_a
				info:
				  title: _5_kg,_or so_
				  summary: 'Attention_:_ici' # a,_b
				  description: |
				    Steps:_
				    __- one
				""".replace('_', '\u00A0'))).isEqualTo(this.documents.read(DOCUMENT));
	}

	private void assertNamed(String text, int at, String space) {
		String line = "asyncapi.yml:" + text.substring(0, at + 1).lines().count() + ":";
		String code = "U+%04X".formatted(space.codePointAt(0));
		assertThat(this.documents.problems(text)).as(text)
			.anyMatch((problem) -> problem.startsWith(line) && problem.contains(code));
	}

}
