// Numbers, times and bytes as people read them.

const MOST_HEX_BYTES = 64 * 1024;

const MOST_COLOURED_CHARACTERS = 64 * 1024;

const number = (value) => value.toLocaleString('en');

const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;

const capital = (text) => text[0].toUpperCase() + text.slice(1);

const simpleName = (type) => type?.slice(type.lastIndexOf('.') + 1) ?? 'Unknown exception';

const clip = (text, length) => (text?.length > length ? `${text.slice(0, length)}…` : text);

/** In UTC, so that everybody who follows an address reads the same. */
const time = (instant) => instant && h('time', { datetime: instant }, `${instant.slice(0, 19).replace('T', ' ')} UTC`);

const age = (seconds) => (seconds < 60 ? 'under a minute' : duration((seconds - (seconds % 60)) * 1000));

function duration(millis) {
	const [size, unit] = [[86400000, 'd'], [3600000, 'h'], [60000, 'min'], [1000, 's']]
		.find(([least]) => millis >= least) ?? [1, 'ms'];
	return `${Math.floor((millis / size) * 10) / 10} ${unit}`;
}

/** Indents JSON token by token, since parsing and printing would round long numbers. Null if it is not JSON. */
function indented(text) {
	try {
		JSON.parse(text);
	}
	catch {
		return null;
	}
	let depth = 0;
	const line = () => `\n${'  '.repeat(Math.min(depth, 30))}`;
	return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
		switch (token) {
			case '{': case '[': depth++; return token + line();
			case '}': case ']': depth--; return line() + token;
			case ',': return token + line();
			case ':': return ': ';
			default: return token.trim();
		}
	});
}

/** Marks the names, strings and other values of indented JSON. */
function coloured(json) {
	if (json.length > MOST_COLOURED_CHARACTERS) {
		return json;
	}
	const parts = json.split(/("[^"\\]*(?:\\.[^"\\]*)*"|[\w.+-]+)/);
	return parts.map((part, i) => (i % 2 === 0 ? part
		: h('span', { class: parts[i + 1].startsWith(':') ? 'name' : part.startsWith('"') ? 'string' : 'literal' }, part)));
}

function hex(base64) {
	const bytes = atob(base64);
	const lines = [];
	for (let start = 0; start < Math.min(bytes.length, MOST_HEX_BYTES); start += 16) {
		const row = bytes.slice(start, start + 16);
		const digits = [...row].map((byte) => byte.charCodeAt(0).toString(16).padStart(2, '0')).join(' ');
		lines.push(`${start.toString(16).padStart(6, '0')}  ${digits.padEnd(47)}  ${row.replace(/[^ -~]/g, '.')}`);
	}
	if (bytes.length > MOST_HEX_BYTES) {
		lines.push(`${count(bytes.length - MOST_HEX_BYTES, 'more byte')} in the export`);
	}
	return lines.join('\n');
}

function bytesBlock(value, encoding) {
	if (!value) {
		return empty(value === '' ? 'Empty' : 'Null');
	}
	if (encoding === 'base64') {
		return h('pre', { class: 'wide', tabindex: 0 }, hex(value));
	}
	const json = indented(value);
	return h('pre', {}, json ? coloured(json) : value);
}

const bytesInline = (value, encoding, length = Infinity) => (value == null ? h('i', {}, 'null')
	: [h('code', {}, clip(value, length)), encoding === 'base64' && [' ', badge('base64')]]);

function selectionText(selection) {
	const fields = Object.entries(selection).filter(([name]) => name !== 'snapshot' && selection[name] != null);
	return fields.map(([name, value]) => `${name}: ${clip(value, 120)}`).join(', ') || 'all';
}
