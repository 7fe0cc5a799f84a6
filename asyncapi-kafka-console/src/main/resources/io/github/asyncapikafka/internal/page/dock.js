// The foot of the window, which is in view wherever the reader has scrolled. It holds what can be done with the
// ticked items, what is running, and what has come of it.

import { fill, h } from './dom.js';
import { spoken } from './prose.js';
import { announce, button } from './widgets.js';

const MOST_NOTICES = 2;

const dock = document.getElementById('dock');

const rows = new Map();

/** The names of the rows that tell of something which is over. */
const notices = new Set();

function row(name, tone, text, controls) {
	return h('div', { class: `row ${tone}${notices.has(name) ? ' notice' : ''}`, 'data-key': name },
		h('div', { class: 'words' }, text), h('div', { class: 'actions' }, controls));
}

/** The newest row is on top, where it moves no other row's buttons and is never the one that does not fit. */
function draw() {
	fill(dock, [...rows.values()].reverse().map(({ name, tone, text, controls }) => row(name, tone, text(), controls())));
}

export function removeRow(name) {
	notices.delete(name);
	if (rows.delete(name)) {
		draw();
	}
}

/** Shows a row until it is removed. `text` and `controls` make its elements. It is read out when it first appears. */
export function showRow(name, { tone = '', text, controls = () => [] }) {
	const isNew = !rows.has(name);
	rows.set(name, { name, tone, text, controls });
	draw();
	if (isNew) {
		dock.scrollTo(0, 0);
		announce(spoken(h('div', {}, text())));
	}
}

/** Says what has happened. It stays until the reader dismisses it, goes to another view or acts again. */
export function notify(name, { tone, text, controls = () => [] }) {
	removeRow(name);
	notices.add(name);
	[...notices].slice(0, -MOST_NOTICES).forEach(removeRow);
	showRow(name, { tone, text, controls: () => [controls(), button('Dismiss', () => removeRow(name))] });
}

export const clearNotices = () => notices.forEach(removeRow);

// The keyboard's focus must not end up behind the dock
new ResizeObserver(() => {
	document.documentElement.style.scrollPaddingBottom = `${dock.offsetHeight + 8}px`;
}).observe(dock);
