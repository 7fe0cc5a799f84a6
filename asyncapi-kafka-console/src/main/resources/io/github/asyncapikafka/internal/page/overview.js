// What is wrong and why, the worst first.

import { operationCard } from './card.js';
import { fill, h } from './dom.js';
import { count, number } from './format.js';
import { prose } from './prose.js';
import { link } from './route.js';
import { troublesOf } from './troubles.js';
import { command, empty } from './widgets.js';

const withCommand = (text, line) => [prose(text), line && command(line)];

function problemsOf({ missing, problems, findings }) {
	const repeatsMissing = (text) =>
		missing.some(({ topic }) => text.startsWith(`Topic '${topic}'`) && text.includes(' is missing'));
	return [
		...missing.map(({ topic, command: line }) => withCommand(`Topic ${topic} is missing.`, line)),
		...[...problems.filter((text) => !repeatsMissing(text)), ...findings].map(prose),
	];
}

const warningsOf = ({ drift, warnings }) => [
	...drift.map(({ topic, setting, actual, declared, note, fix }) =>
		withCommand(`Topic ${topic} has ${setting}=${actual}, but should have ${declared}${note ? `. ${note}` : ''}`, fix)),
	...warnings.map(prose),
];

const findingsCard = (title, tone, items) => items.length > 0
	&& h('section', { class: `card findings ${tone}`, 'data-key': title },
		h('h2', {}, title), h('ul', {}, items.map((item) => h('li', {}, item))));

const worstFirst = (one, other) => one.troubles[0].rank - other.troubles[0].rank
	|| (other.operation.backlog.pending ?? 0) - (one.operation.backlog.pending ?? 0);

function headline({ operations }, troubled, problems, warnings) {
	const retrying = troubled.filter(({ troubles }) => troubles[0].tone === 'busy').length;
	const needy = troubled.length - retrying;
	const parts = [
		problems > 0 && count(problems, 'problem'),
		needy > 0 && `${number(needy)} of ${count(operations.length, 'operation')} need${needy === 1 ? 's' : ''} attention`,
		retrying > 0 && `${count(retrying, 'operation')} retrying`,
		warnings > 0 && count(warnings, 'warning'),
	].filter(Boolean);
	const isCounted = operations.every(({ backlog }) => backlog.exact);
	return parts.join(' · ') || (isCounted ? 'Nothing needs attention' : 'Operations');
}

export const overviewView = (main) => ({
	update(status) {
		const all = status.operations.map((operation) => ({ operation, troubles: troublesOf(status, operation, true) }));
		const troubled = all.filter(({ troubles }) => troubles.length > 0).sort(worstFirst);
		const [problems, warnings] = [problemsOf(status), warningsOf(status)];
		const card = ({ operation, troubles }) =>
			operationCard(status, operation, h('h2', {}, link({ operation: operation.id }, operation.id)), troubles);
		fill(main, h('div', { class: 'overview' },
			h('h1', {}, headline(status, troubled, problems.length, warnings.length)),
			findingsCard('Problems', 'bad', problems),
			troubled.map(card),
			findingsCard('Warnings', 'warn', warnings),
			all.filter(({ troubles }) => troubles.length === 0).map(card),
			all.length === 0 && empty('No operation has a DLQ. Give one x-error-topics in the AsyncAPI document.')));
	},
});
