#!/usr/bin/env bats
# counters on processes: real JVMs, with jstat as the oracle, and holders of sample files.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/counters.bash
source "$BATS_TEST_DIRNAME/helpers/counters.bash"

JAVA=(java -Xmx64m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "$TOP/tests/helpers/Churn.java")

# Run a command that starts a JVM, which lasts until descriptor 7 is closed.
start_jvm() {
	command -v jstat >/dev/null || skip 'no JDK is installed'
	java --version >/dev/null 2>&1 || skip 'this JDK is too old to run a source file'
	mkfifo input
	exec 7<>input
	start "$@" <input >jvm.out 7>&-
	jvm=$pid
}

# A process that only has files open, by the redirections of the call.
start_holder() {
	start sleep 1000
	holder=$pid
	eventually grep -qx sleep "/proc/$holder/comm"
}

@test "counters: a live JVM reads as jstat reads it, and its exit ends the sampling" {
	start_jvm "${JAVA[@]}"
	start counters -i 1000 -e '*.applicationTime' -f delta "$jvm" >from-birth 7>&-
	first=$pid
	eventually grep -q ready jvm.out
	stop_process "$jvm"

	jstat -J-XX:TieredStopAtLevel=1 -J-Djstat.showUnsupported=true -snap "$jvm" |
		grep -E '^[^=]*=-?[0-9]+$' | grep -v '^sun\.perfdata\.' | tr '=' '\t' | sort >want
	[ "$(wc -l <want)" -gt 100 ]
	counters "$jvm" | tsv_awk '$3 != "string" { print $1, $2 }' | sort | same_as want
	path=/tmp/hsperfdata_$(id -un)/$jvm
	counters -l "$jvm" | expect "$jvm java hsperfdata $path"

	kill -CONT "$jvm"
	ln -s "$path" link
	start_sampling -i 1000 -e '*.hrt.frequency' -f delta link 7>&-
	exec 7>&-
	ends_with 0
	expect - 0 <out
	wait "$first"
	[ -s from-birth ]
}

@test "counters: a JVM in a container, also after its file is unlinked" {
	unshare -pfm --mount-proc mount -t tmpfs none /tmp 2>/dev/null || skip 'namespaces are not allowed'
	# shellcheck disable=SC2016 # the inner shell expands it
	start_jvm unshare -pfm --mount-proc --kill-child sh -c \
		'exec 4<"$0" && mount -t tmpfs none /tmp && cat <&4 >/tmp/Churn.java && exec "$@" /tmp/Churn.java' \
		"${JAVA[-1]}" "${JAVA[@]:0:4}"
	eventually grep -q ready jvm.out
	read -r inner <"/proc/$jvm/task/$jvm/children" || true
	counters -e '*.javaCommand' -f value "$inner" | grep -q /tmp/Churn.java
	if grep -q ' /tmp/hsperfdata_' "/proc/$inner/maps"; then
		counters -l -f source "$inner" | expect "/proc/$inner/root/tmp/hsperfdata_$(id -un)/1"
	else
		# Seen from a chroot, the map has paths outside it, and the file is reached another way.
		[ "$(counters -l -f source "$inner")" -ef "/proc/$inner/root/tmp/hsperfdata_$(id -un)/1" ]
	fi

	rm "/proc/$inner/root/tmp/hsperfdata_$(id -un)/1"
	ls -L "/proc/$inner/map_files/" >/dev/null 2>&1 || skip 'map_files is not allowed'
	counters -e '*.javaCommand' -f value "$inner" | grep -q /tmp/Churn.java
}

@test "counters: a file that is unlinked and only held open, up to its holder's exit" {
	edited "$D8"
	start_holder 5<>f
	ln f link && rm f
	counters "$holder" | same_as <(counters "$D8")
	start_sampling -i 1000 -e '*.CodeStubs' -f value,delta,source "$holder"
	poke link $((16 + 76)) "$(le32 200)"
	rm link
	counters -l "$holder" | expect "$holder sleep v8 /proc/$holder/fd/5"
	kill "$holder"
	ends_with 0
	expect "119 - $holder" "200 81 $holder" <out
}

@test "counters: a browser's own file is read without its children's segments" {
	cp "$COUNTERS/pma/browser.pma" . && cp "$PMA" segment
	start_holder 5<>segment 6<>browser.pma 7<"$JVM"
	counters "$holder" | same_as <(counters browser.pma)
	counters -l -f type "$holder" | expect pma pma hsperfdata
	counters -l -f file "$holder" | sed -n 1p | expect "$(realpath segment)"

	start_holder 5<"$COUNTERS/pma/fieldtrial.pma"
	exits 0 counters "$holder"
	said 'only files without counters'
}

@test "counters: pids without counters" {
	start_holder
	refuses "$holder: the process has no counter file" counters "$holder"
	cp "$D8" "$holder"
	counters "$holder" | same_as <(counters "$D8")
	refuses 'no such process' counters 2147483647
	refuses 'only pids' counters -l "$D8"
}

@test "counters: a file that only has the pid's name is not the process's" {
	unshare -rpfm --mount-proc mount -t tmpfs none /tmp 2>/dev/null || skip 'namespaces are not allowed'
	refuses '1: the process has no counter file' unshare -rpfm --mount-proc bash -ec '
		mount -t tmpfs none /tmp && mkdir /tmp/hsperfdata_u && cat <&5 >/tmp/hsperfdata_u/1
		exec 5<&-
		/dev/fd/4 1 || exit' 4<"$BUILD/bin/counters" 5<"$JVM"
}

@test "counters: -l and a killed JVM's file, on a machine of their own" {
	alone() { unshare -rpfm --mount-proc "$@"; }
	alone mount -t tmpfs none /tmp 2>/dev/null || skip 'namespaces are not allowed'
	# The new /tmp may hide the tool and the samples, so they come as descriptors.
	exits 0 alone bash -ec '
		mount -t tmpfs none /tmp && mount -t tmpfs none /dev/shm && mkdir /tmp/hsperfdata_u
		cat <&5 >/tmp/hsperfdata_u/999 && cat <&6 >/dev/shm/table && cp /dev/shm/table /tmp/held
		exec 5<&- 6<>/tmp/held
		/dev/fd/4 -l 6<&-
		cd /tmp/hsperfdata_u && /dev/fd/4 -i 1000 -e "*.hrt.frequency" -f value 999' \
		4<"$BUILD/bin/counters" 5<"$JVM" 6<"$TABLE"
	expect '1 bash statstable /tmp/held' '- - hsperfdata /tmp/hsperfdata_u/999' \
		'- - statstable /dev/shm/table' 1000000000 <out
	said 'JVM 999 is gone'
}
