// Shows the application's sentences, which are written for a log, to somebody who reads a page.

import { h } from './dom.js';
import { time } from './format.js';
import { marked } from './text.js';
import { command } from './widgets.js';

const INSTANT = /(\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z)/;

const COMMAND = /^(.*?)\s*(kafka-[\w-]+\.sh --.*)$/s;

/** The application puts an exception and its message in brackets. */
const CLIENT_TEXT = /^(.*?) \(([\w.$]+(?:Exception|Error)(?:: .*)?)\)([.,].*)?$/s;

const sentence = (text) => text.replace(/(?<![.!?:])$/, '.');

const withTimes = (text) => text.split(INSTANT).map((part, i) => (i % 2 === 0 ? marked(part) : time(part)));

/** Returns a message as a paragraph. Its command is set apart, and the words of Kafka's client are folded away. */
export function prose(message) {
	const [, text = message, line] = message.match(COMMAND) ?? [];
	const [, before = text, client, after = ''] = text.match(CLIENT_TEXT) ?? [];
	return [
		h('p', {}, withTimes(sentence(before + after))),
		line && command(line),
		client && h('details', { class: 'quiet' }, h('summary', {}, 'Technical detail'), marked(client)),
	];
}

/** Returns what a screen reader should say of an element, which leaves out its buttons and what is folded away. */
export const spoken = (element) => [...element.querySelectorAll('p')].map((each) => each.textContent).join(' ');
