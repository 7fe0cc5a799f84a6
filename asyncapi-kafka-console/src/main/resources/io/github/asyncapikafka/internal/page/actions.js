// Confirms an action, shows it while it runs, and lists past ones.

const EFFECTS = {
	replay: 'They go straight to this operation’s listener. No other group sees them.',
	discard: 'They stay in the DLQ, and can be restored.',
	restore: 'They become pending again. Nothing is run.',
	export: 'They are saved as JSON Lines, and stay as they are.',
};

const ACTIONS_BY_STATE = {
	pending: ['replay', 'discard'],
	uncertain: ['discard', 'restore', 'replay'],
	discarded: ['restore', 'replay'],
	replayed: ['replay'],
};

const REPLAY_WARNINGS = {
	replayed: ' These have been replayed before, and will run again.',
	uncertain: ' These may have been replayed or discarded before, and will run all the same.',
};

/** How long the confirmation stays open for a refusal, before it makes way for the progress. */
const REFUSAL_MILLIS = 1000;

function showRefusal(error) {
	const notice = document.getElementById('refusal');
	fill(notice, problem(error.message, ' ', button('Dismiss', () => fill(notice))));
}

function actionButtons(status, operation, selection, what, prominent = true) {
	const changes = status.readOnly ? [] : ACTIONS_BY_STATE[selection.state ?? 'pending'] ?? [];
	// The selection is spelt out, or a refresh would keep buttons that look the same and take other letters
	return h('span', { class: 'actions', 'data-selection': query(selection) }, [...changes, 'export'].map((action) =>
		button(capital(action), () => confirmAction(operation, action, selection, what), {
			class: action === changes[0] && (prominent ? 'primary' : 'first'),
			'aria-label': `${capital(action)} ${what}`,
		})));
}

/** An export's is a GET, which read-only access allows. */
const dryRun = (operation, action, selection) => (action === 'export'
	? get(apiAddress(operation, '/export', { ...selection, dryRun: true }))
	: write('POST', operation, { ...selection, action, dryRun: true }));

/** Left to the browser, which streams it to a file however large it is. */
const download = (operation, snapshot) =>
	h('a', { href: apiAddress(operation, '/export', { snapshot }), download: `${operation}.jsonl` }).click();

async function confirmAction(operation, action, selection, what) {
	const summary = h('p', { role: 'status' }, 'Counting…');
	const refusal = h('div', { role: 'alert' });
	const reason = h('input', { name: 'reason', maxlength: 2000, required: action === 'discard', autocomplete: 'off' });
	const rate = h('input', { name: 'rate', type: 'number', min: 0.1, step: 'any', placeholder: 'No limit' });
	const confirm = h('button', { class: action === 'discard' ? 'danger' : 'primary', disabled: true }, capital(action));
	const dialog = h('dialog', { 'aria-labelledby': 'confirmation', close },
		h('form', { submit },
			h('h2', { id: 'confirmation' }, `${capital(action)} ${what}`),
			summary,
			h('p', { class: 'scope' }, `${operation} · ${selectionText(selection)}`),
			action !== 'export' && field(action === 'discard' ? 'Reason' : 'Reason (optional)', reason),
			action === 'replay' && field('Records a second', rate),
			refusal,
			h('div', { class: 'actions' }, confirm, button('Cancel', () => dialog.close()))));
	const opener = document.activeElement;
	let snapshot;

	function close() {
		dialog.remove();
		// A refresh may have replaced the button meanwhile
		refocus(document.getElementById('view'), opener);
	}

	async function submit(event) {
		event.preventDefault();
		if (action === 'export') {
			download(operation, snapshot);
			dialog.close();
			return;
		}
		confirm.disabled = true;
		fill(document.getElementById('refusal'));
		const makeWay = setTimeout(() => { dialog.close(); refresh(); }, REFUSAL_MILLIS);
		try {
			await write('POST', operation, {
				action,
				snapshot,
				state: selection.state,
				reason: reason.value.trim() || undefined,
				rate: rate.value || undefined,
			});
			dialog.close();
		}
		catch (error) {
			clearTimeout(makeWay);
			confirm.disabled = false;
			if (dialog.open) {
				fill(refusal, problem(error.message));
			}
			else {
				showRefusal(error);
			}
		}
		refresh();
	}

	document.body.append(dialog);
	dialog.showModal();
	try {
		const preview = await dryRun(operation, action, selection);
		snapshot = preview.snapshot;
		if (preview.records === 0) {
			fill(summary, 'No letter matches any more.');
			return;
		}
		fill(summary, h('strong', {}, count(preview.records, 'letter')), `, and none that arrives later. ${EFFECTS[action]}`,
			action === 'replay' && REPLAY_WARNINGS[selection.state]);
		fill(confirm, `${capital(action)} ${count(preview.records, 'letter')}`);
		confirm.disabled = false;
		if (action === 'export') {
			confirm.focus();
		}
	}
	catch (error) {
		fill(summary);
		fill(refusal, problem(error.message));
	}
}

const actionBadge = (action) =>
	badge(action.state, { running: 'busy', done: 'good', stopped: 'warn', failed: 'bad' }[action.state]);

const actionCounts = (action) => `${number(action.records)} of ${count(action.total, 'letter')}`
	+ (action.action === 'replay' ? `: ${number(action.succeeded)} succeeded, ${number(action.failed)} failed` : '');

function lastAction(status, operation) {
	const action = operation.backlog.lastAction;
	const running = action?.state === 'running';
	const stop = () => write('DELETE', operation.id).catch(showRefusal).then(refresh);
	return action && h('div', { class: 'last-action' },
		actionBadge(action),
		h('span', {}, `${capital(action.action)} by ${action.principal}, ${actionCounts(action)}`),
		running ? h('progress', { max: action.total || 1, value: action.records, 'aria-label': 'Progress' })
			: h('span', { class: 'quiet' }, time(action.endedAt)),
		running && !status.readOnly && button('Stop', stop, { class: 'danger', 'aria-label': `Stop ${operation.id}` }),
		action.problem && h('span', { class: 'quiet' }, action.problem));
}

const actionTable = (actions) => table('history', ['Started', 'Who', 'Action', 'Result', 'Reason', 'Selection'],
	actions.map((action) => [
		time(action.startedAt),
		action.principal,
		capital(action.action),
		[actionBadge(action), ' ', actionCounts(action), action.problem && h('p', { class: 'quiet' }, action.problem)],
		action.reason !== action.problem && action.reason,
		selectionText(action.selection),
	]));
