// Writes a heap snapshot of many small random graphs under one root to the file that is its
// argument. It prints each node's id and retained size, found by taking the node out of its graph.
let state = 1;
const random = (limit) => (state = (state * 48271) % 2147483647) % limit;
const targets = [[]];
const retained = [1];

for (let graph = 0; graph < 150; graph++) {
	const first = targets.length, count = 2 + random(80), extra = random(count * (1 + graph % 4));
	const add = (from, to) => targets[from].splice(random(targets[from].length + 1), 0, to);
	const reach = (without) => {
		const seen = new Set(first === without ? [] : [first]);
		for (const node of seen) for (const to of targets[node]) if (to !== without) seen.add(to);
		return seen.size;
	};

	for (let i = 0; i < count; i++) targets.push([]);
	add(0, first);
	for (let i = 1; i < count; i++) add(first + (random(3) ? i - 1 : random(i)), first + i);
	for (let i = 0; i < extra; i++) add(first + random(count), first + random(count));
	for (let i = 0; i < count; i++) retained.push(count - reach(first + i));
	retained[0] += count;
}
require('fs').writeFileSync(process.argv[2], JSON.stringify({
	snapshot: {
		meta: {
			node_fields: ['type', 'name', 'id', 'self_size', 'edge_count'], node_types: [['object']],
			edge_fields: ['type', 'name_or_index', 'to_node'], edge_types: [['property']],
		},
		node_count: targets.length, edge_count: targets.flat().length,
	},
	nodes: targets.flatMap((list, i) => [0, 0, i, 1, list.length]),
	edges: targets.flat().flatMap((to) => [0, 0, 5 * to]),
	strings: ['x'],
}));
console.log(retained.map((size, i) => `${i}\t${size}`).join('\n'));
