// An operation's letters in one state: the search, their causes and their list.

import { letterButtons } from './actions.js';
import { read } from './api.js';
import { causeTable, lettersIn } from './causes.js';
import { fill, h } from './dom.js';
import { capital, count, number, positionOf, simpleName, time } from './format.js';
import { pagedList } from './list.js';
import { loader } from './loader.js';
import { KINDS } from './outcome.js';
import { link } from './route.js';
import { filters, missExplainer, searchForm } from './search.js';
import { LETTER_FIELDS, isSearch, pick, readsAll } from './selection.js';
import { currentStatus } from './status.js';
import { byWhom } from './steering.js';
import { ticksOf } from './ticks.js';
import { shortMessage } from './troubles.js';
import { bytesInline } from './viewer.js';
import { badge, empty, quiet } from './widgets.js';

const FILTERS = LETTER_FIELDS.filter((name) => name !== 'state');

export const takenBy = (action) => action && [capital(KINDS[action.action].done), byWhom(action)];

export const keyColumn = { name: 'key', title: 'Key', cell: (record) => bytesInline(record.key, record.keyEncoding, 60) };

const columnsOf = (operation) => [
	{
		name: 'position',
		title: 'Position',
		cell: (letter) => link({ operation, letter: positionOf(letter) }, positionOf(letter)),
	},
	{ name: 'when', title: 'Time', cell: (letter) => time(letter.time) },
	keyColumn,
	{
		name: 'failure',
		title: 'Failure',
		cell: ({ failure, replays, lastAction }) => [
			simpleName(failure.exception), ' ', replays > 0 && badge(count(replays, 'replay')),
			shortMessage(failure.message),
			lastAction && h('p', { class: 'taken' }, takenBy(lastAction)),
		],
	},
];

const searchNotes = ({ search, undecoded }) => [
	search && quiet(`Searched ${number(search.read)} of ${count(search.total, 'letter')} so far.`),
	undecoded && quiet(`${count(undecoded, 'value')} could not be decoded, so only the bytes were searched.`),
];

export function lettersView(body, route, signal) {
	const { operation } = route;
	const selection = pick(route, LETTER_FIELDS);
	const state = selection.state ?? 'pending';
	const explainMiss = missExplainer(operation, state, selection, signal);
	const chips = h('div');
	const causes = h('section', { class: 'card', id: 'causes' });
	// The list of a search does not know its own length, but the causes do
	let total;

	function showCauses(report) {
		total = lettersIn(report);
		list.redraw();
		if (total > 0) {
			return causeTable(currentStatus(), operation, selection, report);
		}
		if (report.scan) {
			return empty('None so far. The DLQ is still being read.');
		}
		return isSearch(selection) ? explainMiss(`${report.lastAction?.id} ${report.lastAction?.state}`)
			: empty(`There are no ${state} letters.`);
	}

	const list = pagedList({
		name: 'letters',
		title: 'Letters, oldest first',
		request: (paging) => read(operation, '', { ...selection, ...paging }, signal)
			.then((page) => ({ ...page, rows: page.records, isPartial: page.search })),
		totalOf: (page) => page.matching ?? total,
		columns: columnsOf(operation),
		keyOf: positionOf,
		head: searchNotes,
		ticks: ticksOf(`${operation} ${state}`, {
			find: (parameters) => read(operation, '', { ...parameters, state }, signal),
			buttons: (offsets, taken) =>
				letterButtons(currentStatus(), operation, { state, offsets }, 'the ticked letters', { taken }),
		}, signal),
	}, signal);
	const loadCauses = loader(causes, () => read(operation, '/causes', selection, signal), showCauses,
		readsAll(selection) ? 'Reading the letters for this search…' : undefined);
	const showFilters = () => fill(chips, filters(route, FILTERS));

	showFilters();
	body.append(h('div', { class: 'card' }, searchForm(route), chips), causes, list.element);
	return {
		load: () => Promise.all([loadCauses().then(showFilters), list.load()]),
		turn: list.load,
		versionOf: (status, { backlog: { pending, uncertain, lastAction }, causes: largest }) => !readsAll(selection)
			&& [pending, uncertain, lastAction?.records, largest?.causes.map((cause) => cause.arriving)],
	};
}
