# A map of 500,000 C++ functions, for timing. Variable: format, one of msvc, gnu, lld, nm and perf.
# The MSVC map has a fifth of them as statics, and the list of nm is in no order, as real ones are.
function address_of(n) {
	return 4198400 + 64 * n
}

function itanium(n) {
	return sprintf("_ZN7project9subsystem11Widget%05d12method%06dERKSt6vectorIiSaIiEE", n / 20, n)
}

function readable(n) {
	return sprintf("project::subsystem::Widget%05d::method%06d(std::vector<int> const&)", n / 20, n)
}

function msvc_row(n) {
	printf " 0001:%08x       ?method%06d@Widget%05d@subsystem@project@@QEAAHAEBV?$vector@H@std@@@Z %016x f   lib:unit%d.obj\n",
		64 * n, n, n / 20, address_of(n), n / 100
}

BEGIN {
	count = 500000
	if (format == "msvc") {
		print " big\n\n Preferred load address is 0000000000400000\n\n Start Length Name Class"
		printf " 0001:00000000 %08xH .text CODE\n\n  Address Publics by Value Rva+Base Lib:Object\n", 64 * count
		for (i = 0; i < count; i++)
			if (i % 5) msvc_row(i)
		print "\n Static symbols\n"
		for (i = 0; i < count; i += 5)
			msvc_row(i * 7919 % count)
	}
	if (format == "gnu")
		printf "Linker script and memory map\n\n.text 0x%016x 0x%x\n", address_of(0), 64 * count
	if (format == "lld")
		printf "%16s LMA Size Align Out In Symbol\n%x %x %x 16 .text\n", "VMA", address_of(0), address_of(0), 64 * count
	for (i = 0; i < count; i++) {
		at = address_of(i)
		if (format == "gnu")
			printf " .text.%s\n%16s0x%016x       0x38 unit%d.o\n%16s0x%016x%16s%s\n", itanium(i), "", at, i / 100, "", at, "", readable(i)
		if (format == "lld")
			printf "%16x %16x       38    16         unit%d.o:(.text.%s)\n%16x %16x       38     1%17s%s\n",
				at, at, i / 100, itanium(i), at, at, "", readable(i)
		if (format == "nm")
			printf "%016x T %s\n", address_of(i * 7919 % count), itanium(i * 7919 % count)
		if (format == "perf")
			printf "%x 38 %s\n", at, readable(i)
	}
	if (format == "gnu")
		print "OUTPUT(big elf64-x86-64)"
	if (format == "lld")
		print "0 0 10 1 .shstrtab"
}
