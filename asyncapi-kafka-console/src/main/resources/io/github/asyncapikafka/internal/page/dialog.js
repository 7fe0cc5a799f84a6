// Asks the reader to confirm an action. It knows nothing of what the action is.

import { notify } from './dock.js';
import { fill, h, refocus } from './dom.js';
import { prose } from './prose.js';
import { isBlank } from './text.js';
import { button, field, problem } from './widgets.js';

/** How long the dialog stays open for a refusal, before it makes way for the dock. */
const REFUSAL_MILLIS = 1000;

/** What was typed for an action that was then refused, by the title of its dialog. */
const drafts = new Map();

export function reasonField(required, value = '') {
	const check = () => input.setCustomValidity(required && isBlank(input.value) ? 'Say why, for the history.' : '');
	const input = h('input', { name: 'reason', value, maxlength: 2000, required, autocomplete: 'off', input: check });
	check();
	return field(required ? 'Reason' : 'Reason (optional)', input);
}

const offerAgain = (title, error, reopen) => notify('refusal', {
	tone: 'bad',
	text: () => [h('p', {}, h('strong', {}, `Refused: ${title}.`)), prose(error.message)],
	controls: () => button('Open again', reopen),
});

/**
 * Opens a confirmation.
 * - `title`, `scope` and `fields(values)` are what it shows. `tone` is the class of its button.
 * - `preview()` resolves to `{ summary, label }`. Without a label there is nothing to confirm.
 * - `confirm(values, preview)` does the action, with the values of the fields that are not blank.
 * - `reopen()` opens it again, after a refusal that has come once it had closed.
 */
export async function confirmation({ title, scope, fields, tone = 'primary', preview, confirm, reopen }) {
	const summary = h('div', { id: 'summary', role: 'status' }, 'Counting…');
	const refusal = h('div', { role: 'alert' });
	const accept = h('button', { class: tone, disabled: true }, 'Confirm');
	const decline = button('Cancel', () => dialog.close());
	const inputs = h('div', { class: 'fields' }, fields(drafts.get(title) ?? {}));
	const footer = h('footer', {}, refusal, h('div', { class: 'actions' }, accept, decline));
	const controls = h('fieldset', {}, inputs, footer);
	const dialog = h('dialog', { 'aria-labelledby': 'confirmation', 'aria-describedby': 'summary', cancel, close },
		h('form', { submit }, h('h2', { id: 'confirmation' }, title), summary, scope, controls));
	const opener = document.activeElement;
	let previewed;

	function cancel(event) {
		// The action has been sent, and closing the dialog would not stop it
		if (controls.disabled) {
			event.preventDefault();
		}
	}

	function close() {
		dialog.remove();
		refocus(opener);
	}

	function showSent(sent) {
		controls.disabled = sent;
		decline.classList.toggle('withdrawn', sent);
		fill(accept, sent ? 'Sent…' : previewed.label);
	}

	async function submit(event) {
		event.preventDefault();
		const values = Object.fromEntries([...new FormData(event.target)]
			.filter(([, value]) => !isBlank(value))
			.map(([name, value]) => [name, value.trim()]));
		const makeWay = setTimeout(() => dialog.close(), REFUSAL_MILLIS);
		fill(refusal);
		showSent(true);
		try {
			await confirm(values, previewed);
			drafts.delete(title);
			dialog.close();
		}
		catch (error) {
			clearTimeout(makeWay);
			drafts.set(title, values);
			if (!dialog.open) {
				offerAgain(title, error, reopen);
				return;
			}
			showSent(false);
			fill(refusal, problem(prose(error.message)));
			accept.focus();
		}
	}

	document.body.append(dialog);
	dialog.showModal();
	try {
		previewed = await preview();
	}
	catch (error) {
		previewed = {};
		fill(refusal, problem(prose(error.message)));
	}
	fill(summary, previewed.summary);
	if (previewed.label) {
		fill(accept, previewed.label);
		accept.disabled = false;
	}
	else {
		[accept, inputs].forEach((part) => part.remove());
		fill(decline, 'Close');
	}
	if (!dialog.querySelector('input')) {
		footer.querySelector('.actions button').focus();
	}
}
