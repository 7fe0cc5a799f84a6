package io.github.asyncapikafka.autoconfigure;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.OptionalInt;

import io.github.asyncapikafka.internal.document.InvalidDocumentException;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.plan.StrimziOptions;
import io.github.asyncapikafka.internal.plan.WrittenPlan;
import io.github.asyncapikafka.plan.PlanFormat;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.logging.LoggingApplicationListener;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.context.ApplicationListener;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * Writes the plan and exits when {@code asyncapi.kafka.plan.format} is set. It runs once
 * the profiles and properties are known, before logging, the banner or any bean.
 */
class PlanApplicationListener implements ApplicationListener<ApplicationEnvironmentPreparedEvent>, Ordered {

	static final String FORMAT = AsyncApiKafkaProperties.PREFIX + ".plan.format";

	@Override
	public int getOrder() {
		return LoggingApplicationListener.DEFAULT_ORDER - 1;
	}

	@Override
	public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
		if (FirstDocumentListener.isAskedFor(event.getEnvironment())) {
			FirstDocumentListener.addTo(event.getSpringApplication());
		}
		else if (event.getEnvironment().containsProperty(FORMAT)) {
			run(event.getEnvironment(), BindHandler.DEFAULT, System.out, System.err).ifPresent(System::exit);
		}
	}

	/**
	 * Write the plan, if one is asked for.
	 * @param environment the application's environment
	 * @param binding chooses the properties to read from it
	 * @param out the standard output
	 * @param err where problems and warnings are reported
	 * @return the exit code, or nothing when the application should start
	 */
	OptionalInt run(Environment environment, BindHandler binding, PrintStream out, PrintStream err) {
		try {
			TopologyLoader loader = new TopologyLoader(environment, binding);
			AsyncApiKafkaProperties.Plan settings = loader.properties().getPlan();
			PlanFormat format = settings.getFormat();
			if (format == null) {
				return OptionalInt.empty();
			}
			if (format == PlanFormat.ASYNCAPI) {
				err.println(
						"A first document is written from the application's listeners. Run the application itself with --"
								+ FORMAT + "=asyncapi.");
				return OptionalInt.of(1);
			}
			if (loader.properties().isEnabled()) {
				WrittenPlan plan = WrittenPlan.of(format, loader.plan(),
						new StrimziOptions(settings.getStrimziCluster(), settings.getStrimziAuthentication()));
				write(plan.text(), settings.getOutput(), out);
				err.print(plan.notes());
				return OptionalInt.of(0);
			}
			// Whoever asks for a plan does not expect the application to start consuming.
			err.println("There is no plan while asyncapi.kafka.enabled is false. Enable it, or unset " + FORMAT + ".");
		}
		catch (InvalidDocumentException ex) {
			err.println(ex.getMessage());
		}
		catch (BindException ex) {
			err.println("The property " + ex.getName() + " has an invalid value. " + advice(ex));
		}
		catch (IOException | InvalidPathException ex) {
			err.println(unwritable(ex));
		}
		return OptionalInt.of(1);
	}

	static String unwritable(Exception ex) {
		return "The plan cannot be written (" + Text.printable(ex.toString())
				+ "). Set asyncapi.kafka.plan.output to a writable file.";
	}

	private static String advice(BindException ex) {
		Object[] choices = ex.getTarget().getType().toClass().getEnumConstants();
		return (choices != null)
				? "Use one of " + Arrays.toString(choices).toLowerCase(Locale.ROOT).replace('_', '-') + "."
				: Text.printable(NestedExceptionUtils.getMostSpecificCause(ex).toString());
	}

	static void write(String plan, @Nullable String output, PrintStream out) throws IOException {
		byte[] bytes = plan.getBytes(StandardCharsets.UTF_8);
		if (StringUtils.hasText(output)) {
			Path file = Path.of(output).toAbsolutePath();
			Path directory = file.getParent();
			if (directory != null && Files.notExists(directory)) {
				Files.createDirectories(directory);
			}
			Files.write(file, bytes);
			return;
		}
		out.write(bytes);
		if (out.checkError()) {
			throw new IOException("standard output is closed or full");
		}
	}

}
