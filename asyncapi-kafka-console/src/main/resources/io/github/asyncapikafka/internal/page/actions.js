// The actions that take a selection of letters or of waiting records. Each is confirmed with its dry run's count.

import { apiAddress, post, read } from './api.js';
import { confirmation, reasonField } from './dialog.js';
import { clearNotices, notify } from './dock.js';
import { h } from './dom.js';
import { count, number } from './format.js';
import { KINDS } from './outcome.js';
import { perform } from './progress.js';
import { query } from './route.js';
import { selectionText } from './selection.js';
import { button, field } from './widgets.js';

const EFFECTS = {
	replay: 'They go straight to this operation’s listener. No other group sees them.',
	discard: 'They stay in the DLQ, and can be restored.',
	restore: 'They become pending again. Nothing is run.',
	export: 'They are saved as JSON Lines, and stay as they are.',
	'retry-now': 'They run without waiting for their due time. One that fails again may spend an attempt.',
	'give-up': 'They go to the DLQ without another attempt, which frees their keys. They can be replayed from there.',
};

const NOTHING = {
	letter: 'No letter matches any more. Another action may have taken them: see the history.',
	record: 'No record that matches is waiting any more.',
};

const BEHIND_KEY = ' One that waits behind its key is left out, and follows by itself.';

const ACTIONS_BY_STATE = {
	pending: ['replay', 'discard'],
	uncertain: ['discard', 'restore', 'replay'],
	discarded: ['restore', 'replay'],
	replayed: ['replay'],
};

/** These need a reason, and have a red button. */
const DRASTIC = ['discard', 'give-up'];

export const REPLAY_WARNINGS = {
	replayed: ' These have been replayed before, and will run again.',
	uncertain: ' These may have been replayed or discarded before, and will run all the same.',
};

export const scopeOf = (operation, selection) =>
	h('div', { class: 'scope' }, h('strong', {}, operation), selection && selectionText(selection));

/** An export's dry run is a GET, which read-only access allows. */
const dryRun = (operation, action, selection) => (action === 'export'
	? read(operation, '/export', { ...selection, dryRun: true })
	: post(operation, { ...selection, action, dryRun: true }));

/** The download is left to the browser, which streams it to a file however large it is. */
async function download(operation, { snapshot, records: counted }) {
	const { records } = await dryRun(operation, 'export', { snapshot });
	if (records === 0) {
		throw new Error('Nothing was exported, since another action has taken these letters meanwhile.');
	}
	const file = `${operation}.jsonl`;
	h('a', { href: apiAddress(operation, '/export', { snapshot }), download: file }).click();
	clearNotices();
	notify('export', {
		tone: records < counted ? 'warn' : 'good',
		text: () => h('p', {}, `Your browser is saving ${count(records, 'letter')} as ${file}.`,
			records < counted && ` Another ${number(counted - records)} had been taken by another action meanwhile.`),
	});
}

async function preview(operation, action, selection) {
	const { name, noun } = KINDS[action];
	const { records, snapshot } = await dryRun(operation, action, selection);
	const caveat = action === 'replay' ? REPLAY_WARNINGS[selection.state] : action === 'retry-now' && BEHIND_KEY;
	return records === 0 ? { summary: [NOTHING[noun], action === 'retry-now' && caveat] } : {
		records,
		snapshot,
		label: action === 'retry-now' ? `Retry ${count(records, noun)} now` : `${name} ${count(records, noun)}`,
		summary: [h('strong', {}, count(records, noun)), `, and none that arrives later. ${EFFECTS[action]}`, caveat],
	};
}

const replayFields = ({ rate, stopAfterFailures }) => h('div', { class: 'side-by-side' },
	field('Records a second',
		h('input', { name: 'rate', value: rate, type: 'number', min: 0.1, step: 'any', placeholder: 'No limit' })),
	field('Limit of failures', h('input',
		{ name: 'stopAfterFailures', value: stopAfterFailures, type: 'number', min: 1, placeholder: '20 in a row' })));

const titleOf = (action, what) => (action === 'retry-now' ? `Retry ${what} now` : `${KINDS[action].name} ${what}`);

/** `what` names the selection in the title, and `taken()` is called once the action has been accepted. */
function confirmAction(operation, action, selection, what, taken) {
	async function confirm(values, { snapshot, records }) {
		await perform(operation, { ...values, action, snapshot },
			{ counted: records, controls: (result) => undoButton(operation, result) });
		taken?.();
	}
	confirmation({
		title: titleOf(action, what),
		scope: scopeOf(operation, selection),
		tone: DRASTIC.includes(action) ? 'danger' : 'primary',
		fields: (values) => [
			action !== 'export' && reasonField(DRASTIC.includes(action), values.reason),
			action === 'replay' && replayFields(values),
		],
		preview: () => preview(operation, action, selection),
		confirm: action === 'export' ? (values, previewed) => download(operation, previewed) : confirm,
		reopen: () => confirmAction(operation, action, selection, what, taken),
	});
}

export function undoButton(operation, { action, id, records }) {
	const undo = () => confirmAction(operation, 'restore', { takenBy: id }, 'the letters of this discard');
	return action === 'discard' && records > 0 && button('Undo', undo, { 'aria-label': 'Undo this discard' });
}

function buttons(operation, actions, selection, what, { first = 'primary', taken } = {}) {
	// The selection is the key, so that a press which began on one selection's button never ends on another's
	return h('span', { class: 'actions', 'data-key': query(selection) }, actions.map((action, i) =>
		button(KINDS[action].name, () => confirmAction(operation, action, selection, what, taken),
			{ class: i === 0 && actions.length > 1 && first, 'aria-label': titleOf(action, what) })));
}

/** The options are the class of the `first` button, and `taken()`. */
export function letterButtons({ readOnly }, operation, selection, what, options) {
	const changes = readOnly ? [] : ACTIONS_BY_STATE[selection.state ?? 'pending'] ?? [];
	return buttons(operation, [...changes, 'export'], selection, what, options);
}

export const waitingButtons = ({ readOnly }, operation, selection, what, options) =>
	!readOnly && buttons(operation, ['retry-now', 'give-up'], selection, what, options);
