package com.example.orders;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpMethod;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.config.annotation.web.reactive.EnableWebFluxSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.userdetails.MapReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;

/**
 * Spring Security with Spring Boot's defaults: a login form, basic authentication and
 * CSRF protection. These are no components, so that other tests do not find them.
 */
final class Logins {

	private Logins() {
	}

	private static UserDetails ada() {
		return User.withUsername("ada").password("{noop}lovelace").roles("OPERATOR").build();
	}

	@EnableWebSecurity
	static class Servlet {

		@Bean
		SecurityFilterChain filters(HttpSecurity http, @Value("${spa:false}") boolean spa) {
			if (spa) {
				http.csrf((csrf) -> csrf.spa());
			}
			return http
				.authorizeHttpRequests(
						(requests) -> requests.requestMatchers(HttpMethod.POST, "/actuator/deadletters/**")
							.hasRole("OPERATOR")
							.anyRequest()
							.authenticated())
				.formLogin(Customizer.withDefaults())
				.httpBasic(Customizer.withDefaults())
				.build();
		}

		@Bean
		UserDetailsService users() {
			return new InMemoryUserDetailsManager(ada(), User.withUsername("rita").password("{noop}reads").build());
		}

	}

	@EnableWebFluxSecurity
	static class Reactive {

		@Bean
		SecurityWebFilterChain filters(ServerHttpSecurity http) {
			return http.authorizeExchange((exchanges) -> exchanges.anyExchange().authenticated())
				.formLogin(Customizer.withDefaults())
				.httpBasic(Customizer.withDefaults())
				.build();
		}

		@Bean
		MapReactiveUserDetailsService users() {
			return new MapReactiveUserDetailsService(ada());
		}

	}

}
