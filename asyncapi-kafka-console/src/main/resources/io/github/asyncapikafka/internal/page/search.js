// The search form, the filters that are in force, and what to say when they find nothing.

import { read } from './api.js';
import { fill, h, island } from './dom.js';
import { capital } from './format.js';
import { go, listLink } from './route.js';
import { SEARCH_FIELDS, fieldText, labelOf, pick } from './selection.js';
import { button, empty, field, quiet } from './widgets.js';

const TIMES = { from: '', to: '.999' };

const STATES = ['waiting', 'pending', 'uncertain', 'replayed', 'discarded'];

/** Returns the fields of the address of an operation's tab. */
export const tabRoute = (tab) =>
	(['waiting', 'history'].includes(tab) ? { view: tab } : { state: tab === 'pending' ? null : tab });

function input(name, value) {
	return name in TIMES
		? h('input', { name, type: 'datetime-local', step: 1, value: new Date(value).toJSON()?.slice(0, 19) })
		: h('input', { name, value: value?.replace(/\r?\n/g, ' '), autocomplete: 'off', autocapitalize: 'off' });
}

/** A time's input leaves out seconds that are 0, and "to" takes in the whole of its second. */
const valueOf = ({ name, value }) =>
	(value === '' ? null : name in TIMES ? `${`${value}:00`.slice(0, 19)}${TIMES[name]}Z` : value);

export function searchForm(route) {
	const inputs = SEARCH_FIELDS.map((name) => input(name, route[name]));
	// An input cannot hold all that an address can, such as a line break, so only those that were changed count
	const initial = inputs.map(({ value }) => value);
	function submit(event) {
		event.preventDefault();
		const changed = inputs.filter(({ value }, i) => value !== initial[i]).map((each) => [each.name, valueOf(each)]);
		go({ ...route, after: null, ...Object.fromEntries(changed) }, { target: 'views' });
	}
	// On a phone the fields would fill the screen, so all but the key are folded away there
	const unfold = ({ target }) => target.setAttribute('aria-expanded', target.form.classList.toggle('unfolded'));
	return h('form', { class: 'search', role: 'search', submit },
		inputs.map((each) => field(labelOf(each.name) + (each.name in TIMES ? ' (UTC)' : ''), each)),
		h('button', {}, 'Search'),
		button('More', unfold, { class: 'more', 'aria-label': 'More fields', 'aria-expanded': 'false' }));
}

/** Shows each of these fields that the address has, with a link that removes it. */
export function filters(route, names) {
	const given = Object.entries(pick(route, names));
	const without = (...some) => ({ ...route, after: null, ...Object.fromEntries(some.map((name) => [name, null])) });
	return given.length > 0 && h('ul', { class: 'filters', 'aria-label': 'Filters' },
		given.map(([name, value]) => h('li', { class: 'chip', 'data-key': name }, h('span', {}, fieldText(name, value)),
			listLink(without(name), '×', { 'aria-label': `Remove the filter ${labelOf(name)}` }))),
		given.length > 1 && h('li', {}, listLink(without(...names), 'Remove all')));
}

/** Looks under every tab for the key alone, or else for the search, and offers those that have it. */
function elsewhere(operation, tab, selection, signal) {
	const wanted = pick(selection, 'key' in selection ? ['key'] : SEARCH_FIELDS);
	const isWider = Object.keys(selection).some((name) => !(name in wanted) && (name !== 'state' || tab === 'waiting'));
	const element = h('p', { class: 'elsewhere', role: 'status' });
	const found = [];
	async function look(other) {
		const [view, state] = other === 'waiting' ? ['/waiting'] : ['', other];
		const page = await read(operation, view, { ...wanted, state, limit: 1 }, signal).catch(() => null);
		if (page?.records.length > 0) {
			found.push(other);
			fill(element, `${'key' in wanted ? 'This key' : 'It'} is found under `, found.map((each, i) =>
				[i > 0 && ', ', listLink({ operation, ...tabRoute(each), ...wanted }, capital(each))]),
			found.includes(tab) ? ', without the other filters.' : '.');
		}
	}
	if (Object.keys(wanted).length > 0) {
		STATES.filter((other) => other !== tab || isWider).forEach(look);
	}
	return element;
}

/** Returns a function that explains a search which has found nothing. It asks the other tabs once for each version. */
export function missExplainer(operation, tab, selection, signal) {
	const isText = ['key', 'contains', 'message', 'exception'].some((name) => name in selection);
	let others;
	return (version) => {
		if (others?.dataset.key !== version) {
			others = island(version, elsewhere(operation, tab, selection, signal));
		}
		return h('div', { class: 'miss' },
			empty(`No ${tab} ${tab === 'waiting' ? 'record' : 'letter'} matches this search.`),
			isText && quiet('Matching is exact: capitals count, and a key or an exception’s name must be given whole.'),
			// An element that is on the page must not be moved into the copy that the page is compared with
			others.isConnected ? others.cloneNode() : others);
	};
}
