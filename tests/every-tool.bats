#!/usr/bin/env bats
# The promises that all tools share.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/areas.bash
source "$BATS_TEST_DIRNAME/helpers/areas.bash"

# Run a tool on good input, with more options.
use() {
	"use_$1" "${@:2}"
}

long_options() {
	"$1" --help | sed -n 's/^  \(-.,\|   \) --\([a-z-]*\).*/\2/p'
}

# The tools that have a long option.
tools_with() {
	local tool
	for tool in $(tools); do
		if long_options "$tool" | grep -x "$1" >/dev/null; then echo "$tool"; fi
	done
}

@test "every tool: --help, -h, --version and unknown options" {
	for tool in $(tools); do
		"$tool" --help >usage
		grep -q "^usage: $tool " usage
		"$tool" -h | same_as usage
		[[ $("$tool" --version) == "$tool (tracetab) "[0-9]* ]]
		refuses "^$tool: unknown option --bogus" "$tool" --bogus
		refuses "^$tool: unknown option -Q" "$tool" -Q
	done
	refuses 'unknown option -Q' qt-bb -HQ
	refuses '-f needs an argument' qt-bb -f
	refuses 'one operand too many' qt-bb a b
}

@test "every tool: on a terminal with no operand, the usage and an example" {
	for tool in $(tools); do
		exits 2 script -qec "$tool" /dev/null </dev/null
		grep -q "^usage: $tool " out
		grep -q '^example:' out
	done
	exits 2 script -qec "qt-sym $MINIOS/trace" /dev/null </dev/null
	grep -q '^usage:' out
	exits 2 script -qec "qt-bb -z $MINIOS/trace" /dev/null </dev/null
	grep -q 'will not write compressed data to a terminal' out
}

@test "every tool: -H adds one row, -z compresses, and no field is empty" {
	[ "$(tools_with header | wc -l)" -ge 6 ]
	for tool in $(tools_with header); do
		use "$tool" >want
		[ -s want ]
		use "$tool" -H >out
		tail -n +2 out | same_as want
		tsv_awk 'NR == 1 { width = NF } NF != width || /^\t|\t\t|\t$/ { exit 1 }' out
		use "$tool" -z | zstd -dc | same_as want
	done
}

@test "every tool: a full disk fails, and a closed pipe is quiet" {
	into_full_disk() { "$@" >/dev/full; }
	for tool in $(tools); do
		refuses "^$tool: (standard output|/dev/stdout): No space left" into_full_disk use "$tool"
		refuses 'No space left' into_full_disk "$tool" --help
	done
	for tool in $(tools_with zstd); do
		refuses 'No space left' into_full_disk use "$tool" -z
	done
	(trap '' PIPE && qt-bb "$MINIOS/trace" 2>err) | head -n 1 >out
	said
}

@test "every tool: names in messages cannot act on the terminal" {
	for tool in $(tools); do
		refuses ': a\\x1b\[2J\\nb: No such file' "$tool" $'a\e[2J\nb'
	done
}

@test "every tool: its page has every option and column of --help, and no other option" {
	for tool in $(tools); do
		page=$TOP/man/$tool.1
		sed -n 's/^\.It Fl.* -\([a-z-]*\).*/\1/p' "$page" | sort |
			same_as <(long_options "$tool" | grep -vx 'help\|version' | sort)
		for column in $("$tool" --help | sed -n '/^columns/,/^example/s/^  [* ] \([a-z_]*\) .*/\1/p'); do
			grep -q "^\.It Cm $column\b" "$page" || { echo "$page lacks $column" && false; }
		done
	done
}

@test "every tool: bash completes its options" {
	for tool in $(tools); do
		complete_in_bash "$tool" -- | sed 's/^--//' | same_as <(long_options "$tool")
	done
	complete_in_bash qt-bb -sf time,cy | expect time,cycles
	complete_in_bash qt-bb --fields = +i | expect +insns +isa
	complete_in_bash v8log de | expect deopt
	mkdir root && touch rows
	complete_in_bash qt-sym -r ro | expect root
	complete_in_bash tally ro | sort | expect root rows
}

complete_in_bash() {
	bash -c 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); "_tracetab_${1//-/_}"
		printf "%s\n" "${COMPREPLY[@]}"' "$BUILD/completions/bash/$1" "$@"
}

@test "every tool: fish completes its options" {
	command -v fish >/dev/null || skip 'fish is not installed'
	complete_in_fish() {
		fish --no-config -c 'source $argv[1]; complete -C $argv[2]' "$BUILD/completions/fish/${1%% *}" "$1" | cut -f 1
	}
	for tool in $(tools); do
		complete_in_fish "$tool --" | sed 's/^--//' | sort | same_as <(long_options "$tool" | sort)
	done
	complete_in_fish 'qt-bb -f time,cy' | expect time,cycles
	complete_in_fish 'v8log deo' | expect deopt
}

@test "every tool: zsh completes options and columns, also when they are repeated" {
	command -v zsh >/dev/null || skip 'zsh is not installed'
	mkdir functions
	for tool in $(tools); do cp "$BUILD/completions/zsh/$tool" "functions/_$tool"; done
	complete_in_zsh() { timeout 30 zsh -f "$TOP/tests/helpers/complete.zsh" "$PWD/functions" "$1"; }
	for tool in $(tools); do
		[ "$(complete_in_zsh "$tool --vers")" = "$tool --version " ]
	done
	[ "$(complete_in_zsh 'v8log de')" = 'v8log deopt ' ]
	[[ $(complete_in_zsh 'qt-bb -f pid -f time,cy') == 'qt-bb -f pid -f time,cycles'* ]]
}

@test "make install and uninstall honour DESTDIR and PREFIX" {
	unset MAKEFLAGS
	make -s -C "$TOP" install BUILD="$BUILD" DESTDIR="$PWD/a b" PREFIX=/opt/t
	cd "a b/opt/t"
	for tool in $(tools); do
		"bin/$tool" --version
		ls share/{man/man1/"$tool".1,bash-completion/completions/"$tool",zsh/site-functions/_"$tool"}
		ls "share/fish/vendor_completions.d/$tool.fish"
	done
	ls share/man/man5/qtrace.5 share/man/man7/tracetab.7
	make -s -C "$TOP" uninstall DESTDIR="$BATS_TEST_TMPDIR/a b" PREFIX=/opt/t
	find . -type f | expect
}
