// Shows other people's text so that it reads as its bytes do. A mark holds the character that it stands for, so
// what is copied from the page is exact.

import { h } from './dom.js';

const INVISIBLE = /(?![ \t\n]|\r\n)[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/u;

/** In a key or a header, white space is easily overlooked too, unless it is one space between words. */
const OVERLOOKED = /[\t\r\n]|^ | $| (?= )|(?<= ) /u;

const IN_TEXT = new RegExp(`(${INVISIBLE.source})`, 'u');

const IN_NAMES = new RegExp(`(${INVISIBLE.source}|${OVERLOOKED.source})`, 'u');

const SIGNS = { ' ': '·', '\t': '\\t', '\r': '\\r', '\n': '\\n' };

function mark(character) {
	const code = `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
	return h('span', { class: 'mark', title: code, 'data-sign': SIGNS[character] ?? code }, h('span', {}, character));
}

const withMarks = (text, pattern) => text?.split(pattern).map((part, i) => (i % 2 === 0 ? part : mark(part)));

/** Marks the characters that cannot be seen, or that change how their neighbours are shown. */
export const marked = (text) => withMarks(text, IN_TEXT);

/** For text that has to match exactly, such as a key. */
export const exact = (text) => h('code', {}, text === '' ? h('i', {}, 'empty') : withMarks(text, IN_NAMES));

export const isBlank = (text) => !/[^\s\p{Default_Ignorable_Code_Point}]/u.test(text);
