// Stacks can be thousands of frames deep, so nothing here recurses.
const ROW_HEIGHT = 20;
const LEAST_SHARE = 0.001; // narrower frames appear on zooming in
const LABELLED_SHARE = 0.02;
const THREAD_ROWS = 200;

const threadTotals = data.threads.map(thread => thread.self);
const threadOf = data.threads.map((thread, index) => index); // by node
for (let at = 0; at < data.nodes.length; at += 3) {
	threadOf.push(threadOf[data.nodes[at]]);
	threadTotals[threadOf[data.nodes[at]]] += data.nodes[at + 2];
}
const grandTotal = threadTotals.reduce((sum, total) => sum + total, 0);

let frames; // of the chosen thread or of all, each after its caller
let focus;
let chosenThread = null;

const amount = value =>
	data.clock === "counts" ? `${+value.toFixed(3)} samples` : duration(1000 * value);
const percent = (part, whole) => `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;

function callee(caller, name) {
	if (!caller.callees.has(name)) {
		const frame = { name, caller, callees: new Map(), self: 0, depth: caller.depth + 1 };

		caller.callees.set(name, frame);
		frames.push(frame);
	}
	return caller.callees.get(name);
}

function buildFrames() {
	const root = { name: "all", callees: new Map(), self: 0, depth: 0 };
	const frameOf = [];
	const add = (caller, name, self) => {
		const shown = chosenThread === null || threadOf[frameOf.length] === chosenThread;
		const frame = shown ? callee(caller, name) : null;

		if (frame)
			frame.self += self;
		frameOf.push(frame);
	};

	frames = [root];
	for (const thread of data.threads)
		add(root, thread.name, thread.self);
	for (let at = 0; at < data.nodes.length; at += 3)
		add(frameOf[data.nodes[at]], data.names[data.nodes[at + 1]], data.nodes[at + 2]);
	for (const frame of frames)
		frame.total = frame.self;
	for (let index = frames.length - 1; index > 0; index--)
		frames[index].caller.total += frames[index].total;
	focus = root;
}

function colour(frame) {
	let hash = 0;

	if (frame.depth < 2 || frame.name.startsWith("["))
		return "#c9ced6";
	for (let at = 0; at < frame.name.length; at++)
		hash = (Math.imul(hash, 31) + frame.name.charCodeAt(at)) >>> 0;
	return `hsl(${10 + hash % 42} 88% ${66 + (hash >>> 8) % 10}%)`;
}

function describe(frame) {
	return `${percent(frame.total, frames[0].total)}, ${amount(frame.total)} ` +
		`(self ${amount(frame.self)}): ${frame.name}`;
}

function box(frame, left, share) {
	const made = element("div", { class: "frame", title: describe(frame) },
		share >= LABELLED_SHARE ? frame.name : "");

	Object.assign(made.style, {
		left: `${100 * left}%`,
		width: `${100 * share}%`,
		top: `${ROW_HEIGHT * frame.depth}px`,
		background: colour(frame),
	});
	made.classList.toggle("above", frame.depth < focus.depth);
	made.classList.toggle("match", frame.matches);
	if (share >= LABELLED_SHARE)
		made.tabIndex = 0;
	made.frame = frame;
	return made;
}

function draw() {
	const boxes = document.createDocumentFragment();
	const waiting = focus.total > 0 ? [[focus, 0]] : [];
	let depth = 0;

	for (let frame = focus.caller; frame; frame = frame.caller)
		boxes.prepend(box(frame, 0, 1));
	while (waiting.length) {
		let [frame, left] = waiting.pop();

		boxes.append(box(frame, left, frame.total / focus.total));
		depth = Math.max(depth, frame.depth);
		for (const next of [...frame.callees.values()].sort((a, b) => b.total - a.total)) {
			if (next.total < LEAST_SHARE * focus.total)
				break;
			waiting.push([next, left]);
			left += next.total / focus.total;
		}
	}
	graph.replaceChildren(boxes);
	graph.style.height = `${ROW_HEIGHT * (depth + 1)}px`;
	reset.disabled = focus === frames[0] && chosenThread === null;
}

// Names are full of brackets and stars, so only /this/ is a regular expression.
function matcher(query) {
	if (!/^\/.+\/$/.test(query))
		return name => name.toLowerCase().includes(query.toLowerCase());

	const pattern = new RegExp(query.slice(1, -1));
	return name => pattern.test(name);
}

function find() {
	const query = search.value.trim();
	let matches = () => false, total = 0, problem = "";

	try {
		if (query)
			matches = matcher(query);
	} catch (error) {
		problem = error.message;
	}
	for (const frame of frames) {
		frame.matches = frame.depth > 0 && matches(frame.name);
		frame.isCounted = frame.matches || (frame.depth > 0 && frame.caller.isCounted);
		total += frame.isCounted ? frame.self : 0;
	}
	matched.textContent =
		problem || (query && `${percent(total, frames[0].total)} matched, ${amount(total)}`);
	draw();
}

function zoom(event) {
	if (!event.target.frame)
		return;
	focus = event.target.frame;
	draw();
}

function chooseThread(index) {
	chosenThread = index;
	for (const row of document.querySelectorAll("#threads tbody tr"))
		row.classList.toggle("chosen", row.thread === index);
	buildFrames();
	find();
}

// The busiest threads and those that started them, each under its parent, as [index, depth].
function threadTree() {
	const key = (thread, tid) => `${thread.rank}:${thread.pid}:${tid}`;
	const latest = new Map(), children = new Map([[null, []]]), rows = [];
	const parents = data.threads.map((thread, index) => {
		const parent = latest.get(key(thread, thread.parent)) ?? null;

		latest.set(key(thread, thread.tid), index);
		return parent;
	});
	const busiest = [...parents.keys()].filter(index => data.threads[index].tid)
		.sort((a, b) => threadTotals[b] - threadTotals[a]).slice(0, THREAD_ROWS);

	for (let index of busiest) {
		for (; !children.has(index); index = parents[index])
			children.set(index, []);
	}
	for (const index of [...children.keys()].slice(1).sort((a, b) => b - a))
		children.get(parents[index]).push(index);
	for (const waiting = children.get(null).map(index => [index, 0]); waiting.length;) {
		const [index, depth] = waiting.pop();

		rows.push([index, depth]);
		waiting.push(...children.get(index).map(child => [child, depth + 1]));
	}
	return rows;
}

function threadRow([index, depth]) {
	const thread = data.threads[index];
	const process = `${thread.pid}${"rank" in thread ? `, rank ${thread.rank}` : ""}`;
	const numbers = [process, thread.tid, thread.parent || "", amount(threadTotals[index]),
		percent(threadTotals[index], grandTotal)];
	const row = element("tr", { onclick: () => chooseThread(chosenThread === index ? null : index) },
		element("td", { style: `padding-left: ${Math.min(depth, 20)}em` }, thread.name),
		...numbers.map(text => element("td", { class: "number" }, String(text))));

	row.thread = index;
	return row;
}

function threadTable() {
	const rows = threadTree().map(threadRow);
	const hidden = data.threads.filter(thread => thread.tid).length - rows.length;
	const headings = ["Process", "Thread", "Started by", "Time", "Share"];

	return element("details", rows.length ? {} : { hidden: "" },
		element("summary", {}, `Threads (${rows.length + hidden})`),
		element("table", { id: "threads" },
			element("thead", {}, element("tr", {}, element("th", {}, "Name"),
				...headings.map(text => element("th", { class: "number" }, text)))),
			element("tbody", {}, ...rows)),
		element("p", { class: "dim" }, "Click a thread to see it alone.",
			hidden ? ` ${hidden} more took less time.` : ""));
}

// That of the process with the busiest thread, rather than a launcher's.
function programName() {
	const most = threadTotals.reduce((a, b) => Math.max(a, b), 0);
	const busiest = data.threads[threadTotals.indexOf(most)];
	const first = busiest?.pid && data.threads.findLast(thread => thread.tid === busiest.pid);

	return (first || busiest)?.name ?? "rocreg sample";
}

const HINT = "Callers are above callees, and width is time. Click a frame to zoom in.";
const details = element("div", { id: "details", class: "dim" }, grandTotal ? HINT : "There are no samples.");
const matched = element("span", { id: "matched", role: "status" });
const reset = element("button", { id: "reset", onclick: () => chooseThread(null) }, "Show all");
const search = element("input", {
	id: "search", type: "search", placeholder: "Search: text or /pattern/", "aria-label": "Search",
	oninput: find,
});
const graph = element("div", {
	id: "graph",
	onclick: zoom,
	onkeydown: event => { if (event.key === "Enter") zoom(event); },
	onmouseover: event => { details.textContent = event.target.frame ? describe(event.target.frame) : HINT; },
});
const clockName = { cpu: " of CPU time", wall: " of wall time, summed over threads" }[data.clock] ?? "";

document.title = `${programName()}: flame graph`;
document.addEventListener("keydown", event => { if (event.key === "Escape") chooseThread(null); });
document.body.append(
	element("h1", {}, document.title),
	element("div", { class: "dim" }, amount(grandTotal) + clockName),
	threadTable(),
	element("div", { id: "controls" }, element("p", {}, search, reset, matched), details),
	graph);
chooseThread(null);
