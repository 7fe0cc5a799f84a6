// Works out what is wrong with an operation, and why.

import { h } from './dom.js';
import { age, clip, count, number, perSecond, simpleName, sum, time } from './format.js';
import { prose } from './prose.js';
import { listLink } from './route.js';
import { now } from './status.js';
import { byWhom } from './steering.js';
import { marked } from './text.js';
import { quiet } from './widgets.js';

/** Each trouble's tone, the worst first. */
const TONES = {
	'Cut off': 'bad',
	Stopped: 'bad',
	Stalled: 'bad',
	'Failing to forward': 'bad',
	'In an outage': 'bad',
	'Letters lost': 'bad',
	'Letters arriving': 'bad',
	Paused: 'warn',
	'Waiting for a dependency': 'warn',
	'DLQ unknown': 'warn',
	'Steering unknown': 'warn',
	'Uncertain letters': 'warn',
	'Dead letters': 'warn',
	Throttled: 'warn',
	Retrying: 'busy',
};

const LABELS = Object.keys(TONES);

const STATES = {
	stopped: ['Stopped', 'Its listener is not running on this instance.'],
	stalled: ['Stalled'],
	'failing to forward': ['Failing to forward'],
	outage: ['In an outage', 'A dependency cannot serve. Records wait for it, and spend no attempt.'],
	waiting: ['Waiting for a dependency', 'The records that need it wait, and spend no attempt. The others run.'],
	paused: ['Paused', 'The application itself has paused the listener on this instance.'],
};

const MOST_MESSAGE_CHARACTERS = 300;

const trouble = (label, ...why) => ({ label, tone: TONES[label], rank: LABELS.indexOf(label), why });

const isAboutKafka = (problem) => problem.startsWith('Kafka at ');

/** A listener that cannot reach its topic knows of no trouble: it only gets no records. */
function cutOff({ problems }, { state, lag, topic }) {
	const cause = state === 'flowing' && lag == null
		&& problems.find((text) => isAboutKafka(text) || text.startsWith(`Topic '${topic}'`));
	return cause && trouble('Cut off', prose(cause));
}

/** The cause is an exception's class, and its message if it has one. */
function unavailable(label, cause, effect) {
	const [, type, message] = cause.match(/^([^:]*):? ?(.*)$/s);
	return trouble(label, h('p', {}, h('strong', {}, simpleName(type)), ' ', marked(message)), quiet(effect));
}

function listenerState({ state, cause, backlog }) {
	const [label, usualCause = ''] = STATES[state] ?? [];
	if (['outage', 'waiting'].includes(state)) {
		return unavailable(label, cause, usualCause);
	}
	// The backlog tells more of an operator's pause, and is ahead of the listener when that is resumed
	const isSteered = state === 'paused' && (backlog.steering?.paused || (cause && !backlog.counting && !backlog.problem));
	return label && !isSteered && trouble(label, prose(cause ?? usualCause));
}

const steered = ({ pause, throttle } = {}) => [
	pause && trouble('Paused', h('p', {}, 'Paused', byWhom(pause))),
	throttle && trouble('Throttled', h('p', {}, `Throttled to ${perSecond(throttle.rate)}`, byWhom(throttle))),
];

/** While Kafka is away, their sentences would only say so again. */
function unknowns({ problems }, { problem, steering }) {
	const why = (text) => !problems.some(isAboutKafka) && prose(text);
	return [
		problem && trouble('DLQ unknown', why(`The DLQ cannot be counted. ${problem}`)),
		steering?.problem && trouble('Steering unknown', why(steering.problem)),
	];
}

const doubts = (operation, { losses = [], uncertain }) => [
	...losses.map(({ finding, noticedAt }) =>
		trouble('Letters lost', prose(finding), quiet('Noticed at ', time(noticedAt)))),
	uncertain > 0 && trouble('Uncertain letters', h('p', {},
		listLink({ operation, state: 'uncertain' }, count(uncertain, 'uncertain letter')),
		' may have been replayed or discarded already. The record of that is lost, as after a failover.')),
];

export const arrivalOf = ({ arriving, last }) =>
	(arriving ? h('strong', { class: 'arriving' }, 'still arriving') : `last ${age(now() - Date.parse(last))} ago`);

export const shortMessage = (message) =>
	h('span', { class: 'message' }, marked(clip(message, MOST_MESSAGE_CHARACTERS)));

const variety = ({ distinctMessages }) =>
	distinctMessages > 1 && [', ', h('span', { class: 'whole' }, `${number(distinctMessages)} different messages`)];

function largestCauses(operation, { causes, totalCauses }) {
	const item = (cause) => h('li', { 'data-key': cause.selection.cause },
		h('strong', { class: 'amount' }, number(cause.count)),
		h('div', {},
			listLink({ operation, ...cause.selection }, simpleName(cause.exception)), ' ',
			h('span', { class: 'quiet' }, arrivalOf(cause), variety(cause)),
			shortMessage(cause.messages[0]?.message ?? cause.message)));
	return [
		h('ul', { class: 'largest', 'aria-label': 'Largest causes' }, causes.map(item)),
		totalCauses > causes.length && quiet(listLink({ operation }, count(totalCauses - causes.length, 'smaller cause'))),
	];
}

function deadLetters({ id, backlog, causes }, withCauses) {
	const label = causes?.causes.some((cause) => cause.arriving) ? 'Letters arriving' : 'Dead letters';
	return backlog.pending > 0 && trouble(label, withCauses && causes && largestCauses(id, causes));
}

function retrying({ id, retries, waiting }, withCauses) {
	const records = waiting?.waiting ?? sum(retries.map((retry) => retry.records ?? 0));
	const failure = waiting?.records[0]?.failure;
	const label = waiting?.counts.dependency > 0 ? 'Waiting for a dependency' : 'Retrying';
	return records > 0 && trouble(label, withCauses && h('p', {},
		listLink({ operation: id, view: 'waiting' }, count(records, 'waiting record')),
		failure && [`. The oldest has failed with ${simpleName(failure.exception)} `, shortMessage(failure.message)]));
}

/**
 * Returns an operation's troubles, the worst first. Each has a `label`, a `tone`, a `rank` and elements that say `why`.
 * Its letters and waiting records have a `why` only `withCauses`.
 */
export const troublesOf = (status, operation, withCauses) => [
	cutOff(status, operation),
	listenerState(operation),
	...steered(operation.backlog.steering),
	...unknowns(status, operation.backlog),
	...doubts(operation.id, operation.backlog),
	deadLetters(operation, withCauses),
	retrying(operation, withCauses),
].filter(Boolean).sort((one, other) => one.rank - other.rank);
