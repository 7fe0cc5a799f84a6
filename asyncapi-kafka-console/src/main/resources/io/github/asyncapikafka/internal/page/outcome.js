// Says in words what an action has done.

import { h } from './dom.js';
import { count, number, perSecond } from './format.js';
import { prose } from './prose.js';

/** Each action's name, its participle, and what it takes. Those that steer take nothing. */
export const KINDS = {
	replay: { name: 'Replay', done: 'replayed', noun: 'letter' },
	discard: { name: 'Discard', done: 'discarded', noun: 'letter' },
	restore: { name: 'Restore', done: 'restored', noun: 'letter' },
	export: { name: 'Export', done: 'exported', noun: 'letter' },
	'retry-now': { name: 'Retry now', done: 'made to run now', noun: 'record' },
	'give-up': { name: 'Give up', done: 'sent to the DLQ', noun: 'record' },
	pause: { name: 'Pause' },
	resume: { name: 'Resume' },
	throttle: { name: 'Throttle' },
};

const GONE = { letter: 'had been taken by another action meanwhile', record: 'had run or moved on meanwhile' };

const was = (amount) => (amount === 1 ? 'was' : 'were');

/** `unconfirmed` is null if the members of the group are not known. */
function steered({ action, rate, unconfirmed = [] }) {
	const text = {
		pause: 'The operation was paused.',
		resume: 'The operation was resumed.',
		throttle: rate ? `The operation was throttled to ${perSecond(rate)}.` : 'The throttle was ended.',
	}[action];
	if (unconfirmed === null) {
		return ['unconfirmed', 'warn', `${text} It is not known whether every member of the group has followed.`];
	}
	return unconfirmed.length > 0 ? ['unconfirmed', 'warn', text] : ['done', 'good', text];
}

const tally = ({ action, succeeded, failed }) =>
	(action === 'replay' ? `: ${number(succeeded)} succeeded, ${number(failed)} failed` : '');

function finished(action, { done, noun }, counted) {
	const { records, failed = 0 } = action;
	const missed = Math.max(action.total, counted) - records;
	if (records === 0) {
		return ['nothing done', 'warn', `Nothing was ${done}. `
			+ (missed > 0 ? `The ${count(missed, noun)} ${GONE[noun]}.` : `No ${noun} matched any more.`)];
	}
	const text = `${count(records, noun)} ${was(records)} ${done}${action.edited ? ' with another value' : ''}`
		+ `${tally(action)}.`
		+ (failed > 0 ? ' What has failed takes the retries again, and may return as a new letter.' : '')
		+ (missed > 0 ? ` Another ${number(missed)} ${GONE[noun]}.` : '');
	if (failed > 0) {
		return failed === records ? ['all failed', 'bad', text] : ['some failed', 'warn', text];
	}
	return missed > 0 ? ['partly done', 'warn', text] : ['done', 'good', text];
}

function summary(action, counted) {
	const kind = KINDS[action.action];
	if (!kind.noun) {
		return steered(action);
	}
	const progress = `${number(action.records)} of ${count(action.total, kind.noun)} ${kind.done}${tally(action)}.`;
	switch (action.state) {
		case 'running': return ['running', 'busy', action.total > 0 ? progress : `It is choosing its ${kind.noun}s.`];
		case 'stopped': return ['stopped', 'warn', progress];
		case 'failed': return ['failed', 'bad', progress];
		default: return finished(action, kind, counted);
	}
}

function unconfirmedMembers(members) {
	const name = ({ clientId, host }) => `${clientId} at ${host.replace(/^\//, '')}`;
	return members?.length > 0 && h('p', {}, `${count(members.length, 'member')} of the group `
		+ `${members.length === 1 ? 'has' : 'have'} not confirmed, and may go on as before: `
		+ `${members.map(name).join(', ')}.`);
}

/**
 * Returns a `label` and a `tone` for how an action has gone, and its `text` as paragraphs.
 * `counted` is what its dry run has found, if that is known.
 */
export function outcomeOf(action, counted = 0) {
	const [label, tone, text] = summary(action, counted);
	return {
		label,
		tone,
		text: () => [h('p', {}, text), action.problem && prose(action.problem), unconfirmedMembers(action.unconfirmed)],
	};
}
