; "trap-func-name" makes a call of each kind of trap. A sanitizer's passes its code.
; UNOPTIMIZED: only an attribute names an internal function.

; PRINTS: debug
; PRINTS: code 200

@debug = constant [6 x i8] c"debug\00"
@format = constant [9 x i8] c"code %d\0A\00"

declare i32 @puts(ptr)
declare i32 @printf(ptr, ...)
declare void @exit(i32)

define void @on_debug() {
  call i32 @puts(ptr @debug)
  ret void
}

define internal void @on_check(i32 %code) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %code)
  ret void
}

define void @on_trap() {
  call void @exit(i32 0)
  unreachable
}

define i32 @main() {
  call void @llvm.debugtrap() "trap-func-name"="on_debug"
  call void @llvm.ubsantrap(i8 200) "trap-func-name"="on_check"
  call void @llvm.trap() "trap-func-name"="on_trap"
  unreachable
}
