// Numbers, names and times as people read them.

import { h } from './dom.js';

const UNITS = [[86400000, 'd'], [3600000, 'h'], [60000, 'min'], [1000, 's'], [1, 'ms']];

export const number = (value) => value.toLocaleString('en');

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;

export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const capital = (text) => text[0].toUpperCase() + text.slice(1);

export const simpleName = (type) => type?.slice(type.lastIndexOf('.') + 1) ?? 'Unknown exception';

/** Shortens text, but not in the middle of a character. */
export const clip = (text, length) =>
	(text?.length > length ? `${text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '')}…` : text);

export const size = (bytes) => (bytes < 1000 ? count(bytes, 'byte') : `${number(Math.round(bytes / 100) / 10)} KB`);

/** In UTC, so that everybody who follows an address reads the same. */
export const utc = (instant) => instant.replace(/T(\d\d:\d\d(?::\d\d)?)(?:\.\d+)?Z$/, ' $1 UTC');

export const time = (instant) => instant && h('time', { datetime: instant }, utc(instant));

const unitOf = (millis) => UNITS.find(([least]) => millis >= least) ?? UNITS.at(-1);

export function duration(millis) {
	const [length, unit] = unitOf(millis);
	return `${Math.floor((millis / length) * 10) / 10} ${unit}`;
}

/** A duration that is still growing, and is rounded so that it does not change at every refresh. */
export const age = (millis) => (millis < 60000 ? 'under a minute' : duration(millis - (millis % unitOf(millis)[0])));

export const positionOf = (record) => `${record.partition}:${record.offset}`;

/** Returns the file and line of a stack frame. */
export const fileOf = (frame) => frame?.replace(/.*\((.*)\)$/, '$1');

export const perSecond = (rate) => (rate < 1 ? `${count(Math.round(rate * 6000) / 100, 'record')} a minute`
	: `${count(Math.round(rate * 100) / 100, 'record')} a second`);
