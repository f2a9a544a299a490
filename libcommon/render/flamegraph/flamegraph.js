// Zoom, search and tooltips. Names reach the page only as textContent.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";
const ROOT = 0;
const GAP = 0.5; // between frames, in pixels
const CALLERS_IN_VIEW = 6; // after a zoom

const byId = id => document.getElementById(id);
const linesOf = id => byId(id).textContent.split("\n").slice(0, -1);
const { margin, rowHeight, labelInset, cellWidth, callCount, sides, places, isPartial } =
	JSON.parse(byId("settings").textContent);

// The profile

const names = linesOf("names").map(line => {
	const [short, full] = line.slice(1).split("\t");
	return { shade: line[0], short, full };
});

// Calls are numbered from left to right, each before its callees, which end before end[call].
// Weights are sums over the sides; "after" is the second side's part.
function readCalls() {
	const columns = (Type, ...keys) => Object.fromEntries(keys.map(key => [key, new Type(callCount)]));
	const calls = {
		...columns(Uint32Array, "name", "colour", "caller", "depth", "end"),
		...columns(Float64Array, "self", "total", "selfAfter", "totalAfter"),
	};
	let call = ROOT, last = ROOT;

	for (const line of linesOf("stacks")) {
		const [shared, frames, first, second = 0] = line.split(" ");
		while (calls.depth[call] > Number(shared)) call = calls.caller[call];
		for (let from = 0, i = 0; i < frames.length; i++) {
			const code = frames.charCodeAt(i);
			if (code < 65 || code > 90) continue; // not A to Z
			calls.caller[++last] = call;
			calls.depth[last] = calls.depth[call] + 1;
			calls.name[last] = parseInt(frames.slice(from, i), 36);
			calls.colour[last] = code;
			call = last;
			from = i + 1;
		}
		calls.total[call] = calls.self[call] = Number(first) + Number(second);
		calls.totalAfter[call] = calls.selfAfter[call] = Number(second);
	}
	for (call = last; call > ROOT; call--) {
		const caller = calls.caller[call];
		calls.end[call] ||= call + 1;
		calls.end[caller] ||= calls.end[call];
		calls.total[caller] += calls.total[call];
		calls.totalAfter[caller] += calls.totalAfter[call];
	}
	return calls;
}

const calls = readCalls();
const colourOf = call => String.fromCharCode(calls.colour[call]);
const nameOf = call => (call === ROOT ? "all" : names[calls.name[call]].full);

// Weights in words

const digits = new Intl.NumberFormat("en", { minimumFractionDigits: places });
const number = weight => digits.format(weight / 10 ** places);
const percent = (part, whole) => `${((100 * part) / whole).toFixed(2)}%`;
const withUnit = text => `${text} ${byId("unit").textContent}`.trim();

function describe(weight, after) {
	if (sides === 1)
		return `${withUnit(number(weight))}, ${percent(weight, calls.total[ROOT] || 1)}`;
	const before = weight - after;
	const change = before > 0 ? `, ${after < before ? "" : "+"}${percent(after - before, before)}` : "";
	return withUnit(`${number(before)} → ${number(after)}`) + change;
}

// The page

function add(parent, namespace, tag, attributes = {}, text = "") {
	const element = parent.appendChild(document.createElementNS(namespace, tag));
	for (const key in attributes) element.setAttribute(key, attributes[key]);
	element.textContent = text;
	return element;
}

const svg = document.documentElement;
const picture = byId("frames");
const heading = byId("heading");
const headingHeight = heading.getBBox().height;
const rootLabel = picture.querySelector("text").textContent;
const toolbar = add(heading, SVG, "foreignObject", { y: 9, width: 640, height: 32 });
const controls = add(toolbar, HTML, "div", { id: "controls" });
const found = add(controls, HTML, "span", { id: "found" });
const reset = add(controls, HTML, "button", { id: "reset" }, "Reset zoom");
const search = add(controls, HTML, "input", { id: "search", placeholder: "Search: text or /regexp/" });
const overlay = add(svg, SVG, "foreignObject", { id: "overlay", width: "100%", height: "100%" });
const tooltip = add(overlay, HTML, "div", { id: "tooltip", hidden: "" });

let height = svg.height.baseVal.value;
let focus; // the call that fills the width
let isMatch = null; // a test of calls, during a search

// Drawing

function label(call, cells) {
	const cellsOf = text => text.length + text.replace(/[^\u3000-\ud7ff\uf900-\uffff]/g, "").length;
	if (call === ROOT) return rootLabel;
	const { full, short } = names[calls.name[call]];
	const whole = [full, short].find(text => cellsOf(text) <= cells);
	if (whole !== undefined) return whole;
	const kept = [...short].slice(0, cells - 1);
	while (cellsOf(kept.join("")) >= cells) kept.pop();
	return `${kept.join("")}…`;
}

function drawBox(call, x, width, classes) {
	const y = -calls.depth[call] * rowHeight;
	add(picture, SVG, "rect", { class: classes, x, y, width, height: rowHeight - 1, "data-call": call });
}

function drawCall(call, x, width, extraClass = "") {
	const fill = call === ROOT ? "root" : colourOf(call) + names[calls.name[call]].shade;
	const state = !isMatch || call === ROOT ? "" : isMatch(call) ? "found" : "missed";
	const cells = Math.floor((width - 1.5 * labelInset) / cellWidth);
	const y = -calls.depth[call] * rowHeight;

	drawBox(call, x, width - GAP, `${fill} ${state} ${extraClass}`);
	if (cells >= 3)
		add(picture, SVG, "text", { x: x + labelInset, y, dy: "1.13em" }, label(call, cells));
}

// Draw the focus with its callers and callees. Returns the greatest depth.
function drawCalls(width) {
	const scale = width / calls.total[focus];
	const nextX = [0, 0]; // by level above the focus
	let depth = calls.depth[focus];

	picture.replaceChildren();
	drawCall(focus, 0, width);
	for (let call = focus; call !== ROOT; call = calls.caller[call])
		drawCall(calls.caller[call], 0, width, "below");
	for (let call = focus + 1; call < calls.end[focus]; ) {
		const level = calls.depth[call] - calls.depth[focus];
		const span = calls.total[call] * scale;
		const x = (nextX[level + 1] = nextX[level]);

		nextX[level] += span;
		if (span >= 1) {
			drawCall(call, x, span);
			depth = Math.max(depth, calls.depth[call]);
		}
		call = span >= 1 ? call + 1 : calls.end[call];
	}
	return depth;
}

const topOf = call => height - margin - (calls.depth[call] + 1) * rowHeight;

// The picture grows at the top and never shrinks, so what is on the screen can stay in its place.
function draw() {
	const width = visualViewport.width * visualViewport.scale;
	const depth = drawCalls(width - 2 * margin);
	const growth = Math.max(headingHeight + (depth + 1) * rowHeight + 1.5 * margin - height, 0);

	height += growth;
	svg.setAttribute("width", "100%");
	svg.setAttribute("height", Math.max(height, innerHeight));
	picture.setAttribute("transform", `translate(${margin} ${topOf(ROOT)})`);
	toolbar.setAttribute("x", width - margin - toolbar.width.baseVal.value);
	reset.hidden = focus === ROOT;
	tooltip.hidden = true;
	scrollBy(0, growth);
}

// Searching

function nameTest(query) {
	const [, source, flags] = query.match(/^\/(.+)\/(i?)$/) ?? [];
	const lower = query.toLowerCase();
	if (source === undefined) return name => name.toLowerCase().includes(lower);
	const pattern = new RegExp(source, flags);
	return name => pattern.test(name);
}

function callTest(query) {
	const key = [...heading.querySelectorAll(".key")].find(key => query === `is:${key.dataset.meaning}`);
	if (key) return call => colourOf(call) === key.dataset.colour;
	const test = nameTest(query);
	const matches = names.map(name => test(name.full));
	return call => matches[calls.name[call]];
}

// A stack counts once, however many of its frames match, and however narrow they are.
function describeMatches() {
	let weight = 0, after = 0;
	for (let call = ROOT + 1; call < calls.end[ROOT]; call++) {
		if (!isMatch(call)) continue;
		weight += calls.total[call];
		after += calls.totalAfter[call];
		call = calls.end[call] - 1;
	}
	return (isPartial ? "at least " : "") + describe(weight, after);
}

function find(query) {
	search.value = query;
	try {
		isMatch = query === "" ? null : callTest(query);
		found.textContent = isMatch ? describeMatches() : "";
	} catch {
		isMatch = null;
		found.textContent = "not a regular expression";
	}
}

// Events. The address keeps the view, so that it can be shared and Back undoes a zoom.

function showAddress() {
	const view = new URLSearchParams(location.hash.slice(1));
	const zoom = Number(view.get("zoom"));
	const lastFocus = focus;

	focus = zoom in calls.end ? zoom : ROOT;
	find(view.get("search") ?? "");
	draw();
	if (focus !== lastFocus) scrollTo(0, topOf(focus) + CALLERS_IN_VIEW * rowHeight - innerHeight);
}

function show(zoom, query) {
	const address = `#${new URLSearchParams({ zoom, search: query })}`;
	if (zoom === focus) location.replace(address);
	else location.assign(address);
}

function showTooltip({ target, clientX, clientY }) {
	tooltip.hidden = target.dataset?.call === undefined;
	if (tooltip.hidden) return;
	const call = Number(target.dataset.call);
	const key = heading.querySelector(`[data-colour="${call === ROOT ? "" : colourOf(call)}"]`);

	tooltip.replaceChildren();
	add(tooltip, HTML, "b", {}, nameOf(call));
	tooltip.append(`total: ${describe(calls.total[call], calls.totalAfter[call])}\n`);
	tooltip.append(`self: ${describe(calls.self[call], calls.selfAfter[call])}\n`);
	tooltip.append(key?.dataset.meaning ?? "");

	const left = Math.min(clientX + margin, innerWidth - tooltip.offsetWidth - 2 * margin);
	const fitsBelow = clientY + tooltip.offsetHeight + 2 * margin < innerHeight;
	tooltip.style.left = `${Math.max(left, 0)}px`;
	tooltip.style.top = `${scrollY + clientY + (fitsBelow ? margin : -margin - tooltip.offsetHeight)}px`;
}

function onClick({ target }) {
	const meaning = target.closest(".key")?.dataset.meaning;
	if (target.dataset.call !== undefined) show(Number(target.dataset.call), search.value);
	else if (target === reset) show(ROOT, search.value);
	else if (meaning) show(focus, search.value === `is:${meaning}` ? "" : `is:${meaning}`);
}

function onKey(event) {
	const isFind = event.key === "f" && (event.ctrlKey || event.metaKey);
	if (isFind || (event.key === "/" && event.target !== search)) {
		event.preventDefault();
		search.select();
	} else if (event.key === "Escape") {
		show(search.value === "" ? ROOT : focus, "");
	}
}

svg.classList.add("live");
svg.removeAttribute("viewBox");
search.addEventListener("input", () => show(focus, search.value));
addEventListener("click", onClick);
addEventListener("keydown", onKey);
addEventListener("mousemove", showTooltip);
addEventListener("hashchange", showAddress);
visualViewport.addEventListener("resize", draw);
addEventListener("scroll", () => heading.setAttribute("transform", `translate(0 ${scrollY})`));
history.scrollRestoration = "manual";
showAddress();
