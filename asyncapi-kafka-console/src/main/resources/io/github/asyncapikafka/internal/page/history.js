// Who has done what, and why.

import { undoButton } from './actions.js';
import { read } from './api.js';
import { bytesOf } from './bytes.js';
import { diff } from './diff.js';
import { h } from './dom.js';
import { time } from './format.js';
import { pagedList } from './list.js';
import { KINDS, outcomeOf } from './outcome.js';
import { listLink } from './route.js';
import { selectionText } from './selection.js';
import { currentStatus } from './status.js';
import { marked } from './text.js';
import { badge, empty, quiet, table } from './widgets.js';

const SURE_TO_STAY = 100;

const STATES_AFTER = { replay: 'replayed', discard: 'discarded', restore: 'pending' };

function result(action) {
	const { label, tone, text } = outcomeOf(action);
	return [
		h('strong', {}, KINDS[action.action].name), ' ', badge(label, tone), text(),
		action.value != null && diff(bytesOf(action.originalValue ?? '', action.originalValueEncoding),
			bytesOf(action.value, action.valueEncoding)),
	];
}

const who = ({ principal, startedAt }) => [h('p', {}, marked(principal)), time(startedAt)];

/** An action that was given no reason has its problem there. */
const why = ({ reason, problem }) => reason && reason !== problem && h('q', {}, marked(reason));

const COLUMNS = [
	{ name: 'when', title: 'Who and when', cell: who },
	{ name: 'result', title: 'Action', cell: result },
	{ name: 'reason', title: 'Reason', cell: why },
	{ name: 'chosen', title: 'Selection', cell: (action) => KINDS[action.action].noun && selectionText(action.selection) },
];

const idOf = (action) => action.id;

export const actionTable = (actions) => table('history', COLUMNS, actions, idOf);

function controls(operation, action) {
	const state = STATES_AFTER[action.action];
	return state && action.records > 0 && h('span', { class: 'actions' },
		listLink({ operation, state, takenBy: action.id }, 'Letters', { 'aria-label': `Letters of this ${action.action}` }),
		!currentStatus().readOnly && undoButton(operation, action));
}

export function historyView(body, { operation }, signal) {
	const list = pagedList({
		name: 'history',
		title: 'Actions, newest first',
		request: (paging) => read(operation, '/history', paging, signal).then((page) => ({ ...page, rows: page.actions })),
		totalOf: (page) => page.total,
		columns: [...COLUMNS, { name: 'controls', title: '', cell: (action) => controls(operation, action) }],
		keyOf: idOf,
		head: ({ next, total }) => !next && total >= SURE_TO_STAY
			&& quiet(`This is the last page. Actions before the latest ${SURE_TO_STAY} may have been dropped.`),
		nothing: () => empty('Nobody has acted on this operation yet.'),
	}, signal);
	body.append(list.element);
	return { load: list.load, turn: list.load, versionOf: (status) => status.refreshes };
}
