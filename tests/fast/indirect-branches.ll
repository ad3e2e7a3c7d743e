; A computed jump feeds the phis of its target, with one `indirectbr` and with several.

@steps = constant [3 x ptr] [ptr blockaddress(@one, %add), ptr blockaddress(@one, %add), ptr blockaddress(@one, %done)]

define i32 @one() noinline {
entry:
  br label %dispatch
dispatch:
  %at = phi i64 [ 0, %entry ], [ %next, %add ]
  %sum = phi i32 [ 1, %entry ], [ %more, %add ]
  %slot = getelementptr ptr, ptr @steps, i64 %at
  %step = load ptr, ptr %slot
  indirectbr ptr %step, [label %add, label %done]
add:
  %so.far = phi i32 [ %sum, %dispatch ]
  %more = add i32 %so.far, 10
  %next = add i64 %at, 1
  br label %dispatch
done:
  %result = phi i32 [ %sum, %dispatch ]
  ret i32 %result
}

define i32 @several(i1 %directly) noinline {
entry:
  %first = select i1 %directly, ptr blockaddress(@several, %done), ptr blockaddress(@several, %middle)
  indirectbr ptr %first, [label %middle, label %done]
middle:
  indirectbr ptr blockaddress(@several, %done), [label %done]
done:
  %result = phi i32 [ 100, %entry ], [ 2000, %middle ]
  ret i32 %result
}

define i32 @main() {
  %a = call i32 @one()
  %b = call i32 @several(i1 true)
  %c = call i32 @several(i1 false)
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  %wrong = icmp ne i32 %sum, 2121
  %status = zext i1 %wrong to i32
  ret i32 %status
}
