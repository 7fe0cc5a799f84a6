// One letter in full.

import { letterButtons } from './actions.js';
import { read } from './api.js';
import { h } from './dom.js';
import { positionOf, time } from './format.js';
import { actionTable } from './history.js';
import { takenBy } from './letters.js';
import { loader } from './loader.js';
import { mendButton } from './mend.js';
import { contentCards, failureFacts, maskNote, traceCard } from './record.js';
import { link } from './route.js';
import { currentStatus } from './status.js';
import { badge, bar, card, empty, facts } from './widgets.js';

const TONES = { pending: 'bad', uncertain: 'warn' };

const origin = ({ originalTopic, originalPartition, originalOffset }) =>
	originalTopic && `${originalTopic}, partition ${originalPartition}, offset ${originalOffset}`;

function details(status, operation, letter) {
	const { failure, state } = letter;
	const position = positionOf(letter);
	return [
		h('section', { class: 'card' },
			bar(h('h1', {}, `Letter ${position} `, badge(state, TONES[state])),
				h('span', { class: 'actions' },
					letterButtons(status, operation, { state, offsets: position }, 'this letter'),
					mendButton(status, operation, letter))),
			letter.lastAction && h('p', { class: 'taken' }, takenBy(letter.lastAction)),
			maskNote(letter),
			facts([
				...failureFacts(letter),
				['Origin', origin(failure)],
				['Group', failure.groupId],
				['Record’s time', time(letter.recordTime)],
				['First failed', time(letter.firstFailedAt)],
				['Dead-lettered', time(letter.time)],
				['Attempts', letter.attempts],
				['Replays', letter.replays],
				['Earlier letter', letter.previous && link({ operation, letter: letter.previous }, letter.previous)],
			])),
		contentCards(letter),
		traceCard(letter),
		card('History', letter.actions.length === 0 ? empty('No action has taken it.') : actionTable(letter.actions)),
	];
}

export function letterView(body, { operation, letter }, signal) {
	const element = body.appendChild(h('div', { id: 'letter' }));
	return {
		load: loader(element, () => read(operation, `/letters/${letter.replace(':', '/')}`, {}, signal),
			(found) => details(currentStatus(), operation, found)),
	};
}
