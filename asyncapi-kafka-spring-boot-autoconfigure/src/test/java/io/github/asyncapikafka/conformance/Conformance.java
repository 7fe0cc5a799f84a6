package io.github.asyncapikafka.conformance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

import io.github.asyncapikafka.testing.NeedsBroker;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Marks a class of scenarios. They share nothing but the broker, so they run side by
 * side.
 */
@NeedsBroker
@Execution(ExecutionMode.CONCURRENT)
@ExtendWith(Conformance.WarmUp.class)
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@interface Conformance {

	/**
	 * Runs one scenario alone before all others. Loading the classes can otherwise
	 * stretch a first poll beyond the second after which a bound listener commits.
	 */
	final class WarmUp implements BeforeAllCallback {

		private static boolean done;

		@Override
		public void beforeAll(ExtensionContext context) {
			synchronized (WarmUp.class) {
				if (!done) {
					new Twins().input("a").records("call a; commit 1");
					done = true;
				}
			}
		}

	}

}
