// One operation at a glance: what is wrong with it and why, its controls, and its chain.

import { chain } from './chain.js';
import { content, h } from './dom.js';
import { age, count, number, time } from './format.js';
import { KINDS, outcomeOf } from './outcome.js';
import { listLink } from './route.js';
import { steeringButtons } from './steering.js';
import { marked } from './text.js';
import { badge, note, quiet } from './widgets.js';

function badges({ backlog }, troubles) {
	const tones = new Map(troubles.map(({ label, tone }) => [label, tone]));
	// It is too early for green until the whole DLQ has been counted
	return h('span', { class: 'badges' }, tones.size === 0 ? badge('Flowing', backlog.exact ? 'good' : '')
		: [...tones].map(([label, tone]) => badge(label, tone)));
}

const backlogNotes = ({ exact, scan, oldest, oldestAgeSeconds, oldestExpires }) => [
	scan && h('p', { class: 'scan quiet' },
		`Still reading the DLQ: ${number(scan.read)} of ${count(scan.total, 'record')}`,
		h('progress', { max: scan.total || 1, value: scan.read, 'aria-label': 'Reading' })),
	oldest && quiet(`The oldest letter has waited ${age(oldestAgeSeconds * 1000)}. `,
		oldestExpires && ['Retention may delete it from ', time(oldestExpires), '.']),
	exact === false && !scan && quiet('The DLQ holds more than is counted.'),
];

const lastAction = ({ id: operation, backlog: { lastAction: action } }) => action && h('p', { class: 'last-action quiet' },
	listLink({ operation, view: 'history' }, 'Last action on letters'),
	`: ${KINDS[action.action].name} by `, marked(action.principal), ' at ', time(action.startedAt),
	`, ${outcomeOf(action).label}.`);

export const operationCard = (status, operation, heading, troubles) =>
	h('section', { class: 'card operation', 'aria-label': operation.id, 'data-key': operation.id },
		h('div', { class: 'head' }, heading, badges(operation, troubles)),
		h('div', { class: 'whys' }, troubles.map(({ tone, why }) => content(why).length > 0 && note(tone, why))),
		steeringButtons(status, operation),
		chain(status, operation),
		h('div', { class: 'notes' }, backlogNotes(operation.backlog), lastAction(operation)));
