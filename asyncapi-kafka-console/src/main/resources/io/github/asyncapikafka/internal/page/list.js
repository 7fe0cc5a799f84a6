// A list that is shown a page at a time. The endpoint only pages forwards, so the way back is kept in the browser's
// history.

import { fill, h } from './dom.js';
import { number } from './format.js';
import { loader } from './loader.js';
import { currentRoute, link } from './route.js';
import { bar, empty, table } from './widgets.js';

const PAGE_SIZE = 50;

/** Returns how many rows come before the page, or undefined if neither the endpoint nor the way here tells. */
const precedingOf = (page) => page.preceding ?? (currentRoute().after ? history.state?.preceding : 0);

function range(page, total) {
	const preceding = precedingOf(page);
	return preceding !== undefined && page.rows.length > 0
		&& `${number(preceding + 1)} to ${number(preceding + page.rows.length)}${total ? ` of ${number(total)}` : ''}`;
}

function pager(page, total) {
	const route = currentRoute();
	const preceding = precedingOf(page);
	const trail = history.state?.trail ?? [];
	const turn = (text, after, state) => link({ ...route, after }, text, { target: 'list', state, 'data-key': text });
	const back = trail.at(-1);
	const onward = {
		preceding: preceding === undefined ? undefined : preceding + page.rows.length,
		trail: [...trail, { after: route.after, preceding }],
	};
	return h('nav', { class: 'pager', 'aria-label': 'Pages' },
		h('span', { class: 'range' }, range(page, total)),
		route.after && (!back || back.after) && turn('First', null),
		back && turn('Previous', back.after, { preceding: back.preceding, trail: trail.slice(0, -1) }),
		page.next && turn(page.isPartial ? 'Search on' : 'Next', page.next, onward));
}

/**
 * Returns a list's `element`, `load()` for the page that the address names, and `redraw()`.
 * - `request(parameters)` resolves to `{ rows, next, preceding, isPartial }`, and whatever else is needed.
 * - `totalOf(page)` is the length of the whole list, if that is known.
 * - `head(page)` makes what is above the rows, and `nothing(page)` what is shown if there are none at all.
 * - `ticks` is given if rows can be ticked.
 */
export function pagedList({ name, title, request, totalOf, columns, keyOf, ticks, head, nothing }, signal) {
	const element = h('section', { class: 'card', id: 'list', tabindex: -1 });
	let shown;

	const redraw = () => shown && fill(element, render(shown));

	function render(page) {
		shown = page;
		const tickColumn = !signal.aborted && ticks?.column(page.rows, redraw);
		const isPaged = page.next || currentRoute().after;
		return [
			head?.(page),
			page.rows.length === 0 && !isPaged ? nothing?.(page) : [
				bar(h('h2', {}, title), pager(page, totalOf(page))),
				page.rows.length === 0 ? empty('There are none on this page.')
					: table(name, tickColumn ? [tickColumn, ...columns] : columns, page.rows, keyOf),
				isPaged && pager(page, totalOf(page)),
			],
		];
	}

	async function requestPage() {
		const page = await request({ limit: PAGE_SIZE, after: currentRoute().after }).catch((error) => {
			shown = null;
			throw error;
		});
		await ticks?.prune(page.rows);
		return page;
	}

	return { element, redraw, load: loader(element, requestPage, render) };
}
