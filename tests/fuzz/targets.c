/* seeds.sh makes the first inputs of each target, and the other files that the commands name. */
#include <err.h>

#include "fuzz.h"

/* clang-format off */
#define TRACE_COMMANDS(trace) \
	"qt-bb -f +isa,tgid,recnum,method " trace, \
	"qt-bb -s " trace, \
	"qt-bb --shard 2/3 -p 0,1 " trace, \
	"qt-exc -f +recnum,bb_time,stored_pc " trace, \
	"qt-info " trace, \
	"qt-insn -f +asm,bb,isa,method " trace, \
	"qt-insn -s -t 20:500 " trace, \
	"qt-insn -l " trace, \
	"qt-mem -f +tgid,method " trace, \
	"qt-method -f +object " trace, \
	"qt-pid " trace, \
	"qt-pid -l " trace, \
	"qt-pid --maps " trace, \
	"qt-stack -s -r root -K vmlinux " trace, \
	"qt-stack --calls --inline --fold --depth 9 -r root -K vmlinux " trace, \
	"qt-prof -f self,symbol -r root -K vmlinux " trace, \
	"qt-prof --callgrind -r root -K vmlinux " trace, \
	"qt-cov -e * -r root -K vmlinux " trace, \
	"qt-stack --events -r root -K vmlinux " trace, \
	"qt-sym -l -r root -K vmlinux " trace

static const struct fuzz_target targets[] = {
	{ .name = "trace", .is_trace = true,
		.files = { "qtrace.bb", "qtrace.static", "qtrace.insn", "qtrace.exc", "qtrace.pid",
			"qtrace.method", "qtrace.load", "qtrace.store", "qtrace.dexlist" },
		.commands = { TRACE_COMMANDS("."), "qt-pack ." } },
	{ .name = "qtz", .shape = FUZZ_ARCHIVE, .is_trace = true, .files = { "in" },
		.commands = { TRACE_COMMANDS("in"), "qt-pack -x " FUZZ_OUTPUT " in" } },
	{ .name = "symbols", .files = { "in" }, .commands = {
		"mapsym -r root -l -f +raw in",
		"mapsize -r root -f +archive,region,load_addr,file in",
		"mapsym -r root -f +size,aliases,file,line,inlined,inlined_at in "
			"0x1110 0x1160 0x401010 0x8000708 0x10001010 0x140001020" } },
	{ .name = "msvc", .files = { "in" }, .commands = { "undecorate", "undecorate x86" } },
	{ .name = "v8", .files = { "in" }, .commands = {
		"v8cat -r root in",
		"v8cat -r root -f +function,file,line,tier,type,object,raw,entry,js,at,stack in",
		"v8cat -r root -s --short -f stack,count in",
		"v8cat -r root -s -f at,duration in",
		"v8cat -r root -S a.js=in -f symbol,at in",
		"v8log in",
		"v8log code -f +function,file,line,raw in",
		"v8log deopt -f +file,line,inlined_at in",
		"v8log ic -f +file,line,map,class,modifier,reason in",
		"v8log map -f +to_class in",
		"v8log function in",
		"v8log timer in",
		"v8log script -f +text in",
		"v8log library in" } },
	{ .name = "counters", .shape = FUZZ_MEMORY, .files = { "in" }, .commands = {
		"counters -f +kind,count,seconds,max in",
		"counters -f +delta in in",
		"counters --threads in",
		"counters --buckets in" } },
	{ .name = "gcj", .shape = FUZZ_MEMORY, .files = { "dump", "dump.bytes" }, .commands = {
		"heapmap dump",
		"heapobj -r root --blocks dump",
		"heapobj -r root -f +kind,length,text,reachable,dominator,retained,owners dump",
		"heapobj -r root --refs -f +from_class,to_class dump" } },
	{ .name = "core", .shape = FUZZ_MEMORY, .files = { "in" }, .commands = {
		"heapmap in",
		"corestack -f +signal,fault_addr,line in",
		"heapobj -f +kind,length,text,reachable,dominator,retained,owners in",
		"heapobj --refs -f +from_class,to_class in" } },
	{ .name = "hprof", .files = { "in" }, .commands = {
		"heapobj -s in",
		"heapobj -f +kind,length,text,reachable,dominator,class_retained,owners in",
		"heapobj --refs -f +name,kind,from_class,to_class in",
		"heapobj --path 2060 -f +name,retained in" } },
	{ .name = "snapshot", .files = { "in" }, .commands = {
		"heapobj -s -f +class_retained in",
		"heapobj -f +kind,length,text,reachable,dominator,retained,owners in",
		"heapobj --refs -f +name,kind,from_class,to_class in",
		"heapobj --path 17 -f +name,retained in" } },
	{ .name = "maps", .files = { "addresses", "in" }, .commands = {
		"heapmap -f +rss,pss,dirty,swap in",
		"heapmap -k 1 -r root -f +perms,offset,size,line in" } },
	{ .name = "rows", .files = { "in" }, .commands = {
		"tally in",
		"tally -k 1,2/10 -w 4 -n 5 -P in",
		"tally -k pid,addr -w cycles -o in",
		"tally -d -k 1 in in",
		"calltree in",
		"calltree --down -P in",
		"calltree --up --depth 4 in",
		"calltree --frame main in",
		"flame in",
		"flame -d --up in in",
		"timeline in",
		"timeline -w delta --shortest 5 in",
		"stackcat --mark --libraries -f +time,pid,process,event in",
		"stackcat --pprof in",
		"mapsym vmlinux",
		"mapsym --text vmlinux",
		"qt-sym -f +process,mode -r root -K vmlinux trace",
		"v8cat -k 1" } },
};
/* clang-format on */

const struct fuzz_target *
fuzz_target(const char *name)
{
	for (size_t i = 0; name != nullptr && i < countof(targets); i++)
		if (strcmp(targets[i].name, name) == 0)
			return &targets[i];
	errx(1, "there is no fuzz target %s", name != nullptr ? name : "given");
}
