; Frames of every kind keep their objects aligned and apart, and their stack arguments reachable.

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @abort()

define void @require(i1 %holds) noinline {
  br i1 %holds, label %fine, label %wrong
fine:
  ret void
wrong:
  call void @abort()
  unreachable
}

define void @fill(ptr %p, i64 %size, i64 %align) noinline {
  call void @llvm.memset.p0.i64(ptr %p, i8 -1, i64 %size, i1 true)
  %address = ptrtoint ptr %p to i64
  %rest = urem i64 %address, %align
  %aligned = icmp eq i64 %rest, 0
  call void @require(i1 %aligned)
  ret void
}

define i64 @last(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 %tenth) noinline {
  ret i64 %tenth
}

; Over-aligned and of variable size, with arguments on the stack both ways.
define i64 @everything(i64 %size, i64, i64, i64, i64, i64, i64, i64, i64 %ninth) noinline "probe-stack"="inline-asm" {
  %fixed = alloca i64, align 128
  call void @fill(ptr %fixed, i64 8, i64 128)
  store volatile i64 5, ptr %fixed
  %dynamic = alloca i8, i64 %size, align 64
  call void @fill(ptr %dynamic, i64 %size, i64 64)
  %passed = call i64 @last(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %ninth)
  %filled = load volatile i64, ptr %dynamic
  %kept = load volatile i64, ptr %fixed
  %a = add i64 %passed, %filled
  %b = add i64 %a, %kept
  ret i64 %b
}

define i64 @probed(i64 %x) noinline "probe-stack"="inline-asm" {
  %big = alloca [100000 x i8], align 16
  call void @fill(ptr %big, i64 100000, i64 16)
  ret i64 %x
}

; Larger than the red zone, in a leaf.
define i64 @leaf(i64 %x, i64 %at) noinline {
  %array = alloca [20 x i64], align 16
  %p = getelementptr i64, ptr %array, i64 %at
  store volatile i64 %x, ptr %p
  store volatile i64 1, ptr %array
  %r = load volatile i64, ptr %p
  ret i64 %r
}

define i32 @main() {
  %a = call i64 @everything(i64 20001, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 30)
  %b = call i64 @probed(i64 %a)
  %c = call i64 @leaf(i64 %b, i64 19)
  %right = icmp eq i64 %c, 34
  call void @require(i1 %right)
  ret i32 0
}
