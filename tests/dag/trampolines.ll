; A trampoline passes its own value as the `nest` argument, beside the caller's arguments. The object asks for an
; executable stack, where most trampolines are; this one does without.
; EXECUTE:
; NEEDS-LINKER: the JIT refuses code that asks for an executable stack
; LINK: -Wl,-z,noexecstack
; RUN: llc -O0
; RUN: llc -O2
; CHECK: .note.GNU-stack,"x"

declare ptr @mmap(ptr, i64, i32, i32, i32, i64)

define i64 @inner(ptr nest %frame, i64 %a, i64 %b) noinline {
  %captured = load i64, ptr %frame
  %difference = sub i64 %a, %b
  %result = mul i64 %difference, %captured
  ret i64 %result
}

define i64 @apply(ptr %function) noinline {
  %result = call i64 %function(i64 9, i64 2)
  ret i64 %result
}

define i32 @main() {
  %frame = alloca i64
  ; Private, anonymous, and open to any access.
  %trampoline = call ptr @mmap(ptr null, i64 32, i32 7, i32 34, i32 -1, i64 0)
  store i64 6, ptr %frame
  call void @llvm.init.trampoline(ptr %trampoline, ptr @inner, ptr %frame)
  %function = call ptr @llvm.adjust.trampoline(ptr %trampoline)
  %result = call i64 @apply(ptr %function)
  %wrong = icmp ne i64 %result, 42
  %status = zext i1 %wrong to i32
  ret i32 %status
}
