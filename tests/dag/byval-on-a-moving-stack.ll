; A byval copy goes to the stack pointer as it is at its own call, whatever moved it since the last one. The copies are
; too long to be made inline, so their destination is in a register.
@record = global [100 x i64] zeroinitializer

define i64 @last_field(ptr byval([100 x i64]) align 8 %copy) noinline {
  %field = getelementptr i64, ptr %copy, i64 99
  %value = load volatile i64, ptr %field
  ret i64 %value
}

define i64 @after_restore(i64 %size) noinline {
  %field = getelementptr i64, ptr @record, i64 99
  %saved = call ptr @llvm.stacksave.p0()
  %room = alloca i8, i64 %size
  store volatile i8 0, ptr %room
  store i64 3, ptr %field
  %first = call i64 @last_field(ptr byval([100 x i64]) align 8 @record)
  call void @llvm.stackrestore.p0(ptr %saved)
  store i64 50, ptr %field
  %second = call i64 @last_field(ptr byval([100 x i64]) align 8 @record)
  %sum = add i64 %first, %second
  ret i64 %sum
}

define i64 @after_alloca(i64 %size) noinline {
  %field = getelementptr i64, ptr @record, i64 99
  store i64 7, ptr %field
  %first = call i64 @last_field(ptr byval([100 x i64]) align 8 @record)
  %room = alloca i8, i64 %size
  store volatile i8 0, ptr %room
  store i64 600, ptr %field
  %second = call i64 @last_field(ptr byval([100 x i64]) align 8 @record)
  %sum = add i64 %first, %second
  ret i64 %sum
}

define i32 @main() {
  %a = call i64 @after_restore(i64 3000)
  %b = call i64 @after_alloca(i64 9000)
  %a.wrong = icmp ne i64 %a, 53
  %b.wrong = icmp ne i64 %b, 607
  %wrong = or i1 %a.wrong, %b.wrong
  %status = zext i1 %wrong to i32
  ret i32 %status
}
