# The decoders of instructions, accesses and methods, and qt-info.
# shellcheck shell=bash disable=SC2154 # run.sh and traces.sh set the variables

# An original tool that takes only a trace's directory, or else md5sum of one of its streams.
original_without_symbols() {
	if [ -x "${QTOOLS:-}/$1" ]; then
		peer=("$1" "'$QTOOLS/$1' \$work/$2")
	else
		peer=("md5sum of qtrace.$3" "md5sum \$work/$2/qtrace.$3")
	fi
}

bench_streams() {
	local peer few=$(((ROUNDS + 1) / 2)) late=730000000

	unpack_large_trace || return 0

	# read_trace takes minutes for the whole recording, so it gets the last eighth, and one round.
	original read_trace 990
	if [ "${peer[0]}" = read_trace ]; then
		ROUNDS=1 compare 'read_trace, the last eighth' "${peer[1]/-r \$E\/root/-r \$E/root -- -s $late}" \
			'qt-insn -f +asm, the same' "qt-insn -f +asm -t $late: \$work/large"
	fi
	ROUNDS=$few compare 'md5sum (read_trace takes 990 of these)' 'md5sum $work/large/qtrace.bb' \
		'qt-insn -f +asm' 'qt-insn -f +asm $work/large' \
		'qt-insn -f +asm, from .zst' 'qt-insn -f +asm $E/large' \
		'qt-insn' 'qt-insn $work/large' \
		'qt-insn -s' 'qt-insn -s $work/large' \
		'qt-insn -l' 'qt-insn -l $work/large' \
		'qt-bb -s -f +method' 'qt-bb -s -f +method $work/large' \
		'qt-method' 'qt-method $work/large'

	# post_trace writes the header again, as it was.
	original_without_symbols post_trace large bb
	ROUNDS=$few compare "${peer[@]}" 'qt-info' 'qt-info $work/large'

	mkdir "$work/small"
	zstd -dq --output-dir-flat "$work/small" "$E"/small/qtrace.{bb,exc,pid,insn,method,load,store}.zst \
		"$E/small/post/qtrace.static.zst"
	original_without_symbols read_addr small load
	compare "${peer[@]}" 'qt-mem -f time,data,op' 'qt-mem -f time,data,op $work/small' 'qt-mem' 'qt-mem $work/small'
}
