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

; Each level keeps one more value on the stack, so this needs more than its eight registers. With x = 9 it is 5.
define i64 @nested(x86_fp80 %x, double %y) noinline {
  %one = fpext double %y to x86_fp80
  %t8 = fadd x86_fp80 %x, 0xK40028000000000000000
  %t9 = fadd x86_fp80 %x, 0xK40029000000000000000
  %t10 = fadd x86_fp80 %x, 0xK4002A000000000000000
  %t11 = fadd x86_fp80 %x, 0xK4002B000000000000000
  %t12 = fadd x86_fp80 %x, 0xK4002C000000000000000
  %t13 = fadd x86_fp80 %x, 0xK4002D000000000000000
  %t14 = fadd x86_fp80 %x, 0xK4002E000000000000000
  %t15 = fadd x86_fp80 %x, 0xK4002F000000000000000
  %s0 = fsub x86_fp80 %x, %one
  %s1 = fsub x86_fp80 %t8, %s0
  %s2 = fsub x86_fp80 %t9, %s1
  %s3 = fsub x86_fp80 %t10, %s2
  %s4 = fsub x86_fp80 %t11, %s3
  %s5 = fsub x86_fp80 %t12, %s4
  %s6 = fsub x86_fp80 %t13, %s5
  %s7 = fsub x86_fp80 %t14, %s6
  %s8 = fsub x86_fp80 %t15, %s7
  %s9 = fsub x86_fp80 %one, %s8
  %s10 = fsub x86_fp80 %x, %s9
  %square = fadd x86_fp80 %s10, 0xK4001A000000000000000
  %root = call x86_fp80 @llvm.sqrt.f80(x86_fp80 %square)
  %whole = fptosi x86_fp80 %root to i64
  ret i64 %whole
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
  %nested = call i64 @nested(x86_fp80 %nine, double 1.0)
  call void @expect(i64 %nested, i64 5)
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
