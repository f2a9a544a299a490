#!/usr/bin/env bats
# v8cat on tick logs.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/v8.bash
source "$BATS_TEST_DIRNAME/helpers/v8.bash"

@test "v8cat: the states, categories and code of each sample, 2008 to Node 14" {
	for log in "$V8"/node/*.log "$V8"/old/v8-{2008,2008-nolibs,2010-compressed}.log; do
		check_v8_totals "$log"
	done
}

@test "v8cat: their stacks" {
	for log in "$V8"/node/*.log; do check_v8_stacks "$log"; done
}

@test "v8cat: a compressed log of 2010 gives the rows of its expansion, with named frames" {
	v8cat -f addr,state,type,stack "$V8/old/v8-2010-expanded.log" >want 2>/dev/null
	v8cat -f addr,state,type,stack "$V8/old/v8-2010-compressed.log" 2>/dev/null | same_as want
	grep -q ';fib old.js:5;fib old.js:5;' want
}

@test "v8cat -S: the counts of the Windows tool of 2008" {
	counts=$V8/old/v8-2008-nolibs.windows-counts.tsv
	exits 0 v8cat -S "$V8/old/shell.map" -sf object,symbol "$V8/old/v8-2008-nolibs.log"
	said
	# That tool garbles constructors and templates, so only the other names can be compared.
	tsv_awk '$2 == "C++" && $4 !~ /[?$]/ && $4 ~ /^v8::/ { print $4, $1 }' "$counts" | awk_sum 1 >want
	[ "$(wc -l <want)" -gt 150 ]
	cut -f 2,3 out | sort | comm -13 - want | expect
	grep 'shell.map' out | cut -f 1,3 | awk_sum 1 | cut -f 2 |
		same_as <(tsv_awk '$2 == "C++" { sum += $1 } END { print sum }' "$counts")
	for flag in j g c o; do
		v8cat -S "$V8/old/shell.map" "-$flag" "$V8/old/v8-2008-nolibs.log" 2>/dev/null | wc -l |
			same_as <(sed -n '1s/.*(\([0-9]*\) ticks.*/\1/p' "$V8/old/v8-2008-nolibs.windows-report-$flag.txt")
	done
}

@test "v8cat: the installed node's hot function, its caller and node's own C++" {
	exits 0 v8cat -f function,file,line,stack "$V8/fresh.log"
	said
	hot='spin, "é"\nnext'
	tally -k 1,2,3 -n 1 out | cut -f 1-3 | expect_fields "$hot|$TOP/tests/helpers/workload.js|5"
	grep -F "$hot" out | grep -c ';repeat [^;]*workload.js:20:16;' >callers
	[ "$(<callers)" -gt "$(($(grep -cF "$hot" out) / 2))" ]
	grep -q '^v8::internal::' out
	v8cat -mf symbol "$V8/fresh.log" | grep '^_ZN2v88internal' >/dev/null
}

@test "v8cat: code is moved, overwritten and deleted in the order of the log" {
	v8_log 'code-creation,JS,10,1,0x1000,256,f a.js:1:2,0x9,~' 'code-creation,JS,13,2,0x2000,256,g a.js:3:4,0x8,*' \
		tick,0x10ff,10,0,0x0,0,0x2000 tick,0x1100,11,0,0x0,0,0x2000 \
		code-move,0x1000,0x20f0 code-move,0x7000,0x1000 \
		tick,0x1000,12,0,0x0,0,0x2000 tick,0x2100,13,0,0x0,0,0x2100,0x2000 \
		code-delete,0x20f0 tick,0x2100,14,0,0x0,0,0x2100,0x2000 | v8cat -f time,tier,stack |
		expect_fields '10|interpreted|g a.js:3:4;f a.js:1:2' '11|?|g a.js:3:4;?' '12|?|?;?' \
			'13|interpreted|?;f a.js:1:2;f a.js:1:2' '14|?|?;?;?'
}

@test "v8cat: a raw name may hold commas, backslashes and lines that look like records" {
	v8_log 'code-creation,Script,10,1,0x500,8, /my dir/\xe9\x2C.js:1:1,0x7,~' \
		'code-creation,JS,10,5,0x1000,16,get a,0x1\n;' tick,0x1000,1,0,0x0,0 'b /my dir/\xe9\x2C.js:2:3,0x9,^' \
		'code-creation,RegExp,3,6,0x2000,16,"\x2C\\d\ud83d\ude00' \
		tick,0x1000,7,0,0x0,0 tick,0x2000,8,0,0x0,0,0x500 >log
	v8cat -f function,file,line,category log |
		expect_fields 'get a,0x1\\n;\ntick,0x1000,1,0,0x0,0\nb|/my dir/é,.js|2|baseline' '\x22,\\d😀|-|-|regexp'
	v8cat --short -f stack log | expect_fields 'get a,0x1\\n\x3b\ntick,0x1000,1,0,0x0,0\nb /my dir/é,.js' '(anonymous) /my dir/é,.js;\x22,\\d😀'
}

@test "v8cat: a function's name is parted from its script at the right space" {
	v8_log 'code-creation,Script,10,1,0x1,1, my app.js:1:1,0x7,~' 'code-creation,JS,10,1,0x2,1,GET /a my app.js:2:1,0x7,~' \
		'code-creation,JS,10,1,0x3,1, lead my app.js:3:1,0x7,~' 'code-creation,JS,10,1,0x4,1,get b node:x y:4:1,0x7,~' tick,0x{1,2,3,4},1,0,0x0,0 |
		v8cat -f function,file | expect_fields '(anonymous)|my app.js' 'GET /a|my app.js' ' lead|my app.js' 'get b|node:x y'
}

@test "v8cat: new kinds, types, markers and states lose no ticks" {
	v8_log novelty,1,2 "code-creation,JS,12,1,0x1000,16,f a.js:1:1,0x9,o*'" 'code-creation,Fresh,12,1,0x2000,16,g a.js:2:1,0x9,!' \
		tick,0x1000,1,0,0x0,0 tick,0x2000,2,0,0x0,99,overflow,0x1000 >log
	exits 0 v8cat -f state,tier,stack log
	said
	expect_fields 'JS|optimized|f a.js:1:1' '?|?|f a.js:1:1;g a.js:2:1' <out
}

@test "v8cat: Node 20's unlogged copy of the builtins" {
	v8_log shared-library,/node,0x400000,0x2000000,0 new,CodeRange,0x7f0000000000,0 \
		code-creation,Builtin,2,1,0x1800000,64,LoadIC code-creation,BytecodeHandler,0,1,0x1850000,64,Wide \
		tick,0x7f001ff80010,1,0,0x0,0 tick,0x7f001ffd0000,2,0,0x0,0 tick,0x7f001ffd0040,3,0,0x0,0 |
		v8cat -f category,symbol,object | expect 'ic LoadIC -' 'interpreted Wide -' 'unknown ? ?'
}

# A library whose code is not at the start of its file, and a log with a tick 2 bytes into "hot".
make_library() {
	echo 'int cold(void) { return 1; } int hot(void) { return 2; }' >lib.c
	cc -shared -fPIC -Wl,-z,separate-code,-z,max-page-size=4096 -o lib.so lib.c
	read -r offset size < <(readelf -lW lib.so | awk '$1 == "LOAD" && / R E / { print $2, $5 }')
	base=$((0x7f0000000000)) hot=$((0x$(nm lib.so | awk '$3 == "hot" { print $1 }') + 2))
	end=$((base + (offset + size + 4095) / 4096 * 4096))
	v8_log "$(printf 'shared-library,/lib.so,0x%x,0x%x,0\ntick,0x%x,1,0,0x0,6' $base $end $((base + hot)))" >log
}

@test "v8cat: a library is used if it fits its range, and else is named in one warning" {
	make_library
	v8cat -r . -f symbol,object,entry log | expect 'hot /lib.so hot'
	printf 'shared-library,"/lib.so",0x%x,0x%x\ntick,0x%x,1,0,0x0,0\n' $((base + offset)) $end $((base + hot)) >old.log
	v8cat -r . -f symbol old.log | expect hot

	sed "s/$(printf %x $end)/$(printf %x $((end + 4096)))/" log >other.log
	exits 0 v8cat -r . -f symbol other.log other.log
	expect '[lib.so]' '[lib.so]' <out
	said '^v8cat: \./lib\.so: is not the code that ran; no symbol for 2 of 2 ticks .[0-9.e-]+%.$'
	exits 0 v8cat -r . -S lib.so -f symbol other.log
	expect '[lib.so]' <out
	said 'is not the code that ran' 'lib.so: fits no library'
	sed "3i shared-library,,$(printf 0x%x,0x%x $base $end),0" log | v8cat -r . -f symbol | expect hot
	mkdir empty
	exits 0 v8cat -r empty log
	said 'empty/lib.so: No such file.*1 of 1 tick .100%.$'
	exits 0 v8cat -r empty -f object log
	said
}

@test "v8cat -S: a map is relative or absolute, and finds its library" {
	make_library
	nm -S lib.so >lib.so.txt
	cp lib.so.txt 'a,b'
	printf '%x 10 absolute\n' $((base + hot)) >perf.map
	for map in lib.so.txt lib.so lib.so=a,b /lib.so=a,b; do v8cat -S "$map" -f symbol log | expect hot; done
	v8cat -S perf.map -f symbol log | expect absolute
	exits 0 v8cat -S other.so=perf.map -S a,b -r . -f symbol log
	expect hot <out
	said 'perf.map: fits no library' 'a,b: fits no library'
	refuses 'missing.map: No such file' v8cat -S missing.map log
}

@test "v8cat: a library is held against the callbacks in the log, and against its time" {
	make_library
	callback() { printf 'tick,0x%x,1,1,0x%x,6\n' $((base + hot)) $((base + hot - 2 + $1)); }
	{ head -n 3 log && callback 0; } >right.log
	{ head -n 3 log && callback 3; } >wrong.log
	exits 0 v8cat -r . -f symbol right.log wrong.log
	expect hot '[lib.so]' <out
	said 'lib.so: is not the code that ran; no symbol for 1 of 2 ticks .[0-9.e-]+%.$'
	callback 3 | cat log - | exits 1 v8cat -r . -f symbol
	said 'the symbols of its first 1 tick are in doubt' 'no symbol for 1 of 2 ticks .[0-9.e-]+%.$'

	sed "s,/lib.so,$PWD&," log >here.log
	touch -d '1 hour ago' log here.log right.log
	exits 0 v8cat -f symbol here.log
	expect '[lib.so]' <out
	said 'lib.so: has changed since the log was written.*1 of 1 tick .100%.$'
	v8cat -S lib.so -f symbol here.log | expect hot
	exits 0 v8cat -r . -f symbol log right.log
	said 'lib.so: is newer than the log.* 1 of 2 ticks are in doubt$'
}

@test "v8cat: a node whose builtins lie otherwise than in the log is not used" {
	awk -F , -v OFS=, '$2 == "Builtin" && ++seen > 900 { sub(/0$/, "8", $5) } seen > 1000 || $1 != "tick"' "$V8/fresh.log" >log
	exits 0 v8cat -f symbol log
	said 'node[^:]*: is not the code that ran'
	[ "$(grep -c '^v8::' out)" = 0 ]
}

@test "v8cat -S: an add-on is placed by a copy of /proc/PID/maps, or named by a perf map" {
	cc -O1 -shared -fPIC -o addon.node "$TOP/tests/programs/v8-addon.c"
	node --prof --no-logfile-per-isolate --logfile=log \
		-e 'require("./addon.node")(); fs.writeFileSync("maps", fs.readFileSync("/proc/self/maps"))'
	exits 0 v8cat -S addon.node -f symbol log
	said 'not in the log.*give -S a copy of /proc/PID/maps' 'addon.node: fits no library'
	exits 0 v8cat -S maps -f symbol,object log
	said
	grep -c "^crunch.$PWD/addon.node" out >ticks
	[ "$(<ticks)" -gt 5 ]
	base=$(awk -F - '/addon.node/ { print $1; exit }' maps)
	nm -S addon.node | while read -r start size _ name; do
		[ "$name" != crunch ] || printf '%x %s crunch\n' $((0x$base + 0x$start)) "$size"
	done >perf.map
	v8cat -S perf.map -f symbol log | grep -cx crunch | same_as ticks
	exits 0 v8cat -S /proc/$$/maps -f symbol log
	said 'maps: is not of the process that wrote the log' 'is not in the log'
}

@test "v8cat: WebAssembly functions of different modules stay apart" {
	v8_log code-creation,Builtin,2,1,0x10,8,ArrayPrototypePush \
		'code-creation,JS,4,1,0x100,8,wasm-function[0],0x5000,' 'code-creation,JS,4,1,0x200,8,wasm-function[0],0x6000,' \
		'code-creation,JS,4,1,0x300,8,wasm-function[7],0x5007,*' 'code-creation,JS,4,1,0x400,8,malloc,0x5002,' \
		'code-creation,JS,4,1,0x500,8,malloc,0x6004,' 'code-creation,JS,4,1,0x600,8,malloc,0x5002,*' tick,0x{1..6}00,1,0,0x0,0 |
		v8cat -f symbol,file | expect_fields 'wasm-function[0] wasm-module-'{'1|wasm-module-1','2|wasm-module-2'} \
		'wasm-function[7] wasm-module-1|wasm-module-1' 'malloc|?' 'malloc {2}|?' 'malloc|?'
}

@test "v8cat: logs from Windows, with ranges of 32 bits and with bare backslashes" {
	printf '%s\n' v8-version,4,5,103,37,0 'shared-library,"C:\apps\node.exe",0x45000000,0x45e00000' \
		'shared-library,"C:\W\ntdll.dll",0xfff00000,0x00100000' 'profiler,"begin",1' \
		tick,0x{7ff645001230,7ffcfff10000,7ffd00010000,2b145001230},1,0,0x0,4 >log
	v8cat -f object log | expect 'C:\\apps\\node.exe' 'C:\\W\\ntdll.dll' 'C:\\W\\ntdll.dll' '?'
	printf '%s\n' v8-version,6,7,288,46,-node.13,0 'shared-library,C:\nodejs\node.exe,0x7000,0x8000,0' \
		'code-creation,LazyCompile,0,1,0x20,9,a\nb C:\new\x64\x86\a\x2C\xffffffe9.js:3:5,0x9,*' tick,0x{20,7000},1,0,0x0,0 |
		v8cat -f function,file,object 2>/dev/null |
		expect_fields 'a\nb|C:\\new\\x64\\x86\\a,é.js|-' '[node.exe]|?|C:\\nodejs\\node.exe'
}

@test "v8cat: raw is the label of node --prof-process, and --short keeps the file" {
	v8_log "code-creation,JS,13,1,0x1000,64,scan /a.js:3:14,0x9000,*'" 'code-creation,JS,13,2,0x2000,64, /a.js:9:1,0x9100,o*' \
		'code-creation,JS,13,2,0x3000,64, /b.js:9:1,0x9200,~' tick,0x{1,2,3}004,10,0,0x0,0 >log
	node --prof-process log 2>/dev/null | sed -n 's/.*33.3%  \(JS: \)/\1/p' | sort -u >want
	v8cat -f raw log | sort | same_as want
	v8cat --short -f symbol log | expect_fields 'scan /a.js' '(anonymous) /a.js' '(anonymous) /b.js'
}

@test "v8cat: each log has its own code, given apart or joined" {
	v8_log 'code-creation,JS,10,1,0x1000,16,f a.js:1:1,0x9,~' tick,0x1000,5,0,0x0,0 >one
	v8_log tick,0x1000,3,0,0x0,1 >two
	v8cat -f log,symbol one two | expect_fields 'one|f a.js:1:1' 'two|?'
	cat one two | v8cat -f symbol | expect_fields 'f a.js:1:1' '?'
	{ head -c -9 "$V8/node/node8-mix.log" && v8_log tick,0x1,1,0,0x0,7; } | exits 1 v8cat -f state
	tail -n 1 out | expect ATOMICS_WAIT
	v8cat -sHf time,addr one two | expect 'first addr count' '3 0x0000000000001000 2'
	exits 2 v8cat -f log one missing "$V8/overhead/report-small.txt" two
	expect one two <out
	said 'missing: No such file' 'is a Pin report'
}

@test "v8cat: -t, -a and the states choose what awk chooses, and -s sums it" {
	log=$V8/node/node14-mix.log
	v8cat -f time,addr,state "$log" >all
	v8cat -f time,addr,state -t 100ms:0.25s "$log" | same_as <(tsv_awk '$1 >= 100000 && $1 < 250000' all)
	v8cat -f time,addr,state -a :7f0000000000 "$log" | same_as <(tsv_awk '$2 "" < "0x00007f0000000000"' all)
	v8cat -f time,addr,state -g --state external,Parser "$log" | same_as <(grep 'GC$\|EXTERNAL$\|PARSER$' all)
	mkdir empty
	v8_sums state,stack "$log" | sort | same_as <(v8cat -r empty -f state,stack,count "$log" 2>/dev/null | awk_sum 2)
	refuses 'no state "busy"' v8cat --state busy "$log"
	refuses 'ticks have no times' v8cat -t 1ms: "$V8/old/v8-2008.log"
}

@test "v8cat: damaged lines are skipped and counted, whatever the columns" {
	v8_log 'code-creation,JS,10,1,0x1000,16,f a.js:1:1,0x9,~' tick,0x1000,1,0,0x0,0 \
		tick,0x1000,2,0,0x0,0,0x1000,0x1000,0x1000,0x10code-move,0x1,0x2 tick,0x1000,3,0 '0x9,~' tick,0x1000,4,0,0x0,0,0x \
		'code-creation,JS,10,5,0x2000,16,cut sh' tick,0x1000,6,0,0x0,0 \
		'code-creation,JS,10,7,0x3000,16,g a.js:1:1,0x9,~' tick,0x3000,8,0,0x0,0 >log
	printf tick,0x1000,9,0,0x0,0 >>log
	for columns in time time,stack; do
		exits 1 v8cat -f $columns log
		cut -f 1 out | expect 1 6 8
		said '^v8cat: log: line 5: a damaged record; 6 lines skipped$'
	done
}

@test "v8cat: a log that is cut anywhere gives a prefix of its rows" {
	log=$V8/node/node8-mix.log
	v8cat -f time,raw,stack "$log" >all 2>/dev/null
	for size in 150001 170003 190007 210011 223000; do
		head -c $size "$log" >part
		exits 1 v8cat -f time,raw,stack part
		[ -s out ]
		head -n "$(wc -l <out)" all | same_as out
	done
	zstd -c "$log" | head -c -100 >part
	exits 1 v8cat -f time part
	said 'file ends inside a zstd frame'
}

@test "v8cat: CRLF, a byte order mark, zstd and a pipe change nothing" {
	log=$V8/node/node12-mix.log
	v8cat -f time,type,file,line "$log" >want
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$log"; } | v8cat -f time,type,file,line | same_as want
	zstd -c "$log" | v8cat -f time,type,file,line - | same_as want
}

@test "v8cat: a long source and many stacks need little memory" {
	[ -z "${SANITIZED:-}" ] || skip 'the sanitizers use memory of their own'
	{
		v8_log
		printf script-source,1,a.js, && head -c 100000000 /dev/zero | tr '\0' x && echo
		awk 'BEGIN {
			for (i = 1; i <= 100; i++) printf "code-creation,Builtin,2,1,0x%x,1,b%d\n", i, i
			for (i = 0; i < 100000; i++) {
				printf "tick,0x1,%d,0,0x0,0", i
				for (j = 0; j < 30; j++) printf ",0x%x", 1 + int(rand() * 100)
				print ""
			}
		}' | tee ticks
	} | env time -o peak -f %M v8cat --no-source-maps -f stack | tail -n 1 >last
	[ "$(<peak)" -lt 30000 ]
	{ v8_log && head -n 100 ticks && tail -n 1 ticks; } | v8cat -f stack | same_as last
}

@test "v8cat: other files are named for what they are" {
	: >empty
	refuses 'empty: is empty' v8cat empty
	refuses 'is no V8 log or Pin report' v8cat "$TOP/LICENSE"
	v8_log >log
	exits 0 v8cat log
	said 'holds no ticks; V8 writes them with --prof'
}
