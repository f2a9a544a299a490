# Folded stacks for timing flame and calltree. Variables: stacks; names, how many there are; depth,
# the most that a stack has; tail, text that ends every name.
# Each stack branches off a random earlier one, so they share beginnings but come in no order.
BEGIN {
	srand(1)
	for (i = 0; i < stacks; i++) {
		node = i > 0 ? ends[int(rand() * i)] : 0
		for (steps = int(rand() * rand() * 12); steps > 0 && node > 0; steps--)
			node = parent[node]
		for (steps = 1 + int(rand() * rand() * 14); steps > 0 && level[node] < depth; steps--) {
			parent[++nodes] = node
			level[nodes] = level[node] + 1
			name[nodes] = "f" int(rand() * rand() * names) tail
			node = nodes
		}
		ends[i] = node
		for (count = 0; node > 0; node = parent[node])
			frames[++count] = name[node]
		for (; count > 0; count--)
			printf "%s%s", frames[count], (count > 1 ? ";" : " ")
		print 1 + int(rand() * rand() * rand() * 50)
	}
}
