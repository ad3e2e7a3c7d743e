; RUN: opt -S -passes=instcombine -verify-each

; CHECK: @rules_commute
; CHECK-NEXT: ret <2 x i32> %x
define <2 x i32> @rules_commute(<2 x i32> %x, <2 x i32> %y) {
  %sum = add <2 x i32> %y, %x
  %result = sub <2 x i32> %sum, %y
  ret <2 x i32> %result
}

; CHECK: @flags_need_every_term
; CHECK-NEXT: = add nuw i32 %x, 3
define i32 @flags_need_every_term(i32 %x) {
  %first = add nuw i32 1, %x
  %result = add nuw nsw i32 %first, 2
  ret i32 %result
}

; CHECK: @no_minimum_of_pointers
; CHECK: select
define ptr @no_minimum_of_pointers(ptr %p, ptr %q) {
  %less = icmp ult ptr %p, %q
  %result = select i1 %less, ptr %p, ptr %q
  ret ptr %result
}

; CHECK: @unpacked
; CHECK-NEXT: = sub i32 %high, %low
define i32 @unpacked(i32 %low, i32 %high) {
  %wide_low = zext i32 %low to i64
  %wide_high = zext i32 %high to i64
  %shifted = shl i64 %wide_high, 32
  %pair = or i64 %shifted, %wide_low
  %top = lshr i64 %pair, 32
  %second = trunc i64 %top to i32
  %first = trunc i64 %pair to i32
  %result = sub i32 %second, %first
  ret i32 %result
}

; CHECK: @repacked
; CHECK-NEXT: ret i64 %pair
define i64 @repacked(i64 %pair) {
  %low = trunc i64 %pair to i32
  %top = lshr i64 %pair, 32
  %high = trunc i64 %top to i32
  %wide_low = zext i32 %low to i64
  %wide_high = zext i32 %high to i64
  %shifted = shl i64 %wide_high, 32
  %result = or i64 %shifted, %wide_low
  ret i64 %result
}

; CHECK: @narrowed
; CHECK-NEXT: = mul i8 %x, %y
; CHECK-NEXT: = add i8
; CHECK-NEXT: ret
define i8 @narrowed(i8 %x, i8 %y) {
  %wide_x = zext i8 %x to i32
  %wide_y = sext i8 %y to i32
  %product = mul i32 %wide_x, %wide_y
  %sum = add i32 %product, 7
  %result = trunc i32 %sum to i8
  ret i8 %result
}

; CHECK: @big_endian
; CHECK-NEXT: = load i16, ptr %p, align 1
; CHECK-NEXT: @llvm.bswap.i16
define i16 @big_endian(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 1
  %high = load i8, ptr %p
  %low = load i8, ptr %next
  %wide_high = zext i8 %high to i16
  %wide_low = zext i8 %low to i16
  %shifted = shl i16 %wide_high, 8
  %result = or i16 %shifted, %wide_low
  ret i16 %result
}

; CHECK: @store_between_bytes
; CHECK-NOT: load i16
define i16 @store_between_bytes(ptr %p, ptr %q) {
  %next = getelementptr i8, ptr %p, i64 1
  %low = load i8, ptr %p
  store i8 0, ptr %q
  %high = load i8, ptr %next
  %wide_high = zext i8 %high to i16
  %wide_low = zext i8 %low to i16
  %shifted = shl i16 %wide_high, 8
  %result = or i16 %shifted, %wide_low
  ret i16 %result
}

; CHECK: @range_check
; CHECK-NEXT: = add i8 %c, -48
; CHECK-NEXT: = icmp ult i8 {{.*}}, 10
; CHECK-NEXT: ret
define i1 @range_check(i8 %c) {
  %above = icmp sge i8 %c, 48
  %below = icmp sle i8 %c, 57
  %result = select i1 %above, i1 %below, i1 false
  ret i1 %result
}

; CHECK: @guarded_poison
; CHECK-NEXT: select i1 %guard, i1 %risky, i1 false
define i1 @guarded_poison(i1 %guard, i1 %risky) {
  %result = select i1 %guard, i1 %risky, i1 false
  ret i1 %result
}

; CHECK: @stated_range
; CHECK-NEXT: ret i1 false
define i1 @stated_range(ptr %p) {
  %tag = load i8, ptr %p, !range !{i8 0, i8 3}
  %result = icmp eq i8 %tag, 3
  ret i1 %result
}

; CHECK: @three_way
; CHECK-NEXT: = icmp ule i32 %x, %y
define i1 @three_way(i32 %x, i32 %y) {
  %order = call i8 @llvm.ucmp.i8.i32(i32 %x, i32 %y)
  %result = icmp ne i8 %order, 1
  ret i1 %result
}

; CHECK: @cannot_overflow
; CHECK-NEXT: ret i1 false
define i1 @cannot_overflow(i8 %x) {
  %wide = zext i8 %x to i32
  %pair = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %wide, i32 1000)
  %result = extractvalue { i32, i1 } %pair, 1
  ret i1 %result
}

; CHECK: @slice_length
; CHECK-NEXT: ret i64 %n
define i64 @slice_length(ptr %p, i64 %n) {
  %end = getelementptr inbounds i32, ptr %p, i64 %n
  %to = ptrtoint ptr %end to i64
  %from = ptrtoint ptr %p to i64
  %bytes = sub nuw i64 %to, %from
  %result = udiv exact i64 %bytes, 4
  ret i64 %result
}

; CHECK: @offsets_meet
; CHECK-NEXT: = getelementptr i8, ptr %p, i64 12
define ptr @offsets_meet(ptr %p) {
  %first = getelementptr i32, ptr %p, i64 1
  %result = getelementptr inbounds i64, ptr %first, i64 1
  ret ptr %result
}

; CHECK: @pair_through_phi
; CHECK: = phi i64 [ %x, %left ], [ 7, %entry ]
; CHECK-NEXT: ret i64
define i64 @pair_through_phi(i1 %c, i64 %x) {
entry:
  br i1 %c, label %left, label %join
left:
  %made = insertvalue { i8, i64 } { i8 1, i64 poison }, i64 %x, 1
  br label %join
join:
  %pair = phi { i8, i64 } [ %made, %left ], [ { i8 0, i64 7 }, %entry ]
  %result = extractvalue { i8, i64 } %pair, 1
  ret i64 %result
}

; CHECK: @undef_is_not_poison
; CHECK: %first = phi
; CHECK-NEXT: = sub i32 %first, %safe
define i32 @undef_is_not_poison(i1 %c, i32 %risky, i32 noundef %safe) {
entry:
  br i1 %c, label %left, label %join
left:
  br label %join
join:
  %first = phi i32 [ %risky, %left ], [ undef, %entry ]
  %second = phi i32 [ %safe, %left ], [ undef, %entry ]
  %result = sub i32 %first, %second
  ret i32 %result
}

; CHECK: @cycle_of_phis
; CHECK-NOT: phi
; CHECK: ret i32 %x
define i32 @cycle_of_phis(i32 %x, i1 %c, i1 %d) {
entry:
  br label %outer
outer:
  %first = phi i32 [ %x, %entry ], [ %second, %latch ]
  br label %inner
inner:
  %second = phi i32 [ %first, %outer ], [ %second, %inner ]
  br i1 %c, label %inner, label %latch
latch:
  br i1 %d, label %outer, label %exit
exit:
  ret i32 %second
}

; CHECK: @switch_on_sum
; CHECK: switch i8 %x
; CHECK-NEXT: i8 2, label %yes
define i1 @switch_on_sum(i8 %x) {
  %wide = zext i8 %x to i32
  %sum = add i32 %wide, 3
  switch i32 %sum, label %no [ i32 5, label %yes ]
yes:
  ret i1 true
no:
  ret i1 false
}

; CHECK: @small_copies
; CHECK-NEXT: = load i64, ptr %q
; CHECK-NEXT: store i64
; CHECK-NEXT: @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 true)
; CHECK-NEXT: store i16 257, ptr %q
; CHECK-NEXT: ret
define void @small_copies(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 true)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 0, i1 false)
  call void @llvm.memset.p0.i64(ptr %q, i8 1, i64 2, i1 false)
  store i32 undef, ptr %p
  ret void
}

; CHECK: @only_written
; CHECK-NEXT: ret i1 false
define i1 @only_written(i64 %i) {
  %object = call noalias ptr @malloc(i64 64)
  %failed = icmp eq ptr %object, null
  %byte = getelementptr i8, ptr %object, i64 %i
  store i8 1, ptr %byte
  call void @free(ptr %object)
  ret i1 %failed
}

; CHECK: @replaceable_new
; CHECK-NEXT: @_Znwm(i64 1)
; CHECK-NEXT: @_ZdlPv
; CHECK-NEXT: ret
define void @replaceable_new() {
  %called = call noalias ptr @_Znwm(i64 1)
  call void @_ZdlPv(ptr %called)
  %expression = call noalias ptr @_Znwm(i64 2) builtin
  call void @_ZdlPv(ptr %expression) builtin
  ret void
}

; CHECK: @lanes_to_shuffle
; CHECK-NEXT: shufflevector <2 x float> %v, <2 x float> poison, <2 x i32> <i32 1, i32 0>
define <2 x float> @lanes_to_shuffle(<2 x float> %v) {
  %first = extractelement <2 x float> %v, i32 0
  %second = extractelement <2 x float> %v, i32 1
  %half = insertelement <2 x float> poison, float %second, i32 0
  %result = insertelement <2 x float> %half, float %first, i32 1
  ret <2 x float> %result
}

; CHECK: @exact_inverses_only
; CHECK-NEXT: fmul float %x, 2.5
; CHECK-NEXT: fdiv float {{.*}}, 3.0
define float @exact_inverses_only(float %x) {
  %wide = fpext float %x to double
  %quarter = fdiv double %wide, 4.0
  %narrow = fptrunc double %quarter to float
  %result = fdiv float %narrow, 3.0
  ret float %result
}

; CHECK: @expected_complement
; CHECK-NEXT: br i1 %c, label %rare, label %usual, !prof
define i1 @expected_complement(i1 %c) {
  %not = xor i1 %c, true
  %hinted = call i1 @llvm.expect.i1(i1 %not, i1 true)
  br i1 %hinted, label %usual, label %rare
usual:
  ret i1 true
rare:
  ret i1 false
}
; CHECK: !"branch_weights", i32 1, i32 2000

declare i8 @llvm.ucmp.i8.i32(i32, i32)
declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare i1 @llvm.expect.i1(i1, i1)
declare ptr @malloc(i64)
declare void @free(ptr)
declare ptr @_Znwm(i64) nobuiltin
declare void @_ZdlPv(ptr) nobuiltin
