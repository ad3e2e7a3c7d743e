; A counter in memory is updated and tested by one instruction, unless something reads memory in between.
; EXECUTE:
; RUN: llc -O2
; CHECK: release:
; CHECK: decl (%rdi)
; CHECK-NEXT: j{{g|le}}
; CHECK: take:
; CHECK: subq $5, (%rdi)
; CHECK-NEXT: j{{n?s}}
; CHECK: watched:
; CHECK-NOT: decl (%rdi)
; CHECK: main:

define i64 @release(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %last = icmp slt i32 %old, 2
  br i1 %last, label %yes, label %no
yes:
  ret i64 1
no:
  ret i64 0
}

define i64 @take(ptr %p) noinline {
  %old = load i64, ptr %p
  %new = add i64 %old, -5
  store i64 %new, ptr %p
  %short = icmp slt i64 %new, 0
  br i1 %short, label %yes, label %no
yes:
  ret i64 1
no:
  ret i64 0
}

define i64 @watched(ptr %p, ptr %q) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %seen = load i64, ptr %q
  %last = icmp eq i32 %new, 0
  br i1 %last, label %yes, label %no
yes:
  ret i64 %seen
no:
  ret i64 -1
}

define i32 @main() {
  %p = alloca i64
  store i64 2, ptr %p
  %1 = call i64 @release(ptr %p)
  call void @expect(i64 %1, i64 0)
  %2 = call i64 @release(ptr %p)
  call void @expect(i64 %2, i64 1)
  store i64 u0x80000000, ptr %p
  %3 = call i64 @release(ptr %p)
  call void @expect(i64 %3, i64 1)
  store i64 5, ptr %p
  %4 = call i64 @take(ptr %p)
  call void @expect(i64 %4, i64 0)
  %5 = call i64 @take(ptr %p)
  call void @expect(i64 %5, i64 1)
  store i64 1, ptr %p
  %6 = call i64 @watched(ptr %p, ptr %p)
  call void @expect(i64 %6, i64 0)
  ret i32 0
}

define internal void @expect(i64 %got, i64 %wanted) noinline {
  %same = icmp eq i64 %got, %wanted
  br i1 %same, label %good, label %bad
good:
  ret void
bad:
  call i32 (ptr, ...) @printf(ptr @message, i64 %got, i64 %wanted)
  call void @exit(i32 1)
  unreachable
}

@message = private constant [21 x i8] c"got %lx, wanted %lx\0A\00"
declare i32 @printf(ptr, ...)
declare void @exit(i32)
