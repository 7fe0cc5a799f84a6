// Sends an action, and follows it and everybody else's in the dock until it has ended.

import { post, read, stop } from './api.js';
import { clearNotices, notify, removeRow, showRow } from './dock.js';
import { h } from './dom.js';
import { KINDS, outcomeOf } from './outcome.js';
import { prose } from './prose.js';
import { listLink } from './route.js';
import { currentStatus, now, onStatus, refresh, reload } from './status.js';
import { marked } from './text.js';
import { button } from './widgets.js';

/** An action that has not been answered after this long is probably running, and has progress to show. */
const FIRST_LOOK_MILLIS = 300;

/** How long an action whose answer was lost may take to appear in the history. */
const LOST_MILLIS = 20000;

/** The running actions by their ids, each as `{ operation, counted, controls, stopping }`. */
const running = new Map();

const ended = new Set();

/** The requests whose answer was lost. */
const lost = new Set();

const heading = (operation, { action, principal }, state) => h('p', {},
	h('strong', {}, KINDS[action].name, ` on ${operation}`, principal && [' by ', marked(principal)], `: ${state}.`));

async function requestStop(action, context) {
	context.stopping = true;
	show(action, context);
	try {
		show(await stop(context.operation, action.id), context);
	}
	catch (error) {
		context.stopping = false;
		notify('refusal', { tone: 'warn', text: () => prose(error.message) });
	}
	reload();
}

function runningControls(action, context) {
	const canStop = KINDS[action.action].noun === 'letter' && !currentStatus().readOnly;
	return [
		h('progress', { max: action.total || 1, value: action.records, 'aria-label': 'Progress' }),
		canStop && button(context.stopping ? 'Stopping…' : 'Stop', () => context.stopping || requestStop(action, context),
			{ class: 'danger', 'aria-label': `Stop the ${action.action} on ${context.operation}` }),
	];
}

function show(action, context) {
	const { label, tone, text } = outcomeOf({ unconfirmed: null, ...action }, context.counted);
	const row = { tone, text: () => [heading(context.operation, action, label), text()] };
	// Only the answer names the members that have not confirmed a pause, so the history must not replace it
	if (action.state !== 'running' || !KINDS[action.action].noun) {
		running.delete(action.id);
		ended.add(action.id);
		notify(action.id, { ...row, controls: () => context.controls?.(action) });
	}
	// An answer that was under way when the action ended still has it as running
	else if (!ended.has(action.id)) {
		running.set(action.id, context);
		showRow(action.id, { ...row, controls: () => runningControls(action, context) });
	}
}

/** Nothing is lost if this fails, since the next refresh asks again. */
async function ask(id, context) {
	const action = await read(context.operation, `/history/${id}`).catch(() => null);
	if (action && running.has(id)) {
		show(action, context);
	}
}

function tellLost({ operation, body }, state, advice) {
	notify(`lost ${operation}`, {
		tone: 'warn',
		text: () => [heading(operation, body, state), h('p', {}, advice)],
		controls: () => listLink({ operation, view: 'history' }, 'History'),
	});
}

async function lookFor(request) {
	const { operation, body, sentAt } = request;
	const history = await read(operation, '/history', { limit: 20 }).catch(() => null);
	const action = history?.actions.findLast((each) => each.action === body.action
		&& !request.known.has(each.id) && Date.parse(each.startedAt) >= sentAt - 1000);
	if (action && lost.delete(request)) {
		removeRow(`lost ${operation}`);
		show(action, request);
	}
	else if (history && now() - request.lostAt > LOST_MILLIS && lost.delete(request)) {
		tellLost(request, 'not begun', 'No answer came, and the history does not have it. You can send it again.');
	}
}

/**
 * Sends an action, and throws if it is refused.
 * - `counted` is what its dry run has found.
 * - `controls(action)` makes what is offered with its result.
 */
export async function perform(operation, body, { counted, controls } = {}) {
	const request = { operation, body, counted, controls, sentAt: now(), known: new Set([...running.keys(), ...ended]) };
	const firstLook = setTimeout(refresh, FIRST_LOOK_MILLIS);
	clearNotices();
	showRow(`sent ${operation}`, { tone: 'busy', text: () => heading(operation, body, 'sent') });
	try {
		show(await post(operation, body), request);
	}
	catch (error) {
		if (!error.isLost) {
			throw error;
		}
		lost.add(Object.assign(request, { lostAt: now() }));
		tellLost(request, 'no answer', 'It may have begun all the same. The page is looking for it in the history.');
	}
	finally {
		clearTimeout(firstLook);
		removeRow(`sent ${operation}`);
		reload();
	}
}

let lastRefresh;

function follow(status, failure) {
	if (failure || status.refreshes === lastRefresh) {
		return;
	}
	lastRefresh = status.refreshes;
	const unseen = new Map(running);
	for (const { id: operation, backlog: { lastAction: action } } of status.operations) {
		if (unseen.delete(action?.id)) {
			show(action, running.get(action.id));
		}
		else if (action?.state === 'running' && !ended.has(action.id)) {
			removeRow(`sent ${operation}`);
			show(action, { operation });
		}
	}
	unseen.forEach((context, id) => ask(id, context));
	lost.forEach(lookFor);
}

export const followActions = () => onStatus(follow);
