; Over-aligned and dynamic allocas, in a probed frame whose calls pass arguments on the stack.

define i64 @last(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 %tenth) noinline {
  ret i64 %tenth
}

define i64 @misalignment(ptr %address, i64 %mask) noinline {
  %bits = ptrtoint ptr %address to i64
  %low = and i64 %bits, %mask
  ret i64 %low
}

define i32 @main(i32 %one) "probe-stack"="inline-asm" {
entry:
  %large = alloca [20000 x i8]
  %aligned = alloca i64, align 256
  store volatile i8 1, ptr %large
  store i64 5, ptr %aligned
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %faults = phi i64 [ 0, %entry ], [ %all, %loop ]
  ; Without the restore, these would take 1.6 GB.
  %stack = call ptr @llvm.stacksave.p0()
  %count = mul i32 %one, 2001
  %dynamic = alloca i64, i32 %count, align 64
  store i64 7, ptr %dynamic
  %passed = call i64 @last(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 12)
  %seven = load i64, ptr %dynamic
  %five = load i64, ptr %aligned
  %twelve = add i64 %seven, %five
  %lost = xor i64 %twelve, %passed
  %first = call i64 @misalignment(ptr %aligned, i64 255)
  %second = call i64 @misalignment(ptr %dynamic, i64 63)
  call void @llvm.stackrestore.p0(ptr %stack)
  %either = or i64 %first, %second
  %any = or i64 %either, %lost
  %all = or i64 %faults, %any
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, 100000
  br i1 %again, label %loop, label %done
done:
  %wrong = icmp ne i64 %all, 0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
