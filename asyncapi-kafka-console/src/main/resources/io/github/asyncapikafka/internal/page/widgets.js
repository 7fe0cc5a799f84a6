// The small parts that every view is made of.

import { fill, h } from './dom.js';

const ANNOUNCEMENT_MILLIS = 100;

export const button = (label, click, attributes = {}) => h('button', { type: 'button', click, ...attributes }, label);

export const field = (label, input) => h('label', { class: 'field' }, h('span', {}, label), input);

export const empty = (...text) => h('p', { class: 'empty' }, text);

export const quiet = (...text) => h('p', { class: 'quiet' }, text);

export const problem = (...text) => h('div', { class: 'problem' }, text);

export const note = (tone, ...body) => h('div', { class: `note ${tone}` }, body);

export const badge = (text, tone = '') => h('span', { class: `badge ${tone}` }, text);

export const bar = (...parts) => h('div', { class: 'bar' }, parts);

export const card = (title, ...body) => h('section', { class: 'card' }, h('h2', {}, title), body);

export const facts = (rows) => h('dl', {}, rows
	.filter(([, value]) => value != null && value !== false)
	.map(([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value))));

/** Buttons of which one is chosen. */
export const choice = (label, names, chosen, choose) =>
	h('span', { class: 'choice', role: 'group', 'aria-label': label },
		names.map((name) => button(name, () => choose(name), { 'aria-pressed': String(name === chosen) })));

/**
 * A row for each item. A column is `{ name, title, cell(item) }`. Its name is the class of its cells, by which a narrow
 * screen arranges them.
 */
export const table = (name, columns, items, keyOf) => h('table', { class: name },
	h('thead', {}, h('tr', {}, columns.map((column) => h('th', { scope: 'col', class: column.name }, column.title)))),
	h('tbody', {}, items.map((item) => h('tr', { 'data-key': keyOf(item) },
		columns.map((column) => h('td', { class: column.name }, column.cell(item)))))));

/** Says something to a screen reader, wherever its focus is. */
export function announce(text) {
	const log = document.getElementById('announcements');
	// A dialog that is about to close would silence it
	setTimeout(() => {
		log.append(h('p', {}, text));
		[...log.children].slice(0, -5).forEach((old) => old.remove());
	}, ANNOUNCEMENT_MILLIS);
}

function copy({ currentTarget }) {
	// The Clipboard API needs HTTPS, which a management port often lacks
	getSelection().selectAllChildren(currentTarget.previousElementSibling);
	const copied = document.execCommand('copy');
	fill(currentTarget, copied ? 'Copied' : 'Selected');
	announce(copied ? 'The command is copied.' : 'The command is selected.');
}

export const command = (line) => h('div', { class: 'command' }, h('pre', {}, line), button('Copy', copy));
