# Words for helpers/encode: a qtrace.bb of about 20 M blocks, of a shape that is hard to merge.
#   shape=loop    a loop of 1024 blocks, so that 1024 runs are always open
#   shape=sparse  short runs of blocks that last up to 2^28 cycles each
function record(block, start, repeats, stride) {
	printf "%+d %.0f %d", block - last_block, start - last_start, repeats
	if (repeats > 0)
		printf " %.0f", stride
	print ""
	last_block = block
	last_start = start
}

BEGIN {
	time = 1
	for (round = 0; shape == "loop" && round < 200; round++) {
		for (block = 1; block <= 1024; block++)
			record(block, time + 6 * (block - 1), 99, 6 * 1024)
		time += 100 * 6 * 1024
	}
	for (round = 0; shape == "sparse" && round < 1000000; round++) {
		stride = 2 ^ (7 * (1 + round % 4)) + 16
		record(3, time, 17, stride)
		record(4, time += 18 * stride, 0)
		record(5, time += 4, 0)
		time += 5
	}
	record(0, time, 0)
	print "z3"
}
