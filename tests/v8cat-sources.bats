#!/usr/bin/env bats
# v8cat and v8log on what a log says of its sources: inlined functions, lines and source maps.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/v8.bash
source "$BATS_TEST_DIRNAME/helpers/v8.bash"

record() {
	node --prof --no-logfile-per-isolate --logfile=log "$@" >/dev/null
}

# The lines of a.js start at the offsets 0, 10, 20 and 30. "outer" inlines "middle", which inlines "leaf".
inlining_log() {
	v8_log 'code-creation,Script,10,1,0x10,8, a.js:1:1,0x1,~' 'script-source,7,a.js,12345678\x2C\n\ud83d\ude00456789\x0d\n123456789\nx' \
		'code-creation,JS,10,1,0x20,8,leaf a.js:3:1,0x2,~' code-source-info,0x20,7,20,31,C0O20C4O30,, sfi-move,0x2,0x5 \
		'code-creation,JS,10,1,0x30,8,middle a.js:2:1,0x3,~' code-source-info,0x30,7,10,19,C0O10,, \
		code-creation,Builtin,2,1,0x40,8,Add 'code-creation,JS,13,1,0x100,80,outer a.js:1:1,0x4,*' \
		code-source-info,0x100,7,0,9,C0O9C16O19I0C32O30I1C48O5I2C64O2I3,F0O3F1O12I0F2O4FO5,S0x3S0x5S0x99 "$@"
}

@test "v8cat: inlined functions are frames, and own their ticks and lines" {
	inlining_log tick,0x1{1,2,3,4}0,1,0,0x0,0 tick,0x141,1,0,0x0,0 tick,0x40,1,0,0x0,0,0x121 tick,0x40,1,0,0x0,0,0x24,0x111 tick,0x40,1,0,0x0,0 >log
	v8cat --short -f function,tier,js,at,stack log | sed 's/ a.js//g' | expect \
		'outer optimized outer a.js:1 outer' 'middle optimized middle a.js:2 outer;middle' \
		'leaf optimized leaf a.js:4 outer;middle;leaf' '? optimized ? ? outer;?' 'outer optimized outer a.js:1 outer;outer' \
		'Add - leaf a.js:4 outer;middle;leaf;Add' 'Add - leaf a.js:4 outer;middle;leaf;Add' 'Add - - - Add'
	v8cat --no-inline -sf js,at log | expect_fields 'outer a.js:1:1|a.js:1|6' 'leaf a.js:3:1|a.js:4|1' '-|-|1'
	v8cat -sf raw log | expect_fields 'JS: *outer a.js:1:1|5' 'Builtin: Add|3'
	inlining_log LoadIC,0x121,9,1,1,N,N,0x0abc,k,, | v8log ic -f location,function,tier | expect 'a.js:4:1 leaf optimized'
}

@test "v8cat: damaged positions are counted, and their code keeps its ticks" {
	for fields in 'C0O1I4,F0O1,S0x3' 'C0O1I0,F0O1I0,S0x3' 'C0O1I0,F1O1,S0x3' 'C0O1I0x,F0O1,S0x3'; do
		inlining_log "code-source-info,0x100,7,0,9,$fields" tick,0x101,1,0,0x0,0 | exits 1 v8cat -f function
		expect outer <out
		said 'line 13: a damaged record'
	done
}

@test "v8cat: a stack that V8 has cut hangs from an unknown frame" {
	inlining_log "tick,0x20,1,0,0x0,0$(printf ',0x30%.0s' {1..255})" "tick,0x20,1,0,0x0,0$(printf ',0x30%.0s' {1..254})" >log
	v8cat -f stack log | cut -c 1-6 | expect '?;midd' middle
	v8cat --no-inline -f stack log | cut -c 1-6 | expect middle middle
}

@test "v8cat: the installed node's inlined function, as --cpu-prof has it, and its snapshot" {
	cat >geo.mjs <<-'END'
		function hash(h) {
			for (let i = 0; i < 40; i++) h = (Math.imul(h, 31) + i) ^ (h >>> 7);
			return h;
		}
		function batch(h) { for (let i = 0; i < 100; i++) h = hash(h); return h; }
		%PrepareFunctionForOptimization(hash); %PrepareFunctionForOptimization(batch);
		batch(1); %OptimizeFunctionOnNextCall(batch);
		for (let i = 0; i < 30000; i++) batch(i);
	END
	record --allow-natives-syntax geo.mjs
	node --cpu-prof --cpu-prof-name=profile --allow-natives-syntax geo.mjs
	for input in log profile; do
		v8cat -f js,at $input | grep geo.mjs | tally -k 1,2 -n 1 | cut -f 1,2 | expect_fields "hash $PWD/geo.mjs:1:14|$PWD/geo.mjs:2"
	done
	v8cat --no-inline -f js log | grep geo.mjs | tally -n 1 | grep -v ^hash
	record -e 'for (let i = 0; i < 2e8; i++);'
	exits 0 v8cat -f stack log
	said 'ticks have unknown frames.*record with --no-node-snapshot$'
}

# From esbuild --bundle --minify --sourcemap, but for the count of rounds.
make_bundle() {
	mkdir -p dist
	cat >dist/app.js <<-'END'
		(()=>{function d(e){let r=0;for(let o=0;o<2e5;o++)for(let n of e)r=r*31+n.id|0;return r}console.log(d(Array.from({length:50},(e,r)=>({id:r}))));})();
	END
	MAP='{"version":3,"sources":["../app.ts"],"names":["checksumOrders","orders","sum","round","order","_","id"],"mappings":"MAEA,SAASA,EAAeC,EAAyB,CAC/C,IAAIC,EAAM,EACV,QAASC,EAAQ,EAAGA,EAAQ,IAAKA,IAAS,QAAWC,KAASH,EAAQC,EAAOA,EAAM,GAAKE,EAAM,GAAM,EACpG,OAAOF,CACT,CACA,QAAQ,IAAIF,EAAe,MAAM,KAAK,CAAE,OAAQ,EAAG,EAAG,CAACK,EAAGC,KAAQ,CAAE,GAAAA,CAAG,EAAE,CAAC,CAAC"}'
	ORIGINAL="checksumOrders $PWD/app.ts:3:24"
}

hottest() {
	v8cat -f js "$@" | grep -F "$PWD" | tally -n 1 | cut -f 1
}

@test "v8cat: a source map beside a script, or given, names logs and profiles" {
	make_bundle
	echo "$MAP" >'dist/my app.map'
	echo '//# sourceMappingURL=my%20app.map' >>dist/app.js
	record dist/app.js
	node --cpu-prof --cpu-prof-name=profile dist/app.js >/dev/null
	for input in log profile; do hottest $input | expect_fields "$ORIGINAL"; done
	v8cat -f at log | grep app.ts | tally -n 1 | cut -f 1 | expect "$PWD/app.ts:5"
	v8log code -f symbol log | grep app.ts | sort -u | expect_fields "(anonymous) $PWD/app.ts:"{1:1,8:55} "$ORIGINAL"
	hottest --no-source-maps log | expect_fields "d $PWD/dist/app.js:1:17"
	echo "${MAP/checksumOrders/größe}" >dist/wide.map
	hottest -S app.js=dist/wide.map log | sed 's| .*/| |' | expect_fields "größe app.ts:3:15"

	mkdir -p "root$PWD"
	mv dist "root$PWD"
	hottest log | expect_fields "d $PWD/dist/app.js:1:17"
	hottest -r root log | expect_fields "$ORIGINAL"
	for input in log profile; do hottest -S "app.js=root$PWD/dist/my app.map" $input | expect_fields "$ORIGINAL"; done
	exits 0 v8cat -f file -S "root$PWD/dist/my app.map" log
	said 'my app.map: is for no script that was hit'
}

@test "v8cat: an inline index map needs no file" {
	make_bundle
	sed -i '1s/^/0;\n1;/' dist/app.js
	index='{"sections":[{"offset":{"line":0,"column":0},"map":{"sources":["x"],"names":["y"],"mappings":"AAAAA"}},'
	echo "//# sourceMappingURL=data:application/json;base64,$(base64 -w 0 <<<"$index{\"map\":$MAP,\"offset\":{\"line\":1,\"column\":2}}]}")" >>dist/app.js
	record dist/app.js
	rm -r dist
	hottest log | expect_fields "$ORIGINAL"
}

@test "v8cat: a source map that is damaged or of another build is not used" {
	make_bundle
	record dist/app.js
	node --cpu-prof --cpu-prof-name=profile dist/app.js >/dev/null
	unused() {
		exits "$1" v8cat -f function,file "${@:3}"
		said "$2.*; the names in $PWD/dist/app.js are as they ran"
		grep -q '^d.*/app.js$' out
	}
	echo "${MAP/MAEA/KAEA}" >dist/app.js.map
	unused 0 'does not fit the script that ran' log
	echo "${MAP/MAEA/M!EA}" >dist/app.js.map
	unused 0 'app.js.map: byte [0-9]+: the mappings are damaged' log
	unused 1 'the mappings are damaged' -S dist/app.js.map log
	echo "$MAP" >dist/app.js.map
	hottest log | expect_fields "$ORIGINAL"
	sed -i 's/function d/function longer/' dist/app.js
	for input in log profile; do unused 0 'is of another build' $input; done
}
