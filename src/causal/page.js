const WIDTH = 280, HEIGHT = 170, LEFT = 38, RIGHT = 14, TOP = 8, BOTTOM = 32;

function percent(value) {
	return `${(Math.abs(value) < 0.05 ? 0 : value).toFixed(1)}%`;
}

function withError(estimate) {
	return `${percent(estimate.gain)} \u00b1 ${estimate.error?.toFixed(1) ?? "?"}`;
}

function pointLabel(point) {
	if (point.name === "end-to-end")
		return "Run time";
	return `${point.measure === "latency" ? "Latency of" : "Time per"} "${point.name}"`;
}

// All curves of a point share one scale, so that their heights can be compared.
function gainScale(point) {
	const gains = point.candidates.flatMap(candidate => candidate.curve.map(at => at.gain));
	const top = gains.reduce((a, b) => Math.max(a, b), 5);
	const bottom = Math.max(gains.reduce((a, b) => Math.min(a, b), 0), -100);
	const step = [2, 5, 10, 20, 50].find(size => (top - bottom) / size <= 5) ?? 50;

	return { step, low: bottom - step / 2, high: top + step / 2 };
}

function plot(candidate, scale) {
	const x = speedup => LEFT + (WIDTH - LEFT - RIGHT) * speedup / 100;
	const y = gain => TOP + (HEIGHT - TOP - BOTTOM) *
		Math.min(1, Math.max(0, (scale.high - gain) / (scale.high - scale.low)));
	const label = (left, top, anchor, text) =>
		element("svg:text", { x: left, y: top, "text-anchor": anchor }, text);
	const svg = element("svg:svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img",
		"aria-label": `Gain against the speed-up of ${candidate.name}` });

	for (let gain = Math.ceil(scale.low / scale.step) * scale.step; gain <= scale.high; gain += scale.step) {
		svg.append(element("svg:path", { class: gain ? "grid" : "zero", d: `M${x(0)},${y(gain)}H${x(100)}` }),
			label(LEFT - 6, y(gain) + 3, "end", `${gain}%`));
	}
	for (let speedup = 0; speedup <= 100; speedup += 25)
		svg.append(label(x(speedup), HEIGHT - BOTTOM + 14, "middle", `${speedup}%`));
	svg.append(label(x(50), HEIGHT - 3, "middle", "speed-up of this code"),
		element("svg:polyline", { class: "curve",
			points: candidate.curve.map(at => `${x(at.speedup)},${y(at.gain)}`).join(" ") }));
	for (const at of candidate.curve) {
		const [left, top, bottom] = [x(at.speedup) - 3, y(at.gain + at.error), y(at.gain - at.error)];

		svg.append(element("svg:circle", { cx: x(at.speedup), cy: y(at.gain), r: 3.5 },
			element("svg:title", {}, `${at.speedup}% faster: ${withError(at)}, from ${at.experiments} experiments`)));
		if (at.error)
			svg.append(element("svg:path", { class: "error", "pointer-events": "none",
				d: `M${left},${top}h6m-3,0V${bottom}m-3,0h6` }));
	}
	return svg;
}

function card(candidate, point, scale) {
	// The end of a path says more than its start.
	const name = /:\d+$/.test(candidate.name) ? candidate.name.split("/").slice(-2).join("/") : candidate.name;

	return element("figure", { class: candidate.verdict.replace(" ", "-") },
		element("figcaption", {},
			element("div", { class: "name", title: candidate.name }, name),
			element("span", { class: "verdict" }, candidate.verdict),
			`: ${withError(candidate)} if ${point.ranked_at}% faster`),
		plot(candidate, scale));
}

function show() {
	const point = data.points[choice.selectedIndex], scale = gainScale(point);
	const shown = point.candidates.filter(candidate =>
		candidate.name.toLowerCase().includes(search.value.trim().toLowerCase()));

	lead.textContent = `${pointLabel(point)} is ${duration(point.baseline)}. Each curve shows how far ` +
		`it would fall if that code were faster. Bars are 95% confidence intervals, from ${point.experiments} experiments.`;
	curves.replaceChildren(...shown.map(candidate => card(candidate, point, scale)));
	if (shown.length === 0)
		curves.append("No candidate has that in its name.");
}

const choice = element("select", { id: "point", "aria-label": "Progress point", onchange: show },
	...data.points.map(point => element("option", {}, pointLabel(point))));
const search = element("input", { id: "search", type: "search", placeholder: "Find code",
	"aria-label": "Find code", oninput: show });
const lead = element("p", { id: "lead" });
const curves = element("div", { id: "curves" });
const commands = [...new Set(data.runs.map(run => run.command).filter(command => command))];

document.body.append(element("h1", {}, "Causal profile"),
	element("div", { class: "dim" }, commands.slice(0, 3).join(" \u00b7 ") +
		(data.runs.length > 1 ? ` (${data.runs.length} runs added up)` : "")));
if (data.notes.length > 0)
	document.body.append(element("ul", { id: "notes" }, ...data.notes.map(note =>
		element("li", {}, note))));
if (data.points.length > 0) {
	document.body.append(element("header", {}, choice, search), lead, curves);
	show();
} else {
	document.body.append(element("p", {}, "This profile is empty."));
}
