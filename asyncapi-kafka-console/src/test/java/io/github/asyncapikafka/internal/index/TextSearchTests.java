package io.github.asyncapikafka.internal.index;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class TextSearchTests {

	private static final String ORDER = "{\"id\":\"a, b\",\"price\":\"12,50\",\"note\":\"say \\\"hi\\\": now\",\"lines\":[{\"sku\":7}]}";

	@ParameterizedTest
	@ValueSource(strings = { "\"price\": \"12,50\"", "b\",   \"price\": \"12",
			"  \"lines\": [\n    {\n      \"sku\": 7\n    }", "\\\"hi\\\": now\", \"lines\"", "a, b" })
	void findsWhatWasCopiedFromIndentedJson(String copied) {
		assertThat(new TextSearch(copied).isIn(ORDER)).isTrue();
	}

	@ParameterizedTest
	@ValueSource(strings = { "12, 50", "a,b", "\"id\": \"a,b\"", "Price", "pri ce", "7 " })
	void isExactWithinStrings(String other) {
		assertThat(new TextSearch(other).isIn(ORDER)).isFalse();
	}

	@Test
	void spaceMatchesALineBreakAndNothingElse() {
		assertThat(new TextSearch("key (id)   Detail: 7").isIn("Duplicate key (id)\r\n  Detail: 7")).isTrue();
		assertThat(new TextSearch("a b").isIn("a  b")).isFalse();
		assertThat(new TextSearch("a b").isIn("ab")).isFalse();
	}

}
