// One operation's letters: the search, the causes and the list.

const SELECTION = ['state', 'cause', 'exception', 'message', 'key', 'contains', 'from', 'to', 'offsets'];

const PAGE_SIZE = 50;

const MOST_CAUSES = 100;

const positionOf = (letter) => `${letter.partition}:${letter.offset}`;

const selectionOf = (route) =>
	Object.fromEntries(SELECTION.filter((name) => name in route).map((name) => [name, route[name]]));

const isSearch = (selection) => Object.keys(selection).some((name) => name !== 'state');

function searchForm(operation, selection) {
	const text = (name) => h('input', { name, value: selection[name], autocomplete: 'off' });
	const instant = (name) =>
		h('input', { name, type: 'datetime-local', step: 1, value: new Date(selection[name]).toJSON()?.slice(0, 19) });
	function submit(event) {
		event.preventDefault();
		const given = Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value !== ''));
		// The input leaves out seconds that are 0, and "to" takes in the whole of its second
		const utc = (value, fraction) => value && `${`${value}:00`.slice(0, 19)}${fraction}Z`;
		go({ operation, ...given, from: utc(given.from, ''), to: utc(given.to, '.999') });
	}
	const form = h('form', { class: 'search', role: 'search', submit },
		field('Key', text('key')),
		field('Value contains', text('contains')),
		field('Message contains', text('message')),
		field('Exception', text('exception')),
		field('From (UTC)', instant('from')),
		field('To (UTC)', instant('to')),
		['state', 'cause', 'offsets'].map((name) =>
			selection[name] && h('input', { type: 'hidden', name, value: selection[name] })),
		h('div', { class: 'actions' }, h('button', {}, 'Search'),
			isSearch(selection) && link({ operation, state: selection.state }, 'Clear')));
	// On a phone the fields would fill the screen
	return matchMedia('(max-width: 52rem)').matches
		? h('details', { class: 'card', open: isSearch(selection) }, h('summary', {}, 'Search'), form)
		: h('div', { class: 'card' }, form);
}

function arrivals(report, cause) {
	const most = Math.max(1, ...cause.arrivals);
	const interval = report.arrivalsIntervalSeconds * 1000;
	const start = (i) => new Date(Date.parse(report.arrivalsFrom) + i * interval).toISOString().slice(0, 19);
	return svg('svg', {
		class: 'arrivals',
		viewBox: `0 0 ${Math.max(cause.arrivals.length, 12)} 1`,
		preserveAspectRatio: 'none',
		role: 'img',
		'aria-label': `Arrivals: at most ${number(most)} in ${duration(interval)}`,
	}, cause.arrivals.map((arrived, i) => {
		const height = Math.max(arrived / most, 0.06);
		return arrived > 0 && svg('rect', { x: i, y: 1 - height, width: 0.8, height },
			svg('title', {}, `${number(arrived)} from ${start(i)}Z`));
	}));
}

function causeTable(status, operation, selection, report) {
	const total = report.causes.reduce((sum, cause) => sum + cause.count, 0);
	const state = selection.state ?? 'pending';
	const searched = isSearch(selection);
	if (total === 0) {
		return empty(report.scan ? 'None so far. The DLQ is still being read.'
			: searched ? `No ${state} letter matches this search.` : `There are no ${state} letters.`);
	}
	const row = (cause) => {
		const narrowed = { ...selection, ...cause.selection };
		const place = cause.place?.replace(/.*\((.*)\)$/, '$1');
		const name = simpleName(cause.exception);
		return [
			[link({ operation, ...narrowed }, name), ' ', h('code', { class: 'quiet', title: cause.place }, place),
				h('p', { class: 'message' }, clip(cause.message, 400))],
			h('strong', {}, number(cause.count)),
			arrivals(report, cause),
			[h('p', {}, time(cause.first)), h('p', {}, time(cause.last))],
			actionButtons(status, operation, narrowed, place ? `${name} at ${place}` : name, false),
		];
	};
	return [
		h('div', { class: 'bar' },
			h('h2', {}, `${count(total, `${state} letter`)}, ${count(report.causes.length, 'cause')}`, report.scan && ' so far'),
			actionButtons(status, operation, selection, searched ? 'all that match' : `all ${state}`)),
		searched && h('p', { class: 'quiet' }, selectionText(selection)),
		table('causes',
			['Cause', 'Letters', `Arrivals per ${duration(report.arrivalsIntervalSeconds * 1000)}`, 'First and last', 'Actions'],
			report.causes.slice(0, MOST_CAUSES).map(row)),
		report.causes.length > MOST_CAUSES && empty(`These are the ${MOST_CAUSES} largest. Search to find the others.`),
	];
}

function letterList(element, status, route, selection, signal) {
	const { operation, after } = route;
	const ticked = new Set();
	const boxes = () => [...element.querySelectorAll('tbody input')];

	function tickedActions(positions) {
		const offsets = positions.filter((position) => ticked.has(position));
		return offsets.length > 0 && [`${offsets.length} ticked `,
			actionButtons(status, operation, { state: selection.state, offsets: offsets.join(',') }, 'the ticked letters')];
	}

	function showTicks() {
		boxes().forEach((box) => { box.checked = ticked.has(box.value); });
		const all = element.querySelector('thead input');
		if (all) {
			all.checked = boxes().every((box) => box.checked);
			all.indeterminate = !all.checked && boxes().some((box) => box.checked);
			fill(element.querySelector('.ticked'), tickedActions(boxes().map((box) => box.value)));
		}
	}

	element.addEventListener('change', ({ target }) => {
		(target.closest('thead') ? boxes() : [target]).forEach((box) => ticked[target.checked ? 'add' : 'delete'](box.value));
		showTicks();
	});

	const row = (letter) => [
		h('input', { type: 'checkbox', value: positionOf(letter), 'aria-label': `Tick ${positionOf(letter)}` }),
		link({ operation, letter: positionOf(letter) }, positionOf(letter)),
		time(letter.time),
		bytesInline(letter.key, letter.keyEncoding, 60),
		[simpleName(letter.failure.exception), ' ', letter.replays > 0 && badge(count(letter.replays, 'replay')),
			h('p', { class: 'quiet message' }, clip(letter.failure.message, 200))],
	];
	const tickAll = () => h('input', { type: 'checkbox', 'aria-label': 'Tick all on this page' });
	const render = (page) => (page.records.length > 0 || page.next || after) && [
		h('div', { class: 'bar' }, h('h2', {}, 'Letters, oldest first'),
			h('span', { class: 'ticked' }, tickedActions(page.records.map(positionOf)))),
		page.records.length > 0 ? table('letters', [tickAll(), 'Position', 'Time', 'Key', 'Failure'], page.records.map(row))
			: empty('There are none on this page.'),
		page.search && empty(`Searched ${number(page.search.read)} of ${count(page.search.total, 'letter')} so far.`),
		h('nav', { class: 'actions', 'aria-label': 'Pages' },
			after && link({ operation, ...selection }, 'First page'),
			page.next && link({ operation, ...selection, after: page.next }, page.search ? 'Search on' : 'Next page')),
	];
	const load = loader(element,
		() => get(apiAddress(operation, '', { ...selection, limit: PAGE_SIZE, after }), signal), render);
	return () => load().then(showTicks);
}

function lettersView(main, status, route, signal) {
	const { operation } = route;
	const selection = selectionOf(route);
	const causes = h('section', { class: 'card', id: 'causes' });
	const list = h('section', { class: 'card', id: 'letters' });
	main.append(searchForm(operation, selection), causes, list);
	// These two read the records, which is too much work to repeat at every arrival
	const readsAll = selection.message || selection.contains;
	const loadCauses = loader(causes, () => get(apiAddress(operation, '/causes', selection), signal),
		(report) => causeTable(status, operation, selection, report), readsAll ? 'Reading the letters for this search…' : undefined);
	const loadList = letterList(list, status, route, selection, signal);
	return { load: () => Promise.all([loadCauses(), loadList()]), live: !readsAll };
}
