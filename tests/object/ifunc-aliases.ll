; An alias of an ifunc is an ifunc: a call must reach the chosen function, not the resolver.

@early = weak dso_local alias i32 (i32), ptr @middle
@middle = dso_local alias i32 (i32), ptr @chosen
@hidden = internal alias i32 (i32), ptr @chosen
@chosen = dso_local ifunc i32 (i32), ptr @resolve
@table = global ptr @middle

define internal i32 @increment(i32 %value) {
  %next = add i32 %value, 1
  ret i32 %next
}

define internal ptr @resolve() {
  ret ptr @increment
}

define i32 @main() {
  %minus.three = call i32 @early(i32 -4)
  %minus.two = call i32 @middle(i32 %minus.three)
  %minus.one = call i32 @hidden(i32 %minus.two)
  %pointer = load volatile ptr, ptr @table
  %zero = call i32 %pointer(i32 %minus.one)
  %wrong = icmp ne i32 %zero, 0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
