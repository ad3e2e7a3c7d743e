; Branches, stack slots and offsets that are out of one instruction's reach.
; ONLY: aarch64

define i32 @over_a_megabyte(i32 %x, i1 %flag) noinline {
  %big = icmp sgt i32 %x, 5
  br i1 %big, label %second, label %first
first:
  br i1 %flag, label %second, label %padding
padding:
  call void asm sideeffect "b 1f; .skip 1100000; 1:", ""()
  call void asm sideeffect "", "~{memory}"()
  br label %second
second:
  %result = phi i32 [ 1, %0 ], [ 2, %first ], [ 3, %padding ]
  ret i32 %result
}

define i64 @large_frame(i64 %index) noinline {
  %low = alloca [300000 x i64]
  %high = alloca [5000 x i8]
  %near = getelementptr i64, ptr %low, i64 %index
  %far = getelementptr i8, ptr %low, i64 2399991
  %byte = getelementptr i8, ptr %high, i64 4999
  store volatile i64 100, ptr %near
  store volatile i64 20, ptr %far, align 1
  store volatile i8 3, ptr %byte
  %a = load volatile i64, ptr %near
  %b = load volatile i64, ptr %far, align 1
  %c = load volatile i8, ptr %byte
  %wide = zext i8 %c to i64
  %ab = add i64 %a, %b
  %sum = add i64 %ab, %wide
  ret i64 %sum
}

define i32 @main() {
  %a = call i32 @over_a_megabyte(i32 9, i1 false)
  %b = call i32 @over_a_megabyte(i32 0, i1 true)
  %c = call i32 @over_a_megabyte(i32 0, i1 false)
  %d = call i64 @large_frame(i64 7)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i64 %d)
  ret i32 0
}

; PRINTS: 1 2 3 123
@format = private constant [14 x i8] c"%d %d %d %ld\0A\00"
declare i32 @printf(ptr, ...)
