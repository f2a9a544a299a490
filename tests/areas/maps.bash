# The sample maps, mapsym and mapsize.
# shellcheck disable=SC2154 # the variables come from bats and common.bash

unpack_maps() {
	export MAPS=$BATS_SUITE_TMPDIR/maps
	zstd -dc "$DATA/maps.tar.zst" | tar -x -C "$BATS_SUITE_TMPDIR"
}

stage_maps() {
	ln -s "$MAPS/own/lldlink-x64.map" app.map
	ln -s "$MAPS/own/gnuld-thumb.map" firmware.map
	ln -s "$MAPS/own/gnuld-thumb.elf" .
	ln -s "$MAPS/own/gnuld-x64.map" old.map
	ln -s "$MAPS/own/gold-x64.map" new.map
	ln -s "$MAPS/elf/full.so" libapp.so
	echo 'HardFault: pc=0x08000708 lr=0x080003a5' >fault.log
}

use_mapsym() { mapsym "$@" -l "$MAPS/own/gnuld-x64.map"; }
use_mapsize() { mapsize "$@" "$MAPS/own/gnuld-x64.map"; }
