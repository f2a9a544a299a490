#include "sym/space.h"

#include "check.h"

constexpr int ADDRESSES = 200;
constexpr int COPIES = 6;
constexpr int STEPS = 20000;

/* The model knows of each address only which mapping put it there, and its offset. */
struct copy {
	struct sym_space *space;
	const char *names[ADDRESSES];
	uint64_t offsets[ADDRESSES];
};

static void
change(struct copy *copy, const char *name)
{
	const uint64_t start = random_below(ADDRESSES);
	const uint64_t end = start + random_below(ADDRESSES - start + 1) / (1 + random_below(20));
	const uint64_t offset = random_below(1000);
	bool hits = false;

	for (uint64_t address = start; address < end; address++) {
		hits |= copy->names[address] != nullptr;
		copy->names[address] = name;
		copy->offsets[address] = offset + address - start;
	}
	if (name != nullptr)
		CHECK(sym_space_map(&copy->space,
			      &(struct sym_mapping){ start, end, offset, { name, 1 }, {} }) ==
			(start < end));
	else
		CHECK(sym_space_unmap(&copy->space, start, end) == hits);
}

static void
compare(const struct copy *copy)
{
	for (uint64_t address = 0; address < ADDRESSES; address++) {
		const struct sym_mapping *const below = sym_space_below(copy->space, address);
		const struct sym_mapping *const above = sym_space_above(copy->space, address);

		if (copy->names[address] == nullptr) {
			CHECK(below == nullptr || below->end <= address);
			CHECK(above == nullptr || above->start > address);
		} else {
			CHECK(below != nullptr && below == above &&
				below->name.bytes == copy->names[address]);
			CHECK(below->file_offset + address - below->start ==
				copy->offsets[address]);
		}
	}
}

int
main(void)
{
	static struct copy copies[COPIES];
	static const char names[STEPS];

	for (size_t step = 0; step < STEPS; step++) {
		struct copy *const copy = &copies[random_below(COPIES)];
		struct sym_space *const old = copy->space;

		if (random_below(20) == 0) {
			*copy = copies[random_below(COPIES)];
			copy->space = sym_space_copy(copy->space);
			sym_space_free(old);
		} else {
			change(copy, random_below(3) > 0 ? &names[step] : nullptr);
		}
		compare(&copies[random_below(COPIES)]);
	}
	for (size_t i = 0; i < COPIES; i++)
		sym_space_free(copies[i].space);
	return 0;
}
