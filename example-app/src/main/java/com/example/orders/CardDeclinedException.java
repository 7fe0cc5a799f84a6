package com.example.orders;

/**
 * The payment provider has refused a card.
 */
class CardDeclinedException extends RuntimeException {

	CardDeclinedException(String message) {
		super(message);
	}

}
