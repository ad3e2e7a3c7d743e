; The `llvm.x86.atomic.*` intrinsics: each line is a result, and what memory then holds.
; ONLY: x86_64
; EXECUTE:
; PRINTS: 1 0
; PRINTS: 0 2
; PRINTS: 1 128
; PRINTS: 1 0
; PRINTS: 0 7
; PRINTS: 1 32768
; PRINTS: 0 9
; PRINTS: 1099511627776 0
; PRINTS: 4 1
; PRINTS: 0 33
; PRINTS: 1 0

@format = private constant [9 x i8] c"%lu %lu\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %p = alloca i64
  store i64 1, ptr %p
  %r0 = call i8 @llvm.x86.atomic.sub.cc.i64(ptr %p, i64 1, i32 4)
  %m0 = load i64, ptr %p
  %rw0 = zext i8 %r0 to i64
  %mw0 = freeze i64 %m0
  call i32 (ptr, ...) @printf(ptr @format, i64 %rw0, i64 %mw0)
  store i32 3, ptr %p
  %r1 = call i8 @llvm.x86.atomic.sub.cc.i32(ptr %p, i32 1, i32 4)
  %m1 = load i32, ptr %p
  %rw1 = zext i8 %r1 to i64
  %mw1 = zext i32 %m1 to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %rw1, i64 %mw1)
  store i8 127, ptr %p
  %r2 = call i8 @llvm.x86.atomic.add.cc.i8(ptr %p, i8 1, i32 8)
  %m2 = load i8, ptr %p
  %rw2 = zext i8 %r2 to i64
  %mw2 = zext i8 %m2 to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %rw2, i64 %mw2)
  store i32 6, ptr %p
  %r3 = call i8 @llvm.x86.atomic.and.cc.i32(ptr %p, i32 1, i32 4)
  %m3 = load i32, ptr %p
  %rw3 = zext i8 %r3 to i64
  %mw3 = zext i32 %m3 to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %rw3, i64 %mw3)
  store i64 6, ptr %p
  %r4 = call i8 @llvm.x86.atomic.or.cc.i64(ptr %p, i64 1, i32 4)
  %m4 = load i64, ptr %p
  %rw4 = zext i8 %r4 to i64
  %mw4 = freeze i64 %m4
  call i32 (ptr, ...) @printf(ptr @format, i64 %rw4, i64 %mw4)
  store i16 1, ptr %p
  %r5 = call i8 @llvm.x86.atomic.xor.cc.i16(ptr %p, i16 -32767, i32 8)
  %m5 = load i16, ptr %p
  %rw5 = zext i8 %r5 to i64
  %mw5 = zext i16 %m5 to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %rw5, i64 %mw5)
  store i32 1, ptr %p
  %r6 = call i32 @llvm.x86.atomic.bts.i32(ptr %p, i8 3)
  %m6 = load i32, ptr %p
  %rw6 = zext i32 %r6 to i64
  %mw6 = zext i32 %m6 to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %rw6, i64 %mw6)
  store i64 1099511627776, ptr %p
  %r7 = call i64 @llvm.x86.atomic.btr.i64(ptr %p, i8 40)
  %m7 = load i64, ptr %p
  %rw7 = freeze i64 %r7
  %mw7 = freeze i64 %m7
  call i32 (ptr, ...) @printf(ptr @format, i64 %rw7, i64 %mw7)
  store i16 5, ptr %p
  %r8 = call i16 @llvm.x86.atomic.btc.i16(ptr %p, i8 2)
  %m8 = load i16, ptr %p
  %rw8 = zext i16 %r8 to i64
  %mw8 = zext i16 %m8 to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %rw8, i64 %mw8)
  store i32 1, ptr %p
  %r9 = call i8 @llvm.x86.atomic.bts.rm.i32(ptr %p, i32 5)
  %m9 = load i32, ptr %p
  %rw9 = zext i8 %r9 to i64
  %mw9 = zext i32 %m9 to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %rw9, i64 %mw9)
  store i64 2, ptr %p
  %r10 = call i8 @llvm.x86.atomic.btr.rm.i64(ptr %p, i64 1)
  %m10 = load i64, ptr %p
  %rw10 = zext i8 %r10 to i64
  %mw10 = freeze i64 %m10
  call i32 (ptr, ...) @printf(ptr @format, i64 %rw10, i64 %mw10)
  ret i32 0
}
