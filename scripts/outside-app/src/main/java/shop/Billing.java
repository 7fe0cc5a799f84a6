package shop;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;

/**
 * A service that checks itself and ends. It calls no {@code System.exit}, so a thread that
 * outlives the context fails the check too.
 */
@SpringBootApplication(proxyBeanMethods = false)
public class Billing {

	static final List<String> calls = new CopyOnWriteArrayList<>();

	public static void main(String[] args) throws Exception {
		try (ConfigurableApplicationContext context = SpringApplication.run(Billing.class, args)) {
			new Checks(context).run();
		}
	}

	@KafkaListener(topics = "${run}.orders", groupId = "${run}.billing")
	void bill(String order) {
		boolean first = !calls.contains(order);
		calls.add(order);
		if (order.equals("bad") || (order.equals("flaky") && first)) {
			throw new IllegalStateException("Cannot bill");
		}
	}

}
