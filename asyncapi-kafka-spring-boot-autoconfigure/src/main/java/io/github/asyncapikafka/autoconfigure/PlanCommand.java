package io.github.asyncapikafka.autoconfigure;

import java.util.Map;
import java.util.OptionalInt;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/**
 * Writes the plan from documents and properties alone, without an application's classes.
 *
 * @since 0.2.0
 */
public final class PlanCommand {

	private PlanCommand() {
	}

	/**
	 * Write the plan and exit.
	 * @param args properties, as a Spring Boot application takes them
	 */
	public static void main(String[] args) {
		// Spring Boot finds the profiles and property files, and keeps logging quiet
		// meanwhile.
		SpringApplication application = new SpringApplication(PlanCommand.class);
		application.setDefaultProperties(Map.of(PlanApplicationListener.FORMAT, "text"));
		application.addListeners(new Writer());
		application.run(args);
	}

	private static final class Writer extends PlanApplicationListener {

		@Override
		public int getOrder() {
			return super.getOrder() - 1;
		}

		@Override
		public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
			OptionalInt code = run(event.getEnvironment(), new WithoutClasses(), System.out, System.err);
			if (code.isEmpty()) {
				System.err.println(FORMAT + " is empty. Name a format, or leave it out for text.");
			}
			System.exit(code.orElse(1));
		}

	}

	/**
	 * Skips the properties that name the application's exceptions, which no plan depends
	 * on.
	 */
	private static final class WithoutClasses implements BindHandler {

		@Override
		public <T> @Nullable Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target,
				BindContext context) {
			return (target.getType().asCollection().resolveGeneric() == Class.class) ? null : target;
		}

	}

}
