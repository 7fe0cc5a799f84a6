// Keeps the status of the operations current, and tells those who show it.

import { get } from './api.js';
import { inquire, withAnswers } from './inquiries.js';
import { BASE, currentRoute } from './route.js';

const REFRESH_MILLIS = 2000;

const BUSY_REFRESH_MILLIS = 500;

/** How long a refresh waits for the backlogs. They take longer while a DLQ is read, or the cluster is away. */
const BACKLOG_MILLIS = 400;

const listeners = [];

let overview;

let backlogs;

let backlogRequest;

let failure;

let clockSkew = 0;

let latestRequest = 0;

/** How many refreshes have ended. */
let refreshes = 0;

/** It grows whenever what a view has loaded may be out of date: after an action, or a request that has failed. */
let epoch = 0;

let nextRefresh;

/** The application's time, since the reader's clock may be wrong. */
export const now = () => Date.now() + clockSkew;

const backlogOf = (id) =>
	(!backlogs ? { counting: true } : backlogs.operations?.[id] ?? { problem: backlogs.problem ?? 'It is not counted.' });

/** Returns the overview, with each operation's latest backlog and what the inquiries have found. */
export const currentStatus = () => overview && {
	...overview,
	epoch,
	refreshes,
	operations: overview.operations.map((operation) => withAnswers({ ...operation, backlog: backlogOf(operation.id) })),
};

/** The listener is given the status, if there has ever been one, and why the last refresh has failed, if it has. */
export const onStatus = (listener) => listeners.push(listener);

const publish = () => listeners.forEach((listener) => listener(currentStatus(), failure));

function readBacklogs() {
	backlogRequest ??= get(BASE, AbortSignal.timeout(60000))
		.catch((error) => ({ problem: error.message }))
		.then((found) => {
			backlogs = found;
			backlogRequest = null;
		});
	return Promise.race([backlogRequest, new Promise((resolve) => { setTimeout(resolve, BACKLOG_MILLIS); })]);
}

/** Chains and states come from the application's memory, so they outlast the cluster. */
async function readOverview() {
	const found = await get(`${BASE}?part=overview`, AbortSignal.timeout(10000));
	clockSkew = Date.parse(found.now) - Date.now();
	return found;
}

const isBusy = ({ backlog }) => backlog.counting || backlog.scan || backlog.lastAction?.state === 'running';

export async function refresh() {
	clearTimeout(nextRefresh);
	const serial = ++latestRequest;
	const [outcome] = await Promise.all([readOverview().catch((error) => error), readBacklogs()]);
	if (serial !== latestRequest) {
		return;
	}
	refreshes++;
	failure = outcome instanceof Error && outcome;
	if (failure) {
		epoch++;
	}
	else {
		overview = outcome;
	}
	const operations = failure ? [] : currentStatus().operations;
	if (!document.hidden) {
		nextRefresh = setTimeout(refresh, operations.some(isBusy) ? BUSY_REFRESH_MILLIS : REFRESH_MILLIS);
	}
	publish();
	const shown = currentRoute().operation;
	inquire(operations.filter(({ id }) => id === (shown ?? id)), publish);
}

/** Refreshes the status, and has the view load again. */
export function reload() {
	epoch++;
	return refresh();
}
