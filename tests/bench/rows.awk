# Rows for timing tally: time, pid, address, symbol and cycles, about 50 bytes each.
# Variables: rows, keys. Every key is as likely as any other, which is the hard case for caches.
BEGIN {
	srand(1)
	kinds = split("do_ sys_ v8::Heap:: __ ext4_ std::_Rb_tree_ tcp_ Java_ x", prefix, " ")
	for (i = 0; i < rows; i++) {
		key = int(rand() * keys)
		cycles = int(rand() * rand() * 200) + 1
		time += cycles
		printf "%.0f\t%d\t0x%08x\t%sfunction_%d\t%d\n", time, 1 + key % 300, 32768 + key * 64,
			prefix[1 + key % kinds], key, cycles
	}
}
