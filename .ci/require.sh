#!/bin/sh
# Stop with one line if a program that the build needs is too old.
# Arguments: "compiler" and its command, or "node".
set -eu

fail() {
	echo "tracetab: $*" >&2
	exit 1
}

compiles() {
	source=$1
	shift
	printf '%s\n' "$source" | "$@" -w -std=gnu23 -fsyntax-only -xc - 2>/dev/null
}

case $1 in
compiler)
	shift
	# stdcountof.h is the newest thing that the code uses. It came with GCC 16 and clang 21.
	compiles '#include <stdcountof.h>' "$@" ||
		fail "GCC 16 or clang 22 is needed, and $1 is $("$1" -dumpversion 2>/dev/null || echo missing);" \
			'install one, and name it as in "make CC=gcc-16"'
	compiles 'static_assert(sizeof(void *) == 8);' "$@" ||
		fail "a 64-bit host is needed, and $1 builds for $("$1" -dumpmachine)"
	;;
node)
	version=$(node --version 2>/dev/null) || version=missing
	major=${version#v}
	[ "${major%%.*}" -ge 26 ] 2>/dev/null ||
		fail "the tests and benchmarks need Node.js 26, and node is $version"
	;;
esac
