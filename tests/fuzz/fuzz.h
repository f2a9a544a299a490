/*
 * A fuzz target is a few files, which an input fills, and command lines that read them.
 * fuzzer.c runs those inside libFuzzer; replay.c runs them with the real tools.
 */
#pragma once

#include "base/buffer.h"

/* In an input, this ends one file and starts the next. */
#define FUZZ_DIVIDER "\n--8<--\n"

/* A directory that a command may write to. */
#define FUZZ_OUTPUT "output"

constexpr size_t FUZZ_FILES_LIMIT = 9;
constexpr size_t FUZZ_COMMANDS_LIMIT = 32;
constexpr int FUZZ_WORDS_LIMIT = 16;

/* Change an input in place, within its room, and return its new size. */
typedef size_t fuzz_mutator(char *input, size_t size, size_t room);

enum fuzz_shape {
	FUZZ_BYTES,
	FUZZ_MEMORY,  /* mostly zeros, and nothing in it may move */
	FUZZ_ARCHIVE, /* compressed, and with checksums */
};

struct fuzz_target {
	const char *name;
	enum fuzz_shape shape;
	bool is_trace;                           /* in which a few bytes may stand for hours */
	const char *files[FUZZ_FILES_LIMIT + 1]; /* the first is also standard input */
	const char *commands[FUZZ_COMMANDS_LIMIT + 1]; /* words between spaces */
};

/* Ends the program if there is none of that name. */
const struct fuzz_target *fuzz_target(const char *name);

/*
 * Write the target's files in the current directory, and remove FUZZ_OUTPUT. But for the first, a
 * file whose part of the input is empty is removed too.
 */
void fuzz_write_files(const struct fuzz_target *, struct text input);

/* Split a command line in place, and return the count of its words. NULL follows them. */
int fuzz_split(char *command, char *words[FUZZ_WORDS_LIMIT + 1]);
