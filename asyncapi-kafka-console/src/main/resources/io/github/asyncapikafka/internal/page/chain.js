// An operation's topics as a chain of boxes. Each box opens what waits in it.

import { h } from './dom.js';
import { duration, number } from './format.js';
import { listLink } from './route.js';
import { IN_RETRY_TOPIC } from './selection.js';

/** Below this a retry is merely about to run. */
const OVERDUE_MILLIS = 1000;

function box(status, { role, topic, figure, detail, tone, route }) {
	const missing = status.missing.some((finding) => finding.topic === topic);
	return h('li', { class: missing ? 'bad' : tone }, listLink(route, [
		h('span', { class: 'role' }, role),
		h('strong', {}, missing ? 'Missing' : figure),
		detail && h('span', { class: 'detail' }, detail),
		h('code', {}, topic),
	]));
}

function mainTopic({ id, group, topic, behind, waiting }) {
	const { dependency = 0, key = 0 } = waiting?.counts ?? {};
	const held = [
		dependency > 0 && ['dependency', `${number(dependency)} for a dependency`],
		key > 0 && ['key', `${number(key)} behind their key`],
	].filter(Boolean);
	return {
		role: group ? `Main topic, group ${group}` : 'Main topic',
		topic,
		figure: behind == null ? 'Not counted' : `${number(behind)} behind`,
		detail: held.length > 0 && `Waiting: ${held.map(([, text]) => text).join(', ')}`,
		tone: (behind > 0 || held.length > 0) && 'busy',
		route: { operation: id, view: 'waiting', state: held.length === 1 ? held[0][0] : null },
	};
}

function retryTopic(operation, { topic, delayMillis, records, overdueMillis }, i) {
	const overdue = overdueMillis >= OVERDUE_MILLIS;
	return {
		role: `Retry ${i + 1}, after ${duration(delayMillis)}`,
		topic,
		figure: records == null ? 'Not counted' : `${number(records)} waiting`,
		detail: overdue && `${duration(overdueMillis)} overdue`,
		tone: overdue ? 'warn' : records > 0 && 'busy',
		route: { operation, view: 'waiting', state: IN_RETRY_TOPIC + topic },
	};
}

const dlq = ({ id, dlq: topic, backlog: { counting, problem, pending, exact } }) => ({
	role: 'DLQ',
	topic,
	figure: counting ? 'Counting…' : problem ? 'Unknown' : `${number(pending)} ${exact ? 'pending' : 'so far'}`,
	tone: pending > 0 && 'bad',
	route: { operation: id },
});

export const chain = (status, operation) => h('ol', { class: 'chain' },
	[mainTopic(operation), ...operation.retries.map((retry, i) => retryTopic(operation.id, retry, i)), dlq(operation)]
		.map((stage) => box(status, stage)));
