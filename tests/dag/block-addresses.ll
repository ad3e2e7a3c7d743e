; A block has an address even if no `indirectbr` leads to it, or nothing at all does.

@labels = global [3 x ptr] [ptr blockaddress(@pick, %one), ptr blockaddress(@pick, %two), ptr blockaddress(@plain, %dead)]

define ptr @plain() {
  br label %here
here:
  ret ptr blockaddress(@plain, %here)
dead:
  ret ptr null
}

define i32 @pick(i64 %index, i1 %early) {
entry:
  %slot = getelementptr ptr, ptr @labels, i64 %index
  %label = load ptr, ptr %slot
  br i1 %early, label %first, label %second
first:
  indirectbr ptr %label, [label %one, label %two]
second:
  indirectbr ptr %label, [label %one, label %two]
one:
  %a = phi i32 [ 1, %first ], [ 2, %second ]
  ret i32 %a
two:
  %b = phi i32 [ 10, %first ], [ 20, %second ]
  ret i32 %b
}

define i32 @main() {
  %a = call i32 @pick(i64 0, i1 false)
  %b = call i32 @pick(i64 1, i1 true)
  %sum = add i32 %a, %b
  %here = call ptr @plain()
  %c1 = icmp ne i32 %sum, 12
  %c2 = icmp eq ptr %here, null
  %wrong = or i1 %c1, %c2
  %status = zext i1 %wrong to i32
  ret i32 %status
}
