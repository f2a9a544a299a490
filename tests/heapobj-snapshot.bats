#!/usr/bin/env bats
# heapobj on V8 heap snapshots: a tiny made-up one with a case of each rule, and one of the node at hand.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

TINY=$TOP/tests/data/tiny.heapsnapshot

@test "snapshot: the layout comes from meta, and edges retain as in DevTools" {
	exits 0 heapobj -f addr,class,reachable,dominator,retained,class_retained "$TINY"
	said
	tr ' ' _ <out | expect '1 (synthetic) 1 - 467 0' '3 (synthetic) 1 1 0 0' '5 global 1 1 464 464' \
		'7 Key 1 5 124 124' '9 (array) 1 5 30 30' '11 Value 1 7 104 104' \
		'13 (concatenated_string) 1 11 64 64' '15 (string) 1 13 16 16' '17 (string) 1 13 16 16' \
		'19 Detached_<div> 1 5 300 300' '21 Detached_<p> 1 19 200 200' '23 Lost 0 1 3 3' '25 Lost 0 23 2 0'
}

@test "snapshot: names, text, and ids in decimal" {
	heapobj --path @21 -f from,name,addr "$TINY" | expect '- - 1' '1 global 5' '5 dom 19' '19 [4] 21'
	heapobj --refs -a 11:12 -f from,kind "$TINY" | expect '5 ignored' '7 strong' '9 ignored'
	heapobj -a 13:16 -f length,text "$TINY" | tr ' ' _ | expect '12 café_au_lait' '5 café_'
	refuses 'not an id in decimal' heapobj --path 0x15 "$TINY"
	refuses 'no object is there' heapobj --path 20 "$TINY"
}

@test "snapshot: one of node, against its own JSON" {
	node -e 'class Link { constructor(next) { this.next = next; } }
		for (let i = 0; i < 5000; i++) globalThis.chain = new Link(globalThis.chain);
		v8.writeHeapSnapshot("a");
		const { snapshot: { meta: { node_fields: fields } }, nodes } = JSON.parse(fs.readFileSync("a"));
		const [id, size] = ["id", "self_size"].map((name) => fields.indexOf(name));
		for (let i = 0, rows = ""; ; rows += `${nodes[i + id]}\t${nodes[i + size]}\n`, i += fields.length)
			if (i === nodes.length) { fs.writeFileSync("want", rows); break; }'
	zstd -1 <a | heapobj -f addr,size,retained,class >all
	cut -f 1,2 all | same_as want
	head -n 1 all | cut -f 3 | expect "$(tsv_awk '{ sum += $2 } END { print sum }' want)"
	last=$(tsv_awk '$4 == "Link" { print $3, $1 }' all | sort -n | awk 'NR == 1 { print $2 }')
	heapobj --path "$last" -f name a | tail -n 5000 | uniq -c | awk -v OFS='\t' '{ print $2, $1 }' | expect 'chain 1' 'next 4999'
}

@test "snapshot: a cut or damaged file gives the nodes that are certain, and one message" {
	heapobj -f addr,size "$TINY" >whole
	for ((size = 13; size < $(wc -c <"$TINY") - 1; size += 53)); do
		head -c "$size" "$TINY" >part
		exits 1 heapobj -f addr,size,retained,class,text part
		said 'file ends inside the JSON'
		head -n "$(wc -l <out)" whole | sed 's/$/\t?/' | same_or_empty <(cut -f 1-3 out)
	done
	for change in 's/^60,1,4/600,1,4/:edge 13 is bad' 's/:13,/:9000000000000,/:not as many as its header says' \
		's/,"second"//:strings are missing' 's/"self_size"/"size"/:lacks the field self_size'; do
		sed "${change%:*}" "$TINY" >bad
		exits 1 heapobj -f +retained,text bad
		said "${change##*:}"
	done
}

@test "snapshot: other JSON and other tools are refused" {
	echo '{"name": "x"}' >package.json
	refuses 'is no heap snapshot' heapobj package.json
	refuses 'heap snapshot of V8; heapobj reads it' heapmap "$TINY"
}

@test "snapshot: retained sizes in random graphs, against taking each node out" {
	node "$TOP/tests/helpers/random-snapshot.js" random >want
	heapobj -f addr,retained random | same_as want
}
