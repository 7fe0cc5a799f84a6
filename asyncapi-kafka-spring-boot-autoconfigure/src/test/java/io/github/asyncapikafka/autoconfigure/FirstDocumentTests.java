package io.github.asyncapikafka.autoconfigure;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.testing.TestBroker;
import io.github.asyncapikafka.testing.TestDocuments;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.mock.env.MockEnvironment;
import org.springframework.mock.env.MockPropertySource;
import org.springframework.util.StringUtils;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

/**
 * Writes first documents for the applications in {@link Adopters}, and reads them back.
 */
class FirstDocumentTests {

	private final ByteArrayOutputStream out = new ByteArrayOutputStream();

	private final ByteArrayOutputStream err = new ByteArrayOutputStream();

	@TempDir
	private Path directory;

	@Test
	void theManualShowsWhatItsListenerGives() throws IOException {
		assertThat(Files.readString(Path.of("../docs/plan.md")).replace("\r", ""))
			.contains(write(Adopters.Billing.class, "spring.application.name=billing"));
	}

	@ParameterizedTest
	@ValueSource(classes = { Adopters.Namings.class, Adopters.Configured.class, Adopters.OwnNames.class })
	void theTopicsAndGroupsAreThoseThatSpringKafkaReads(Class<?> application) {
		String[] properties = { "spring.kafka.consumer.group-id=shop", "app.topic=eu.orders", "app.group=eu",
				"spring.kafka.listener.auto-startup=false", "spring.kafka.admin.auto-create=false" };
		Topology topology = load(write(application, properties), properties);
		try (AnnotationConfigApplicationContext stock = context(application, properties)) {
			stock.refresh();
			List<String> read = stock.getBean(KafkaListenerEndpointRegistry.class)
				.getListenerContainers()
				.stream()
				.flatMap((container) -> Stream.of(container.getContainerProperties().getTopics())
					.map((topic) -> topic.matches(".*(dlt|DEAD)") ? topic : topic + " " + container.getGroupId()))
				.toList();
			assertThat(topology.operations().stream().flatMap(FirstDocumentTests::subscriptions))
				.containsExactlyInAnyOrderElementsOf(read);
		}
	}

	private static Stream<String> subscriptions(Operation operation) {
		Stream<String> main = Stream.of(operation.topic() + " " + operation.groupId());
		Chain chain = operation.chain();
		return (chain == null) ? main : Stream.concat(Stream.concat(main, Stream.of(chain.dlq())),
				chain.retries().stream().map((retry) -> retry.topic() + " " + retry.group()));
	}

	@Test
	void delaysAndLimitsAreKeptAndPlaceholdersFollowTheProfile() {
		String document = write(Adopters.Namings.class, "spring.kafka.consumer.group-id=shop", "app.topic=eu.orders",
				"app.group=eu");
		assertThat(load(document, "spring.kafka.consumer.group-id=store", "app.topic=us.orders", "app.group=us")
			.operations()).map(FirstDocumentTests::describe)
			.containsExactlyInAnyOrder("batch batches store",
					"byIndex index store: index-retry-0 500 store, index-retry-1 1500 store, index-dlt, 3 attempts",
					"capped capped c: capped-retry-1000 1000 c-retry-1000, capped-retry-2000 2000 c-retry-2000, capped-dlt, 6 attempts, PT1M",
					"fixed fixed fixer: fixed-retry 1000 fixer-retry, fixed-dlt, 4 attempts",
					"once once store: once-dlt, 1 attempts",
					"severalEuOrders us.orders us: us.orders.again 60000 us.again, us.orders.DEAD, 2 attempts",
					"severalReturns returns us: returns.again 60000 us.again, returns.DEAD, 2 attempts",
					"events events audit: events-retry 1000 audit-retry, events-dlt, 3 attempts");
		JsonNode channels = YAMLMapper.shared().readTree(document).path("channels");
		assertThat(channels.at("/events/messages").propertyNames()).containsExactly("Order", "Refund");
		assertThat(channels.at("/batches/messages").propertyNames()).containsExactly("Order");
		assertThat(channels.at("/euOrders/address").asString()).isEqualTo("eu.orders");
	}

	@Test
	void whatHasNoEquivalentIsACommentInADocumentThatLoads() {
		String document = write(Adopters.Oddities.class);
		assertThat(load(document).operations()).map(FirstDocumentTests::describe)
			.containsExactlyInAnyOrder("aBill orders a: orders-retry 1000 a-retry, orders-dlt, 3 attempts",
					"bShip orders b: orders-bShip-retry 1000 null, orders-dlt, 3 attempts", "broadcast prices null",
					"dropping drops g: drops-retry 864000000 g-retry, drops-dlq, 3 attempts",
					"jitterByDelay j1 g: j1-retry-1000 1000 g-retry-1000, j1-retry-2000 2000 g-retry-2000, j1-dlt, 3 attempts, jitter 0.1",
					"jitterByIndex j2 g: j2-retry-0 2000 g-retry-0, j2-retry-1 2000 g-retry-1, j2-dlt, 3 attempts, jitter 0.25",
					"random draws g: " + drawn(document),
					"routed routes g: routes-retry 1000 g-retry, routes-dlt, 3 attempts", "twice both g");
		assertThat(document.replaceAll("\n *# ", " ")).contains(
				"Oddities.pattern is left out, and works as before: a document cannot name the topics of the pattern",
				"Oddities.deadLetters on orders-dlt is left out", "Oddities.endless on endless is left out",
				"Oddities.replies is left out, and works as before: its topics are different at each start",
				"Today this group shares orders-retry", "The listener has no fixed group",
				"Today a record is dropped after its last attempt",
				"routes-io-dlt no longer gets the records that fail with java.io.IOException",
				"asyncapi.kafka.operations.routed.non-retryable=java.lang.IllegalStateException,java.lang.Error",
				"asyncapi.kafka.operations.routed.retry-concurrency=2", "These replace the bean 'drawn'",
				"asyncapi.kafka.operations.random.non-retryable=java.io.IOException,java.lang.ArithmeticException",
				"these are one draw", "The bean 'errorHandler' handles only",
				"Oddities.twice and Adopters.Oddities.twiceMore")
			.containsOnlyOnce("These are the names without jitter");
	}

	private String drawn(String document) {
		String delay = YAMLMapper.shared()
			.readTree(document)
			.at("/operations/random/bindings/kafka/x-error-topics/x-retryDelays/0")
			.asString();
		return "draws-retry " + delay.replace("ms", "") + " g-retry, draws-dlt, 2 attempts";
	}

	@Test
	void springBootsRetryPropertiesBecomeErrorTopics() {
		String document = write(Adopters.Plain.class, "group=g", "spring.kafka.retry.topic.enabled=true",
				"spring.kafka.retry.topic.backoff.delay=2s", "spring.kafka.retry.topic.backoff.multiplier=2");
		assertThat(load(document, "group=g").operations()).map(FirstDocumentTests::describe)
			.containsExactly("on 123 g: 123-retry-0 2000 g-retry-0, 123-retry-1 4000 g-retry-1, 123-dlt, 3 attempts");
		assertThat(document).contains("These replace the spring.kafka.retry.topic properties")
			.doesNotContain("retryable=");
	}

	@Test
	void aBeansExceptionsBecomeAProperty() {
		assertThat(write(Adopters.Configured.class)).contains("operations.repeatedFirst.retryable=java.io.IOException");
	}

	@Test
	void aListenerThatSplitsATopicKeepsSpringKafkasRetriesForAllOfItsTopics() {
		String document = write(Adopters.Splitting.class);
		assertThat(load(document).operations()).map(FirstDocumentTests::describe)
			.containsExactlyInAnyOrder("high split g",
					"whole whole g: whole-retry 1000 g-retry, whole-dlt, 3 attempts");
		assertThat(document.replaceAll("\n *# ", " ")).contains(
				"Splitting.low on split is left out, and works as before: it splits the topic with Adopters.Splitting.high",
				"Splitting.low on side is left out");
	}

	@Test
	void whatChangesForADltHandlerIsAComment() {
		String comments = write(Adopters.Ledgers.class).replaceAll("\n *# ", " ");
		assertThat(StringUtils.countOccurrencesOf(comments, "A @DltHandler that throws is no longer called again"))
			.isEqualTo(3);
		assertThat(StringUtils.countOccurrencesOf(comments, "An old instance would call it again")).isEqualTo(2);
	}

	@Test
	void noNewTopicHasTheNameOfOneThatTheApplicationKnows() {
		assertThat(load(write(Adopters.Ledgers.class)).operations()).filteredOn((each) -> each.chain() != null)
			.map((each) -> each.chain().topics() + " " + each.chain().journal())
			.containsExactlyInAnyOrder("[payments-retry, payments-dlt] paymentsjournal", "[drops.dlq] drops.journal",
					"[refunds-dlt] refunds.journal", "[refunds-dlt] refunds.journal");
	}

	@Test
	void onlyTheTopicsThatTheApplicationDeclaresOrItsRetriesCreateAreOwned() {
		Topology topology = load(write(Adopters.Declaring.class));
		assertThat(topology.topics()).filteredOn((topic) -> topic.role() != Topic.Role.JOURNAL)
			.extracting(Topic::name, Topic::isOwned, Topic::partitions, Topic::replicas)
			.containsExactlyInAnyOrder(tuple("mine", true, 6, null), tuple("mine-retry", false, null, null),
					tuple("mine-dlt", true, null, null), tuple("theirs", false, null, null),
					tuple("theirs-retry", true, 4, 3), tuple("theirs-dlt", true, 4, 3));
		assertThat(topology.topics().get(0).config()).containsEntry("cleanup.policy", "compact,delete")
			.containsEntry("retention.ms", "-1");
	}

	@Test
	void namesAreReadFromBeansWithoutCreatingWhatThoseDependOn() {
		AnnotationConfigApplicationContext context = context(Adopters.WithDatabase.class, "app.topics=a,b");
		AutoConfigurationPackages.register(context, Adopters.class.getPackageName());
		assertThat(run(context)).as(this.err::toString).isZero();
		assertThat(load(this.out.toString()).operations()).map(FirstDocumentTests::describe)
			.containsExactlyInAnyOrder("listedA a g", "listedB b g", "own tenant-1 tenants",
					"accept hidden-by-interface g", "enhanced any enhanced");
	}

	@ParameterizedTest
	@ValueSource(strings = { "no", "1e3", "it's: #1 [a, b] ", "a\"\\\n- b: \u2028\u0085\uffff\u200b \ud83d\ude00 $1" })
	void textStaysText(String text) {
		AnnotationConfigApplicationContext context = context(Adopters.Plain.class);
		context.getEnvironment()
			.getPropertySources()
			.addFirst(
					new MockPropertySource().withProperty("group", text).withProperty("spring.application.name", text));
		context.registerBean(text, DefaultErrorHandler.class);
		assertThat(run(context)).as(this.err::toString).isZero();
		JsonNode document = YAMLMapper.shared().readTree(this.out.toByteArray());
		assertThat(document.propertyNames()).containsExactly("asyncapi", "info", "channels", "operations");
		assertThat(document.at("/info/title").stringValue()).isEqualTo(text);
		assertThat(document.at("/operations/on/bindings/kafka/groupId/const").stringValue()).isEqualTo(text);
		assertThat(document.at("/channels/123/address").stringValue()).isEqualTo("123");
	}

	@Test
	void anApplicationWithoutListenersGetsADocumentThatLoads() {
		String document = write(Adopters.Order.class);
		assertThat(document).contains("No bean has a @KafkaListener");
		assertThat(topology(document).operations()).isEmpty();
	}

	@Test
	void aMissingPropertyIsNamedWithItsListener() {
		assertThat(run(context(Adopters.Namings.class, "app.group=eu"))).isOne();
		assertThat(this.err.toString()).contains("Namings.several", "'app.topic'").doesNotContain("\tat ");
		assertThat(this.out.size()).isZero();
	}

	@Test
	void anEditedDocumentIsNeverReplaced() throws IOException {
		Path file = this.directory.resolve("resources/asyncapi.yml");
		String output = "asyncapi.kafka.plan.output=" + file;
		assertThat(write(Adopters.Billing.class, output)).isEmpty();
		assertThat(write(Adopters.Billing.class, output)).isEmpty();
		Files.writeString(file, Files.readString(file) + "# Edited\n");
		assertThat(run(context(Adopters.Billing.class, output))).isOne();
		assertThat(this.err.toString()).contains("exists", "another file");
		assertThat(file).content().contains("shop.orders-dlt").endsWith("# Edited\n");
	}

	private static String describe(Operation operation) {
		String head = operation.id() + " " + operation.topic() + " " + operation.groupId();
		Chain chain = operation.chain();
		if (chain == null) {
			return head;
		}
		StringBuilder text = new StringBuilder(head + ": ");
		chain.retries()
			.forEach((retry) -> text
				.append(retry.topic() + " " + retry.delay().toMillis() + " " + retry.group() + ", "));
		return text + chain.dlq() + ", " + chain.maxAttempts() + " attempts"
				+ ((chain.retryJitter() > 0) ? ", jitter " + chain.retryJitter() : "")
				+ ((chain.retryTimeout() != null) ? ", " + chain.retryTimeout() : "");
	}

	private String write(Class<?> application, String... properties) {
		assertThat(run(context(application, properties))).as(this.err::toString).isZero();
		return this.out.toString(StandardCharsets.UTF_8);
	}

	private int run(AnnotationConfigApplicationContext context) {
		try (context) {
			return new FirstDocumentListener(new PrintStream(this.out), new PrintStream(this.err)).run(context, "Shop");
		}
	}

	private static AnnotationConfigApplicationContext context(Class<?> application, String... properties) {
		AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
		TestPropertyValues.of(properties)
			.and("spring.kafka.bootstrap-servers=" + TestBroker.unusedAddress())
			.applyTo(context);
		context.register(application);
		context.register(Configurations.getClasses(AutoConfigurations.of(KafkaAutoConfiguration.class)));
		return context;
	}

	private Topology load(String document, String... properties) {
		Topology topology = topology(document, properties);
		assertThat(topology.warnings()).isEmpty();
		assertThat(topology.skipped()).isEmpty();
		return topology;
	}

	private Topology topology(String document, String... properties) {
		MockEnvironment environment = new MockEnvironment();
		TestPropertyValues.of(properties).applyTo(environment);
		return new TopologyLoader(environment)
			.load(Documents.open(List.of(new TestDocuments(this.directory).write("asyncapi.yml", document))));
	}

}
