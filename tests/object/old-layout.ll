; Types are laid out as the module says: here as before LLVM 18, with `i128` aligned to 8 bytes.
; EXECUTE:
; PRINTS: 24 32 40 9 7

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"

%record = type { i64, i128, i64 }
@format = private constant [21 x i8] c"%ld %ld %ld %ld %ld\0A\00"
@records = global [2 x %record] [%record zeroinitializer, %record { i64 1, i128 7, i64 9 }]
declare i32 @printf(ptr, ...)

define i32 @main() {
  %field = getelementptr %record, ptr null, i64 0, i32 2
  %next = getelementptr %record, ptr null, i64 1
  %wider = getelementptr { i8, i256 }, ptr null, i64 1
  %last = load i64, ptr getelementptr (i8, ptr @records, i64 56)
  %whole = load %record, ptr getelementptr (i8, ptr @records, i64 32)
  %middle = extractvalue %record %whole, 1
  %low = trunc i128 %middle to i64
  call i32 (ptr, ...) @printf(ptr @format, ptr %field, ptr %next, ptr %wider, i64 %last, i64 %low)
  ret i32 0
}
