# The decoders of blocks, events and exceptions, and qt-sym.
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

# One of the original tools, or else the stated multiple of md5sum stands in for it.
original() {
	if [ -x "${QTOOLS:-}/$1" ]; then
		peer=("$1" "'$QTOOLS/$1' -r \$E/root \$work/large '$QTOOLS/vmlinux'")
	else
		peer=("md5sum ($1 takes $2 of these)" 'md5sum $work/large/qtrace.bb')
	fi
}

# Leaves the large recording in $work/large. Fails, saying why, if there is none.
unpack_large_trace() {
	[ -d "$E" ] || { echo "No recordings in $E; set CORPUS." && return 1; }
	[ ! -d "$work/large" ] || return 0
	mkdir "$work/large"
	zstd -dq --output-dir-flat "$work/large" "$E"/large/qtrace.{bb,exc,pid,insn,method}.zst "$E/large/post/qtrace.static.zst"
}

bench_traces() {
	local symbols='qt-sym -r $E/root -K $E/kernel/System.map.zst' peer
	local profile='tally -k object,symbol -w cycles -P'

	unpack_large_trace || return 0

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
