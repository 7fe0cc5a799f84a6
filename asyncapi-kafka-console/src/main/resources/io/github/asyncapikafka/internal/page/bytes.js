// The notations in which a key or a value can be read and written.

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/.source;

const JSON_TOKEN = new RegExp(`${STRING}|\\{\\s*\\}|\\[\\s*\\]|[{}[\\],:]|\\s+`, 'g');

const JSON_SPACE = new RegExp(`(${STRING})|\\s+`, 'g');

const MOST_INDENTS = 30;

const HEX_ROW_BYTES = 16;

const encode = (text) => new TextEncoder().encode(text);

export const decode = (bytes) => new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);

/** Returns the bytes of a key, a value or a header's value, as the endpoint gives it. */
export const bytesOf = (text, encoding) =>
	(encoding === 'base64' ? Uint8Array.from(atob(text), (character) => character.charCodeAt(0)) : encode(text));

export const base64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));

export const isSame = (one, other) => one.length === other.length && one.every((byte, i) => byte === other[i]);

export function isJson(text) {
	try {
		JSON.parse(text);
		return true;
	}
	catch {
		return false;
	}
}

/** Indents JSON token by token, since parsing and printing would round long numbers. Other text is left as it is. */
export function indented(text) {
	let depth = 0;
	const line = () => `\n${'  '.repeat(Math.min(depth, MOST_INDENTS))}`;
	return !isJson(text) ? text : text.replace(JSON_TOKEN, (token) => {
		switch (token) {
			case '{': case '[': depth++; return token + line();
			case '}': case ']': depth--; return line() + token;
			case ',': return token + line();
			case ':': return ': ';
			default: return token.trim();
		}
	});
}

const compact = (text) => (isJson(text) ? text.replace(JSON_SPACE, '$1') : text);

const rowsOf = (bytes) => Array.from({ length: Math.ceil(bytes.length / HEX_ROW_BYTES) },
	(_, row) => bytes.subarray(row * HEX_ROW_BYTES, (row + 1) * HEX_ROW_BYTES));

const digits = (row) => Array.from(row, (byte) => byte.toString(16).padStart(2, '0')).join(' ');

export const hexDump = (bytes) => rowsOf(bytes).map((row, i) => [
	(i * HEX_ROW_BYTES).toString(16).padStart(6, '0'),
	digits(row).padEnd(3 * HEX_ROW_BYTES - 1),
	String.fromCharCode(...row).replace(/[^ -~]/g, '.'),
].join('  ')).join('\n');

function fromHex(text) {
	const all = text.replace(/\s/g, '');
	return /[^\da-f]/i.test(all) || all.length % 2 !== 0 ? null
		: Uint8Array.from(all.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

/** How bytes become text to edit, and that text bytes again. Only hex can be mistyped, and is then read as null. */
export const NOTATIONS = {
	JSON: { write: (bytes) => indented(decode(bytes)), read: (text) => encode(compact(text)) },
	Text: { write: decode, read: encode },
	Hex: { write: (bytes) => rowsOf(bytes).map(digits).join('\n'), read: fromHex },
};

/** Returns whether bytes come back unchanged from a text area, which has no place for a carriage return. */
export function fits(notation, bytes) {
	const { write, read } = NOTATIONS[notation];
	const text = write(bytes);
	return (notation !== 'JSON' || isJson(text)) && !/(?![\t\n])\p{Cc}/u.test(text) && isSame(read(text), bytes);
}

/** Returns the most readable notation that loses nothing of any of these values. */
export const notationFor = (...values) =>
	Object.keys(NOTATIONS).find((notation) => values.every((bytes) => fits(notation, bytes)));
