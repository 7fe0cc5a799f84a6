// Chooses the view from the address, and keeps it current. The address is all that a view depends on,
// and it is in the query because a fragment would not survive a login form.

const REFRESH_MILLIS = 2000;

const BUSY_REFRESH_MILLIS = 500;

let latestStatus;

let updateView;

let leaveView = new AbortController();

let refreshes = 0;

let nextRefresh;

/** A view loads again when this has grown, since its own requests will have failed too. */
let failedRefreshes = 0;

function link(route, text, attributes = {}) {
	function click(event) {
		if (!(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
			event.preventDefault();
			go(route);
		}
	}
	return h('a', { href: BASE + query(route), click, ...attributes }, text);
}

function go(route) {
	history.pushState(null, '', BASE + query(route));
	show();
	document.getElementById('view').focus({ preventScroll: true });
	scrollTo(0, 0);
}

function historyView(main, status, { operation }, signal) {
	const element = main.appendChild(h('section', { class: 'card', id: 'history' }));
	return {
		live: true,
		load: loader(element, () => get(apiAddress(operation, '/history'), signal), ({ actions }) =>
			(actions.length > 0 ? actionTable(actions) : empty('Nothing has been replayed, discarded or restored.'))),
	};
}

/** A search is kept from one state to the next, which shows where its letters went. */
function tabs(route, hasUncertain) {
	const { operation } = route;
	const current = route.view === 'history' ? 'history' : route.state ?? 'pending';
	const tab = (name, target) => link({ operation, ...target }, capital(name), { 'aria-current': name === current && 'page' });
	return h('nav', { class: 'tabs', 'aria-label': 'Views' },
		tab('pending', { ...selectionOf(route), state: null }),
		[...(hasUncertain || current === 'uncertain' ? ['uncertain'] : []), 'replayed', 'discarded']
			.map((state) => tab(state, { ...selectionOf(route), state })),
		tab('history', { view: 'history' }));
}

function operationView(main, route, signal) {
	const find = (status) => status.operations.find((operation) => operation.id === route.operation);
	if (!find(latestStatus)) {
		main.append(problem(`No operation named ${route.operation} has a DLQ. `, link({}, 'See the operations')));
		return () => {};
	}
	const head = h('div', { class: route.letter && 'card' });
	const open = route.letter ? letterView : route.view === 'history' ? historyView : lettersView;
	const views = h('div');
	main.append(head, views);
	const body = open(main, latestStatus, route, signal);
	let loaded;
	let pastAction;
	let loading = false;
	return function update(status) {
		const operation = find(status);
		const { counting, pending, uncertain, exact, problem: trouble, lastAction: action } = operation.backlog;
		if (!counting && !trouble) {
			// Above one letter, an action that ended earlier would seem to be about that letter
			pastAction ??= action?.state === 'running' ? '' : action?.id ?? '';
		}
		fill(head, route.letter ? action?.id !== pastAction && lastAction(status, operation)
			: operationCard(status, operation, h('h1', {}, operation.id)));
		fill(views, !route.letter && tabs(route, uncertain > 0));
		const version = JSON.stringify(
			[failedRefreshes, action?.id, action?.state, exact, !trouble, body.live && [pending, uncertain, action?.records]]);
		// What is not live is not loaded twice merely because the first count has come
		if (version !== loaded && !loading && (body.live || !counting)) {
			loaded = version;
			loading = true;
			body.load().finally(() => { loading = false; });
		}
	};
}

function show() {
	if (!latestStatus) {
		return;
	}
	leaveView.abort();
	leaveView = new AbortController();
	document.querySelector('dialog')?.close();
	const route = Object.fromEntries(new URLSearchParams(location.search));
	const { application, readOnly } = latestStatus;
	const main = document.getElementById('view');
	const title = application ? `Dead letters of ${application}` : 'Dead letters';
	document.title = content([route.letter, route.operation, title]).join(' · ');
	fill(document.getElementById('trail'), link({}, title),
		route.operation && [h('span', {}, ' / '), link({ operation: route.operation }, route.operation)],
		route.letter && h('span', {}, ` / ${route.letter}`));
	fill(document.getElementById('access'), readOnly && [badge('Read-only', 'warn'),
		' Actions need management.endpoint.deadletters.access=unrestricted']);
	main.replaceChildren();
	updateView = route.operation ? operationView(main, route, leaveView.signal) : overviewView(main);
	updateView(latestStatus);
}

async function refresh() {
	clearTimeout(nextRefresh);
	const serial = ++refreshes;
	const outcome = await readStatus().catch((error) => error);
	if (serial !== refreshes) {
		return;
	}
	const failed = outcome instanceof Error;
	const busy = !failed
		&& outcome.operations.some(({ backlog }) => backlog.counting || backlog.scan || backlog.lastAction?.state === 'running');
	if (!document.hidden) {
		nextRefresh = setTimeout(refresh, busy ? BUSY_REFRESH_MILLIS : REFRESH_MILLIS);
	}
	fill(document.getElementById('connection'),
		failed && problem(outcome.message, latestStatus && ' What you see may be out of date.'));
	if (!failed) {
		latestStatus = outcome;
		(updateView ?? show)(outcome);
	}
	else if (latestStatus) {
		failedRefreshes++;
	}
	else {
		fill(document.getElementById('view'), empty('The page keeps trying.'));
	}
}

addEventListener('popstate', show);
document.addEventListener('visibilitychange', refresh);
refresh();
