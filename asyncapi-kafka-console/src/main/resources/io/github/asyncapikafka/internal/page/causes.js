// The letters of a selection, grouped by their cause.

import { letterButtons } from './actions.js';
import { h, svg } from './dom.js';
import { count, duration, fileOf, number, simpleName, sum, time, utc } from './format.js';
import { listLink } from './route.js';
import { isSearch, nameCause } from './selection.js';
import { arrivalOf, shortMessage } from './troubles.js';
import { bar, empty, quiet, table } from './widgets.js';

const MOST_CAUSES = 100;

const LEAST_BARS = 12;

/** A message is searched for by its beginning, since an address has a limit. */
const MOST_SEARCHED_CHARACTERS = 500;

function arrivals(report, cause) {
	const most = Math.max(1, ...cause.arrivals);
	const interval = report.arrivalsIntervalSeconds * 1000;
	const start = (i) => utc(new Date(Date.parse(report.arrivalsFrom) + i * interval).toISOString());
	return svg('svg', {
		viewBox: `0 0 ${Math.max(cause.arrivals.length, LEAST_BARS)} 1`,
		preserveAspectRatio: 'none',
		role: 'img',
		'aria-label': `Arrivals: at most ${number(most)} in ${duration(interval)}`,
	}, cause.arrivals.map((arrived, i) => {
		const height = Math.max(arrived / most, 0.06);
		return arrived > 0 && svg('rect', { x: i, y: 1 - height, width: 0.8, height },
			svg('title', {}, `${number(arrived)} from ${start(i)}`));
	}));
}

function messages(route, { message, messages: frequent, distinctMessages }) {
	const searchFor = (text) => ({ ...route, message: [...text].slice(0, MOST_SEARCHED_CHARACTERS).join('') });
	const item = (each) => h('li', {}, h('span', { class: 'amount' }, number(each.count)),
		each.message ? listLink(searchFor(each.message), shortMessage(each.message)) : h('i', {}, 'No message'));
	if (!(distinctMessages > 1)) {
		return shortMessage(message);
	}
	const different = `${number(distinctMessages)} different messages`;
	return frequent.length === 0 ? [quiet(`${different}, such as`), shortMessage(message)] : [
		quiet(different, frequent.length < distinctMessages && ', of which the most frequent are', ':'),
		h('ul', { class: 'messages' }, frequent.map(item)),
	];
}

function columnsOf(status, operation, selection, report) {
	const narrowed = (cause) => ({ ...selection, ...cause.selection });
	const nameOf = (cause) => simpleName(cause.exception) + (cause.place ? ` at ${fileOf(cause.place)}` : '');
	const describe = (cause) => [
		listLink({ operation, ...narrowed(cause) }, simpleName(cause.exception)), ' ',
		h('code', { class: 'quiet', title: cause.place }, fileOf(cause.place)),
		messages({ operation, ...narrowed(cause) }, cause),
	];
	return [
		{ name: 'cause', title: 'Cause', cell: describe },
		{ name: 'amount', title: 'Letters', cell: (cause) => h('strong', {}, number(cause.count)) },
		{
			name: 'arrivals',
			title: `Arrivals per ${duration(report.arrivalsIntervalSeconds * 1000)}`,
			cell: (cause) => arrivals(report, cause),
		},
		{
			name: 'when',
			title: 'Since',
			cell: (cause) => [
				h('p', {}, time(cause.first)),
				h('p', { class: 'quiet', title: utc(cause.last) }, arrivalOf(cause)),
			],
		},
		{
			name: 'controls',
			title: 'Actions',
			cell: (cause) => letterButtons(status, operation, narrowed(cause), nameOf(cause), { first: 'first' }),
		},
	];
}

export const lettersIn = (report) => sum(report.causes.map((cause) => cause.count));

export function causeTable(status, operation, selection, report) {
	const state = selection.state ?? 'pending';
	report.causes.forEach((cause) => nameCause(cause.selection.cause, fileOf(cause.place)));
	return [
		bar(h('h2', {}, `${count(lettersIn(report), `${state} letter`)}, ${count(report.causes.length, 'cause')}`,
			report.scan && ' so far'),
		letterButtons(status, operation, selection, isSearch(selection) ? 'all that match' : `all ${state}`)),
		table('causes', columnsOf(status, operation, selection, report), report.causes.slice(0, MOST_CAUSES),
			(cause) => cause.selection.cause),
		report.causes.length > MOST_CAUSES && empty(`These are the ${MOST_CAUSES} largest. Search to find the others.`),
	];
}
