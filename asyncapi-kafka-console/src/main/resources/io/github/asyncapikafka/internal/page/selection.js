// The fields that choose letters or waiting records, and how they read.

import { h } from './dom.js';
import { clip, number, time } from './format.js';
import { exact } from './text.js';

const LABELS = {
	key: 'Key',
	contains: 'Value contains',
	message: 'Message contains',
	exception: 'Exception',
	from: 'From',
	to: 'To',
	offsets: 'Positions',
	cause: 'Cause',
	takenBy: 'Taken by the action',
	state: 'State',
};

/** The fields that mean the same for letters and for waiting records. */
export const SEARCH_FIELDS = ['key', 'contains', 'message', 'exception', 'from', 'to'];

export const WAITING_FIELDS = [...SEARCH_FIELDS, 'offsets', 'state'];

export const LETTER_FIELDS = Object.keys(LABELS);

const MOST_CHARACTERS = 200;

/** More are folded away. */
const MOST_POSITIONS = 10;

/** A cause's id says nothing to a reader, so the place of each one that has been seen stands for it. */
const places = new Map();

export const nameCause = (id, place) => place && places.set(id, place);

export const labelOf = (name) => LABELS[name] ?? name;

export const pick = (route, names) =>
	Object.fromEntries(names.filter((name) => route[name] != null).map((name) => [name, route[name]]));

export const isSearch = (selection) => Object.keys(selection).some((name) => name !== 'state');

/** These fields make the application read every record, which is too much work to repeat at each refresh. */
export const readsAll = (selection) => 'message' in selection || 'contains' in selection;

const positions = (all) => (all.length <= MOST_POSITIONS ? h('code', {}, all.join(', '))
	: h('details', { class: 'positions' }, h('summary', {}, `${all[0]} and ${number(all.length - 1)} more`),
		h('code', {}, all.join(', '))));

function valueOf(name, value) {
	switch (name) {
		case 'from': case 'to': return time(value);
		case 'cause': return exact(places.get(value) ?? value);
		case 'offsets': return positions(value.split(','));
		default: return exact(clip(value, MOST_CHARACTERS));
	}
}

/** The state of the records that wait in one retry topic is this and the topic. */
export const IN_RETRY_TOPIC = 'retry:';

export const fieldText = (name, value) => (name === 'state' && value.startsWith(IN_RETRY_TOPIC)
	? ['Retry topic: ', exact(value.slice(IN_RETRY_TOPIC.length))] : [`${labelOf(name)}: `, valueOf(name, value)]);

export function selectionText(selection = {}) {
	const fields = Object.entries(pick(selection, LETTER_FIELDS));
	return h('ul', { class: 'selection' },
		fields.length > 0 ? fields.map(([name, value]) => h('li', {}, fieldText(name, value))) : h('li', {}, 'All'));
}
