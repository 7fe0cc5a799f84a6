package io.github.asyncapikafka;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Compares docs/api.md with the code.
 */
class ApiTests {

	private static final Path ROOT = Path.of("..");

	private final List<JavaClass> types = Library.topLevelTypes().filter(ApiTests::isApi).toList();

	@Test
	void thePageListsEveryPublicTypeOutsideInternal() throws IOException {
		assertThat(listed("Types")).containsExactlyInAnyOrderElementsOf(
				this.types.stream().map((type) -> Library.shortPackage(type) + "." + type.getSimpleName()).toList());
	}

	@Test
	void thePageListsEveryMemberThatShowsAnInternalType() throws IOException {
		assertThat(listed("Members that are not API")).containsExactlyInAnyOrderElementsOf(Library.CLASSES.stream()
			.filter(ApiTests::isApi)
			.flatMap((type) -> type.getMembers().stream())
			.filter((member) -> isVisible(member)
					&& member.getAllInvolvedRawTypes().stream().anyMatch(ApiTests::isInternal))
			.map(ApiTests::name)
			.toList());
	}

	@Test
	void noApiTypeExtendsAnInternalOne() {
		assertThat(Library.CLASSES.stream()
			.filter(ApiTests::isApi)
			.flatMap((type) -> type.getAllClassesSelfIsAssignableTo().stream())).noneMatch(ApiTests::isInternal);
	}

	@Test
	void everyTypeSaysSinceWhenItExists() {
		assertThat(this.types).allSatisfy((type) -> assertThat(ROOT.resolve(Library.module(type))
			.resolve("src/main/java")
			.resolve(type.getName().replace('.', '/') + ".java")).content()
			.containsPattern("(?m)^ \\* @since \\d+\\.\\d+\\.\\d+$"));
	}

	/** Return each name in a table's second column, after the name in the first. */
	private static List<String> listed(String heading) throws IOException {
		return Files.readAllLines(ROOT.resolve("docs/api.md"))
			.stream()
			.dropWhile((line) -> !line.equals("## " + heading))
			.skip(1)
			.takeWhile((line) -> !line.startsWith("## "))
			.filter((line) -> line.startsWith("| `"))
			.map((line) -> line.replace("`", "").split(" *\\| *"))
			.flatMap((cells) -> Stream.of(cells[2].split(", ")).map((name) -> cells[1] + "." + name))
			.toList();
	}

	private static String name(JavaMember member) {
		return member.getOwner().getName().replaceFirst(".*\\.", "").replace('$', '.') + "."
				+ member.getName().replace("<init>", "new");
	}

	private static boolean isApi(JavaClass type) {
		return !isInternal(type) && isVisible(type) && type.getEnclosingClass().map(ApiTests::isApi).orElse(true);
	}

	private static boolean isInternal(JavaClass type) {
		return type.getPackageName().startsWith(Library.BASE + ".internal.");
	}

	private static boolean isVisible(HasModifiers element) {
		return element.getModifiers().contains(JavaModifier.PUBLIC)
				|| element.getModifiers().contains(JavaModifier.PROTECTED);
	}

}
