; A load, an address or a compare that waits for its user must not see a later write.

define void @overwrite(ptr %place) noinline {
  store i32 9, ptr %place
  ret void
}

define i32 @main(i32 %one) {
  %slot = alloca i32
  %table = alloca [4 x i32]
  store [4 x i32] [i32 10, i32 11, i32 12, i32 13], ptr %table
  store i32 %one, ptr %slot
  %before.store = load i32, ptr %slot
  %index = load i32, ptr %slot
  %element = getelementptr i32, ptr %table, i32 %index
  %compared = load i32, ptr %slot
  %was.one = icmp eq i32 %compared, 1
  store i32 2, ptr %slot
  %before.call = load i32, ptr %slot
  call void @overwrite(ptr %slot)
  %eleven = load i32, ptr %element
  %hundred = select i1 %was.one, i32 100, i32 0
  %three = add i32 %before.store, %before.call
  %fourteen = add i32 %three, %eleven
  %sum = add i32 %fourteen, %hundred
  %wrong = sub i32 %sum, 114
  ret i32 %wrong
}
