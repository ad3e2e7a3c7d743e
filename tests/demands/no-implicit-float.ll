; Under noimplicitfloat, integer code stays out of vector registers. A variadic function still gets its floats.

; EXECUTE:
; LINK: -latomic

; RUN: llc -O0 -mtriple=x86_64-linux-gnu
; RUN: llc -O2 -mtriple=x86_64-linux-gnu
; RUN: llc -O2 -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3
; RUN: llc -O0 -mtriple=aarch64-linux-gnu
; RUN: llc -O2 -mtriple=aarch64-linux-gnu
; CHECK: integers:
; CHECK-NOT: {{[xy]mm|\b[qvdsb][0-9]}}
; CHECK: first_unnamed:

@shared = global i128 0, align 16

declare void @llvm.va_start(ptr)

define internal void @by_value(ptr byval([40 x i8]) %copy) noimplicitfloat {
  ret void
}

define i64 @integers(ptr %to, ptr %from, i64 %bits, i8 %byte) noimplicitfloat {
  call void @llvm.memcpy(ptr %to, ptr %from, i64 48, i1 false)
  call void @llvm.memmove(ptr %to, ptr %from, i64 32, i1 true)
  call void @llvm.memset(ptr %from, i8 %byte, i64 48, i1 false)
  call void @by_value(ptr byval([40 x i8]) %from)
  %large = load [40 x i8], ptr %to
  store [40 x i8] %large, ptr %from
  %second = getelementptr i64, ptr %to, i64 1
  store i64 0, ptr %to
  store i64 0, ptr %second
  %count = call i64 @llvm.ctpop(i64 %bits)
  %narrow = call i8 @llvm.ctpop(i8 %byte)
  %extended = zext i8 %narrow to i64
  %sum = add i64 %count, %extended
  ret i64 %sum
}

define void @atomics() noimplicitfloat {
  %old = load atomic i128, ptr @shared acquire, align 16
  store atomic i128 %old, ptr @shared release, align 16
  ret void
}

define double @first_unnamed(i32 %count, ...) noimplicitfloat {
  %list = alloca [32 x i8], align 8
  call void @llvm.va_start(ptr %list)
  %value = va_arg ptr %list, double
  ret double %value
}

define i32 @main() {
  %to = alloca [48 x i8], align 8
  %from = alloca [48 x i8], align 8
  %count = call i64 @integers(ptr %to, ptr %from, i64 u0x8000000100000007, i8 3)
  %value = call double (i32, ...) @first_unnamed(i32 1, double 2.5)
  %a = icmp ne i64 %count, 7
  %b = fcmp une double %value, 2.5
  %wrong = or i1 %a, %b
  %status = zext i1 %wrong to i32
  ret i32 %status
}
