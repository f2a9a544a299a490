#include "cli/options.h"

const struct tool_option option_addresses = { 'a', "address", "LO:HI",
	"keep addresses from LO up to HI, in hex", 0 };
const struct tool_option option_append = { 'f', "fields", "LIST",
	"columns to append; +a,b adds to the defaults", OPTION_LIST };
const struct tool_option option_columns = { 'f', "fields", "LIST",
	"columns to print; +a,b adds to the defaults", OPTION_LIST };
const struct tool_option option_compress = { 'z', "zstd", nullptr, "compress the output with zstd",
	0 };
const struct tool_option option_header = { 'H', "header", nullptr, "print a header", 0 };
const struct tool_option option_interval = { 'i', "interval", "SECONDS",
	"take a sample this often; ms and us work too", 0 };
const struct tool_option option_kernel = { 'K', "kernel", "FILE",
	"the kernel's symbols: any file that mapsym reads", 0 };
const struct tool_option option_mangled = { 'm', "mangled", nullptr, "keep names mangled", 0 };
const struct tool_option option_pids = { 'p', "pid", "PIDS", "keep these threads, joined by commas",
	OPTION_LIST };
const struct tool_option option_real_time = { 't', "time", "FROM:TO",
	"keep times from FROM up to TO, in microseconds or with ms or s", 0 };
const struct tool_option option_no_source_maps = { LONG_ONLY, "no-source-maps", nullptr,
	"name JavaScript as it ran", 0 };
const struct tool_option option_root = { 'r', "root", "DIR",
	"where the recorded files are (default /)", 0 };
const struct tool_option option_shard = { LONG_ONLY, "shard", "I/N",
	"keep the Ith of N equal parts of the time", 0 };
const struct tool_option option_sum = { 's', "sum", nullptr,
	"merge rows that agree in all but time and weights", 0 };
const struct tool_option option_time = { 't', "time", "FROM:TO",
	"keep times from FROM up to TO; -N: is the last N", 0 };
