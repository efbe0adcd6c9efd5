// Elements, numbers and names. A name from the trace enters the page only as a text node.
"use strict";

const $ = (id) => document.getElementById(id);

// Control and direction characters would be unseen, or reorder what is around them.
function visible(text)
{
	return String(text).replace(
		/[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (character) => {
			const digits = character.charCodeAt(0).toString(16);
			return digits.length > 2 ? `\\u${digits}` : `\\x${digits.padStart(2, "0")}`;
		});
}

// element("td.number", {title: "..."}, child, ...); a child that is null, false or "" is left out.
function element(selector, properties = {}, ...children)
{
	const [tag, ...classes] = selector.split(".");
	const node = Object.assign(document.createElement(tag), properties);
	node.classList.add(...classes.filter(Boolean));
	for (const child of children.flat()) {
		if (child || child === 0)
			node.append(child instanceof Node ? child : visible(child));
	}
	return node;
}

function scaled(value, units)
{
	let unit = 0;
	for (; value >= 999.95 && unit + 1 < units.length; unit++)
		value /= 1000;
	return `${value.toFixed(unit ? 1 : 0)} ${units[unit]}`;
}

const TIME_UNITS = [ "ns", "µs", "ms", "s" ];
const formatTime = (ns) => scaled(ns, TIME_UNITS);
const formatBytes = (bytes) => scaled(bytes, [ "B", "kB", "MB", "GB", "TB", "PB" ]);
const formatRate = (bytes) => (bytes ? `${formatBytes(bytes)}/s` : "");
const formatCount = (count) => count.toLocaleString("en-US");
const formatShare = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
const plural = (count, noun, many = `${noun}s`) =>
	`${formatCount(count)} ${count === 1 ? noun : many}`;

// A moment, with the digits that tell it from one `step` later.
function formatMoment(ns, step)
{
	const unit = Math.min(3, Math.floor(Math.log10(Math.max(ns, step, 1)) / 3));
	const digits = Math.max(0, Math.ceil(3 * unit - Math.log10(step) - 1e-9));
	return `${(ns / 1000 ** unit).toFixed(digits)} ${TIME_UNITS[unit]}`;
}

// For each {place, stack}: the caller at which it parts from the others of its place, if there is
// one.
function tellingCallers(locations)
{
	const prefix = ({place, stack}, length) => [place, ...stack.slice(0, length)].join("\n");
	const sharers = new Map();
	for (const location of new Map(locations.map((each) => [prefix(each), each])).values()) {
		for (let length = 0; length <= location.stack.length; length++) {
			sharers.set(prefix(location, length),
				    (sharers.get(prefix(location, length)) ?? 0) + 1);
		}
	}
	return locations.map((location) => location.stack.findLast(
				     (_, depth) => sharers.get(prefix(location, depth)) >
						   sharers.get(prefix(location, depth + 1))));
}

const fromCallers = (stack) => stack.map((caller) => `from ${caller}`);
const callersOf = (location) => location.stack.map(({place}) => place);

const DIRECTIONS = {
	to_device : "to device",
	from_device : "from device",
	between_devices : "between devices",
};
