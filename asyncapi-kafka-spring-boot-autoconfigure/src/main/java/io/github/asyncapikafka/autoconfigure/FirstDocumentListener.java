package io.github.asyncapikafka.autoconfigure;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.firstdocument.FirstDocument;
import io.github.asyncapikafka.plan.PlanFormat;

import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.event.ApplicationPreparedEvent;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.IgnoreErrorsBindHandler;
import org.springframework.context.ApplicationListener;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.StringUtils;

/**
 * Writes a first document and exits, just before the application's beans would be
 * created.
 *
 * @param out the standard output
 * @param err where problems are reported
 */
record FirstDocumentListener(PrintStream out,
		PrintStream err) implements ApplicationListener<ApplicationPreparedEvent>, Ordered {

	static boolean isAskedFor(Environment environment) {
		return Binder.get(environment)
			.bind(PlanApplicationListener.FORMAT, Bindable.of(PlanFormat.class), new IgnoreErrorsBindHandler())
			.orElse(null) == PlanFormat.ASYNCAPI;
	}

	/** Add the listener, and keep the standard output for the document alone. */
	static void addTo(SpringApplication application) {
		application.addListeners(new FirstDocumentListener(System.out, System.err));
		application.setBannerMode(Banner.Mode.OFF);
		application.setLogStartupInfo(false);
		System.setOut(System.err);
	}

	@Override
	public int getOrder() {
		// Before Spring Boot starts the services of a Docker Compose file
		return 0;
	}

	@Override
	public void onApplicationEvent(ApplicationPreparedEvent event) {
		Class<?> main = event.getSpringApplication().getMainApplicationClass();
		System.exit(run((GenericApplicationContext) event.getApplicationContext(),
				(main != null) ? main.getSimpleName() : "Application"));
	}

	/**
	 * Write the document.
	 * @param context the application's context, which has not been refreshed
	 * @param defaultTitle what to call an application that has no name
	 * @return the exit code
	 */
	int run(GenericApplicationContext context, String defaultTitle) {
		// The starter's own configuration would ask for the document
		context.getEnvironment()
			.getPropertySources()
			.addFirst(new MapPropertySource("asyncApiFirstDocument",
					Map.of(AsyncApiKafkaProperties.PREFIX + ".enabled", false)));
		try {
			Environment environment = context.getEnvironment();
			String output = environment.getProperty(AsyncApiKafkaProperties.PREFIX + ".plan.output", "");
			String document = FirstDocument.of(context,
					environment.getProperty("spring.application.name", defaultTitle));
			if (StringUtils.hasText(output) && holdsOtherText(Path.of(output), document)) {
				this.err.println(Text.quote(output) + " exists, and a first document never replaces one that may "
						+ "have been edited. Delete it, or set asyncapi.kafka.plan.output to another file.");
				return 1;
			}
			PlanApplicationListener.write(document, output, this.out);
			return 0;
		}
		catch (IOException | InvalidPathException ex) {
			this.err.println(PlanApplicationListener.unwritable(ex));
		}
		catch (RuntimeException ex) {
			Throwable cause = NestedExceptionUtils.getRootCause(ex);
			this.err.println(
					"No document is written. " + Text.printable(ex.getMessage() + ((cause != null) ? ": " + cause : ""))
							+ "\nGive this command the profiles and properties that the application starts with.");
		}
		return 1;
	}

	private static boolean holdsOtherText(Path file, String document) throws IOException {
		return Files.isRegularFile(file) && Files.size(file) > 0
				&& !Arrays.equals(Files.readAllBytes(file), document.getBytes(StandardCharsets.UTF_8));
	}

}
