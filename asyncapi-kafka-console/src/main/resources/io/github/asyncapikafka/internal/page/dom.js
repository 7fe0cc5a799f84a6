// Builds and updates elements. Strings only ever become text nodes, so nothing in a record is markup.

/** The attributes that the reader changes, and that therefore have to be set as properties. */
const PROPERTIES = ['checked', 'indeterminate'];

const EVENTS = ['onclick', 'onchange'];

const islands = new WeakSet();

/** Flattens children, and leaves out those of a condition that is not met. */
export const content = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
	for (const [name, value] of Object.entries(attributes)) {
		if (typeof value === 'function') {
			element[`on${name}`] = value;
		}
		else if (PROPERTIES.includes(name)) {
			element[name] = value;
		}
		else if (value !== false && value != null) {
			element.setAttribute(name, value === true ? '' : value);
		}
	}
	content(children).forEach((child) => element.append(child));
	return element;
}

export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
	build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** Marks an element that has a state of its own. A fill leaves it alone for as long as its key stays the same. */
export function island(key, element) {
	element.dataset.key = key;
	islands.add(element);
	return element;
}

const identity = (control) => control.getAttribute('aria-label') ?? control.textContent;

/** Gives the keyboard back to a control, or to what has taken its place, or else to the view. */
export function refocus(control) {
	const successor = control.isConnected ? control
		: [...document.querySelectorAll('a, button, input')].find((each) => identity(each) === identity(control));
	(successor ?? document.getElementById('view')).focus({ preventScroll: true });
}

function patchAttributes(element, next) {
	for (const name of new Set([...element.getAttributeNames(), ...next.getAttributeNames()])) {
		const value = next.getAttribute(name);
		if (name !== 'open' && value !== element.getAttribute(name)) {
			element[value === null ? 'removeAttribute' : 'setAttribute'](name, value);
		}
	}
	[...EVENTS, ...PROPERTIES].filter((name) => name in next).forEach((name) => { element[name] = next[name]; });
}

const kindOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ''}`;

function patchChildren(element, next) {
	const spare = new Map();
	element.childNodes.forEach((old) => {
		spare.set(kindOf(old), spare.get(kindOf(old)) ?? []).get(kindOf(old)).push(old);
	});
	const nodes = [...next.childNodes].map((node) => patched(spare.get(kindOf(node))?.shift(), node));
	[...spare.values()].flat().forEach((old) => old.remove());
	let place = element.firstChild;
	for (const node of nodes) {
		if (node === place) {
			place = place.nextSibling;
		}
		else {
			element.insertBefore(node, place);
		}
	}
}

function patched(old, next) {
	if (old instanceof Element && !islands.has(old)) {
		patchAttributes(old, next);
		patchChildren(old, next);
	}
	else if (old instanceof Text && old.data !== next.data) {
		old.data = next.data;
	}
	return old ?? next;
}

/**
 * Changes what an element shows. Its nodes stay where they can, since a button that is replaced while it is pressed
 * loses its click. A node with a `data-key` only ever stands for the same thing, so a click never lands on another.
 */
export function fill(element, ...children) {
	const focused = element.contains(document.activeElement) && document.activeElement;
	patchChildren(element, h('div', {}, children));
	if (focused && focused !== document.activeElement) {
		refocus(focused);
	}
}
