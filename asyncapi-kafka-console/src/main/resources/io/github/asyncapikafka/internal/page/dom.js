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

const controls = (element) => [...element.querySelectorAll('a, button, input, pre[tabindex]')];

const identity = (control) =>
	control.getAttribute('aria-label') ?? control.getAttribute('href') ?? control.textContent;

/** Gives the keyboard to what has taken a control's place, or else to the view. */
function refocus(element, control) {
	const successor = control.isConnected ? control : controls(element).find((each) => identity(each) === identity(control));
	(successor ?? document.getElementById('view')).focus({ preventScroll: true });
}

function patch(element, next) {
	const nodes = [...next.childNodes];
	nodes.forEach((node, i) => {
		const old = element.childNodes[i];
		if (!old) {
			element.append(node);
		}
		else if (old.cloneNode().isEqualNode(node.cloneNode())) {
			patch(old, node);
		}
		else {
			old.replaceWith(node);
		}
	});
	[...element.childNodes].slice(nodes.length).forEach((old) => old.remove());
}

/**
 * Changes what an element shows. Nodes with the same attributes stay, with their listeners, since a button that is
 * replaced while it is pressed loses its click.
 */
function fill(element, ...children) {
	const focused = element.contains(document.activeElement) && document.activeElement;
	patch(element, h('div', {}, children));
	if (focused && !focused.isConnected) {
		refocus(element, focused);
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
function loader(element, request, render, waiting = 'Loading…') {
	let latest = 0;
	fill(element, h('p', { class: 'empty', role: 'status' }, waiting));
	return async function load() {
		const serial = ++latest;
		const shown = await request().then(render).catch((error) => problem(error.message, ' ', button('Try again', load)));
		if (serial === latest) {
			fill(element, shown);
		}
	};
}
