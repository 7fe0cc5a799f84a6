// Calls the endpoint. A failure is an Error with a sentence for the reader. It has `isFinal` if asking again would not
// help, and `isLost` if the request may have been carried out all the same.

import { BASE, query } from './route.js';

const ACTION_MILLIS = 60000;

const failure = (message, traits) => Object.assign(new Error(message), traits);

export const apiAddress = (operation, view = '', parameters = {}) =>
	`${BASE}/${operation.split('/').map(encodeURIComponent).join('/')}${view}${query(parameters)}`;

function send(address, { headers, ...options } = {}) {
	return fetch(address, {
		cache: 'no-store',
		redirect: 'manual',
		headers: { Accept: 'application/json', 'X-Requested-With': 'XMLHttpRequest', ...headers },
		...options,
	}).catch(() => {
		throw failure('The application does not answer.', { isLost: true });
	});
}

async function answer(response) {
	const { status, type, ok } = response;
	if (type === 'opaqueredirect' || status === 401) {
		throw failure('You are no longer signed in. Reload the page to sign in again.');
	}
	const body = await response.json().catch(() => null);
	// An action that has failed is an answer too, though its status is 503
	if (body && (ok || body.id)) {
		return body;
	}
	const reason = body?.problem ?? body?.reason;
	throw failure(
		reason ?? (status === 403 ? 'You are not allowed to do this.' : `The application answered with status ${status}.`),
		{ isFinal: [400, 403, 404].includes(status), isLost: !reason && (ok || status >= 500) });
}

export const get = (address, signal) => send(address, { signal }).then(answer);

export const read = (operation, view, parameters, signal) => get(apiAddress(operation, view, parameters), signal);

async function write(method, address, body) {
	// The token is asked for each time, since signing in again changes it
	const csrf = await get(`${BASE}?part=csrf`).catch((error) => {
		throw failure(`Nothing was sent. ${error.message}`);
	});
	const attempt = (token) => send(address, {
		method,
		headers: { 'Content-Type': 'application/json', ...(token && { [csrf.header]: token }) },
		body: body && JSON.stringify(body),
		signal: AbortSignal.timeout(ACTION_MILLIS),
	});
	const response = await attempt(csrf.token);
	// Spring Security's csrf.spa() takes only the cookie's form of the token in a header
	const cookie = csrf.token && document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
	return answer(cookie && [401, 403].includes(response.status) ? await attempt(cookie) : response);
}

export const post = (operation, body) => write('POST', apiAddress(operation), body);

export const stop = (operation, id) => write('DELETE', apiAddress(operation, '', { id }));
