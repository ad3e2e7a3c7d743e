; The dynamic area lies above the outgoing arguments, and `llvm.eh.dwarf.cfa` adds its operand.
; EXECUTE:
; PRINTS: 0 0 24

@format = private constant [13 x i8] c"%ld %ld %ld\0A\00"
declare i32 @printf(ptr, ...)

define void @takes_stack(ptr byval([72 x i8]) %copy) {
  ret void
}

define i64 @gap(i64 %size, i1 %aligned) {
  br i1 %aligned, label %wide, label %plain
plain:
  %a = alloca i8, i64 %size
  br label %measure
wide:
  %b = alloca i8, i64 %size, align 128
  br label %measure
measure:
  %last = phi ptr [ %a, %plain ], [ %b, %wide ]
  %stack = call ptr @llvm.stacksave.p0()
  %offset = call i64 @llvm.get.dynamic.area.offset.i64()
  call void @takes_stack(ptr byval([72 x i8]) %last)
  %found = getelementptr i8, ptr %stack, i64 %offset
  %x = ptrtoint ptr %found to i64
  %y = ptrtoint ptr %last to i64
  %gap = sub i64 %x, %y
  ret i64 %gap
}

define i32 @main() {
  %plain = call i64 @gap(i64 100, i1 false)
  %aligned = call i64 @gap(i64 100, i1 true)
  %frame = call ptr @llvm.eh.dwarf.cfa(i32 0)
  %above = call ptr @llvm.eh.dwarf.cfa(i32 24)
  %x = ptrtoint ptr %above to i64
  %y = ptrtoint ptr %frame to i64
  %distance = sub i64 %x, %y
  call i32 (ptr, ...) @printf(ptr @format, i64 %plain, i64 %aligned, i64 %distance)
  ret i32 0
}
