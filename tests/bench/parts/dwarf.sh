# mapsym, with inlined calls, on the large ELF file with compressed DWARF that DWARF_FILE names.
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

bench_dwarf() {
	local count peer=${LLVM_SYMBOLIZER:-llvm-symbolizer-22}
	[ -n "${DWARF_FILE-}" ] || { echo 'No DWARF_FILE.' && return; }

	make_addresses "$DWARF_FILE" uniform 100000
	for count in 30 100000; do
		head -n "$count" "$work/addresses" >"$work/some"
		echo "$count addresses with inlined calls, in compressed DWARF"
		compare llvm-symbolizer "$peer --obj=\"\$DWARF_FILE\" <\$work/some" \
			mapsym "mapsym -f +file,line,inlined,inlined_at \"\$DWARF_FILE\" <\$work/some"
	done
}
