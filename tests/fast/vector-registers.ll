; A vector in a register keeps all its bits when it is pushed out, swapped, passed on the stack or wanted as bytes.

@pair = global <2 x i64> <i64 1, i64 4294967296>

define <2 x i64> @subtract(<2 x i64> %a, <2 x i64> %b) noinline {
  %difference = sub <2 x i64> %a, %b
  ret <2 x i64> %difference
}

define <2 x i64> @swap(<2 x i64> %a, <2 x i64> %b) noinline {
  %swapped = call <2 x i64> @subtract(<2 x i64> %b, <2 x i64> %a)
  ret <2 x i64> %swapped
}

define <2 x i64> @ninth_less_first(<2 x i64> %a, <2 x i64>, <2 x i64>, <2 x i64>, <2 x i64>, <2 x i64>, <2 x i64>,
                                   <2 x i64>, <2 x i64> %i) noinline {
  %difference = sub <2 x i64> %i, %a
  ret <2 x i64> %difference
}

; More are live than there are registers. It returns 32 times the pair.
define <2 x i64> @crowd() noinline {
  %v0 = load <2 x i64>, ptr @pair
  %v1 = load <2 x i64>, ptr @pair
  %v2 = load <2 x i64>, ptr @pair
  %v3 = load <2 x i64>, ptr @pair
  %v4 = load <2 x i64>, ptr @pair
  %v5 = load <2 x i64>, ptr @pair
  %v6 = load <2 x i64>, ptr @pair
  %v7 = load <2 x i64>, ptr @pair
  %v8 = load <2 x i64>, ptr @pair
  %v9 = load <2 x i64>, ptr @pair
  %v10 = load <2 x i64>, ptr @pair
  %v11 = load <2 x i64>, ptr @pair
  %v12 = load <2 x i64>, ptr @pair
  %v13 = load <2 x i64>, ptr @pair
  %v14 = load <2 x i64>, ptr @pair
  %v15 = load <2 x i64>, ptr @pair
  %v16 = load <2 x i64>, ptr @pair
  %v17 = load <2 x i64>, ptr @pair
  %v18 = load <2 x i64>, ptr @pair
  %v19 = load <2 x i64>, ptr @pair
  %v20 = load <2 x i64>, ptr @pair
  %v21 = load <2 x i64>, ptr @pair
  %v22 = load <2 x i64>, ptr @pair
  %v23 = load <2 x i64>, ptr @pair
  %v24 = load <2 x i64>, ptr @pair
  %v25 = load <2 x i64>, ptr @pair
  %v26 = load <2 x i64>, ptr @pair
  %v27 = load <2 x i64>, ptr @pair
  %v28 = load <2 x i64>, ptr @pair
  %v29 = load <2 x i64>, ptr @pair
  %v30 = load <2 x i64>, ptr @pair
  %v31 = load <2 x i64>, ptr @pair
  %s1 = add <2 x i64> %v0, %v1
  %s2 = add <2 x i64> %s1, %v2
  %s3 = add <2 x i64> %s2, %v3
  %s4 = add <2 x i64> %s3, %v4
  %s5 = add <2 x i64> %s4, %v5
  %s6 = add <2 x i64> %s5, %v6
  %s7 = add <2 x i64> %s6, %v7
  %s8 = add <2 x i64> %s7, %v8
  %s9 = add <2 x i64> %s8, %v9
  %s10 = add <2 x i64> %s9, %v10
  %s11 = add <2 x i64> %s10, %v11
  %s12 = add <2 x i64> %s11, %v12
  %s13 = add <2 x i64> %s12, %v13
  %s14 = add <2 x i64> %s13, %v14
  %s15 = add <2 x i64> %s14, %v15
  %s16 = add <2 x i64> %s15, %v16
  %s17 = add <2 x i64> %s16, %v17
  %s18 = add <2 x i64> %s17, %v18
  %s19 = add <2 x i64> %s18, %v19
  %s20 = add <2 x i64> %s19, %v20
  %s21 = add <2 x i64> %s20, %v21
  %s22 = add <2 x i64> %s21, %v22
  %s23 = add <2 x i64> %s22, %v23
  %s24 = add <2 x i64> %s23, %v24
  %s25 = add <2 x i64> %s24, %v25
  %s26 = add <2 x i64> %s25, %v26
  %s27 = add <2 x i64> %s26, %v27
  %s28 = add <2 x i64> %s27, %v28
  %s29 = add <2 x i64> %s28, %v29
  %s30 = add <2 x i64> %s29, %v30
  %s31 = add <2 x i64> %s30, %v31
  ret <2 x i64> %s31
}

define i32 @main(i32 %count) {
entry:
  %one = load <2 x i64>, ptr @pair
  %unused = load <2 x i64>, ptr @pair
  %two = add <2 x i64> %one, %one
  %many = call <2 x i64> @crowd()
  %thirty = call <2 x i64> @swap(<2 x i64> %two, <2 x i64> %many)
  %twenty.nine = call <2 x i64> @ninth_less_first(<2 x i64> %one, <2 x i64> %one, <2 x i64> %one, <2 x i64> %one,
      <2 x i64> %two, <2 x i64> %two, <2 x i64> %two, <2 x i64> %two, <2 x i64> %thirty)
  %words = bitcast <2 x i64> %twenty.nine to <4 x i32>
  %doubled = add <4 x i32> %words, %words
  %lane = extractelement <4 x i32> %words, i32 3
  %is.one = icmp eq i32 %count, 1
  %chosen = select i1 %is.one, <4 x i32> %doubled, <4 x i32> %words
  %changed = insertelement <4 x i32> %doubled, i32 %lane, i32 1
  %sum = add <4 x i32> %chosen, %changed
  br label %check
check:
  %merged = phi <4 x i32> [%sum, %entry]
  %frozen = freeze <4 x i32> %merged
  %bits = bitcast <4 x i32> %frozen to i128
  ; The lanes are 116, 29, 0 and 116.
  %wrong = icmp ne i128 %bits, u0x00000074000000000000001D00000074
  %status = zext i1 %wrong to i32
  ret i32 %status
}
