// The records that wait for a retry, for a dependency or behind their key: their list, and one in full.

import { waitingButtons } from './actions.js';
import { read } from './api.js';
import { h } from './dom.js';
import { count, duration, number, positionOf, simpleName, time, utc } from './format.js';
import { keyColumn } from './letters.js';
import { pagedList } from './list.js';
import { loader } from './loader.js';
import { contentCards, failureFacts, maskNote, traceCard } from './record.js';
import { link, listLink } from './route.js';
import { filters, missExplainer, searchForm } from './search.js';
import { WAITING_FIELDS, isSearch, pick, readsAll } from './selection.js';
import { currentStatus, now } from './status.js';
import { ticksOf } from './ticks.js';
import { shortMessage } from './troubles.js';
import { bytesInline } from './viewer.js';
import { badge, bar, empty, facts, quiet } from './widgets.js';

const STATES = { retry: 'For a retry', dependency: 'For a dependency', key: 'Behind their key' };

const MOST_VALUE_CHARACTERS = 200;

const recordLink = (operation, position) => link({ operation, view: 'waiting', record: position }, position);

function waitsFor(operation, { state, attempt, partition, behind }) {
	switch (state) {
		case 'key': return ['Its key, behind ', recordLink(operation, positionOf({ partition, offset: behind }))];
		case 'dependency': return `A dependency, for attempt ${attempt}`;
		default: return `A retry, as attempt ${attempt}`;
	}
}

function dueIn(due) {
	const millis = Math.round((Date.parse(due) - now()) / 1000) * 1000;
	return millis > 0 ? `due in ${duration(millis)}` : millis < 0 ? `${duration(-millis)} overdue` : 'due now';
}

const columnsOf = (operation) => [
	{ name: 'position', title: 'Position', cell: (record) => recordLink(operation, positionOf(record)) },
	{
		name: 'when',
		title: 'Waits for',
		cell: (record) => [
			h('p', {}, waitsFor(operation, record)),
			record.due && h('p', { class: 'quiet', title: utc(record.due) }, dueIn(record.due)),
		],
	},
	keyColumn,
	{
		name: 'failure',
		title: 'Failure and value',
		cell: ({ failure, value, valueEncoding, decoded }) => [
			failure && [simpleName(failure.exception), shortMessage(failure.message)],
			h('span', { class: 'message' },
				bytesInline(decoded ?? value, !decoded && valueEncoding, MOST_VALUE_CHARACTERS)),
		],
	},
];

function stateLinks(route, { waiting, counts }) {
	const item = (state, text, amount) => listLink({ ...route, state, after: null }, `${text} ${number(amount ?? 0)}`,
		{ 'aria-current': state === route.state && 'true' });
	return h('nav', { class: 'states', 'aria-label': 'What they wait for' },
		item(undefined, 'All', waiting), Object.entries(STATES).map(([state, text]) => item(state, text, counts[state])));
}

export function waitingView(body, route, signal) {
	const { operation } = route;
	const selection = pick(route, WAITING_FIELDS);
	const explainMiss = missExplainer(operation, 'waiting', selection, signal);
	const find = (parameters) => read(operation, '/waiting', parameters, signal);
	const isNarrowed = Object.keys(selection).length > 0;
	let isExact = true;

	function head(page) {
		isExact = page.exact;
		return [
			stateLinks(route, page),
			page.matching > 0 && bar(h('h2', {}, count(page.matching, 'waiting record'), !isExact && ' so far'),
				waitingButtons(currentStatus(), operation, selection, isNarrowed ? 'all that match' : 'all that wait')),
		];
	}

	function nothing({ waiting }) {
		if (!isExact) {
			return empty('None so far. The waiting records are still being read.');
		}
		return isSearch(selection) ? explainMiss(`${currentStatus().epoch} ${waiting > 0}`) : h('div', { class: 'miss' },
			empty(isNarrowed ? 'No record waits here.' : 'No record waits.'),
			quiet('Records that are merely behind in the main topic, and have not been reached yet, are not listed.'));
	}

	const list = pagedList({
		name: 'waiting',
		title: 'Oldest first',
		request: (paging) => find({ ...selection, ...paging }).then((page) => ({ ...page, rows: page.records })),
		totalOf: (page) => page.matching,
		columns: columnsOf(operation),
		keyOf: positionOf,
		head,
		nothing,
		ticks: currentStatus().readOnly ? null : ticksOf(`${operation} waiting`, {
			find,
			buttons: (offsets, taken) =>
				waitingButtons(currentStatus(), operation, { offsets }, 'the ticked records', { taken }),
		}, signal),
	}, signal);
	// The links above the list show the usual states, but not that of one retry topic
	const chips = filters(route, WAITING_FIELDS.filter((name) => name !== 'state' || !(route.state in STATES)));

	body.append(h('div', { class: 'card' }, searchForm(route), chips), list.element);
	return {
		load: list.load,
		turn: list.load,
		versionOf: (status) => !(readsAll(selection) && isExact) && status.refreshes,
	};
}

function details(status, operation, record) {
	const position = positionOf(record);
	return [
		h('section', { class: 'card' },
			bar(h('h1', {}, `Record ${position} `, badge('waiting', 'busy')),
				waitingButtons(status, operation, { offsets: position }, 'this record')),
			maskNote(record),
			facts([
				['Waits for', waitsFor(operation, record)],
				['Due', record.due && [time(record.due), `, ${dueIn(record.due)}`]],
				['Since', time(record.since)],
				['Retry topic', record.retryTopic],
				...failureFacts(record),
				['Record’s time', time(record.time)],
			])),
		contentCards(record),
		traceCard(record),
	];
}

export function recordView(body, { operation, record }, signal) {
	const element = body.appendChild(h('div', { id: 'record' }));
	let key;

	function render({ records: [found], exact }) {
		key = found?.key ?? key;
		return found ? details(currentStatus(), operation, found) : h('div', { class: 'card miss' }, exact ? [
			empty(`Record ${record} is not waiting. It has run, or gone to the DLQ.`),
			h('p', {}, listLink({ operation, key }, 'Look in the DLQ')),
		] : empty('The waiting records are still being read.'));
	}

	return {
		load: loader(element, () => read(operation, '/waiting', { offsets: record }, signal), render),
		versionOf: (status) => status.refreshes,
	};
}
