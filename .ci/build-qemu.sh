#!/bin/sh
# Where the system's QEMU takes no plugins, build one that does from Debian's source package.
# Arguments: the folder for the emulators, and the processors.
set -eu

destination=$1
shift
targets=
for processor; do
	system=$(command -v "qemu-$processor") || continue
	if [ ! -x "$destination/qemu-$processor" ] && ! grep -q qemu_plugin_tb_n_insns "$system"; then
		targets=${targets:+$targets,}$processor-linux-user
	fi
done
[ -n "$targets" ] && command -v apt-get >/dev/null || exit 0

echo "This QEMU takes no plugins. Building one that does, for $targets"
"$(dirname "$0")/install-packages.sh" dpkg-dev xz-utils meson ninja-build python3-venv libglib2.0-dev flex bison
mkdir -p "$destination"
destination=$(cd "$destination" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# apt gets sources and lists of its own, so that the system's stay as they are.
mkdir -p parts lists/partial cache
for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.list /etc/apt/sources.list.d/*.sources; do
	[ ! -f "$file" ] || sed '/^deb-src /d; s/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$file" >"parts/${file##*/}"
done
own_apt() {
	apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/parts" \
		-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" "$@"
}
# Some sources have no source packages.
own_apt update 2>/dev/null || true
own_apt source --only-source qemu >/dev/null

# With these two functions the plugin finds a faulting instruction at no cost, and numbers all signals.
exports=-Wl,--export-dynamic-symbol=cpu_unwind_state_data,--export-dynamic-symbol=host_to_target_signal
source=$(echo "$work"/qemu-*/)
mkdir objects
cd objects
if ! {
	"$source/configure" --target-list="$targets" --enable-plugins --without-default-features \
		--disable-docs --disable-tools --disable-install-blobs --disable-werror --disable-debug-info \
		--extra-ldflags="$exports" &&
		echo "$targets" | tr , '\n' | sed 's/^/qemu-/; s/-linux-user$//' | xargs ninja -j "${QEMU_JOBS:-$(nproc)}"
} >log 2>&1; then
	tail -n 40 log >&2
	exit 1
fi
for processor; do
	[ ! -f "qemu-$processor" ] || install -s "qemu-$processor" "$destination"
done
