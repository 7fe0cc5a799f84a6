// One letter in full.

function letterDetails(status, operation, letter) {
	const { failure } = letter;
	const position = positionOf(letter);
	const card = (title, ...body) => h('section', { class: 'card' }, h('h2', {}, title), body);
	return [
		h('section', { class: 'card' },
			h('div', { class: 'bar' },
				h('h1', {}, `Letter ${position} `, badge(letter.state, { pending: 'bad', uncertain: 'warn' }[letter.state] ?? '')),
				actionButtons(status, operation, { state: letter.state, offsets: position }, 'this letter')),
			letter.masked && h('p', { class: 'quiet' }, 'Parts of it are masked here. A replay has the exact bytes.'),
			facts([
				['Exception', failure.exception],
				['Thrown as', failure.listenerException !== failure.exception ? failure.listenerException : null],
				['Message', failure.message],
				['Key', bytesInline(letter.key, letter.keyEncoding)],
				['Origin', failure.originalTopic
					&& `${failure.originalTopic}, partition ${failure.originalPartition}, offset ${failure.originalOffset}`],
				['Group', failure.groupId],
				['Attempts', failure.attempts],
				['Dead-lettered', time(letter.time)],
				['First failed', time(letter.firstFailedAt)],
				['Replays', letter.replays],
				['Earlier letter', letter.previous && link({ operation, letter: letter.previous }, letter.previous)],
			])),
		h('div', { class: 'pair' },
			card('Value', bytesBlock(letter.value, letter.valueEncoding)),
			card('Headers', letter.headers.length === 0 ? empty('It has none of its own.')
				: facts(letter.headers.map((header) => [header.name, bytesInline(header.value, header.valueEncoding)])))),
		card('History', letter.actions.length === 0 ? empty('No action has taken it.') : actionTable(letter.actions)),
		card('Stack trace', failure.stackTrace ? h('pre', { class: 'wide', tabindex: 0 }, failure.stackTrace)
			: empty('None was recorded.')),
	];
}

function letterView(main, status, { operation, letter }, signal) {
	const element = main.appendChild(h('div', { id: 'letter' }));
	if (!/^\d+:\d+$/.test(letter)) {
		return { load: async () => fill(element, problem(`A letter’s position is like 0:17, but this is ${letter}.`)) };
	}
	return {
		load: loader(element, () => get(apiAddress(operation, `/letters/${letter.replace(':', '/')}`), signal),
			(found) => letterDetails(status, operation, found)),
	};
}
