; Constructors run by priority and then in order, destructors the other way, and one whose key is elsewhere not at all.
; PRINTS: 101
; PRINTS: 2000
; PRINTS: 1
; PRINTS: 2
; PRINTS: 2
; PRINTS: 101

$keyed = comdat any
@keyed = linkonce_odr global i32 0, comdat
@elsewhere = extern_weak global i32
@format = private unnamed_addr constant [4 x i8] c"%d\0A\00"

@llvm.global_ctors = appending global [5 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @one, ptr null },
  { i32, ptr, ptr } { i32 2000, ptr @later, ptr @keyed },
  { i32, ptr, ptr } { i32 65535, ptr @two, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @one, ptr @elsewhere },
  { i32, ptr, ptr } { i32 101, ptr @early, ptr null }]
@llvm.global_dtors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 101, ptr @early, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @two, ptr null }]

declare i32 @printf(ptr, ...)

define internal void @early() {
  call i32 (ptr, ...) @printf(ptr @format, i32 101)
  ret void
}

define internal void @later() {
  call i32 (ptr, ...) @printf(ptr @format, i32 2000)
  ret void
}

define internal void @one() {
  call i32 (ptr, ...) @printf(ptr @format, i32 1)
  ret void
}

define private void @two() {
  call i32 (ptr, ...) @printf(ptr @format, i32 2)
  ret void
}

define i32 @main() {
  ret i32 0
}
