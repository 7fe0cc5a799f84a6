// Calls the endpoint. Every address is relative to the page's own, whatever a proxy has put before it.

const BASE = location.origin + location.pathname.replace(/\/$/, '');

const SIGN_IN = 'You are no longer signed in. Reload the page to sign in again.';

function query(parameters) {
	const text = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null)).toString();
	return text && `?${text}`;
}

const apiAddress = (operation, view = '', parameters = {}) =>
	`${BASE}/${operation.split('/').map(encodeURIComponent).join('/')}${view}${query(parameters)}`;

function send(address, { headers, ...options } = {}) {
	return fetch(address, {
		cache: 'no-store',
		redirect: 'manual',
		headers: { Accept: 'application/json', 'X-Requested-With': 'XMLHttpRequest', ...headers },
		...options,
	}).catch(() => {
		throw new Error('The application does not answer.');
	});
}

async function answer(response) {
	if (response.type === 'opaqueredirect' || response.status === 401) {
		throw new Error(SIGN_IN);
	}
	if (response.status === 403) {
		throw new Error('You are not allowed to do this.');
	}
	const body = await response.json().catch(() => null);
	if (!response.ok || !body) {
		throw new Error(body?.problem ?? body?.reason ?? `The application answered with status ${response.status}.`);
	}
	return body;
}

const get = (address, signal) => send(address, { signal }).then(answer);

async function write(method, operation, body) {
	// Asked for each time, since signing in again changes it
	const csrf = await get(`${BASE}?part=csrf`);
	const attempt = (token) => send(apiAddress(operation), {
		method,
		headers: { 'Content-Type': 'application/json', ...(token && { [csrf.header]: token }) },
		body: body && JSON.stringify(body),
	});
	const response = await attempt(csrf.token);
	// Spring Security's csrf.spa() takes only the cookie's form of the token in a header
	const cookie = csrf.token && document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
	return answer(cookie && [401, 403].includes(response.status) ? await attempt(cookie) : response);
}

/** How long a refresh waits for the backlogs. They take longer while a DLQ is read, or the cluster is away. */
const BACKLOG_MILLIS = 400;

let backlogs = null;

let backlogRequest = null;

/** The overview, with each operation's latest backlog. Chains and states come from memory, so they outlast the cluster. */
async function readStatus() {
	backlogRequest ??= get(BASE, AbortSignal.timeout(60000)).catch((error) => ({ problem: error.message })).then((found) => {
		backlogs = found;
		backlogRequest = null;
	});
	const [overview] = await Promise.all([
		get(`${BASE}?part=overview`, AbortSignal.timeout(10000)),
		Promise.race([backlogRequest, new Promise((resolve) => { setTimeout(resolve, BACKLOG_MILLIS); })]),
	]);
	for (const operation of overview.operations) {
		operation.backlog = !backlogs ? { counting: true }
			: backlogs.operations?.[operation.id] ?? { problem: backlogs.problem ?? 'It is not counted.' };
	}
	return overview;
}
