"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

// Children that are strings stay text. A tag such as "svg:path" makes an SVG element, and an
// attribute whose value is a function, such as onclick, a handler.
function element(tag, attributes = {}, ...children) {
	const made = tag.startsWith("svg:")
		? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
		: document.createElement(tag);

	for (const [name, value] of Object.entries(attributes)) {
		if (typeof value === "function")
			made[name] = value;
		else
			made.setAttribute(name, value);
	}
	made.append(...children);
	return made;
}

function duration(nanoseconds) {
	const units = ["ns", "\u00b5s", "ms", "s"];
	let value = nanoseconds, unit = 0;

	for (; unit < units.length - 1 && value >= 999.5; unit++)
		value /= 1000;
	return `${value >= 100 ? Math.round(value) : value.toPrecision(3)} ${units[unit]}`;
}
