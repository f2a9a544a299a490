/* What an option is, and the ones that mean the same in every tool. */
#pragma once

enum option_flag {
	OPTION_ARGUMENT_OPTIONAL = 1 << 0,
	OPTION_LIST = 1 << 1,        /* if it is repeated, its arguments are joined by commas */
	OPTION_LINES = 1 << 2,       /* or by newlines, so that they may hold commas */
	OPTION_FOR_OPERAND = 1 << 3, /* it belongs to the next operand; a tool has at most one */
};

/* In place of a letter. */
constexpr char LONG_ONLY = '\0';

/* The code knows an option by the address of this. */
struct tool_option {
	char letter;
	const char *name;
	const char *argument; /* its name in the help, or NULL */
	const char *help;
	unsigned flags;
};

extern const struct tool_option option_addresses, option_append, option_columns, option_compress,
	option_header, option_interval, option_kernel, option_mangled, option_pids,
	option_real_time, option_no_source_maps, option_root, option_shard, option_sum, option_time;
