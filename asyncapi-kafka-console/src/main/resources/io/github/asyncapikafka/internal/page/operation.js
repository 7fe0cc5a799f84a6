// The views of one operation, and when they load again.

import { operationCard } from './card.js';
import { fill, h } from './dom.js';
import { capital } from './format.js';
import { historyView } from './history.js';
import { letterView } from './letter.js';
import { lettersView } from './letters.js';
import { POSITION } from './record.js';
import { addressFault, listLink } from './route.js';
import { tabRoute } from './search.js';
import { LETTER_FIELDS, SEARCH_FIELDS, WAITING_FIELDS, pick } from './selection.js';
import { troublesOf } from './troubles.js';
import { recordView, waitingView } from './waiting.js';

/**
 * `fields` are those that a view's address may have. `open(body, route, signal)` returns the view:
 * - `load()` loads it, and `turn()` only the page of its list.
 * - `versionOf(status, operation)` changes when it should load again, for another reason than an action.
 */
const VIEWS = {
	letters: { open: lettersView, fields: [...LETTER_FIELDS, 'after'], hasTabs: true },
	waiting: { open: waitingView, fields: ['view', ...WAITING_FIELDS, 'after'], hasTabs: true },
	history: { open: historyView, fields: ['view', 'after'], hasTabs: true },
	letter: { open: letterView, fields: ['letter'] },
	record: { open: recordView, fields: ['view', 'record'] },
};

const viewOf = (route) => VIEWS[['letter', 'record'].find((name) => name in route) ?? route.view ?? 'letters'];

const find = (status, route) => status.operations.find(({ id }) => id === route.operation);

/** Returns why an address names no view of an operation. */
export function operationFault(status, route) {
	const position = route.letter ?? route.record;
	if (!find(status, route)) {
		return `No operation named ${route.operation} has a DLQ.`;
	}
	if (![undefined, 'waiting', 'history'].includes(route.view)) {
		return `The view must be waiting or history, but is “${route.view}”.`;
	}
	if (position !== undefined && !POSITION.test(position)) {
		return `A position is like 0:17, but this is “${position}”.`;
	}
	return addressFault(['operation', ...viewOf(route).fields]);
}

/** A search is kept from one tab to the next, which shows where its records went. */
function tabs(route, { uncertain }) {
	const current = route.view ?? route.state ?? 'pending';
	const kept = (name) => (name === 'history' ? []
		: name === 'waiting' || route.view ? SEARCH_FIELDS : [...SEARCH_FIELDS, 'cause', 'offsets']);
	const tab = (name) => listLink({ operation: route.operation, ...pick(route, kept(name)), ...tabRoute(name) },
		capital(name), { 'aria-current': name === current && 'page', 'data-key': name });
	return h('nav', { class: 'tabs', 'aria-label': 'Views' },
		['waiting', 'pending', 'uncertain', 'replayed', 'discarded', 'history']
			.filter((name) => name !== 'uncertain' || uncertain > 0 || name === current)
			.map(tab));
}

export function operationView(main, route, signal) {
	const { open, hasTabs } = viewOf(route);
	const [head, navigation] = [h('div'), h('div')];
	const body = h('div', hasTabs ? { id: 'views', tabindex: -1 } : {}, navigation);
	main.append(head, body);
	const view = open(body, route, signal);
	let loaded;
	let isLoading = false;

	function update(status) {
		const operation = find(status, route);
		const { counting, exact, problem, lastAction } = operation.backlog;
		if (hasTabs) {
			fill(head, operationCard(status, operation, h('h1', {}, operation.id), troublesOf(status, operation, false)));
			fill(navigation, tabs(route, operation.backlog));
		}
		const own = view.versionOf?.(status, operation);
		const version = JSON.stringify([status.epoch, lastAction?.id, lastAction?.state, exact, !problem, own]);
		// A view that seldom loads does not load twice merely because the first count has come
		if (version !== loaded && !isLoading && (own || !counting)) {
			loaded = version;
			isLoading = true;
			view.load().finally(() => { isLoading = false; });
		}
	}

	return { update, turn: view.turn };
}
