#!/usr/bin/env bats
# Each program in unit/ holds a part of libcommon against a plain model, on seeded random input.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

@test "unit: address spaces against an array of pages" {
	"$BUILD/tests/unit/space"
}

@test "unit: numbers against printf and strtoull, on any processor" {
	for level in "${CPU_LEVELS[@]}"; do
		TRACETAB_CPU=$level "$BUILD/tests/unit/numbers"
	done
}

@test "unit: separators against a byte loop, on any processor" {
	for level in "${CPU_LEVELS[@]}"; do
		TRACETAB_CPU=$level "$BUILD/tests/unit/separators"
	done
}

@test "unit: escaped text is valid UTF-8 and reads back" {
	"$BUILD/tests/unit/escape"
}

@test "unit: varints against encoders that go bit by bit" {
	"$BUILD/tests/unit/varints"
}

@test "unit: symbol tables and their excerpts against a linear search" {
	"$BUILD/tests/unit/symtab" map
}

@test "unit: JSON reads back, and fails at the byte where it is cut or damaged" {
	"$BUILD/tests/unit/json"
}
