package io.github.asyncapikafka.internal.monitoring;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;

/**
 * Registers meters under the starter's prefix, all with the same tags.
 *
 * @param registry where they are registered
 * @param tags their tags
 * @param owner the bean that they belong to. A registry holds a counter's object weakly,
 * so the counter lives as long as this
 */
record Meters(MeterRegistry registry, Tags tags, Object owner) {

	static final String PREFIX = "asyncapi.kafka.";

	Meters and(String tag, String value) {
		return new Meters(this.registry, this.tags.and(tag, value), this.owner);
	}

	void counter(String name, String description, LongSupplier count) {
		FunctionCounter.builder(PREFIX + name, this.owner, (owner) -> count.getAsLong())
			.tags(this.tags)
			.description(description)
			.register(this.registry);
	}

	void gauge(String name, String description, Supplier<Number> value) {
		Gauge.builder(PREFIX + name, value).tags(this.tags).description(description).register(this.registry);
	}

	void flag(String name, String description, BooleanSupplier value) {
		gauge(name, description, () -> value.getAsBoolean() ? 1 : 0);
	}

	void millis(String name, String description, Supplier<Number> value) {
		TimeGauge.builder(PREFIX + name, value, TimeUnit.MILLISECONDS)
			.tags(this.tags)
			.description(description)
			.register(this.registry);
	}

}
