package io.github.asyncapikafka.autoconfigure;

import org.junit.jupiter.api.Test;

import org.springframework.boot.SpringApplication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

class BootVersionCheckTests {

	@Test
	void onlyAnOlderSpringBootIsStopped() {
		assertThatIllegalStateException().isThrownBy(() -> BootVersionCheck.check("3.5.7"))
			.withMessageContainingAll("Needs Spring Boot 4", "3.5.7");
		assertThatNoException().isThrownBy(() -> BootVersionCheck.check("4.0.0-M1"));
	}

	@Test
	void everyApplicationIsChecked() {
		assertThat(new SpringApplication().getListeners()).hasAtLeastOneElementOfType(BootVersionCheck.class);
	}

}
