// Replays one letter with another value.

import { REPLAY_WARNINGS, scopeOf } from './actions.js';
import { post } from './api.js';
import { base64, bytesOf } from './bytes.js';
import { confirmation, reasonField } from './dialog.js';
import { valueEditor } from './editor.js';
import { positionOf } from './format.js';
import { perform } from './progress.js';
import { button } from './widgets.js';

const EFFECT = 'The listener gets this letter’s key and headers with the new value. '
	+ 'The original stays in the DLQ, and the history keeps both.';

const MASKED = ' Parts of the value are masked here, and you have to write those out.';

/** The values that were written for a replay which was then refused, by operation and position. */
const drafts = new Map();

function confirmMending(operation, letter) {
	const selection = { offsets: positionOf(letter), state: letter.state };
	const name = `${operation} ${selection.offsets}`;
	const editor = valueEditor(bytesOf(letter.value ?? '', letter.valueEncoding), drafts.get(name));

	async function preview() {
		const { records, snapshot } = await post(operation, { ...selection, action: 'replay', dryRun: true });
		return records === 0 ? { summary: 'Another action has taken this letter: see its history.' } : {
			snapshot,
			label: 'Replay with this value',
			summary: [EFFECT, REPLAY_WARNINGS[letter.state], letter.valueMasked && MASKED],
		};
	}

	async function confirm({ reason }, { snapshot }) {
		drafts.set(name, editor.bytes());
		const value = { value: base64(editor.bytes()), valueEncoding: 'base64' };
		await perform(operation, { ...selection, ...value, action: 'replay', snapshot, reason }, { counted: 1 });
		drafts.delete(name);
	}

	confirmation({
		title: `Edit and replay letter ${selection.offsets}`,
		scope: scopeOf(operation),
		fields: ({ reason }) => [editor.element, reasonField(true, reason)],
		preview,
		confirm,
		reopen: () => confirmMending(operation, letter),
	});
}

export const mendButton = ({ readOnly }, operation, letter) => !readOnly && letter.editable
	&& button('Edit', () => confirmMending(operation, letter), { 'aria-label': 'Edit and replay this letter' });
