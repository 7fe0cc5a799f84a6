package io.github.asyncapikafka.internal.index;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class QuotationsTests {

	private final Quotations hidden = new Quotations();

	@Test
	void shortPartIsHiddenOnlyWhereItStandsAloneOutsideFrames() {
		this.hidden.add("2", "***");
		String frames = "\n\tat shop.H2Billing.lambda$bill$2(H2Billing.java:2)\n\t... 2 more\n";
		assertThat(this.hidden.hideIn("Order 1234 has version 2" + frames, ""))
			.isEqualTo("Order 1234 has version ***" + frames);
	}

	@Test
	void longerPartIsHiddenInsideWordsAndBeforeThoseThatItHolds() {
		this.hidden.add("1234", "#");
		this.hidden.add("pin 1234 of ada", "***");
		assertThat(this.hidden.hideIn("x12345, pin 1234 of ada", "")).isEqualTo("x#5, ***");
	}

	@Test
	void messageThatLooksLikeAFrameHidesNothing() {
		this.hidden.add("secret", "***");
		String message = "Bad\n\tat secret(A.java:1)";
		assertThat(this.hidden.hideIn(message, message)).doesNotContain("secret");
	}

}
