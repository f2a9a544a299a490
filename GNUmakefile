# make deps demo   install what is missing, build, and profile a bundled trace
# make deps check  the same, but run the tests
# Also: lint, format, sanitize, fuzz, coverage, bench, install, uninstall, dist, deb, clean.

VERSION := 0.1.0

PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
BUILD ?= build
# The version of libc++abi, and of clang and its tools for lint, format and fuzz.
LLVM := 22

# What the code needs whatever CFLAGS says. pkg-config is asked late, after deps has run.
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wwrite-strings -Wundef -Wvla
LIBRARIES := libzstd libbsd libdw libelf zlib libdeflate liblzma capstone yajl
SOURCE_FLAGS = -std=gnu23 -pthread -Ilibcommon -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DTRACETAB_VERSION='"$(VERSION)"' $(WARNINGS) $(shell $(PKG_CONFIG) --cflags $(LIBRARIES) libxxhash)
# --as-needed links each tool with only the libraries that it uses.
LINK_FLAGS = -pthread -static-libgcc -Wl,--as-needed -liberty $(shell $(PKG_CONFIG) --libs $(LIBRARIES))

# The files with a suffix, at any depth under some folders.
find = $(sort $(shell find $(1) -name '*.$(2)'))

# A tool is cmd/NAME.c, or the files of cmd/NAME/.
TOOLS := $(sort $(notdir $(basename $(wildcard cmd/*))))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1).c $(1)/*.c))
BINARIES := $(TOOLS:%=$(BUILD)/bin/%)
LIBRARY := $(BUILD)/libcommon.a
PLUGIN := $(BUILD)/lib/tracetab/qt-record.so
PLUGIN_SOURCES := $(wildcard libcommon/record/plugin/*.c)
PLUGIN_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(PLUGIN_SOURCES) libcommon/qtrace/syscalls.c)
LIBRARY_SOURCES := $(filter-out $(PLUGIN_SOURCES),$(call find,libcommon,c))
TEST_SOURCES := $(wildcard tests/unit/*.c tests/helpers/*.c)
TEST_BINARIES := $(TEST_SOURCES:%.c=$(BUILD)/%) $(BUILD)/tests/fuzz/replay
FUZZ_SOURCES := $(call find,tests/fuzz,c)
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out %/replay.c,$(FUZZ_SOURCES)))
SOURCES := $(call find,cmd,c) $(LIBRARY_SOURCES) $(PLUGIN_SOURCES) $(TEST_SOURCES) $(FUZZ_SOURCES)
HEADERS := $(call find,cmd libcommon tests,h)
FORMATTED := $(SOURCES) $(HEADERS) $(wildcard tests/programs/*.c tests/*/*.cc)
SCRIPTS := $(wildcard .ci/*) $(wildcard tests/*.bats tests/*.bash tests/*/*.bats tests/*/*.bash tests/*/*.sh tests/*/*/*.sh)
PAGES := $(wildcard man/*.[1-9])
COMPLETIONS := $(foreach shell,bash zsh fish,$(TOOLS:%=$(BUILD)/completions/$(shell)/%))

.PHONY: all programs test-programs deps demo demo-record check sanitize coverage lint format bench install uninstall dist deb clean
.PHONY: require-compiler require-node
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:

all: programs $(COMPLETIONS)
programs: $(BINARIES) $(PLUGIN)
test-programs: $(TEST_BINARIES)

# Building

# With "make -j deps check", nothing may be compiled before the packages are there.
require-compiler: | $(filter deps,$(MAKECMDGOALS))
	@.ci/require.sh compiler $(CC) $(CFLAGS)

require-node:
	@.ci/require.sh node

$(BUILD)/obj/%.o: %.c GNUmakefile | require-compiler
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -MT '$$(BUILD)/obj/$*.o' -c -o $@ $<

# The demangler of libc++abi, with nothing else of it in sight: see libcommon/sym/llvm_demangle.h.
LIBCXXABI ?= $(shell $(CC) -print-file-name=libc++abi.a)
$(BUILD)/obj/libc++abi.o: GNUmakefile | require-compiler
	@mkdir -p $(@D)
	$(LD) -r --gc-sections --force-group-allocation -u __cxa_demangle -o $@ $(LIBCXXABI)
	objcopy --redefine-sym __cxa_demangle=llvm_cxa_demangle --keep-global-symbol llvm_cxa_demangle \
		$(foreach name,malloc realloc free,--redefine-sym $(name)=llvm_$(name)) $@

$(LIBRARY): $(LIBRARY_SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/libc++abi.o
	@rm -f $@
	$(AR) qcs $@ $^

define link
@mkdir -p $(@D)
$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK_FLAGS) $(LDLIBS)
endef

$(BUILD)/bin/%: $$(call objects_of,cmd/$$*) $(LIBRARY)
	$(link)

# QEMU loads this, and has no sanitizer's runtime for it.
$(PLUGIN_OBJECTS) $(PLUGIN): override CFLAGS += -fPIC -fvisibility=hidden -fno-sanitize=all
$(PLUGIN): $(PLUGIN_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(filter-out -static,$(LDFLAGS)) -shared -pthread -o $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(LIBRARY)
	$(link)

$(BUILD)/tests/fuzz/replay: $(addprefix $(BUILD)/obj/tests/fuzz/,replay.o files.o targets.o) $(LIBRARY)
	$(link)

$(BUILD)/completions/%: $(BUILD)/bin/$$(notdir $$*) completions/help.awk completions/$$(*D).awk
	@mkdir -p $(@D)
	$< --help | awk -f completions/help.awk -f completions/$(*D).awk > $@

-include $(SOURCES:%.c=$(BUILD)/obj/%.d)

clean:
	rm -rf $(BUILD)

# Debian packages: those that the build needs, and more for each goal that is given with deps.
# GCC 16 and Node.js 26 are not among them, since those of a stable Debian are too old.

PACKAGES := libc6-dev binutils pkg-config libzstd-dev libbsd-dev libelf-dev libdw-dev zlib1g-dev libiberty-dev \
	libdeflate-dev liblzma-dev libc++abi-$(LLVM)-dev libxxhash-dev libcapstone-dev libyajl-dev
PACKAGES_demo := qemu-user libc6-dbg
PACKAGES_check := qemu-user strace dwz llvm golang-go xz-utils zstd bats parallel time clang lld mold g++ gdb elfutils tmux valgrind g++-aarch64-linux-gnu g++-arm-linux-gnueabihf
# Any JDK will do for the tests on a live JVM.
PACKAGES_check += $(if $(shell command -v jstat),,default-jdk-headless)
PACKAGES_sanitize := $(PACKAGES_check)
PACKAGES_coverage := $(PACKAGES_check)
PACKAGES_fuzz := $(PACKAGES_check) clang-$(LLVM) libclang-rt-$(LLVM)-dev
PACKAGES_deps := $(if $(filter-out deps,$(MAKECMDGOALS)),,$(PACKAGES_check))
PACKAGES_lint := clang-$(LLVM) libclang-rt-$(LLVM)-dev clang-format-$(LLVM) clang-tidy-$(LLVM) \
	shellcheck mandoc zsh fish chromium
PACKAGES_format := clang-format-$(LLVM)
PACKAGES_bench := $(PACKAGES_check) mawk llvm libc6-dbg
PACKAGES_dist := git zstd
PACKAGES_install := qemu-user
PACKAGES_deb := dpkg-dev

# Debian's QEMU has taken no plugins since 9.1, so deps may have to build one. The demo needs only the host's.
RECORDS := $(filter qemu-user,$(foreach goal,$(MAKECMDGOALS),$(PACKAGES_$(goal))))
PROCESSORS := $(if $(filter-out deps demo,$(MAKECMDGOALS))$(PACKAGES_deps),x86_64 aarch64 arm,$(shell uname -m))

deps:
	@.ci/install-packages.sh $(sort $(PACKAGES) $(foreach goal,$(MAKECMDGOALS),$(PACKAGES_$(goal))))
	@$(if $(RECORDS),.ci/build-qemu.sh $(dir $(PLUGIN)) $(PROCESSORS))

# Running

demo: export PATH := $(abspath $(BUILD)/bin):$(PATH)
demo: programs
	cd tests/data/minios && qt-prof -P -n 5 -r root -K vmlinux trace
	@if command -v qemu-$$(uname -m) >/dev/null; then $(MAKE) --no-print-directory demo-record; fi

demo-record: export PATH := $(abspath $(BUILD)/bin):$(PATH)
demo-record: programs
	$(CC) -O1 -g -pthread -o $(BUILD)/prog tests/programs/work.c -ldl
	cd $(BUILD) && qt-record ./prog >/dev/null && qt-prof -P -n 5 trace.qtz

check: require-node all test-programs
	@BUILD=$(abspath $(BUILD)) tests/helpers/run-tests.sh

sanitize:
	@mkdir -p $(BUILD)/sanitize/lib/tracetab; cp $(dir $(PLUGIN))qemu-* $(BUILD)/sanitize/lib/tracetab 2>/dev/null || true
	@$(MAKE) --no-print-directory check BUILD=$(BUILD)/sanitize SANITIZED=1 \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'

# The share of libcommon's lines that the tests run. The missed ones go to $(BUILD)/coverage/missed.
coverage:
	@rm -f $(SOURCES:%.c=$(BUILD)/coverage/obj/%.gcda)
	-@$(MAKE) --no-print-directory check BUILD=$(BUILD)/coverage SANITIZED=1 CC=gcc \
		CFLAGS='-O1 --coverage -include tests/helpers/coverage.h'
	@gcov --stdout $(LIBRARY_SOURCES:%.c=$(BUILD)/coverage/obj/%.o) 2>/dev/null | \
		awk -v missed=$(BUILD)/coverage/missed -f tests/helpers/coverage.awk

bench: require-node programs test-programs
	@BUILD=$(abspath $(BUILD)) tests/bench/run.sh

# Fuzzing: make -j2 fuzz FUZZ_TARGETS='qtz v8' FUZZ_SECONDS=600. FUZZ_FLAGS go to libFuzzer.

FUZZ_TARGETS ?= trace qtz symbols msvc v8 counters gcj core hprof snapshot maps rows
FUZZ_SECONDS ?= 180
FUZZED_TOOLS := $(addprefix cmd/,$(filter-out qt-record,$(TOOLS))) tests/helpers/undecorate
STAND_INS := _exit stdout_write stdout_close tool_start mmap64 munmap __ubsan_handle_pointer_overflow
.PHONY: fuzz fuzzer fuzz-objects $(FUZZ_TARGETS:%=fuzz/%)

fuzz: $(FUZZ_TARGETS:%=fuzz/%)
fuzz-objects: $(FUZZ_OBJECTS)

$(FUZZ_TARGETS:%=fuzz/%): fuzz/%: require-node fuzzer programs test-programs
	@BUILD=$(abspath $(BUILD)) tests/fuzz/run.sh $* $(FUZZ_SECONDS) $(FUZZ_FLAGS)

fuzzer: | $(filter deps,$(MAKECMDGOALS))
	@$(MAKE) -s $(BUILD)/fuzz/fuzzer BUILD=$(BUILD)/fuzz CC=clang-$(LLVM) \
		CFLAGS='-O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -fsanitize-recover=pointer-overflow'

# A tool as one object, in which only main is visible, under the name main_TOOL.
$(BUILD)/renamed/%.o: $$(call objects_of,$$*)
	@mkdir -p $(@D)
	$(LD) -r -o $@ $^
	objcopy --redefine-sym main=main_$(notdir $*) --keep-global-symbol main_$(notdir $*) $@

$(BUILD)/fuzzer: override LDFLAGS += -fsanitize=fuzzer -rdynamic $(STAND_INS:%=-Wl,--wrap=%)
$(BUILD)/fuzzer: $(FUZZ_OBJECTS) $(FUZZED_TOOLS:%=$(BUILD)/renamed/%.o) $(LIBRARY)
	$(link)

# Linting

TIDY_CHECKS := $(SOURCES:%=tidy/%)
.PHONY: lint-text lint-gcc lint-clang $(TIDY_CHECKS)

lint: lint-text lint-gcc lint-clang $(TIDY_CHECKS)

lint-text: $(COMPLETIONS)
	clang-format-$(LLVM) --dry-run -Werror $(FORMATTED)
	.ci/check-imports.sh
	shellcheck -x $(SCRIPTS)
	shellcheck -s bash $(filter $(BUILD)/completions/bash/%,$^)
	for file in $(BUILD)/completions/zsh/*; do zsh -n $$file || exit; done
	for file in $(BUILD)/completions/fish/*; do fish -n $$file || exit; done
	mandoc -Tlint -Wwarning $(PAGES)

lint-gcc: LINT_CC := gcc
lint-clang: LINT_CC := clang-$(LLVM)
lint-gcc lint-clang: lint-%: | $(filter deps,$(MAKECMDGOALS))
	@$(MAKE) -s programs test-programs fuzz-objects BUILD=$(BUILD)/$* CC=$(LINT_CC) CFLAGS='-O2 -Werror'

# The analyzer's default of 225,000 steps a function would take half of the time of CI.
$(TIDY_CHECKS): tidy/%: | $(filter deps,$(MAKECMDGOALS))
	@clang-tidy-$(LLVM) --quiet $* -- $(SOURCE_FLAGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=30000

format:
	clang-format-$(LLVM) -i $(FORMATTED)

# Installing

# Each of these is a pair SOURCE:PLACE, with PLACE under the prefix.
PROGRAM_FILES := $(foreach tool,$(TOOLS),$(BUILD)/bin/$(tool):bin/$(tool)) $(PLUGIN):$(PLUGIN:$(BUILD)/%=%)
DATA_FILES := $(foreach page,$(PAGES),$(page):share/man/man$(subst .,,$(suffix $(page)))/$(notdir $(page))) \
	$(foreach tool,$(TOOLS), \
		$(BUILD)/completions/bash/$(tool):share/bash-completion/completions/$(tool) \
		$(BUILD)/completions/zsh/$(tool):share/zsh/site-functions/_$(tool))

# Debian's fish does not look under /usr/local, and has this place for what an administrator adds.
FISH_DIR ?= $(if $(filter /usr/local,$(PREFIX)),/etc/fish/completions,$(PREFIX)/share/fish/vendor_completions.d)

install_files = for pair in $(2); do \
	install -D -m $(1) "$${pair%:*}" "$(DESTDIR)$(PREFIX)/$${pair\#\#*:}" || exit; done

install: all
	@$(call install_files,755,$(PROGRAM_FILES))
	@for file in $(dir $(PLUGIN))qemu-*; do \
		[ ! -f "$$file" ] || install -t "$(DESTDIR)$(PREFIX)/lib/tracetab" "$$file" || exit; done
	@$(call install_files,644,$(DATA_FILES))
	@for tool in $(TOOLS); do \
		install -D -m 644 $(BUILD)/completions/fish/$$tool "$(DESTDIR)$(FISH_DIR)/$$tool.fish" || exit; done

uninstall:
	@rm -f "$(DESTDIR)$(PREFIX)"/lib/tracetab/qemu-*
	@for pair in $(PROGRAM_FILES) $(DATA_FILES); do rm -f "$(DESTDIR)$(PREFIX)/$${pair##*:}"; done
	@for tool in $(TOOLS); do rm -f "$(DESTDIR)$(FISH_DIR)/$$tool.fish"; done

# Packaging

RELEASE := tracetab-$(VERSION)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=$(RELEASE)/ HEAD | zstd -19 -qf -o $(BUILD)/$(RELEASE).tar.zst

deb: all
	@rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory install DESTDIR=$(BUILD)/deb/debian/tracetab PREFIX=/usr
	@.ci/make-deb.sh $(BUILD) $(VERSION)
