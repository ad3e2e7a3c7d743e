; x86_fp80 keeps all 64 bits of its significand, converts by truncation, and touches only ten bytes of memory.
; EXECUTE:
; EXECUTE: -mattr=+sse3
; ONLY: x86_64

define x86_fp80 @compute(x86_fp80 %a, x86_fp80 %b, x86_fp80 %c) noinline {
  %difference = fsub x86_fp80 %a, %b
  %quotient = fdiv x86_fp80 %difference, %c
  %negated = fneg x86_fp80 %quotient
  ret x86_fp80 %negated
}

define i64 @round_trip(i64 %x) noinline {
  %real = uitofp i64 %x to x86_fp80
  %back = fptoui x86_fp80 %real to i64
  ret i64 %back
}

define i64 @less(x86_fp80 %a, x86_fp80 %b) noinline {
  %less = fcmp olt x86_fp80 %a, %b
  %wide = zext i1 %less to i64
  ret i64 %wide
}

define void @put(ptr %p, x86_fp80 %x) noinline {
  store x86_fp80 %x, ptr %p, align 1
  ret void
}

define i32 @main() {
  %nine = fpext double 9.0 to x86_fp80
  %two = sitofp i32 2 to x86_fp80
  %result = call x86_fp80 @compute(x86_fp80 %nine, x86_fp80 %two, x86_fp80 %two)
  %whole = fptosi x86_fp80 %result to i64
  call void @expect(i64 %whole, i64 -3)
  %large = call i64 @round_trip(i64 -3)
  call void @expect(i64 %large, i64 -3)
  %less = call i64 @less(x86_fp80 %two, x86_fp80 %nine)
  call void @expect(i64 %less, i64 1)
  %memory = alloca [2 x i64]
  %high = getelementptr i8, ptr %memory, i64 8
  store i64 -1, ptr %high
  call void @put(ptr %memory, x86_fp80 %two)
  %rest = load i64, ptr %high
  call void @expect(i64 %rest, i64 -49152)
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
