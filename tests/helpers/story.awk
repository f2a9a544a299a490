# Turn a story of what a processor did into the words of a trace, for encode, in the directory t.
# Each line is one of:
#
#   PLACE CODE STACK   a block runs; its right stack goes to the file want, unless it is the same again
#   irq PLACE          an exception with this target, and its vector; also abort and swi
#   pause              tracing is switched off and on again, in the middle of the last block
#   event WORD...      a process event, as its type and fields
#   method WORD...     a method event of thread 0, as the step in its address and its action
#
# A place is NAME or NAME+OFFSET, and names that start with k are the kernel's. They all go to the
# file map. CODE is instructions joined by commas. Blocks take ten cycles.
function address(place,    part) {
	split(place, part, "+")
	if (!(part[1] in start)) {
		start[part[1]] = (part[1] ~ /^k/ ? 3221225472 : 65536) + 65536 * names++
		printf "%04x0000 00001000 T %s\n", start[part[1]] / 65536, part[1] >"map"
	}
	return sprintf("%.0f", start[part[1]] + part[2])
}

function run(at, code,    i, instruction) {
	insns = split(code, instruction, ",")
	if (!((at, code) in number)) {
		number[at, code] = ++blocks
		print "q" blocks, "w" at, "w" insns >"t/static"
		for (i = 1; i <= insns; i++)
			print "w" word[instruction[i]] >"t/static"
	}
	printf "%+d 10 0\n", number[at, code] - block >"t/bb"
	block = number[at, code]
	time += 10
}

function since(stream, now,    step) {
	step = now - last[stream]
	last[stream] = now
	return step
}

function trap(now, target) {
	print since("exc", now), 0, since("recnum", time / 10), target, block, time, insns >"t/exc"
}

BEGIN {
	word["nop"] = "0xe1a00000"; word["b"] = "0xea000000"; word["swi"] = "0xef000000"
	word["bl"] = "0xeb000000"; word["blne"] = "0x1b000000"; word["link"] = "0xe1a0e00f"
	word["ret"] = "0xe12fff1e"; word["jump"] = "0xe593f000"
	vector["swi"] = "0xffff0008"; vector["abort"] = "0xffff0010"; vector["irq"] = "0xffff0018"
	print "z16 w2 z68 z16" >"t/static"
}

$1 in vector { trap(time + 10, address($2)); run(vector[$1], "b"); shown = ""; next }
$1 == "pause" { trap(time + 1, 0); next }
$1 == "event" { $1 = since("pid", time + 5); print >"t/pid"; next }
$1 == "method" { print since("method", time + 5), $2, "+0", $3 >"t/method"; next }
NF > 0 { run(address($1), $2); if ($3 != shown) print shown = $3 >"want" }

END {
	printf "%+d 10 0 z3\n", -block >"t/bb"
	print "z7" >"t/exc"
	print "z2" >"t/pid"
	print "z2" >"t/method"
}
