// The page's address. It is all that a view depends on, and it is in the query because a fragment would not survive
// a login form.

import { h } from './dom.js';

/** The page's own path, whatever a proxy has put before it. */
export const BASE = location.origin + location.pathname.replace(/\/$/, '');

/** Spring Security adds this to the address that a login returns to. */
const LOGIN_FIELD = 'continue';

export function query(parameters) {
	const text = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null)).toString();
	return text && `?${text}`;
}

const givenFields = () => [...new URLSearchParams(location.search)].filter(([name]) => name !== LOGIN_FIELD);

export const currentRoute = () => Object.fromEntries(givenFields());

/** Returns what is wrong with the address. To pass over a misspelt field would show letters that were not meant. */
export function addressFault(known) {
	const names = givenFields().map(([name]) => name);
	const unknown = names.find((name) => !known.includes(name));
	const repeated = names.find((name, i) => names.indexOf(name) !== i);
	if (unknown !== undefined) {
		return `The address has the unknown field “${unknown}”. This view takes ${known.join(', ')}.`;
	}
	return repeated && `The address has the field “${repeated}” twice.`;
}

/**
 * Goes to another address.
 * - `target` is the id of the part to bring into view.
 * - `state` is kept with the address, in the browser's history.
 */
export function go(route, { target = 'view', state = null } = {}) {
	history.pushState(state, '', BASE + query(route));
	dispatchEvent(new CustomEvent('routechange', { detail: target }));
}

/** The listener is given the target of a link, and none if the reader has gone back or forward. */
export function onRouteChange(listener) {
	addEventListener('routechange', (event) => listener(event.detail));
	addEventListener('popstate', () => listener());
}

/** Besides the element's attributes, it takes the options of `go`. */
export function link(route, text, { target, state, ...attributes } = {}) {
	function click(event) {
		if (!(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
			event.preventDefault();
			go(route, { target, state });
		}
	}
	return h('a', { href: BASE + query(route), click, ...attributes }, text);
}

/** A link to one of an operation's lists, which a small screen has to scroll to. */
export const listLink = (route, text, attributes) => link(route, text, { target: 'views', ...attributes });
