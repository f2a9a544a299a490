#!/usr/bin/env bats
# v8cat on .cpuprofile and .heapprofile files.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/v8.bash
source "$BATS_TEST_DIRNAME/helpers/v8.bash"

frame() {
	printf '"callFrame":{"functionName":"%s","url":"%s","lineNumber":%s,"columnNumber":%s}' "$1" "${2:-}" "${3:--1}" "${4:--1}"
}

cpu_profile() {
	cat <<-END
		{"nodes":[{"id":9,$(frame '(root)'),"children":[2,${1:-3}]},
		{"id":2,$(frame '' file:///a%20b.js 0 0),"hitCount":0,"children":[4]},
		{"id":3,$(frame '(garbage collector)'),"hitCount":1},
		{"id":4,$(frame 'f;\ud83d\ude00' node:x 4 6),"hitCount":2,"positionTicks":[{"line":7,"ticks":1},{"line":8,"ticks":1}],"children":[${2:-5}]},
		{"id":5,$(frame write),"hitCount":1}],
		"startTime":50,"samples":[4,5,3,${3:-4}],"timeDeltas":[100,30,-10,50]}
	END
}

@test "v8cat: a CPU profile's samples in order of time, with their stacks and lines" {
	cpu_profile >profile
	f='f;😀 node:x:5:7' top='(anonymous) /a b.js:1:1;f\x3b😀 node:x:5:7'
	v8cat -f +duration profile | expect_fields "100|?|JS|js|$f|20" '120|?|GC|gc|(garbage collector)|10' '130|?|EXTERNAL|native|write|40' "170|?|JS|js|$f|0"
	v8cat -sf stack profile | expect_fields "$top|2" "$top;write|1" '(garbage collector)|1'
	v8cat -f js,at profile | expect_fields "$f|node:x:7" "$f|?" '-|-' "$f|node:x:8"
	v8cat -sf state,duration -t 100:150 profile profile | expect 'JS 40' 'GC 20' 'EXTERNAL 80'
	v8cat -gf time profile | expect 120
	v8cat -f time,stack profile >want
	node -p 'const p = JSON.parse(fs.readFileSync("profile"))
		"\ufeff" + JSON.stringify({ profile: Object.fromEntries(Object.entries(p).reverse()) }, null, 2)' | zstd | v8cat -f time,stack | same_as want
}

@test "v8cat: a CPU profile without samples, and one of the old form" {
	cpu_profile | sed 's/"samples".*/"x":0}/' | v8cat -sf function | expect_fields '(garbage collector)|1' 'f;😀|2' 'write|1'
	echo '{"head":{"functionName":"(root)","id":1,"children":[{"children":[],"functionName":"f","url":"a.js","lineNumber":3,"id":2}]},
		"samples":[2,2],"timestamps":[500,530]}' | v8cat -f time,stack | expect_fields '0|f a.js:3' '30|f a.js:3'
}

@test "v8cat: a CPU profile whose root is not first, and one of many hours" {
	cpu_profile >profile
	node -p 'const p = JSON.parse(fs.readFileSync("profile")); p.nodes.push(p.nodes.shift()); JSON.stringify(p)' |
		v8cat -f stack | same_as <(v8cat -f stack profile)
	sed 's/"hitCount":2/"hitCount":20000000/' profile >long
	v8cat -f time long | expect 100 120 130 170
	sed 's/"samples".*/"x":0}/' long | exits 1 v8cat -f function
	expect_fields '(garbage collector)' write <out
	said 'more than 16777216 hits'
}

@test "v8cat: a damaged CPU profile gives its good rows, and the byte" {
	cpu_profile | head -c -8 | exits 1 v8cat -f time
	expect 100 130 '?' '?' <out
	said "^v8cat: standard input: byte $(($(cpu_profile | wc -c) - 8)): file ends inside the JSON"
	cpu_profile 3 5 77 | exits 1 v8cat -f time
	expect 100 120 130 <out
	said 'byte [0-9]+: sample 4 is of node 77, which is missing'
	cpu_profile 3,4 | exits 1 v8cat -f stack
	said 'a node has two parents'
	cpu_profile 3 5,9 | exits 1 v8cat -f stack
	said 'a node is its own ancestor'
	cpu_profile 6 | exits 1 v8cat -gf stack
	expect_fields '?;(garbage collector)' <out
	said 'no node has the id 6'
}

@test "v8cat: the installed node's profiles, against JSON.parse" {
	node -e 'const { nodes, samples } = JSON.parse(fs.readFileSync(process.argv[1]))
		for (const id of samples) console.log(nodes.find(node => node.id == id).callFrame.functionName || "-")' "$V8/fresh.cpuprofile" >want
	v8cat -f raw "$V8/fresh.cpuprofile" | same_as want
	node -e 'const walk = node => { if (node.selfSize) console.log(`${node.callFrame.functionName || "-"}\t${node.selfSize}`); node.children.forEach(walk) }
		walk(JSON.parse(fs.readFileSync(process.argv[1])).head)' "$V8/fresh.heapprofile" | awk_sum 1 >want
	v8cat -sf raw "$V8/fresh.heapprofile" | sort | same_as want
	v8cat -H -f +function "$V8/fresh.heapprofile" | tally -k function -w size -n 1 | cut -f 1 | expect keep
}

@test "v8cat: JSON of another kind is refused by its name" {
	echo '{"snapshot":{"meta":{}}}' >heap
	echo '[{"ph":"X"}]' >trace
	echo '{"name":"package"}' >other
	cpu_profile | sed s/write/snapshot/ >profile
	refuses 'heap: is a heap snapshot.*heapobj' v8cat heap
	refuses 'trace: is a trace of events' v8cat trace
	refuses 'other: is JSON, but no .cpuprofile' v8cat other
	refuses 'profile: is a CPU profile, which v8cat reads' v8log code profile
	refuses "profile: is a profile of V8's; v8cat" flame profile
	exits 2 v8cat -f time profile "$V8/fresh.heapprofile"
	said 'is a heap profile'
	{ printf '{"head":' && yes '{"selfSize":0,"children":[' | head -n 3000 || true; } | exits 1 v8cat
	said 'nested more than 4096 deep'
}
