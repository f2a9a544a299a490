#!/bin/sh
# Install those of the given Debian packages that are missing. Elsewhere, name them.
set -eu

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
	echo "This is not Debian. Install your system's equivalents of: $*"
	exit 0
fi

missing=
for package; do
	case $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) in
	installed* | *" installed"*) ;;
	*) missing="$missing $package" ;;
	esac
done
[ -n "$missing" ] || exit 0

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing:$missing"
# One source that cannot be reached need not stop the others from serving.
as_root apt-get update -qq || true
# shellcheck disable=SC2086 # one word for each package
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
