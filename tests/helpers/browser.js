// Open a local file in headless Chromium, use it with the mouse and keyboard, and print what it shows.
// usage: node browser.js CHROMIUM FILE[#VIEW] [VERB ARGUMENT]...; the verbs are at the end.
"use strict";

const { spawn } = require("child_process");
const fs = require("fs");
const { pathToFileURL } = require("url");

const [program, address, ...words] = process.argv.slice(2);
const flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
	"--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe",
	`--user-data-dir=${fs.mkdtempSync("chromium-")}`, ...(process.getuid() === 0 ? ["--no-sandbox"] : [])];

// The DevTools protocol: JSON messages that end in a NUL, on descriptors 3 and 4.
const browser = spawn(program, flags, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
const waiting = new Map(); // by a command's id or an event's name
const next = key => new Promise(resolve => waiting.set(key, resolve));
let unread = "", lastId = 0, sessionId;

browser.stdio[4].setEncoding("utf8").on("data", data => {
	const messages = (unread + data).split("\0");
	unread = messages.pop();
	for (const message of messages.map(JSON.parse)) {
		if (["Runtime.exceptionThrown", "Page.javascriptDialogOpening"].includes(message.method) || message.error)
			throw new Error(JSON.stringify(message));
		waiting.get(message.id ?? message.method)?.(message.result);
	}
});

function send(method, params = {}) {
	browser.stdio[3].write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
	return next(lastId);
}

// Call a function in the page.
async function inPage(action, argument) {
	const expression = `(${action})(${JSON.stringify(argument)})`;
	const reply = await send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
	if (reply.exceptionDetails) throw new Error(reply.result.description);
	return reply.result.value;
}

const settle = () => inPage(() => new Promise(done => requestAnimationFrame(() => setTimeout(done))));

// The middle of the first label or button that starts with some text.
function locate(start) {
	const element = [...document.querySelectorAll("text, button")].find(e => e.textContent.startsWith(start));
	const box = element.getBoundingClientRect();
	return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

// Each label, its box's start and width in percent of the lowest box, and its box's state.
function labels() {
	const texts = [...document.querySelectorAll("#frames text")];
	const boxOf = text => text.previousElementSibling.getBoundingClientRect();
	const root = boxOf(texts.find(text => text.textContent.startsWith("all: ")));
	const percent = pixels => Math.round((100 * pixels) / root.width);
	return texts
		.filter(text => boxOf(text).y < root.y)
		.sort((a, b) => boxOf(b).y - boxOf(a).y || boxOf(a).x - boxOf(b).x)
		.map(text => [text.textContent, percent(boxOf(text).x - root.x), percent(boxOf(text).width),
			...[...text.previousElementSibling.classList].slice(1)].join("\t"))
		.join("\n");
}

async function mouse(start, ...types) {
	const place = await inPage(locate, start);
	for (const type of types)
		await send("Input.dispatchMouseEvent", { type, ...place, button: type === "mouseMoved" ? "none" : "left", clickCount: 1 });
}

const verbs = {
	point: start => mouse(start, "mouseMoved"),
	click: start => mouse(start, "mouseMoved", "mousePressed", "mouseReleased"),
	press: key => send("Input.dispatchKeyEvent", { type: "keyDown", key }),
	type: text => send("Input.insertText", { text }),
	labels: async file => fs.writeFileSync(file, `${await inPage(labels)}\n`),
	read: async selector => console.log(await inPage(s => document.querySelector(s)?.innerText.trim(), selector)),
	evaluate: async source => console.log(await inPage(`async () => ${source}`)),
	screenshot: async file => fs.writeFileSync(file, (await send("Page.captureScreenshot")).data, "base64"),
};

async function main() {
	const [file, view = ""] = address.split("#");
	const { targetId } = await send("Target.createTarget", { url: "about:blank" });
	({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
	await send("Emulation.setDeviceMetricsOverride", { width: 1200, height: 800, deviceScaleFactor: 1, mobile: false });
	await Promise.all([send("Page.enable"), send("Runtime.enable")]);
	await Promise.all([next("Page.loadEventFired"), send("Page.navigate", { url: `${pathToFileURL(file)}#${view}` })]);
	for (let i = 0; i < words.length; i += 2) {
		await settle();
		await verbs[words[i]](words[i + 1]);
	}
	sessionId = undefined;
	send("Browser.close");
}

// Chromium ends when its pipe closes, so it never outlives a failure.
process.exitCode = 1;
main().then(() => (process.exitCode = 0));
