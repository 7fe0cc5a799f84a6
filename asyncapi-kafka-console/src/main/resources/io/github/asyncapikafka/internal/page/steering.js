// Pauses, resumes and throttles an operation, and says who has.

import { confirmation, reasonField } from './dialog.js';
import { h } from './dom.js';
import { time } from './format.js';
import { perform } from './progress.js';
import { marked } from './text.js';
import { button, field } from './widgets.js';

const rateField = (value) => field('Rate, such as 100/s or 600/m',
	h('input', { name: 'rate', value, required: true, autocomplete: 'off', autocapitalize: 'off' }));

const CONTROLS = {
	Pause: {
		action: 'pause',
		tone: 'danger',
		effect: 'Its records and retries stop on every instance, also through restarts, until somebody resumes it. '
			+ 'A replay still runs, so that one letter can try a fix.',
		fields: ({ reason }) => reasonField(true, reason),
	},
	Resume: {
		action: 'resume',
		effect: 'Its records and retries run again on every instance.',
		fields: ({ reason }) => reasonField(false, reason),
	},
	Throttle: {
		action: 'throttle',
		effect: 'The whole group hands the listener no more than this, retries and replays included, '
			+ 'until somebody ends the throttle. It replaces the configured rate limit.',
		fields: ({ rate, reason }) => [rateField(rate), reasonField(false, reason)],
	},
	'End throttle': {
		action: 'throttle',
		verb: 'End the throttle of',
		effect: 'The configured rate limit applies again, if there is one.',
		fields: ({ reason }) => reasonField(false, reason),
	},
};

function confirmSteering(operation, label) {
	const { action, verb = label, tone, effect, fields } = CONTROLS[label];
	confirmation({
		title: `${verb} ${operation}`,
		tone,
		fields,
		preview: async () => ({ summary: effect, label }),
		confirm: (values) => perform(operation, { ...values, action }),
		reopen: () => confirmSteering(operation, label),
	});
}

export function steeringButtons({ readOnly }, { id, backlog: { counting, steering } }) {
	const labels = [steering?.paused ? 'Resume' : 'Pause', 'Throttle', ...(steering?.throttle ? ['End throttle'] : [])];
	return !readOnly && !counting && h('span', { class: 'actions steering' }, labels.map((label) =>
		button(label, () => confirmSteering(id, label),
			{ class: label === 'Resume' && 'primary', 'data-key': label, 'aria-label': `${label} ${id}` })));
}

/** Completes a sentence that begins with what was done. */
export const byWhom = ({ principal, startedAt, reason }) => [
	' by ', h('strong', {}, marked(principal)), ' at ', time(startedAt),
	reason ? [': ', h('q', {}, marked(reason))] : '.',
];
