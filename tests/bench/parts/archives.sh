# qt-pack, and reading archives beside reading directories.
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

# Print the sizes of a plain directory, of its archive and of zstd's, which may be there already.
compare_sizes() {
	local name=${1##*/}
	qt-pack "$1" >"$work/$name.qtz" 2>/dev/null
	[ -e "$work/$name.tar.zst" ] || tar -cC "$1" . | zstd -q -19 --long=27 >"$work/$name.tar.zst"
	echo "$name" "$(cat "$1"/* | wc -c)" "$(wc -c <"$work/$name.tar.zst")" "$(wc -c <"$work/$name.qtz")" |
		awk '{ printf "%-16s %12d %12d %12d %6.1f\n", $1, $2, $3, $4, $3 / $4 }'
}

bench_archives() {
	local symbols='qt-sym -r $E/root -K $E/kernel/System.map.zst' trace
	local profile='tally -k object,symbol -w cycles -P'

	unpack_large_trace || return 0

	# zstd takes a minute and a half, so it runs once.
	ROUNDS=0 compare 'tar | zstd -19 --long=27' 'tar -cC $work/large . | zstd -19 --long=27 >$work/large.tar.zst' \
		'qt-pack' 'qt-pack $work/large' \
		'qt-pack, from .zst' 'qt-pack $E/large'

	printf '%-16s %12s %12s %12s %6s\n' '' bytes 'zstd -19' .qtz ratio
	compare_sizes "$work/large"
	for trace in "$E"/{killed,killed-early,gaps,nonames,small} "$E/../minios/trace"; do
		mkdir "$work/sample"
		cp "$trace"/qtrace.* "$work/sample"
		zstd -dq --rm "$work"/sample/*.zst
		trace=$work/$(basename "${trace%/trace}")
		mv "$work/sample" "$trace"
		compare_sizes "$trace"
	done
	echo

	ROUNDS=1 compare 'zstd -d | tar -x' 'mkdir $work/back && zstd -dc --long=27 $work/large.tar.zst | tar -xC $work/back && rm -r $work/back' \
		'qt-pack -x' 'qt-pack -x $work/back $work/large.qtz && rm -r $work/back'
	compare 'profile, directory' "qt-bb -sH \$work/large | $symbols \$work/large | $profile" \
		'profile, archive' "qt-bb -sH \$work/large.qtz | $symbols \$work/large.qtz | $profile" \
		'profile, archive from a pipe' "cat \$work/large.qtz | qt-bb -sH | $symbols \$work/large.qtz | $profile"
	compare 'qt-bb, archive' 'qt-bb $work/large.qtz' \
		'qt-bb, directory' 'qt-bb $work/large' \
		'1% of the archive, early' 'qt-bb --shard 10/100 $work/large.qtz' \
		'1% of the archive, late' 'qt-bb --shard 90/100 $work/large.qtz'
	ROUNDS=1 compare 'qt-insn -s, directory' 'qt-insn -s $work/large' \
		'qt-insn -s, archive' 'qt-insn -s $work/large.qtz'
}
