// Shows what a request gives, or why it failed.

import { fill, h } from './dom.js';
import { prose } from './prose.js';
import { button, problem } from './widgets.js';

/**
 * Returns a function that loads an element's content. What is shown stays until the answer is there, and an answer
 * that a later request has overtaken is dropped.
 */
export function loader(element, request, render, waiting = 'Loading…') {
	let latest = 0;
	fill(element, h('p', { class: 'empty', role: 'status' }, waiting));
	return async function load() {
		const serial = ++latest;
		const show = await request().then((answer) => () => render(answer),
			(error) => () => problem(prose(error.message), !error.isFinal && button('Try again', load)));
		if (serial === latest) {
			fill(element, show());
		}
	};
}
