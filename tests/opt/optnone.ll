; Only `alwaysinline` touches an `optnone` function, and nothing else happens at -O0.
; RUN: opt -S -O2 -verify-each
; RUN: opt -S -O0 -verify-each
; CHECK: @untouched
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: store i32 7, ptr %a
; CHECK-NEXT: call void @small()

define internal i32 @seven() alwaysinline {
  ret i32 7
}

define void @small() {
  ret void
}

define void @untouched() optnone noinline {
  %a = alloca i32
  %x = call i32 @seven()
  store i32 %x, ptr %a
  call void @small()
  ret void
}
