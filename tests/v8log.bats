#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/v8.bash
source "$BATS_TEST_DIRNAME/helpers/v8.bash"

FUNCTION='code-creation,JS,10,1,0x1000,256,f a\x2Cb.js:3:4,0x9,~'

@test "v8log: with no kind, the samples' counts of records" {
	for log in "$V8"/node/*.log "$V8/old/v8-2008.log"; do
		v8log "$log" | sort | same_as <(v8_totals "$log" record)
		v8log code "$log" | wc -l | same_as <(v8_totals "$log" record | sed -n 's/^code-creation\t//p')
	done
}

@test "v8log deopt: one shape from Node 8 to 14" {
	for version in 8 10 12 14; do
		v8log deopt -f kind,reason,location,function,tier "$V8/node/node$version-mix.log" | grep inOddFile |
			expect_fields 'eager|overflow|/opt/v8demo/app/my dir/é,x.js:1:58|inOddFile|optimized'
	done
}

@test "v8log deopt: inlined calls, no location, and the records of 2014" {
	v8_log "$FUNCTION" 'code-deopt,5,64,0x1000,0,7,deopt-lazy,<c.js:1:2> inlined at <b.js:3:4> inlined at <a.js:5:6>,not a Smi' \
		'code-deopt,6,64,0x1000,-1,-1,dependency-change,<unknown>,a\x2Cb' code-deopt,7,32 |
		v8log deopt -f time,kind,reason,location,inlined_at,function,size |
		expect_fields '5|lazy|not a Smi|c.js:1:2|a.js:5:6;b.js:3:4|f|64' '6|dependency-change|a,b|?|?|f|64' '7|?|?|?|?|?|32'
}

@test "v8log: the installed node's deoptimization and megamorphic site" {
	script=$TOP/tests/helpers/workload.js
	v8log deopt -f function,reason,location "$V8/fresh.log" | grep ^add | expect_fields "add|not a Smi|$script:13:11"
	v8log ic -f function,before,after,key,location "$V8/fresh.log" | grep '^field.*polymorphic.megamorphic' |
		expect_fields "field|polymorphic|megamorphic|x|$script:17:16"
	v8log function -f name,file "$V8/fresh.log" | grep ^repeat | sort -u | expect_fields "repeat|$script"
	v8log script -f file,text "$V8/fresh.log" | grep -F "$script" | tail -n 1 | cut -f 2 | { IFS= read -r text && printf %b "$text"; } |
		same_as "$script"
}

@test "v8log ic and map: with and without a time, a place or a position" {
	v8_log "$FUNCTION" LoadIC,0x1010,9,5,6,P,N,0x0abc,k\\x2C,, "KeyedStoreIC,0x9000,7,8,0,1,0x000000000000,2,.OOB,too slow" >log
	v8log ic -f +map,modifier,reason log | cut -f 1,3- |
		expect_fields '9|LoadIC|polymorphic|megamorphic|k,|a,b.js:5:6|f a,b.js:3:4|0x0000000000000abc|-|-' \
			'?|KeyedStoreIC|uninitialized|monomorphic|2|?:7:8|?|-|.OOB|too slow'
	v8_log "$FUNCTION" map-create,1,0x10 map,InitialMap,2,0x0,0x10,0x0,-1,-1,,A map,Normalize,3,0x10,0x20,0x1010,5,6,Why, |
		v8log map | sed 's/0x0*/0x/g' |
		expect_fields '2|-|InitialMap|-|0x10|-|A|-|-' '3|0x1010|Normalize|0x10|0x20|Why|-|a,b.js:5:6|f a,b.js:3:4'
}

@test "v8log ic: no location in optimized code, and the keys of Node 8" {
	v8_log "${FUNCTION%,*},*" LoadIC,0x1010,9,1,1,N,N,0x0abc,k,, | v8log ic -f location,function | expect '? f'
	printf '%s\n' 'profiler,"begin",1' 'LoadIC,0x10,1,2,0,1,0x20,a\,b\x0ac""d,,why' | v8log ic -f key,modifier,reason | expect 'a,b\nc"d - why'
}

@test "v8log ic and map: the shapes that made a site of the installed node megamorphic" {
	cat >shapes.js <<-'END'
		class Point { constructor() { this.x = 1; this.größe = 2; } }
		function getX(o) { return o.x; }
		for (let i = 0; i < 20; i++) [new Point(), { x: 1 }, { q: 1, x: 2 }, [1.5], Object.create(null), { [Symbol("s")]: 1 }].forEach(getX);
	END
	node --log-code --log-ic --log-maps --no-logfile-per-isolate --logfile=log shapes.js
	v8log ic -f function,class log | grep ^getX | cut -f 2 | sort -u |
		expect_fields 'Array[PACKED_DOUBLE_ELEMENTS] {length}' 'Object {...}' 'Object {[s]}' 'Object {q, x}' 'Object {x}' 'Point {x, größe}'
	v8log map -f name,from_class,to_class log | grep ^größe | expect_fields 'größe|Point {x}|Point {x, größe}'
}

@test "v8log function: the swapped names of full-parse" {
	v8_log function,full-parse,9,1,2,0.1,5,{'\ue565\u2c67','\ue565N','gr\xf6'} | v8log function -f name | expect 日本 '?' grö
}

@test "v8log: timers of other threads need not nest" {
	v8_log timer-event-start,A,1 timer-event-start,B,2 timer-event-end,A,4 timer-event-end,B,8 |
		v8log timer -f name,duration | expect 'A -' 'B -' 'A 3' 'B 6'
}

@test "v8log code: dead code and its scripts take no memory" {
	[ -z "${SANITIZED:-}" ] || skip 'the sanitizers use memory of their own'
	{ v8_log && seq -f 'code-creation,Script,10,1,0x10,8, script-%.0f.js:1:1,0x9,~' 400000; } |
		env time -o peak -f %M v8log code -f file | tail -n 1 | expect script-400000.js
	[ "$(<peak)" -lt 25000 ]
}

@test "v8log function, script, timer and library" {
	v8_log 'shared-library,C:\\a\x2Cb.exe,0x1000,0x3000,0' script,create,7,1 script-details,7,a.js,0,0, \
		'function,baseline,7,10,25,1.25,2,gr\xf6' function,parse-eval,8,-1,-1,1e-03,3, \
		timer-event-start,A,10 timer-event-start,B,11 timer-event,M,12 timer-event-end,B,15 timer-event-end,C,16 timer-event-end,A,20 >log
	v8log function -f +length,script log | expect '2 baseline 1250 grö a.js 10 15 7' '3 parse-eval 1 - ? - - 8'
	v8log script log | expect '1 create 7 ?' '- details 7 a.js'
	v8log timer log | expect '10 enter 0 A -' '11 enter 1 B -' '12 mark 2 M -' '15 exit 1 B 4' '16 exit ? C ?' '20 exit 0 A 10'
	v8log timer -t 11:15 -f name log | expect B M
	v8log library log | expect '0x0000000000001000 0x0000000000003000 8192 C:\\a,b.exe'
}

@test "v8log: damage, a missing flag and a wrong kind" {
	v8_log code-deopt,5,x code-deopt,7,32 >log
	exits 1 v8log deopt -f time log
	expect 7 <out
	said 'line 3: a damaged record; 1 line skipped'
	exits 0 v8log ic log
	said 'holds no ic records; if there are any, V8 writes them with --log-ic'
	refuses 'deopts: No such file, and no KIND' v8log deopts log
	refuses 'no column "reason"' v8log code -f reason log
	refuses 'is not a V8 log' v8log code "$TOP/LICENSE"
}
