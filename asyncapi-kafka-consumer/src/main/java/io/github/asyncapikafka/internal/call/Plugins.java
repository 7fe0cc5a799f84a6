package io.github.asyncapikafka.internal.call;

import io.github.asyncapikafka.internal.forward.Failure;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Calls what the application has plugged in around its listener.
 */
final class Plugins {

	private static final Log logger = LogFactory.getLog(Plugins.class);

	private Plugins() {
	}

	/**
	 * Tell a plugin of an outcome, which it cannot change.
	 */
	static void notify(Object plugin, Runnable notification) {
		try {
			notification.run();
		}
		catch (Exception | Error ex) {
			Failure.rethrowIfFatal(ex);
			logger.error(plugin.getClass().getName() + " failed after a call, whose outcome stands: "
					+ Failure.of(ex).summary());
		}
	}

}
