package io.github.asyncapikafka.support;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Records what listeners are given. A value that starts with "bad" always fails, and one
 * that starts with "flaky" fails once for each listener.
 */
public final class Calls {

	private final Queue<Call> calls = new ConcurrentLinkedQueue<>();

	public void handle(String listener, String value) {
		note(listener, value);
		if (value.startsWith("bad") || (value.startsWith("flaky") && times(listener, value).size() == 1)) {
			throw new IllegalStateException("Cannot handle this one");
		}
	}

	public void note(String listener, String value) {
		this.calls.add(new Call(listener, value, System.currentTimeMillis()));
	}

	public List<String> of(String listener) {
		return this.calls.stream().filter((call) -> call.listener().equals(listener)).map(Call::value).toList();
	}

	public List<String> await(String listener, int count) {
		return Scenario.eventually().until(() -> of(listener), (values) -> values.size() >= count);
	}

	public List<Long> times(String listener, String value) {
		return this.calls.stream()
			.filter((call) -> call.listener().equals(listener) && call.value().equals(value))
			.map(Call::time)
			.toList();
	}

	private record Call(String listener, String value, long time) {
	}

}
