package com.example.orders;

import java.math.BigDecimal;
import java.util.concurrent.CompletableFuture;

import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Makes the charge of the order {@code hangs} hang. It is no component, so that other
 * tests do not find it.
 */
class HangingCard implements BeanPostProcessor {

	private final CompletableFuture<Void> answer = new CompletableFuture<>();

	boolean isHanging() {
		return this.answer.getNumberOfDependents() > 0;
	}

	void answer() {
		this.answer.complete(null);
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		return !(bean instanceof Payments) ? bean : new Payments() {

			@Override
			void charge(String orderId, String card, BigDecimal euros) {
				super.charge(orderId, card, euros);
				if (orderId.equals("hangs")) {
					HangingCard.this.answer.join();
				}
			}

		};
	}

}
