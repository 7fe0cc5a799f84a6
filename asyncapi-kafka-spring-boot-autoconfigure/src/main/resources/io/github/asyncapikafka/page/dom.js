// Builds elements. Strings only ever become text nodes, so nothing in a record is markup.

const content = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
	for (const [name, value] of Object.entries(attributes)) {
		if (typeof value === 'function') {
			element.addEventListener(name, value);
		}
		else if (value !== false && value != null) {
			element.setAttribute(name, value === true ? '' : value);
		}
	}
	element.append(...content(children));
	return element;
}

const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
	build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const controls = (element) => [...element.querySelectorAll('a, button, input')];

const identity = (control) =>
	control.getAttribute('aria-label') ?? control.getAttribute('href') ?? control.textContent;

/** Replaces what an element shows. A refresh keeps the keyboard's place, and what has not changed. */
function fill(element, ...children) {
	const next = element.cloneNode();
	next.append(...content(children));
	if (next.isEqualNode(element)) {
		return;
	}
	const focused = controls(element).find((control) => control === document.activeElement);
	element.replaceChildren(...next.childNodes);
	if (focused) {
		controls(element).find((control) => identity(control) === identity(focused))?.focus({ preventScroll: true });
	}
}

const button = (label, click, attributes = {}) => h('button', { type: 'button', click, ...attributes }, label);

const field = (label, input) => h('label', { class: 'field' }, h('span', {}, label), input);

const empty = (...text) => h('p', { class: 'empty' }, text);

const problem = (...text) => h('p', { class: 'problem' }, text);

const badge = (text, tone = '') => h('span', { class: `badge ${tone}` }, text);

const facts = (rows) => h('dl', {},
	rows.filter(([, value]) => value != null).map(([name, value]) => [h('dt', {}, name), h('dd', {}, value)]));

/** Each cell carries its column's name, which a narrow screen shows in place of the head. */
const table = (name, columns, rows) => h('table', { class: name },
	h('thead', {}, h('tr', {}, columns.map((column) => h('th', { scope: 'col' }, column)))),
	h('tbody', {}, rows.map((cells) => h('tr', {}, cells.map((cell, i) =>
		h('td', { 'data-label': typeof columns[i] === 'string' && columns[i] }, h('div', {}, cell)))))));

/** Shows what a request gives, or why it failed. An answer that a later request has overtaken is dropped. */
function loader(element, request, render) {
	let latest = 0;
	fill(element, empty('Loading…'));
	return async function load() {
		const turn = ++latest;
		const shown = await request().then(render).catch((error) => problem(error.message, ' ', button('Try again', load)));
		if (turn === latest) {
			fill(element, shown);
		}
	};
}
