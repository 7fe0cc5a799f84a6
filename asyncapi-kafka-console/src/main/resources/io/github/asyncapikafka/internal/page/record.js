// The parts that the views of one letter and of one waiting record share.

import { h } from './dom.js';
import { clip } from './format.js';
import { exact, marked } from './text.js';
import { bytesInline, bytesViewer, textBox } from './viewer.js';
import { card, empty, facts, quiet } from './widgets.js';

/** The stack trace has the whole message. */
const MOST_MESSAGE_CHARACTERS = 2000;

export const POSITION = /^\d+:\d+$/;

export const maskNote = ({ masked }) => masked && quiet('Parts of it are masked here. The listener gets the exact bytes.');

export const failureFacts = ({ failure = {}, key, keyEncoding }) => [
	['Exception', failure.exception],
	['Thrown as', failure.listenerException !== failure.exception && failure.listenerException],
	['Message', marked(clip(failure.message, MOST_MESSAGE_CHARACTERS))],
	['Key', bytesInline(key, keyEncoding)],
];

const isPlain = (text, encoding) => encoding !== 'base64' && /^[!-~]{0,2000}$/.test(text);

export const contentCards = ({ key, keyEncoding, value, valueEncoding, decoded, decodingProblem, headers = [] }) =>
	h('div', { class: 'pair' },
		h('section', { class: 'card', id: 'value' },
			bytesViewer('Value', { value, encoding: valueEncoding, decoded, decodingProblem })),
		h('div', {},
			key != null && !isPlain(key, keyEncoding)
				&& h('section', { class: 'card', id: 'key' },
					bytesViewer('Key', { value: key, encoding: keyEncoding }, exact)),
			card('Headers', headers.length === 0 ? empty('It has none of its own.') : h('div', { class: 'headers' },
				facts(headers.map((header) => [exact(header.name), bytesInline(header.value, header.valueEncoding)]))))));

export const traceCard = ({ failure }) => card('Stack trace',
	failure?.stackTrace ? textBox('Stack trace', marked(failure.stackTrace), 'wide') : empty('None was recorded.'));
