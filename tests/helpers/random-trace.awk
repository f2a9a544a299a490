# Words for encode, in the directory t: a random run of so many steps, from a seed. Threads switch,
# map files and enter methods, loops repeat, and exceptions cut blocks short. The file "blocks" gets
# the time, pid, number, instructions and cycles of each block.
function below(limit) { return int(rand() * limit) }

function since(stream, now,    step) {
	step = now - last[stream]
	last[stream] = now
	return step
}

function translate(    block, i) {
	print "z16 w2 z68 z16" >"t/static"
	for (block = 1; block <= BLOCKS; block++) {
		size[block] = 1 + below(6)
		print "q" block, "w" 32768 + 64 * block, "w" size[block] >"t/static"
		for (i = 1; i < size[block]; i++) print "w0xe1a00000" >"t/static"
		print "w" endings[1 + below(3)] >"t/static"
	}
}

function event(now, words) { print since("pid", now), words >"t/pid" }

function run(block, insns,    start, i, stream) {
	start = time
	for (i = 0; i < insns; i++) {
		print since("insn", time), 0 >"t/insn"
		time += 1 + (block + i) % 3
		stream = below(2) ? "load" : "store"
		if (below(4) == 0) printf "%+d %d\n", below(2 ^ below(30)) - 99, since(stream, time) >("t/" stream)
	}
	print start, pid, block, insns, time - start >"blocks"
	count++
	return time - start
}

function record(block, start, repeats, stride) {
	printf "%+d %d %d %s\n", since("block", block), since("bb", start), repeats, repeats ? stride : "" >"t/bb"
}

function loop(    first, length_, rounds, start, round, i) {
	first = 1 + below(BLOCKS - 3)
	length_ = 1 + below(3)
	rounds = 2 + below(20)
	for (round = 0; round < rounds; round++)
		for (i = 0; i < length_; i++) {
			start[round, i] = time
			run(first + i, size[first + i])
		}
	for (i = 0; i < length_; i++) record(first + i, start[0, i], rounds - 1, start[1, i] - start[0, i])
}

function single(is_cut,    block, start, insns) {
	block = 1 + below(BLOCKS)
	insns = is_cut ? 1 + below(size[block]) : size[block]
	record(block, start = time, 0)
	run(block, insns)
	if (is_cut) print since("exc", time), 0, since("recnum", count), 32768, block, start, insns >"t/exc"
}

BEGIN {
	OFS = "\t"
	BLOCKS = 40
	split("0xea000000 0xeb000000 0xe12fff1e", endings, " ")
	srand(seed)
	time = 1
	pid = 0
	translate()
	for (thread = 1; thread < 4; thread++) event(time, "1 " thread " " thread)
	for (step = 0; step < steps; step++) {
		choice = below(20)
		if (choice == 0) event(time, "3 " (pid = below(4)))
		if (choice == 1) event(time, "5 32768 " 32769 + below(4096) " 0 \"/lib" below(3))
		if (choice == 2) printf "%d %+d +0 %d\n", since("method", time), below(99), below(2) >"t/method"
		if (choice < 16) single(choice >= 13); else loop()
	}
	record(0, time, 0)
	print "z3" >"t/bb"
	print "z7" >"t/exc"
	print "z2" >"t/pid"
	print "z2" >"t/method"
	print "z2" >"t/load"
	print "z2" >"t/store"
}
