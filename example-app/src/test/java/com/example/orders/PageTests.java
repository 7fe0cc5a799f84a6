package com.example.orders;

import java.util.List;

import io.github.asyncapikafka.testing.NeedsBroker;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

import org.springframework.context.ConfigurableApplicationContext;

/**
 * Uses the page in Chromium. The checks are in classes of their own, and share one
 * browser, one broker and one instance of the example.
 */
@NeedsBroker
class PageTests extends PageFixture {

	ConfigurableApplicationContext application;

	@BeforeAll
	void startService() {
		this.application = start(List.of(HangingCard.class), "asyncapi.kafka.dead-letters.editing=true");
	}

	@AfterAll
	void stopService() {
		if (this.application != null) {
			this.application.close();
		}
	}

	@Nested
	class Finding extends FindingChecks {

		Finding() {
			super(PageTests.this);
		}

	}

	@Nested
	class Reading extends ReadingChecks {

		Reading() {
			super(PageTests.this);
		}

	}

	@Nested
	class Acting extends ActingChecks {

		Acting() {
			super(PageTests.this);
		}

	}

	@Nested
	class Steering extends SteeringChecks {

		Steering() {
			super(PageTests.this);
		}

	}

}
