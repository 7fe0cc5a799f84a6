// Asks why an operation has dead letters or waiting records. That costs the application more than a count, so the
// operations are asked in turn, and only those that have something to tell.

import { read } from './api.js';

const MOST_CAUSES = 3;

/** A round of questions is followed by a rest of this many times its length. */
const REST = 3;

/** `versionOf(operation, answer)` changes when the answer may have, and is false while there is nothing to ask. */
function inquiry(versionOf, ask) {
	const known = new Map();
	let restsUntil = 0;

	async function update(operation, publish) {
		const last = known.get(operation.id);
		const version = versionOf(operation, last?.answer);
		if (version === false) {
			known.delete(operation.id);
		}
		else if (version !== last?.version) {
			// The views show why a request fails, so the counts are simply left to stand alone
			await ask(operation.id, AbortSignal.timeout(60000))
				.then((answer) => known.set(operation.id, { version, answer }), () => known.delete(operation.id));
			publish();
		}
	}

	async function round(operations, publish) {
		const start = performance.now();
		if (start >= restsUntil) {
			restsUntil = Infinity;
			for (const operation of operations) {
				await update(operation, publish);
			}
			restsUntil = performance.now() + REST * (performance.now() - start);
		}
	}

	return { round, answerFor: (operation) => versionOf(operation) !== false && known.get(operation.id)?.answer };
}

const causes = inquiry(
	({ backlog: { pending, lastAction } }, report) =>
		pending > 0 && `${pending} ${lastAction?.id} ${report?.causes.some((cause) => cause.arriving) && Date.now()}`,
	(operation, signal) => read(operation, '/causes', { limit: MOST_CAUSES }, signal));

const waiting = inquiry(
	({ lag, retries }) => (lag > 0 || retries.some((retry) => retry.records > 0)) && Date.now(),
	(operation, signal) => read(operation, '/waiting', { limit: 1 }, signal));

export const inquire = (operations, publish) => [causes, waiting].forEach((each) => each.round(operations, publish));

/** Adds the largest `causes` of an operation's letters, and the first page of what is `waiting`, if they are known. */
export const withAnswers = (operation) =>
	({ ...operation, causes: causes.answerFor(operation) || null, waiting: waiting.answerFor(operation) || null });
