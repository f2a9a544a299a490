# mapsym, on many addresses and on large maps.
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

# Arguments: an ELF file, a kind and perhaps a count. Uniform addresses fall anywhere in .text; skewed ones are
# 50,000 such addresses, of which the nth comes in proportion to 1/n, as in a profile.
make_addresses() {
	local start size
	read -r start size < <(readelf -SW "$1" | sed -n 's/.* \.text  *[A-Z]*  *\([0-9a-f]*\) [0-9a-f]* \([0-9a-f]*\).*/\1 \2/p')
	awk -v start=$((0x$start)) -v size=$((0x$size)) -v kind="$2" -v count="${3-10000000}" 'BEGIN {
		srand(1)
		for (i = 1; i <= 50000; i++) pool[i] = start + int(rand() * size)
		for (i = 0; i < count; i++)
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

	echo 'The size of everything in node, and in the largest of those maps'
	compare nm "nm -SC --size-sort '$node'" mapsize "mapsize '$node'" 'mapsize, GNU map' "mapsize \$work/gnu.map"
}
