#!/usr/bin/env bats
# How qt-stack infers stacks, in cases that no sample has. helpers/story.awk explains the notation.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

# Write the story on standard input as the trace t.
tell() {
	local stream
	mkdir t
	awk -f "$TOP/tests/helpers/story.awk"
	for stream in static bb exc pid method; do encode <"t/$stream" >"t/qtrace.$stream"; done
}

has_its_stacks() {
	tell
	qt-stack -K map -a :ffff0000 -f stack t | same_as want
}

@test "stack rules: conditions, tail calls, long branches and recursion" {
	has_its_stacks <<-'END'
		main     blne  main
		main+4   blne  main
		f        bl    main;f
		f+64     bl    main;f
		f        nop   main;f;f
		f+8      ret   main;f;f
		f+68     b     main;f
		g        jump  main;g
		h        jump  main;h
		h+32     ret   main;h
		main+8   nop   main
	END
}

@test "stack rules: mov lr, pc, also when a page boundary or a fault parts it from its jump" {
	has_its_stacks <<-'END'
		main     link,b     main
		f        link,jump  main;f
		g        link       main;f;g
		g+4      jump       main;f;g
		h        link,jump  main;f;g;h
		abort h+4
		kfault   jump       main;f;g;h;kfault
		h+4      jump       main;f;g;h
		leaf     ret        main;f;g;h;leaf
		h+8      ret        main;f;g;h
		g+8      ret        main;f;g
	END
}

@test "stack rules: a jump into the middle of a function keeps the root, and a return on another stack does not" {
	has_its_stacks <<-'END'
		other    bl    other
		main     bl    other;main
		f        jump  other;main;f
		helper+8 ret   other;main;helper
		f+16     ret   other;main;f
		main+4   ret   other;main
		other+4  b     other
		main     bl    main
		yield    ret   main;yield
		other+4  nop   other
	END
}

@test "stack rules: an interrupt comes after a branch, and a fault in place of it" {
	has_its_stacks <<-'END'
		main     bl    main
		irq f
		kirq     jump  main;f;kirq
		f        bl    main;f
		f        nop   main;f;f
		f+4      ret   main;f;f
		abort f+4
		kfault   jump  main;f;f;kfault
		f+4      ret   main;f;f
		irq f+4
		kirq     jump  main;f;kirq
		f+4      ret   main;f
	END
}

@test "stack rules: exceptions in the kernel, and the fixup of a bad access" {
	has_its_stacks <<-'END'
		main      swi   main
		swi main+4
		kread     bl    main;kread
		kcopy     nop   main;kread;kcopy
		irq kcopy+4
		kirq      bl    main;kread;kcopy;kirq
		irq ksoft
		kirq+64   jump  main;kread;kcopy;kirq;ksoft;kirq
		ksoft     ret   main;kread;kcopy;kirq;ksoft
		kirq+4    jump  main;kread;kcopy;kirq
		kcopy+4   nop   main;kread;kcopy
		abort kcopy+4
		kfault    jump  main;kread;kcopy;kfault
		kfixup    b     main;kread;kcopy;kfixup
		kcopy+32  nop   main;kread;kcopy
		abort kcopy+32
		kfault    jump  main;kread;kcopy;kfault
		kfixup+8  ret   main;kread;kcopy;kfixup
		kread+4   jump  main;kread
		main+4    nop   main
	END
}

@test "stack rules: signals, one inside or right after another, and siglongjmp" {
	has_its_stacks <<-'END'
		main       bl    main
		f          nop   main;f
		irq f+4
		kirq       jump  main;f;kirq
		on_a       nop   main;f;on_a
		irq on_a+4
		kirq       jump  main;f;on_a;kirq
		on_b       ret   main;f;on_a;on_b
		restorer   swi   main;f;on_a;restorer
		swi restorer+4
		kreturn    jump  main;f;on_a;restorer;kreturn
		on_a+4     ret   main;f;on_a
		restorer   swi   main;f;restorer
		swi restorer+4
		kreturn    jump  main;f;restorer;kreturn
		on_b+0     bl    main;f;on_b
		siglongjmp ret   main;f;on_b;siglongjmp
		main+32    swi   main
		swi main+36
		kread      jump  main;kread
		main+32    swi   main
	END
}

@test "stack rules: fork, vfork and clone, from inside the scheduler" {
	has_its_stacks <<-'END'
		main       bl    main
		spawn      swi   main;spawn
		swi spawn+4
		kfork      b     main;spawn;kfork
		event 1 7 7
		event 2 8 8
		event 2 0 9
		event 3 7
		ksched+8   bl    main;spawn;ksched
		kswitch    jump  main;spawn;ksched;kswitch
		kborn      jump  main;spawn;kborn
		spawn+4    ret   main;spawn
		event 3 8
		kborn      jump  main;spawn;kborn
		event 3 9
		kborn      jump  spawn;kborn
		spawn+4    bl    spawn
		worker     nop   spawn;worker
	END
}

@test "stack rules: a pause in the tracing forgets the threads that ran in it" {
	has_its_stacks <<-'END'
		main     bl    main
		f        nop   main;f
		event 3 1
		one      bl    one
		g        nop   one;g
		event 3 2
		two      bl    two
		h        nop   two;h
		pause
		event 3 1
		g+4      nop   g
		event 3 2
		h+4      nop   h
		event 3 0
		f+4      nop   main;f
	END
}

@test "stack rules: a method outlives the helper that entered it, and stays under a tail call" {
	has_its_stacks <<-'END'
		interp     bl   interp
		trace      nop  interp;trace
		method +64 0
		trace+4    ret  interp;trace;?
		interp+4   b    interp;?
		memcpy     b    interp;?;memcpy
		interp+8   bl   interp;?
		trace      nop  interp;?;trace
		method +0 1
		trace+4    ret  interp;trace
	END
}

@test "stack rules: more stacks than are remembered at once" {
	awk 'function call(name, stack, depth) {
			print name, depth < 16 ? "bl" : "nop,nop,nop,ret", stack
			if (depth == 16) return
			call("a", stack ";a", depth + 1)
			print name "+4 bl", stack
			call("b", stack ";b", depth + 1)
			print name "+8 ret", stack
		}
		BEGIN { call("main", "main", 0) }' | has_its_stacks
	qt-stack -K map --events -s -f event,symbol t | sort |
		expect 'enter a 65535' 'enter b 65535' 'enter main 1' 'exit a 65535' 'exit b 65535' 'exit main 1'
}

@test "stack rules: half a million frames" {
	printf '%s\n' 'f bl' 'f+4 ret' | tell
	echo +1 1 499999 1  +1 500000 499999 1  -2 500000 0 z3 | encode >t/qtrace.bb
	qt-stack -K map --events -f time,event,depth t | sed -n '500000,500001p; $p' |
		expect '500000 enter 499999' '500002 exit 499999' '1000001 exit 0'
}
