; RUN: opt -S -passes=instcombine -verify-each

@first = global [4 x i32] zeroinitializer
@second = global i32 0
@optional = extern_weak global i32

; CHECK: @wide_integers
; CHECK-NEXT: ret i64 -12
define i64 @wide_integers() {
  %small = sext i64 -3 to i256
  %high = shl i256 %small, 190
  %product = mul i256 %high, 4
  %back = ashr i256 %product, 190
  %result = trunc i256 %back to i64
  ret i64 %result
}

; CHECK: @division_by_zero
; CHECK-NEXT: ret i32 poison
define i32 @division_by_zero() {
  %result = sdiv i32 1, 0
  ret i32 %result
}

; CHECK: @lanes
; CHECK-NEXT: ret i32 42
define i32 @lanes() {
  %sum = add <4 x i16> <i16 1, i16 2, i16 3, i16 4>, splat (i16 10)
  %picked = shufflevector <4 x i16> %sum, <4 x i16> poison, <3 x i32> <i32 3, i32 3, i32 3>
  %wide = zext <3 x i16> %picked to <3 x i32>
  %result = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> %wide)
  ret i32 %result
}

; CHECK: @mask_bits
; CHECK-NEXT: ret i4 3
define i4 @mask_bits() {
  %mask = icmp slt <4 x i32> <i32 -1, i32 0, i32 1, i32 2>, splat (i32 1)
  %result = bitcast <4 x i1> %mask to i4
  ret i4 %result
}

; CHECK: @rounding
; CHECK-NEXT: ret i32 1051372203
define i32 @rounding() {
  %three = sitofp i32 3 to double
  %third = fdiv double 1.0, %three
  %narrow = fptrunc double %third to float
  %result = bitcast float %narrow to i32
  ret i32 %result
}

; CHECK: @saturation
; CHECK-NEXT: ret i8 -128
define i8 @saturation() {
  %floor = call double @llvm.floor.f64(double -128.5)
  %result = call i8 @llvm.fptosi.sat.i8.f64(double %floor)
  ret i8 %result
}

; CHECK: @zeros_have_signs
; CHECK-NEXT: fadd double %x, 0.0
; CHECK-NEXT: ret
define double @zeros_have_signs(double %x) {
  %same = fadd double %x, -0.0
  %changed = fadd double %same, 0.0
  %result = fadd nsz double %changed, 0.0
  ret double %result
}

; CHECK: @may_flush
; CHECK-NEXT: fmul float
define float @may_flush() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %result = fmul float 0x3810000000000000, 0.25
  ret float %result
}

; CHECK: @overflow
; CHECK-NEXT: ret { i8, i1 } { i8 -56, i1 true }
define { i8, i1 } @overflow() {
  %result = call { i8, i1 } @llvm.smul.with.overflow.i8(i8 100, i8 2)
  ret { i8, i1 } %result
}

; CHECK: @distinct_objects
; CHECK-NEXT: ret i1 false
define i1 @distinct_objects() {
  %result = icmp eq ptr getelementptr (i8, ptr @first, i64 4), @second
  ret i1 %result
}

; CHECK: @one_past_the_end
; CHECK-NEXT: icmp eq
define i1 @one_past_the_end() {
  %result = icmp eq ptr getelementptr (i8, ptr @first, i64 16), @second
  ret i1 %result
}

; CHECK: @weak_address
; CHECK-NEXT: icmp eq
define i1 @weak_address() {
  %result = icmp eq ptr @optional, null
  ret i1 %result
}

; CHECK: @number_as_pointer
; CHECK-NEXT: ret i64 3
define i64 @number_as_pointer() {
  %result = lshr i64 ptrtoint (ptr inttoptr (i64 7 to ptr) to i64), 1
  ret i64 %result
}

declare i32 @llvm.vector.reduce.add.v3i32(<3 x i32>)
declare double @llvm.floor.f64(double)
declare i8 @llvm.fptosi.sat.i8.f64(double)
declare { i8, i1 } @llvm.smul.with.overflow.i8(i8, i8)
