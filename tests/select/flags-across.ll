; Flags are computed again when a call or arithmetic comes between their producer and a reader, and a load is not
; moved into its user past a store.

define void @clobber(ptr %p) noinline {
  store i64 100, ptr %p
  ret void
}

define i64 @across_call(ptr %p, i64 %b) noinline {
  %a = load i64, ptr %p
  %less = icmp ult i64 %a, %b
  call void @clobber(ptr %p)
  %chosen = select i1 %less, i64 %b, i64 7
  ret i64 %chosen
}

define i64 @across_store(ptr %p, ptr %q, i64 %b) noinline {
  %a = load i64, ptr %p
  %pair = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %a, i64 %b)
  %sum = extractvalue { i64, i1 } %pair, 0
  %carry = extractvalue { i64, i1 } %pair, 1
  %mixed = xor i64 %sum, 5
  store i64 %mixed, ptr %q
  br i1 %carry, label %yes, label %no
yes:
  ret i64 -1
no:
  ret i64 %sum
}

define i32 @main() {
  %p = alloca i64
  store i64 1, ptr %p
  %1 = call i64 @across_call(ptr %p, i64 50)
  call void @expect(i64 %1, i64 50)
  store i64 -1, ptr %p
  %2 = call i64 @across_store(ptr %p, ptr %p, i64 1)
  call void @expect(i64 %2, i64 -1)
  %3 = call i64 @across_store(ptr %p, ptr %p, i64 1)
  call void @expect(i64 %3, i64 6)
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
