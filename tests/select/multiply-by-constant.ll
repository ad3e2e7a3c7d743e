; Multiplying by a small constant takes no imul, and gives the same product.
; EXECUTE:
; RUN: llc -O2
; CHECK: products:
; CHECK-NOT: imul
; CHECK: main:

define void @products(i64 %x) noinline {
  %by6 = mul i64 %x, 6
  call void @check(i64 %x, i64 %by6, i64 6)
  %by7 = mul i64 %x, 7
  call void @check(i64 %x, i64 %by7, i64 7)
  %by10 = mul i64 %x, 10
  call void @check(i64 %x, i64 %by10, i64 10)
  %by11 = mul i64 %x, 11
  call void @check(i64 %x, i64 %by11, i64 11)
  %by15 = mul i64 %x, 15
  call void @check(i64 %x, i64 %by15, i64 15)
  %by17 = mul i64 %x, 17
  call void @check(i64 %x, i64 %by17, i64 17)
  %by19 = mul i64 %x, 19
  call void @check(i64 %x, i64 %by19, i64 19)
  %by24 = mul i64 %x, 24
  call void @check(i64 %x, i64 %by24, i64 24)
  %by27 = mul i64 %x, 27
  call void @check(i64 %x, i64 %by27, i64 27)
  %by31 = mul i64 %x, 31
  call void @check(i64 %x, i64 %by31, i64 31)
  %by41 = mul i64 %x, 41
  call void @check(i64 %x, i64 %by41, i64 41)
  %by45 = mul i64 %x, 45
  call void @check(i64 %x, i64 %by45, i64 45)
  %by73 = mul i64 %x, 73
  call void @check(i64 %x, i64 %by73, i64 73)
  %by81 = mul i64 %x, 81
  call void @check(i64 %x, i64 %by81, i64 81)
  %by36864 = mul i64 %x, 36864
  call void @check(i64 %x, i64 %by36864, i64 36864)
  ret void
}

define i32 @main() {
  call void @products(i64 1)
  call void @products(i64 u0x923456789ABCDEF1)
  ret i32 0
}

define void @check(i64 %x, i64 %product, i64 %factor) noinline {
  %wanted = mul i64 %x, %factor
  %same = icmp eq i64 %product, %wanted
  br i1 %same, label %good, label %bad
good:
  ret void
bad:
  call void @llvm.trap()
  unreachable
}
