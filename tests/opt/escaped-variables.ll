; RUN: opt -S -passes=sroa,globalopt,gvn -verify-each

@errno = internal global i32 0
@base = global i32 0
@hidden = internal global i32 0

declare double @log(double) nounwind willreturn memory(errnomem: write)

define ptr @__errno_location() {
  ret ptr @errno
}

define ptr @address_in_an_index() {
  ret ptr getelementptr (i8, ptr @base, i64 sub (i64 ptrtoint (ptr @hidden to i64), i64 ptrtoint (ptr @base to i64)))
}

; CHECK: @the_module_has_its_own_errno
; CHECK: load i32, ptr @errno
define i32 @the_module_has_its_own_errno(double %x) {
  store i32 0, ptr @errno
  call double @log(double %x)
  %error = load i32, ptr @errno
  ret i32 %error
}

; CHECK: @a_number_may_be_its_address
; CHECK: load i32, ptr @hidden
define i32 @a_number_may_be_its_address(i64 %number) {
  %p = inttoptr i64 %number to ptr
  store i32 1, ptr @hidden
  store i32 2, ptr %p
  %held = load i32, ptr @hidden
  ret i32 %held
}
