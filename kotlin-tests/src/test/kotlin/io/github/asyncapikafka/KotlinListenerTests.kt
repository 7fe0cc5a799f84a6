package io.github.asyncapikafka

import io.github.asyncapikafka.cluster.ExternalTopicProvisioner
import io.github.asyncapikafka.testing.NeedsBroker
import io.github.asyncapikafka.testing.TestBroker
import java.io.IOException
import java.time.Duration
import java.util.concurrent.CopyOnWriteArrayList
import kotlinx.coroutines.delay
import org.assertj.core.api.Assertions.assertThat
import org.awaitility.Awaitility.await
import org.junit.jupiter.api.Test
import org.springframework.boot.SpringApplication
import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.boot.runApplication
import org.springframework.kafka.annotation.KafkaListener

@NeedsBroker
class KotlinListenerTests {

	@Test
	fun `plain and suspending listeners retry, dead-letter and commit`() {
		TestBroker.builder().start().use { broker ->
			// As the docs start an application on an empty broker
			val running = SpringApplication.from { runApplication<Shop>(*it) }
				.with(ExternalTopicProvisioner::class.java)
				.run(
					"--spring.kafka.bootstrap-servers=${broker.bootstrapServers()}",
					"--spring.kafka.consumer.auto-offset-reset=earliest",
				)
			running.applicationContext.use { context ->
				listOf("good", "bad", "unfinished").forEach { broker.send("kotlin.orders", null, it.toByteArray()) }
				context.getBean(Shop::class.java).calls.forEach { (group, calls) ->
					await().atMost(Duration.ofSeconds(60)).untilAsserted {
						assertThat(broker.committed(group).values).containsExactly(3L)
						assertThat(broker.committed("$group.retry").values).containsExactly(2L)
					}
					assertThat(broker.records("kotlin.$group.dlq").map { String(it.value()) })
						.containsExactlyInAnyOrder("bad", "unfinished")
					assertThat(calls).containsExactlyInAnyOrder("good", "bad", "bad", "unfinished", "unfinished")
				}
			}
		}
	}

	@EnableAutoConfiguration
	class Shop {

		val calls = listOf("plain", "suspending").associateWith { CopyOnWriteArrayList<String>() }

		@KafkaListener(topics = ["kotlin.orders"], groupId = "plain")
		fun bill(order: String) = handle("plain", order)

		@KafkaListener(topics = ["kotlin.orders"], groupId = "suspending")
		suspend fun ship(order: String) {
			delay(1)
			handle("suspending", order)
		}

		private fun handle(group: String, order: String) {
			calls.getValue(group).add(order)
			when (order) {
				"bad" -> throw IOException("A checked exception that no signature declares")
				"unfinished" -> TODO()
			}
		}

	}

}
