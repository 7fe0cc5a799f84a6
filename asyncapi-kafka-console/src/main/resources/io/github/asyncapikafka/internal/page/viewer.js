// Shows a key, a value or other long text.

import { bytesOf, hexDump, indented, isJson } from './bytes.js';
import { fill, h, island } from './dom.js';
import { clip, size } from './format.js';
import { exact, marked } from './text.js';
import { badge, bar, button, choice, empty, quiet } from './widgets.js';

/** More is shown on request, since laying it out takes the browser seconds. */
const FIRST_CHARACTERS = 20000;

const MOST_COLOURED_CHARACTERS = 100000;

const MOST_INLINE_CHARACTERS = 2000;

/** Colours the names, strings and other values of indented JSON. */
function coloured(json) {
	const parts = json.split(/("[^"\\]*(?:\\.[^"\\]*)*"|[\w.+-]+)/);
	const kind = (i) => (parts[i + 1].startsWith(':') ? 'name' : parts[i].startsWith('"') ? 'string' : 'literal');
	return json.length > MOST_COLOURED_CHARACTERS ? marked(json)
		: parts.map((part, i) => (i % 2 === 0 ? marked(part) : h('span', { class: kind(i) }, marked(part))));
}

/** Returns each way to show a value, the most readable first. */
function formsOf(value, encoding, decoded, mark) {
	const readable = (text) => ({ text: () => indented(text), show: isJson(text) ? coloured : marked });
	const isText = encoding !== 'base64';
	return {
		...(decoded != null && { Decoded: readable(decoded) }),
		...(isText && isJson(value) && { JSON: readable(value) }),
		...(isText && { Text: { text: () => value, show: mark } }),
		Hex: { text: () => hexDump(bytesOf(value, encoding)), show: (text) => text, style: 'wide' },
	};
}

/** Text in a box of its own that scrolls, so that it buries nothing. */
export const textBox = (label, text, style = '') =>
	h('pre', { class: `box ${style}`, tabindex: 0, role: 'group', 'aria-label': label, 'data-key': label }, text);

/** A heading and bytes, as the endpoint gives them, with a choice of how they are shown. `mark` shows their text. */
export function bytesViewer(title, { value, encoding, decoded, decodingProblem }, mark = marked) {
	if (!value) {
		return h('div', {}, bar(h('h2', {}, title)), empty(value === '' ? 'It is empty.' : 'It is null.'));
	}
	const forms = formsOf(value, encoding, decoded, mark);
	const length = size(bytesOf(value, encoding).length);
	const element = h('div', { class: 'viewer' });
	function show(name, most = FIRST_CHARACTERS) {
		const form = forms[name];
		const text = form.text();
		fill(element,
			bar(h('h2', {}, title, ' ', h('span', { class: 'quiet' }, length)),
				choice(`Form of the ${title.toLowerCase()}`, Object.keys(forms), name, (next) => show(next))),
			textBox(`${title} as ${name}`, form.show(clip(text, most)), form.style),
			text.length > most
				&& quiet('This is its beginning. ', button(`Show all ${length}`, () => show(name, Infinity))),
			decodingProblem && quiet(decodingProblem));
	}
	show(Object.keys(forms)[0]);
	return island(`${title} ${Object.keys(forms)} ${length}`, element);
}

export const bytesInline = (value, encoding, length = MOST_INLINE_CHARACTERS) => (value == null ? h('i', {}, 'null')
	: [exact(clip(value, length)), encoding === 'base64' && [' ', badge('base64')]]);
