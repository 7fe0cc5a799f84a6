// Shows how one value differs from another.

import { NOTATIONS, notationFor } from './bytes.js';
import { h } from './dom.js';
import { count } from './format.js';
import { marked } from './text.js';

const CONTEXT_LINES = 2;

const CONTEXT_CHARACTERS = 80;

/** Beyond this many pairs of lines, all between the first and the last change is shown as replaced. */
const MOST_COMPARISONS = 1000000;

/** Returns how many items two lists have in common at their start, and how many more at their end. */
function commonEnds(before, after) {
	const most = Math.min(before.length, after.length);
	let start = 0;
	let end = 0;
	while (start < most && before[start] === after[start]) {
		start++;
	}
	while (start + end < most && before.at(-1 - end) === after.at(-1 - end)) {
		end++;
	}
	return [start, end];
}

/** Returns the index in both lists of each line of their longest common subsequence. */
function commonLines(before, after) {
	if (before.length * after.length > MOST_COMPARISONS) {
		return [];
	}
	const longest = Array.from({ length: before.length + 1 }, () => new Uint16Array(after.length + 1));
	for (let i = before.length - 1; i >= 0; i--) {
		for (let j = after.length - 1; j >= 0; j--) {
			longest[i][j] = before[i] === after[j] ? longest[i + 1][j + 1] + 1
				: Math.max(longest[i + 1][j], longest[i][j + 1]);
		}
	}
	const pairs = [];
	for (let i = 0, j = 0; i < before.length && j < after.length;) {
		if (before[i] === after[j]) {
			pairs.push([i++, j++]);
		}
		else if (longest[i + 1][j] >= longest[i][j + 1]) {
			i++;
		}
		else {
			j++;
		}
	}
	return pairs;
}

/** Returns each run of changed lines, as where it starts in the first list and the lines that go and come. */
function changes(before, after) {
	const [start, end] = commonEnds(before, after);
	const [old, next] = [before, after].map((lines) => lines.slice(start, lines.length - end));
	const anchors = [[-1, -1], ...commonLines(old, next), [old.length, next.length]];
	return anchors.slice(1)
		.map(([i, j], n) => {
			const [lastI, lastJ] = anchors[n];
			return { at: start + lastI + 1, removed: old.slice(lastI + 1, i), added: next.slice(lastJ + 1, j) };
		})
		.filter(({ removed, added }) => removed.length + added.length > 0);
}

const head = (characters) =>
	characters.slice(0, CONTEXT_CHARACTERS).join('') + (characters.length > CONTEXT_CHARACTERS ? '…' : '');

const tail = (characters) =>
	(characters.length > CONTEXT_CHARACTERS ? '…' : '') + characters.slice(-CONTEXT_CHARACTERS).join('');

function changedLine(tag, line, counterpart = '') {
	const characters = [...line];
	const [start, end] = commonEnds(characters, [...counterpart]);
	const changed = characters.slice(start, characters.length - end).join('');
	return h(tag, {}, h('span', { class: 'unseen' }, tag === 'del' ? 'Removed: ' : 'Added: '),
		marked(tail(characters.slice(0, start))),
		changed && h('mark', {}, marked(changed)),
		marked(head(characters.slice(characters.length - end))));
}

/** Shows unchanged lines: those next to a change, and the number of the others. */
function sameLines(lines, first, last) {
	const shown = (some) => some.map((line) => h('div', {}, marked(head([...line]))));
	const hidden = lines.length - first - last;
	return hidden <= 1 ? shown(lines) : [
		shown(lines.slice(0, first)),
		h('div', { class: 'skipped' }, count(hidden, 'unchanged line')),
		shown(lines.slice(first + hidden)),
	];
}

export function diff(oldBytes, newBytes) {
	const { write } = NOTATIONS[notationFor(oldBytes, newBytes)];
	const [before, after] = [oldBytes, newBytes].map((bytes) => write(bytes).split('\n'));
	const rows = [];
	let next = 0;
	for (const { at, removed, added } of changes(before, after)) {
		rows.push(sameLines(before.slice(next, at), rows.length > 0 ? CONTEXT_LINES : 0, CONTEXT_LINES),
			removed.map((line, i) => changedLine('del', line, added[i])),
			added.map((line, i) => changedLine('ins', line, removed[i])));
		next = at + removed.length;
	}
	return h('div', { class: 'diff', role: 'group', 'aria-label': 'Changes', tabindex: 0 },
		rows, sameLines(before.slice(next), CONTEXT_LINES, 0));
}
