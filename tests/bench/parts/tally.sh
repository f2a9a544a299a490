# tally, with few keys and with many.
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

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
