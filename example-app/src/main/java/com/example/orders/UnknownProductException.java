package com.example.orders;

/**
 * No retry would mend this, so {@code application.yml} sends it straight to the DLQ.
 */
class UnknownProductException extends RuntimeException {

	UnknownProductException(String sku) {
		super("The warehouse does not carry " + sku);
	}

}
