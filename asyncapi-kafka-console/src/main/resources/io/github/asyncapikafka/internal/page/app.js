// Chooses the view from the address, and keeps it current.

import { clearNotices } from './dock.js';
import { content, fill, h } from './dom.js';
import { operationFault, operationView } from './operation.js';
import { overviewView } from './overview.js';
import { followActions } from './progress.js';
import { addressFault, currentRoute, link, onRouteChange, query } from './route.js';
import { currentStatus, onStatus, refresh } from './status.js';
import { badge, empty, problem } from './widgets.js';

/** A part that begins within this share of the window is in view already. */
const UPPER_PART = 0.5;

const main = document.getElementById('view');

let view;

let leaveView = new AbortController();

/** The address of the view without its page, which alone can change without a new view. */
let viewAddress;

function showHeader({ application, readOnly }, route) {
	const title = application ? `Dead letters of ${application}` : 'Dead letters';
	const position = route.letter ?? route.record;
	const { operation } = route;
	document.title = content([position, operation, title]).join(' · ');
	fill(document.getElementById('trail'), link({}, title),
		operation && [h('span', {}, ' / '), link({ operation, view: route.record && 'waiting' }, operation)],
		position && h('span', {}, ` / ${position}`));
	fill(document.getElementById('access'),
		readOnly && [badge('Read-only', 'warn'), ' Actions need management.endpoint.deadletters.access=unrestricted']);
}

function open(status, route) {
	leaveView.abort();
	leaveView = new AbortController();
	main.replaceChildren();
	showHeader(status, route);
	const fault = 'operation' in route ? operationFault(status, route) : addressFault(['operation']);
	if (fault) {
		main.append(problem(h('p', {}, fault, ' ', link({}, 'See the operations'))));
		return { update() {} };
	}
	return 'operation' in route ? operationView(main, route, leaveView.signal) : overviewView(main);
}

/** Gives a part the keyboard, and scrolls only if the reader would not see it otherwise. */
function reveal(id) {
	const part = document.getElementById(id) ?? main;
	const { top } = part.getBoundingClientRect();
	part.focus({ preventScroll: true });
	if (part === main) {
		scrollTo(0, 0);
	}
	else if (top < 0 || top > innerHeight * UPPER_PART) {
		part.scrollIntoView();
	}
}

async function show(target) {
	const status = currentStatus();
	const route = currentRoute();
	const address = query({ ...route, after: null });
	document.querySelector('dialog')?.close();
	if (address === viewAddress && view.turn && [undefined, 'list'].includes(target)) {
		await view.turn();
	}
	else {
		viewAddress = address;
		view = open(status, route);
		view.update(status);
	}
	if (target) {
		reveal(target);
	}
}

onRouteChange((target) => {
	if (view) {
		clearNotices();
		show(target);
	}
});
onStatus((status, failure) => {
	fill(document.getElementById('connection'),
		failure && problem(failure.message, status && ' What you see may be out of date.'));
	if (!status) {
		fill(main, empty('The page keeps trying.'));
	}
	else if (!view) {
		show();
	}
	else if (!failure) {
		view.update(status);
	}
});
followActions();
document.addEventListener('visibilitychange', refresh);
refresh();
