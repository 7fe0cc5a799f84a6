package io.github.asyncapikafka.internal.document;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import org.springframework.util.StringUtils;

/**
 * Follows {@code $ref}.
 */
final class References {

	static final String KEY = "$ref";

	private final Documents documents;

	private final Map<Value, List<Layer>> resolved = new HashMap<>();

	private final Set<Value> resolving = new HashSet<>();

	References(Documents documents) {
		this.documents = documents;
	}

	/**
	 * Return a value with whatever it refers to below it, so that keys beside a
	 * {@code $ref} win over those of its target.
	 * @param layer the value
	 * @return the layers, or none when a problem has been reported
	 */
	List<Layer> follow(Layer layer) {
		Value reference = layer.value().entries().get(KEY);
		if (reference == null) {
			return List.of(layer);
		}
		List<Layer> target = this.resolved.get(reference);
		if (target == null) {
			target = resolve(layer.child(KEY, reference));
			this.resolved.put(reference, target);
		}
		if (target.isEmpty() || !target.get(0).value().isMapping()) {
			return target;
		}
		List<Layer> layers = new ArrayList<>(target);
		layers.add(0, layer);
		return layers;
	}

	private List<Layer> resolve(Layer reference) {
		String text = reference.value().text();
		if (text == null) {
			return fail(reference, "Must be text, but is " + reference.value().describe()
					+ ". Put it in quotes, since '#' starts a comment in YAML.");
		}
		if (this.resolving.size() >= Limits.MAX_LAYERS) {
			return fail(reference, "More than the limit of " + Limits.MAX_LAYERS
					+ " references lead here. Refer to the value directly.");
		}
		if (!this.resolving.add(reference.value())) {
			return fail(reference, Text.quote(text) + " leads back to itself. Break the cycle with a real value.");
		}
		try {
			int hash = (text + "#").indexOf('#');
			SourceFile source = (hash == 0) ? reference.source()
					: SourceFile.of(text.substring(0, hash), reference.source());
			String pointer = text.substring(Math.min(hash + 1, text.length()));
			return this.documents.root(source).map((root) -> find(root, pointer)).orElse(List.of());
		}
		catch (UnreadableException ex) {
			return fail(reference, "Cannot follow " + Text.quote(text) + ". " + ex.getMessage());
		}
		finally {
			this.resolving.remove(reference.value());
		}
	}

	private List<Layer> find(Layer root, String pointer) {
		if (pointer.isEmpty()) {
			return follow(root);
		}
		Node node = Node.of(this.documents, root);
		for (String segment : StringUtils.trimLeadingCharacter(pointer, '/').split("/")) {
			node = step(node, segment);
			if (node.isBroken()) {
				return List.of();
			}
		}
		return node.layers;
	}

	private Node step(Node parent, String segment) {
		String key = unescape(SourceFile.decode(segment));
		if (parent.isList() && key.matches("\\d{1,9}") && Integer.parseInt(key) < parent.size()) {
			return parent.item(Integer.parseInt(key));
		}
		List<String> spellings = new ArrayList<>(List.of(key, unescape(segment)));
		if (parent.name().equals("components") && Documents.ERROR_TOPICS.contains(key)) {
			spellings.addAll(Documents.ERROR_TOPICS);
		}
		return spellings.stream()
			.filter(parent::has)
			.findFirst()
			.map(parent::get)
			.orElseThrow(() -> new UnreadableException(0,
					"There is no " + Text.quote(key) + " in " + parent.place() + "."
							+ ((parent.isMapping() && !parent.keys().isEmpty()) ? " " + Text.suggest(key, parent.keys())
									: "")));
	}

	private static String unescape(String segment) {
		return segment.replace("~1", "/").replace("~0", "~");
	}

	private List<Layer> fail(Layer reference, String message) {
		reference.report(this.documents.problems(), message);
		return List.of();
	}

}
