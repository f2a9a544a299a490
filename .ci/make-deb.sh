#!/bin/sh
# Make a Debian package of what "make deb" has installed. Arguments: the build folder, the version.
set -eu

version=$2
licence=$PWD/LICENSE
cd "$1/deb"
root=debian/tracetab
architecture=$(dpkg --print-architecture)

# Debian's zsh looks here for the completions of packages.
mv $root/usr/share/zsh/site-functions $root/usr/share/zsh/vendor-completions
install -D -m 644 "$licence" $root/usr/share/doc/tracetab/copyright
# QEMU is under another licence, so a package does not carry the one that "make deps" built.
rm -f $root/usr/lib/tracetab/qemu-*
gzip -9n $root/usr/share/man/*/*
strip --strip-unneeded $root/usr/bin/* $root/usr/lib/tracetab/*

# dpkg-shlibdeps wants a source package around it. QEMU supplies what the plugin lacks.
echo 'Source: tracetab' >debian/control
mkdir -m 755 $root/DEBIAN
depends=$(dpkg-shlibdeps -O $root/usr/bin/* | sed 's/^shlibs:Depends=//')

cat >$root/DEBIAN/control <<EOF
Package: tracetab
Version: $version
Architecture: $architecture
Maintainer: The tracetab project
Installed-Size: $(du -sk $root/usr | cut -f 1)
Depends: $depends
Recommends: qemu-user, zstd
Suggests: parallel
Section: devel
Priority: optional
Description: filters that turn traces, logs, counters and heap dumps into rows
 Small Unix tools that decode emulator traces, linker maps, V8 logs,
 shared-memory counters and heap dumps into tab-separated rows.
 qt-record needs a QEMU that takes plugins, which qemu-user does only up to
 version 9.0. qt-record(1) tells how to get one.
EOF
dpkg-deb --root-owner-group --build $root "../tracetab_${version}_$architecture.deb"
