// Each operation's chain and state, and what is wrong with the topics.

const STATES = {
	flowing: ['Flowing', 'good'],
	paused: ['Paused', 'warn'],
	stopped: ['Stopped', 'bad'],
	outage: ['In an outage', 'warn'],
	waiting: ['Some records wait for a dependency', 'warn'],
	stalled: ['Stalled', 'bad'],
	'failing to forward': ['Failing to forward', 'bad'],
};

/** Below this a retry is merely about to run. */
const OVERDUE_MILLIS = 1000;

function stage(status, role, topic, figure, tone) {
	const missing = status.missing.some((finding) => finding.topic === topic);
	return h('li', { class: missing ? 'bad' : tone },
		h('span', { class: 'quiet' }, role), h('strong', {}, missing ? 'Missing' : figure), h('code', {}, topic));
}

function retryStage(status, retry, i) {
	const overdue = retry.overdueMillis >= OVERDUE_MILLIS;
	const figure = retry.records == null ? 'Not counted' : `${number(retry.records)} waiting`;
	return stage(status, `Retry ${i + 1}, after ${duration(retry.delayMillis)}`, retry.topic,
		overdue ? `${figure}, ${duration(retry.overdueMillis)} overdue` : figure,
		overdue ? 'warn' : retry.records > 0 && 'busy');
}

function backlogNotes({ problem: trouble, exact, scan, oldest, oldestAgeSeconds, oldestExpires }) {
	return [
		trouble && problem(`The DLQ cannot be counted. ${trouble}`),
		scan && h('p', { class: 'scan quiet' }, `Still reading the DLQ: ${number(scan.read)} of ${count(scan.total, 'record')}`,
			h('progress', { max: scan.total || 1, value: scan.read, 'aria-label': 'Reading' })),
		oldest && h('p', { class: 'quiet' }, `The oldest letter has waited ${age(oldestAgeSeconds)}. `,
			oldestExpires && ['Retention may delete it from ', time(oldestExpires), '.']),
		exact === false && !scan && h('p', { class: 'quiet' }, 'The DLQ holds more than is counted.'),
	];
}

/** A listener that cannot reach its topic knows of no trouble: it only gets no records. */
function cutOffBy(status, { state, lag, topic }) {
	return state === 'flowing' && lag == null
		&& status.problems.find((text) => text.startsWith('Kafka at ') || text.startsWith(`Topic '${topic}'`));
}

function operationCard(status, operation, heading) {
	const { backlog } = operation;
	const cutOff = cutOffBy(status, operation);
	const [state, tone] = cutOff ? ['Cut off', 'bad'] : STATES[operation.state] ?? ['State unknown'];
	const cause = cutOff || operation.cause;
	const pending = backlog.counting ? 'Counting…'
		: backlog.problem ? 'Unknown' : `${number(backlog.pending)} ${backlog.exact ? 'pending' : 'so far'}`;
	const toLetters = link({ operation: operation.id }, pending, { 'aria-label': `Dead letters of ${operation.id}` });
	return h('section', { class: 'card operation', 'aria-label': operation.id },
		h('div', { class: 'bar' }, heading, badge(state, tone)),
		cause && h('p', { class: `cause ${tone}` }, cause),
		backlog.uncertain > 0 && h('p', { class: 'cause warn' },
			link({ operation: operation.id, state: 'uncertain' }, count(backlog.uncertain, 'uncertain letter')),
			' may have been replayed or discarded already.'),
		h('ol', { class: 'chain' },
			stage(status, operation.group ? `Main topic, group ${operation.group}` : 'Main topic', operation.topic,
				operation.lag == null ? 'Not counted' : `${number(operation.lag)} behind`, operation.lag > 0 && 'busy'),
			operation.retries.map((retry, i) => retryStage(status, retry, i)),
			stage(status, 'DLQ', operation.dlq, toLetters, backlog.pending > 0 && 'bad')),
		backlogNotes(backlog),
		lastAction(status, operation));
}

function findings(status) {
	const item = (text, command) => h('li', {}, h('p', {}, text), command && h('pre', { class: 'command' }, command));
	const repeatsMissing = (text) =>
		status.missing.some(({ topic }) => text.startsWith(`Topic '${topic}'`) && text.includes(' is missing'));
	const items = [
		...status.missing.map(({ topic, command }) => item(`Topic ${topic} is missing.`, command)),
		...status.problems.filter((text) => !repeatsMissing(text)).map((text) => item(text)),
		...status.drift.map((drift) => item(
			`Topic ${drift.topic} has ${drift.setting}=${drift.actual}, but should have ${drift.declared}. ${drift.note ?? ''}`,
			drift.fix)),
		...status.operations.filter(({ backlog }) => backlog.finding).map(({ backlog }) => item(backlog.finding)),
		...status.warnings.map((text) => item(text)),
	];
	return items.length > 0
		&& h('section', { class: 'card findings' }, h('h2', {}, 'Needs attention'), h('ul', {}, items));
}

function overviewView(main) {
	const top = h('div');
	const cards = new Map();
	main.append(h('h1', {}, 'Operations'), top);
	return (status) => {
		fill(top, findings(status), status.operations.length === 0
			&& empty('No operation has a DLQ. Give one x-error-topics in the AsyncAPI document.'));
		for (const operation of status.operations) {
			if (!cards.has(operation.id)) {
				cards.set(operation.id, main.appendChild(h('div')));
			}
			const heading = h('h2', {}, link({ operation: operation.id }, operation.id));
			fill(cards.get(operation.id), operationCard(status, operation, heading));
		}
	};
}
