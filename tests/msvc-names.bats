#!/usr/bin/env bats
# Most names are clang's, for small C++ programs, with the names that llvm-undname 14 prints. The
# rest are put together from the grammar.
# shellcheck disable=SC2016 # decorated names are full of dollar signs
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

# Each line of standard input is a name, a space, and what the name must give.
gives() {
	cat >pairs
	cut -d ' ' -f 1 pairs | undecorate | same_as <(cut -d ' ' -f 2- pairs)
}

# Each line of standard input must come back as it is.
is_left() {
	cat >names
	undecorate "$@" <names >out
	cmp names out
}

repeat() {
	awk -v text="$1" -v count="$2" 'BEGIN { while (count-- > 0) printf "%s", text }'
}

# A variable template whose argument is a pointer to a pointer to ... an int.
deep_name() {
	echo "??\$x@$(repeat PA "$1")H@@3HA"
}

# Each level is a template of the level below and three references to it.
swelling_name() {
	echo "??\$x@$(repeat 'U?$t@' "$1")Uu@@$(repeat 'U1@U1@U1@@@' "$1")@@3HA"
}

@test "msvc: types as template arguments" {
	gives <<-'END'
		??$t@$$V@@YAXXZ t<>
		??$t@H_Q_S_U_WO$$TW4E@n@@TU@2@@@YAXXZ t<int, char8_t, char16_t, char32_t, wchar_t, long double, std::nullptr_t, enum n::E, union n::U>
		??$t@$$CBHQECHPEIAHPEFAHPECREBQEAH$$QEAHAEBUS@n@@@@YAXXZ t<int const, int volatile *const, int *__restrict, int __unaligned *, int *const *volatile *, int &&, struct n::S const &>
		??$t@$$BY0A@H$$BY112H$$BY01$$CBHPEAY03HAEAY03$$CBHAEAY01QEAH$$BY01P6AXH@ZPEAY01PEAY02H@@YAXXZ t<int[], int[2][3], int const[2], int (*)[4], int const (&)[4], int *const (&)[2], void (__cdecl *[2])(int), int (*(*)[2])[3]>
		??$t@$$A6AXXZ$$A6AHUS@n@@0ZZ$$A6AXZZP6APAHPAU12@1@ZA6AXX_EP6AP6AHJ@ZD@Z$$A8@@GBAXXZQ6AXXZ@@YAXXZ t<void __cdecl(void), int __cdecl(struct n::S, struct n::S, ...), void __cdecl(...), int * (__cdecl *)(struct n::S *, struct n::S *), void (__cdecl &)(void) noexcept, int (__cdecl * (__cdecl *)(char))(long), void __cdecl(void) const &, void (__cdecl *const)(void)>
		??$t@P6GXXZP6IXH@ZP6QXXZ@@YAXXZ t<void (__stdcall *)(void), void (__fastcall *)(int), void (__vectorcall *)(void)>
		??$t@PEQS@n@@HQER12@HP812@EBAHH@ZP812@EHCAXXZPEQ12@Y01HPER12@QEAHP812@EGBAXX_E@@YAXXZ t<int n::S::*, int const n::S::*const, int (__cdecl n::S::*)(int) const, void (__cdecl n::S::*)(void) volatile &&, int (n::S::*)[2], int *const n::S::*, void (__cdecl n::S::*)(void) const noexcept &>
		??$t@U?$B@H@@U?$B@U?$B@H@@@@U1@@@YAXXZ t<struct B<int>, struct B<struct B<int>>, struct B<int>>
		??$t@UA@?A0x8D199B7D@@U?$B@UA@?A0x8D199B7D@@@@@@YAXXZ t<struct `anonymous namespace'::A, struct B<struct `anonymous namespace'::A>>
		??$tt@$$YAl@@@@YAXXZ tt<Al>
	END
}

@test "msvc: values as template arguments" {
	gives <<-'END'
		??$v@$00$0?0$0A@$0GB@$00$0PPPPPPPP@$0?HPPPPPPPPPPPPPPP@$0A@@@YAXXZ v<1, -1, 0, 97, 1, 4294967295, -9223372036854775807, 0>
		??$v@$07$1?f@S@n@@QEBAHH@Z$1??_923@$BA@AA@@YAXXZ v<8, &public: int __cdecl n::S::f(int) const, &[thunk]: __cdecl n::S::`vcall'{0, {flat}}>
		??$v@$1??$tf@US@n@@@@YAHUS@n@@PAU12@1@Z$1?obj@2@3U12@A$1?dyn@2@3HA@@YAXXZ v<&int __cdecl tf<struct n::S>(struct n::S, struct n::S *, struct n::S *), &struct n::S n::obj, &int n::dyn>
		??$v@$1?gi@@3HA$1?gc@@3HB$1?gp@@3QEBDEB$1?ga@@3PAY03HA$1?gm@@3PEQS@n@@HEQ67@$1?gf@@3P6AXH@ZEA$1?g@@YAHXZ$1?gca@@3QBHB@@YAXXZ v<&int gi, &int const gc, &char const *const gp, &int (*ga)[4], &int n::S::*gm, &void (__cdecl *gf)(int), &int __cdecl g(void), &int const *const gca>
		??$rf@$E?gi@@3HA@@YAXXZ rf<int gi>
		??$mf@$H??_9M@@$BA@AABA@@@YAXXZ mf<{[thunk]: __cdecl M::`vcall'{0, {flat}}, 16}>
		??$vf@$I?q@V@@QAEXXZA@A@@@YAXXZ vf<{public: void __thiscall V::q(void), 0, 0}>
		??$vd@$F3A@@@YAXXZ vd<{4, 0}>
		??$v@$MH0?0$MD0GB@$M$$T0A@@@YAXXZ v<-1, 97, 0>
		??$v@$G7?0A@$J?f@S@@QAEXXZ7A@3@@YAXXZ v<{8, -1, 0}, {public: void __thiscall S::f(void), 8, 0, 4}>
		??$v@H$S$$V$$$V$$ZD@@YAXXZ v<int, char>
	END
}

@test "msvc: local scopes hold whole signatures" {
	gives <<-'END'
		?$TSS0@?1???BS@n@@QEGBAPEBDXZ@4HA `public: char const * __cdecl n::S::operator char const *(void) const &'::`2'::$TSS0
		?a@?1??ec@@9@4HA `extern "C" ec'::`2'::a
		?a@?1??rp@@YAPAY02HHZZ@4HA `int (* __cdecl rp(int, ...))[3]'::`2'::a
		?k@?1??an@?A0x8D199B7D@@YAHUA@?A0x8D199B7D@@@Z@4HA `int __cdecl `anonymous namespace'::an(struct `anonymous namespace'::A)'::`2'::k
		?q@?1???$?RHDN@<lambda_1>@?0??f@L@?1??il@@YAHXZ@SAHXZ@QBE?A?<decltype-auto>@@HDN@Z@4HA `public: <decltype-auto> __thiscall `public: static int __cdecl `int __cdecl il(void)'::`2'::L::f(void)'::`1'::<lambda_1>::operator()<int, char, double>(int, char, double) const'::`2'::q
		?z@?1??r@S@n@@QEHAAXXZ@4HA `public: void __cdecl n::S::r(void) &&'::`2'::z
		?x@?1??w@V@@$4PPPPPPPM@A@AEXXZ@4HA `[thunk]: public: virtual void __thiscall V::w`vtordisp{-4, 0}'(void)'::`2'::x
		?x@?1??w@V@@$R4BA@7PPPPPPPM@3AEXXZ@4HA `[thunk]: public: virtual void __thiscall V::w`vtordispex{16, 8, -4, 4}'(void)'::`2'::x
		?x@?1??w@M@@W7AEXXZ@4HA `[thunk]: public: virtual void __thiscall M::w`adjustor{8}'(void)'::`2'::x
		?x@?@??f@@$$J0YAHXZ@4HA `extern "C" int __cdecl f(void)'::`0'::x
	END
}

@test "msvc: operators, and what the compiler makes" {
	gives <<-'END'
		??$?0N@?$B@H@@QEAA@N@Z B<int>::B<int><double>
		??1?$B@H@@QEAA@XZ B<int>::~B<int>
		??$?BD@?$B@H@@QEAAPEADXZ B<int>::operator<char> char *
		??BS@n@@QGBEPBDXZ n::S::operator char const *
		??_US@n@@SAPAXI@Z n::S::operator new[]
		??__LS@n@@QEAAXXZ n::S::operator co_await
		??__MS@n@@QEAA_NAEAU01@@Z n::S::operator<=>
		??__K_k@@YAH_K@Z operator ""_k
		??_EM@@W7AEPAXI@Z M::`vector deleting dtor'
		??_8V@@7B@ V::`vbtable'
		??_7M@@6BS@n@@@ M::`vftable'
		??_9M@@$BBA@AA M::`vcall'{16, {flat}}
		??_R0?AUS@n@@@8 `RTTI Type Descriptor'
		??_R17?0A@EA@S@n@@8 n::S::`RTTI Base Class Descriptor at (8, -1, 0, 64)'
		??__Edyn@n@@YAXXZ `dynamic initializer for 'n::dyn''
		??__E?$tv@H@@YAXXZ `dynamic initializer for 'tv<int>''
		??__F?s@?$B@H@@2HA@@YAXXZ `dynamic atexit destructor for `public: static int B<int>::s''
		??__J?1??il@@YAHXZ@51 `int __cdecl il(void)'::`2'::`local static thread guard'{2}
		??_C@_02PCEFGMJL@hi?$AA@ `string'
		?x@?1???@0123456789abcdef0123456789abcdef@@4HA `??@0123456789abcdef0123456789abcdef@'::`2'::x
	END
}

@test "msvc: references to an anonymous namespace, and those of old compilers" {
	gives <<-'END'
		??$t@UA@?A0x1f@@UB@2@@@YAXXZ t<struct `anonymous namespace'::A, struct `anonymous namespace'::B>
		??$t@UA@?A0x1f@@UB@?A0x2e@n@@UC@5@@@YAXXZ t<struct `anonymous namespace'::A, struct n::`anonymous namespace'::B, struct n::C>
		??$t@UA@?A0xC8BAACC8@@UC@n@@UD@3@@@YAXXZ t<struct `anonymous namespace'::A, struct n::C, struct n::D>
		??$t@UA@?A0x12345678@@UC@n@@UD@3@@@YAXXZ ??$t@UA@?A0x12345678@@UC@n@@UD@3@@@YAXXZ
		??$f@H@n@@YA?AU?$B@H@1@ABU21@@Z n::f<int>
	END
}

@test "msvc: C decorations, and the underscore that only x86 adds" {
	for machine in x86 x64; do
		rows '_f@8' '@f@12' 'f@@16' '_f@@8' '__f@0' | undecorate "$machine" | expect f f f _f _f
	done
	rows _f __f f _ __imp__f __imp_f '__ehhandler$_f' | tee in | undecorate x86 |
		expect f _f f _ __imp_f __imp_f '__ehhandler$f'
	is_left <in
}

@test "msvc: a name inside another" {
	gives <<-'END'
		__imp_?f@@YAXXZ __imp_f
		__imp__f@8 __imp_f
		__imp_@f@8 __imp_f
		__catch$?f@@YAXXZ$0 __catch$f$0
		__catch$_f@8$0 __catch$f$0
		__ehhandler$?f@n@@YAXXZ __ehhandler$n::f
		__unwindfunclet$??1S@@QAE@XZ$12 __unwindfunclet$S::~S$12
		$unwind$?f@@YAXXZ $unwind$f
		$pdata$1$?f@@YAXXZ $pdata$1$f
		$chain$0$f@@16 $chain$0$f
	END
}

@test "msvc: constants, foreign names and damaged names are left alone" {
	is_left x86 <<-'END'
		__real@3ff0000000000000
		__real@40000000
		__xmm@00000000000000000000000000000000
		@feat.00
		_ZN1a1bEv@@V1
		__unwind$1234
		f@8
		_@8
		??@0123456789abcdef0123456789abcdef@
		__imp_?f@@YA
		?f@@YAXXZjunk
		?f@5@YAXXZ
		?f@@YAX0@Z
		??0@QAE@XZ
		??BS@@3HA
		??$v@$0BAAAAAAAAAAAAAAAA@@@YAXXZ
	END
	printf '\n?f@@YA\0XZ\n??\377@@YAXXZ\n' | is_left
}

@test "msvc: depth and size have limits" {
	deep_name 500 | undecorate | same_as <(echo "x<int $(repeat '*' 500)>")
	swelling_name 7 | undecorate | grep -o 'struct u' | wc -l | expect $((4 ** 7))
	deep_name 100000 | is_left
	swelling_name 40 | is_left
	echo "?$(repeat '?$' 100000)" | is_left
	echo "$(repeat '?x@?1?' 100000)?f@@9" | is_left
	echo "?$(repeat 'n@' 100000)@3HA" | is_left
	echo '?x@@3PAYPPPPPPPPPPPPPPP@HA' | is_left
}

@test "msvc: a name that is cut short anywhere is left alone" {
	awk '{ for (i = 1; i < length($0); i++) print substr($0, 1, i) }' <<-'END' | is_left
		?q@?1???$?RHDN@<lambda_1>@?0??f@L@?1??il@@YAHXZ@SAHXZ@QBE?A?<decltype-auto>@@HDN@Z@4HA
		??$t@PEQS@n@@HQER12@HP812@EBAHH@ZP812@EHCAXXZPEQ12@Y01HPER12@QEAHP812@EGBAXX_E@@YAXXZ
		??$t@$$A6AXXZ$$A6AHUS@n@@0ZZ$$A6AXZZP6APAHPAU12@1@ZA6AXX_EP6AP6AHJ@ZD@Z$$A8@@GBAXXZQ6AXXZ@@YAXXZ
		??$t@$$BY0A@H$$BY112H$$BY01$$CBHPAY03HAAY03$$CBHAAY01QAH$$BY01P6AXH@ZPAY01PAY02H@@YAXXZ
		??$v@$1?gi@@3HA$1?gc@@3HB$1?gp@@3QBDB$1?ga@@3PAY03HA$1?gm@@3PQS@n@@HQ67@$1?gf@@3P6AXH@ZA$1?g@@YAHXZ$1?gca@@3QBHB@@YAXXZ
		??$mf@$H??_9M@@$BA@AABA@@@YAXXZ
		??__E?s@?$B@US@n@@@@2HA@@YAXXZ
		??_EV@@$4PPPPPPPM@A@AEPAXI@Z
	END
}
