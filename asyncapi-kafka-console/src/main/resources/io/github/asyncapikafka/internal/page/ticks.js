// The rows that the reader has ticked. A tick stays, through paging and searches, until the reader clears it or acts
// on it, or its row has left the tab.

import { removeRow, showRow } from './dock.js';
import { h } from './dom.js';
import { number, positionOf } from './format.js';
import { button } from './widgets.js';

/** So many positions fit in an address. */
const POSITIONS_AT_ONCE = 100;

const byTab = new Map();

/**
 * Returns the ticks of one tab.
 * - `find(parameters)` asks for a page of the tab, whatever the search.
 * - `buttons(offsets, taken)` makes the actions on these positions.
 */
export function ticksOf(tab, { find, buttons }, signal) {
	const ticked = byTab.set(tab, byTab.get(tab) ?? new Set()).get(tab);
	let shown = [];
	let redraw;

	const offPage = () => [...ticked].filter((position) => !shown.includes(position));

	function set(positions, isTicked) {
		positions.forEach((position) => ticked[isTicked ? 'add' : 'delete'](position));
		if (!signal.aborted) {
			redraw();
		}
	}

	function showInDock() {
		const [all, hidden] = [[...ticked], offPage()];
		if (all.length === 0) {
			removeRow('ticks');
			return;
		}
		const clear = () => set(all, false);
		showRow('ticks', {
			text: () => h('p', {}, h('strong', {}, `${number(all.length)} ticked`),
				hidden.length > 0 && `, ${number(hidden.length)} not on this page`),
			controls: () => [buttons(all.join(','), clear), button('Clear', clear, { 'aria-label': 'Clear the ticks' })],
		});
	}

	const box = (label, positions) => h('input', {
		type: 'checkbox',
		'aria-label': label,
		checked: positions.every((position) => ticked.has(position)),
		indeterminate: new Set(positions.map((position) => ticked.has(position))).size > 1,
		change: ({ target }) => set(positions, target.checked),
	});

	signal.addEventListener('abort', () => removeRow('ticks'));

	return {
		/** Drops the ticks whose rows are neither among these nor anywhere else in the tab. */
		async prune(records) {
			const absent = [...ticked].filter((position) => !records.some((record) => positionOf(record) === position));
			while (absent.length > 0) {
				const some = absent.splice(0, POSITIONS_AT_ONCE);
				const page = await find({ offsets: some.join(','), limit: some.length });
				if (!page.next && page.exact !== false) {
					const found = page.records.map(positionOf);
					some.filter((position) => !found.includes(position)).forEach((position) => ticked.delete(position));
				}
			}
		},

		/** Returns the column of boxes for these rows. `onChange()` has to draw it again. */
		column(records, onChange) {
			shown = records.map(positionOf);
			redraw = onChange;
			showInDock();
			return {
				name: 'tick',
				title: box('Tick all on this page', shown),
				cell: (record) => box(`Tick ${positionOf(record)}`, [positionOf(record)]),
			};
		},
	};
}
