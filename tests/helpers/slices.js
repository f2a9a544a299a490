// Print trace-event JSON from standard input as rows, paired the way that Perfetto pairs them:
//   call PID TID START END LEVEL NAME [NOTE]   instant PID TID TIME NAME ARG
//   counter PID TIME TRACK VALUE               thread_name or process_name PID TID NAME
"use strict";

const text = new TextDecoder("utf-8", { fatal: true }).decode(require("fs").readFileSync(0));
const stacks = new Map();
const rows = [];

for (const { ph, ts, pid, tid, id, name, args = {} } of JSON.parse(text).sort((a, b) => a.ts - b.ts)) {
	const stack = stacks.get(tid) ?? stacks.set(tid, []).get(tid);
	const [key, value] = Object.entries(args)[0] ?? [];

	if (ph === "B") rows.push(stack[stack.length] = ["call", pid, tid, ts, "open", stack.length, name]);
	else if (ph === "E") Object.assign(stack.pop(), { 4: ts }).push(...Object.values(args));
	else if (ph === "i") rows.push(["instant", pid, tid, ts, name, value]);
	else if (ph === "C") rows.push(["counter", pid, ts, `${name}${id ? ` id: ${id}` : ""} ${key}`, value]);
	else if (ph === "M") rows.push([name, pid, tid, value]);
	else throw new Error(`unknown phase ${ph}`);
}
process.stdout.write(rows.map(row => `${row.join("\t")}\n`).join(""));
