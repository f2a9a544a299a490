#!/bin/bash
# Time the tools beside their peers. tracetab-bench(7) describes the method and the variables.
set -euo pipefail
cd "$(dirname "$0")/../.."

export PATH=$BUILD/bin:$BUILD/tests/helpers:$PATH LC_ALL=C
ROUNDS=${ROUNDS:-5}
E=$(realpath -m "${CORPUS:-../shared/samples}")/qtrace/emulator
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export E work

# Arguments are pairs of a label and a command. The commands take turns, so that a drift in the
# machine's speed hits them alike. Each line ends with how many times faster than the first it is.
compare() {
	local round i TIMEFORMAT='%3R %3U %3S' words=("$@")
	for ((round = 0; round <= ROUNDS; round++)); do
		for ((i = 0; i < $#; i += 2)); do
			{ time env time -o "$work/peak" -f %M bash -o pipefail -c "${words[i + 1]}" >/dev/null 2>"$work/errors"; } 2>"$work/times" ||
				{ cat "$work/errors" >&2 && exit 1; }
			# Round 0 only warms the caches.
			((round == 0)) || printf '%s\t%s %s\n' "${words[i]}" "$(<"$work/times")" "$(<"$work/peak")"
		done
	done | awk -F '\t' -f tests/bench/summary.awk
	echo
}

# One of the original tools, or else the stated multiple of md5sum stands in for it.
original() {
	if [ -x "${QTOOLS:-}/$1" ]; then
		peer=("$1" "'$QTOOLS/$1' -r \$E/root \$work/large '$QTOOLS/vmlinux'")
	else
		peer=("md5sum ($1 takes $2 of these)" 'md5sum $work/large/qtrace.bb')
	fi
}

bench_traces() {
	local symbols='qt-sym -r $E/root -K $E/kernel/System.map.zst' peer
	local profile='tally -k object,symbol -w cycles -P'

	[ -d "$E" ] || { echo "No recordings in $E; set CORPUS." && return; }
	mkdir "$work/large"
	zstd -dq --output-dir-flat "$work/large" "$E"/large/qtrace.{bb,exc,pid,insn,method}.zst "$E/large/post/qtrace.static.zst"

	original profile_trace 12.8
	compare "${peer[@]}" \
		'profile' "qt-bb -sH \$work/large | $symbols \$work/large | $profile" \
		'profile, from .zst' "qt-bb -sH \$E/large | $symbols \$E/large | $profile" \
		'profile, AVX2 only' "export TRACETAB_CPU=avx2; qt-bb -sH \$work/large | $symbols \$work/large | $profile" \
		'profile, portable code' "export TRACETAB_CPU=portable; qt-bb -sH \$work/large | $symbols \$work/large | $profile" \
		'qt-bb -s -f addr,cycles' 'qt-bb -s -f addr,cycles $work/large' \
		'qt-pid -l' 'qt-pid -l $work/large' \
		'qt-exc' 'qt-exc $work/large'
	original bb_dump 96
	ROUNDS=$(((ROUNDS + 1) / 2)) compare "${peer[@]}" \
		'qt-bb' 'qt-bb $work/large' \
		'qt-bb, from .zst' 'qt-bb $E/large' \
		'qt-bb, every column' 'qt-bb -f +isa,tgid,recnum $work/large' \
		'qt-bb -a, the kernel' 'qt-bb -a c0000000: $work/large' \
		'qt-bb -z' 'qt-bb -z $work/large' \
		'qt-bb | qt-sym' "qt-bb \$work/large | $symbols \$work/large" \
		'qt-bb | qt-sym, every column' "qt-bb \$work/large | $symbols -f +offset,tgid,process,mode \$work/large"

	for shape in loop sparse; do
		mkdir "$work/$shape"
		awk -v shape="$shape" -f tests/bench/trace.awk | encode >"$work/$shape/qtrace.bb"
	done
	compare '20 M blocks of the recording' 'qt-bb -t :154500000 -f time,bb,cycles $work/large' \
		'20 M blocks, 1024 open runs' 'qt-bb -f time,bb,cycles $work/loop' \
		'20 M blocks, long times' 'qt-bb -f time,bb,cycles $work/sparse'
	compare '20 M blocks of the recording, -s' 'qt-bb -s -t :154500000 -f time,bb,cycles $work/large' \
		'20 M blocks, 1024 open runs, -s' 'qt-bb -s -f time,bb,cycles $work/loop' \
		'20 M blocks, long times, -s' 'qt-bb -s -f time,bb,cycles $work/sparse'
}

bench_tally() {
	local keys peers sum
	for keys in 5000 2000000; do
		awk -v rows=20000000 -v keys="$keys" -f tests/bench/rows.awk >"$work/rows"
		zstd -qf "$work/rows"
		sum="select column3, sum(column4) from read_csv('$work/rows', delim='\t', header=false, quote='') group by 1"
		peers=()
		if [ "$keys" = 5000 ] && command -v tsv-summarize >/dev/null; then
			peers+=(tsv-summarize 'tsv-summarize -g 4 --sum 5 $work/rows')
		fi
		if command -v duckdb >/dev/null; then
			peers+=('DuckDB, one thread' "duckdb -csv -c \"set threads=1; $sum\"" DuckDB "duckdb -csv -c \"$sum\"")
		fi
		echo "20 M rows, $keys keys"
		compare "${peers[@]}" md5sum 'md5sum $work/rows' \
			'tally' 'tally -k 4 -w 5 $work/rows' \
			'tally, from a pipe' 'cat $work/rows | tally -k 4 -w 5' \
			'tally, from .zst' 'tally -k 4 -w 5 $work/rows.zst' \
			'tally -o' 'tally -o -k 4 -w 5 $work/rows' \
			'tally -P' 'tally -P -k 4 -w 5 $work/rows' \
			'tally, two keys and weights' 'tally -k 4,2 -w 5,1 $work/rows' \
			'tally -k FIELD/N' 'tally -k 3/256 -w 5 $work/rows'
	done
}

# Arguments: an ELF file and a kind. Uniform addresses fall anywhere in .text; skewed ones are
# 50,000 such addresses, of which the nth comes in proportion to 1/n, as in a profile.
make_addresses() {
	local start size
	read -r start size < <(readelf -SW "$1" | sed -n 's/.* \.text  *[A-Z]*  *\([0-9a-f]*\) [0-9a-f]* \([0-9a-f]*\).*/\1 \2/p')
	awk -v start=$((0x$start)) -v size=$((0x$size)) -v kind="$2" 'BEGIN {
		srand(1)
		for (i = 1; i <= 50000; i++) pool[i] = start + int(rand() * size)
		for (i = 0; i < 10000000; i++)
			printf "0x%016x\n", kind == "uniform" ? start + int(rand() * size) : pool[int(50000 ^ rand())]
	}' >"$work/addresses"
}

bench_mapsym() {
	local node libc kind format maps=() many='for i in {1..100}; do'
	node=$(command -v node) || { echo 'No node to take symbols from.' && return; }
	libc=$(realpath "$(cc -print-file-name=libc.so.6)")

	for kind in uniform skewed; do
		make_addresses "$node" "$kind"
		zstd -qf "$work/addresses"
		echo "10 M $kind addresses in node"
		ROUNDS=$(((ROUNDS + 1) / 2)) compare llvm-symbolizer "llvm-symbolizer --no-inlines --obj='$node' <\$work/addresses" \
			mapsym "mapsym '$node' <\$work/addresses" \
			'mapsym, from a pipe' "cat \$work/addresses | mapsym '$node'" \
			'mapsym, from .zst' "mapsym '$node' <\$work/addresses.zst" \
			'mapsym, every column of symbols' "mapsym -f +start,size,object,aliases,raw '$node' <\$work/addresses" \
			'mapsym --text' "mapsym --text '$node' <\$work/addresses"
		make_addresses "$libc" "$kind"
		echo "10 M $kind addresses in libc, with lines"
		ROUNDS=1 compare llvm-symbolizer "llvm-symbolizer --no-inlines --obj='$libc' <\$work/addresses" \
			mapsym "mapsym -f +file,line '$libc' <\$work/addresses" \
			'mapsym, with inlined calls' "mapsym -f +file,line,inlined,inlined_at '$libc' <\$work/addresses"
	done

	echo '100 runs for one address in node'
	ROUNDS=1 compare llvm-symbolizer "$many llvm-symbolizer --obj='$node' 0x1000000; done" \
		mapsym "$many mapsym '$node' 0x1000000; done" \
		'mapsym, from a pipe' "$many mapsym '$node' <<<0x1000000; done"

	echo '20 addresses in a map of 500,000 symbols'
	seq 4198400 1500001 33000000 | xargs printf '0x%x\n' >"$work/addresses"
	for format in msvc gnu lld nm perf; do
		awk -v format="$format" -f tests/bench/map.awk >"$work/$format.map"
		maps+=("$format" "mapsym \$work/$format.map <\$work/addresses")
	done
	compare "${maps[@]}"
}

bench_start() {
	local many='for i in {1..1000}; do' tiny=$work/scenarios
	zstd -dc tests/data/scenarios.tar.zst | tar -x -C "$work"
	echo '1000 runs on a tiny input'
	compare 'cat' "$many cat /dev/null; done" \
		qt-bb "$many qt-bb $tiny/basic/trace; done" \
		'qt-bb -s' "$many qt-bb -s $tiny/basic/trace; done" \
		'qt-bb, repeat-1024' "$many qt-bb $tiny/repeat-1024/trace; done" \
		'qt-bb, long-times' "$many qt-bb $tiny/long-times/trace; done" \
		qt-pid "$many qt-pid $tiny/basic/trace; done" \
		qt-exc "$many qt-exc $tiny/exc-cut/trace; done" \
		qt-sym "$many qt-sym -r $tiny/root -K $tiny/vmlinux $tiny/basic/trace <<<$'33\t1\t0x8094'; done" \
		tally "$many tally <<<a; done"
}

for part in ${PARTS:-traces tally mapsym start}; do
	case $part in
	traces) bench_traces ;;
	tally) bench_tally ;;
	mapsym) bench_mapsym ;;
	start) bench_start ;;
	*) echo "PARTS: no part $part" >&2 && exit 2 ;;
	esac
done
