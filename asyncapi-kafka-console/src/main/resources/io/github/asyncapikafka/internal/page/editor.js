// Lets the reader write another value, and shows how it differs.

import { NOTATIONS, decode, fits, isJson, isSame, notationFor } from './bytes.js';
import { diff } from './diff.js';
import { fill, h } from './dom.js';
import { bar, choice, note, quiet } from './widgets.js';

/** Returns the editor's `element`, and `bytes()` for what it holds. Its form is invalid until that is a new value. */
export function valueEditor(original, draft = original) {
	const text = h('textarea',
		{ rows: 8, spellcheck: 'false', autocapitalize: 'off', 'aria-label': 'New value', input: compare });
	const head = h('div');
	const changes = h('div', { class: 'changes' });
	let notation;

	const bytes = () => NOTATIONS[notation].read(text.value);

	function compare() {
		const value = bytes();
		const fault = !value ? 'Hex needs two digits from 0 to f for each byte.'
			: isSame(value, original) ? 'Nothing is changed yet.' : '';
		text.setCustomValidity(fault);
		fill(changes, fault ? quiet(fault) : [
			diff(original, value),
			isJson(decode(original)) && !isJson(decode(value))
				&& note('warn', h('p', {}, 'The original is JSON, and this is not.')),
		]);
	}

	/** Text is always on offer, to replace bytes that should have been text. The diff shows what that loses. */
	function write(value, next) {
		notation = next;
		text.value = NOTATIONS[notation].write(value);
		const offered = Object.keys(NOTATIONS).filter((name) => name !== 'JSON' || fits(name, original));
		fill(head, bar(h('h3', {}, 'New value'), choice('Notation', offered, notation, change)));
		compare();
	}

	function change(next) {
		return bytes() ? write(bytes(), next) : text.reportValidity();
	}

	write(draft, notationFor(original, draft));
	return { element: h('div', { class: 'editor' }, head, text, h('h3', {}, 'Changes'), changes), bytes };
}
