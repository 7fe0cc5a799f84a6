package io.github.asyncapikafka.support;

import org.springframework.context.annotation.Bean;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.util.backoff.FixedBackOff;

public class OwnHandler {

	@Bean
	DefaultErrorHandler errorHandler(Calls calls) {
		return new DefaultErrorHandler((record, ex) -> calls.note("handler", (String) record.value()),
				new FixedBackOff(0, 0));
	}

}
