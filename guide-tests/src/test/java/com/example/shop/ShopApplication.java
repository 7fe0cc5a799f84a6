package com.example.shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * The main class that the guide expects its reader to have.
 */
@SpringBootApplication
class ShopApplication {

	/** The guide's launcher does not return what it has started. */
	static ConfigurableApplicationContext started;

	public static void main(String[] args) {
		started = SpringApplication.run(ShopApplication.class, args);
	}

}
