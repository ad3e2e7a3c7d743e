; Operands on the x87 stack, and in the few registers that have a high byte. The loop shows that the stack stays level.
; ONLY: x86_64

define i64 @on_stack(double %a, double %b) noinline {
  %scaled = call double asm "fscale", "={st},0,{st(1)}"(double %a, double %b)
  %sum = call double asm "fadd $2, $0", "={st},0,f"(double %scaled, double %b)
  %product = call double asm "fmulp", "={st},0,{st(1)},~{st(1)}"(double %sum, double %a)
  %wide = fpext double %product to x86_fp80
  %out = alloca i64
  call void asm sideeffect "fistpll $0", "=*m,{st},~{st}"(ptr elementtype(i64) %out, x86_fp80 %wide)
  %whole = load i64, ptr %out
  ret i64 %whole
}

define i64 @high_byte(i64 %x, i64 %y) noinline {
  %mixed = call i64 asm "movb ${2:h}, ${0:h}", "=Q,0,Q"(i64 %x, i64 %y)
  ret i64 %mixed
}

define i32 @main() {
entry:
  %mixed = call i64 @high_byte(i64 u0x1111, i64 u0x2222)
  call void @expect(i64 %mixed, i64 u0x2211)
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %result = call i64 @on_stack(double 3.0, double 2.0)
  call void @expect(i64 %result, i64 42)
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, 10
  br i1 %more, label %loop, label %done
done:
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
