; AAPCS64 makes an `i1` 0 or 1 in its low byte, though it has no `zeroext`. Each call here reads it as that byte.
; ONLY: aarch64
; PRINTS: 1 1 1 1 1

@bits = global i8 -1
@format = constant [16 x i8] c"%d %d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define i8 @byte() noinline {
  %bits = load volatile i8, ptr @bits
  ret i8 %bits
}

define i1 @result() noinline {
  %bits = tail call i8 @byte()
  %bit = trunc i8 %bits to i1
  ret i1 %bit
}

define { i64, i1 } @field() noinline {
  %bits = call i8 @byte()
  %bit = trunc i8 %bits to i1
  %pair = insertvalue { i64, i1 } zeroinitializer, i1 %bit, 1
  ret { i64, i1 } %pair
}

define i32 @in_register(i8 %byte) noinline {
  %wide = zext i8 %byte to i32
  ret i32 %wide
}

define i32 @on_stack([8 x i64], i8 %byte) noinline {
  %wide = zext i8 %byte to i32
  ret i32 %wide
}

@pointer = global ptr @in_register

define i32 @main() {
  %result = call i8 @result()
  %a = zext i8 %result to i32
  %pair = call { i64, i8 } @field()
  %field = extractvalue { i64, i8 } %pair, 1
  %b = zext i8 %field to i32
  %bits = call i8 @byte()
  %bit = trunc i8 %bits to i1
  %c = call i32 @in_register(i1 %bit)
  %d = call i32 @on_stack([8 x i64] zeroinitializer, i1 %bit)
  %callee = load volatile ptr, ptr @pointer
  %e = call i32 %callee(i1 %bit)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e)
  ret i32 0
}
