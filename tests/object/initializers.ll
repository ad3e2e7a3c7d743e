; Every shape of initializer has the bytes that LLVM's layout gives it.

%mixed = type { i8, i32, <{ i8, i16 }>, double }

@mixed = global %mixed { i8 1, i32 -2, <{ i8, i16 }> <{ i8 3, i16 1284 }>, double 1.0 }
@mixed.bytes = constant [24 x i8] c"\01\00\00\00\FE\FF\FF\FF\03\04\05\00\00\00\00\00\00\00\00\00\00\00\F0\3F"
@odd = constant [2 x i24] [i24 -1, i24 66051]
@odd.bytes = constant [8 x i8] c"\FF\FF\FF\00\03\02\01\00"
@wide = constant i72 -2
@wide.bytes = constant [9 x i8] c"\FE\FF\FF\FF\FF\FF\FF\FF\FF"
@mask = constant <10 x i1> <i1 1, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1>
@mask.bytes = constant [2 x i8] c"\0D\02"
@splat = constant <3 x i12> splat (i12 291)
@splat.bytes = constant [5 x i8] c"\23\31\12\23\01"
@offset = constant i32 ptrtoint (ptr getelementptr (%mixed, ptr null, i32 1, i32 3) to i32)
@offset.bytes = constant i32 40
@zeros = constant [3 x i64] zeroinitializer
@common = common global [3 x i64] zeroinitializer
@pointers = constant [2 x ptr] [ptr @mixed, ptr getelementptr (%mixed, ptr @mixed, i32 0, i32 2, i32 1)]

declare i32 @memcmp(ptr, ptr, i64)

define i32 @main() {
  %a = call i32 @memcmp(ptr @mixed, ptr @mixed.bytes, i64 24)
  %b = call i32 @memcmp(ptr @odd, ptr @odd.bytes, i64 8)
  %c = call i32 @memcmp(ptr @wide, ptr @wide.bytes, i64 9)
  %d = call i32 @memcmp(ptr @mask, ptr @mask.bytes, i64 2)
  %e = call i32 @memcmp(ptr @splat, ptr @splat.bytes, i64 5)
  %f = call i32 @memcmp(ptr @offset, ptr @offset.bytes, i64 4)
  %g = call i32 @memcmp(ptr @zeros, ptr @common, i64 24)
  %field = load volatile ptr, ptr getelementptr (ptr, ptr @pointers, i64 1)
  %value = load i16, ptr %field, align 1
  %wrong = icmp ne i16 %value, 1284
  %ab = or i32 %a, %b
  %cd = or i32 %c, %d
  %ef = or i32 %e, %f
  %abcd = or i32 %ab, %cd
  %efg = or i32 %ef, %g
  %all = or i32 %abcd, %efg
  %differs = icmp ne i32 %all, 0
  %failed = or i1 %differs, %wrong
  %status = zext i1 %failed to i32
  ret i32 %status
}
