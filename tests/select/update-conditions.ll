; A counter that is tested before it is decremented gives the plain answer under every condition, against bounds on
; both sides of the step. Each function is held against the same comparison with no store.

define i1 @eq1(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp eq i32 %old, 1
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @ne0(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp ne i32 %old, 0
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @ne1(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp ne i32 %old, 1
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @ne2(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp ne i32 %old, 2
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @slt0(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp slt i32 %old, 0
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @slt1(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp slt i32 %old, 1
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @slt2(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp slt i32 %old, 2
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @sle1(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp sle i32 %old, 1
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @sgt0(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp sgt i32 %old, 0
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @sgt1(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp sgt i32 %old, 1
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @sgt2(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp sgt i32 %old, 2
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @sge1(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp sge i32 %old, 1
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @ult0(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp ult i32 %old, 0
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @ult1(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp ult i32 %old, 1
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @ult2(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp ult i32 %old, 2
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @ule1(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp ule i32 %old, 1
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @ugt0(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp ugt i32 %old, 0
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @ugt1(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp ugt i32 %old, 1
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @ugt2(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp ugt i32 %old, 2
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define i1 @uge1(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %holds = icmp uge i32 %old, 1
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define void @check(ptr %function, i32 %x, i1 %wanted) noinline {
  %p = alloca i32
  store i32 %x, ptr %p
  %got = call i1 %function(ptr %p)
  %same = icmp eq i1 %got, %wanted
  br i1 %same, label %good, label %bad
good:
  ret void
bad:
  call void @llvm.trap()
  unreachable
}

define void @all(i32 %x) noinline {
  %eq1 = icmp eq i32 %x, 1
  call void @check(ptr @eq1, i32 %x, i1 %eq1)
  %ne0 = icmp ne i32 %x, 0
  call void @check(ptr @ne0, i32 %x, i1 %ne0)
  %ne1 = icmp ne i32 %x, 1
  call void @check(ptr @ne1, i32 %x, i1 %ne1)
  %ne2 = icmp ne i32 %x, 2
  call void @check(ptr @ne2, i32 %x, i1 %ne2)
  %slt0 = icmp slt i32 %x, 0
  call void @check(ptr @slt0, i32 %x, i1 %slt0)
  %slt1 = icmp slt i32 %x, 1
  call void @check(ptr @slt1, i32 %x, i1 %slt1)
  %slt2 = icmp slt i32 %x, 2
  call void @check(ptr @slt2, i32 %x, i1 %slt2)
  %sle1 = icmp sle i32 %x, 1
  call void @check(ptr @sle1, i32 %x, i1 %sle1)
  %sgt0 = icmp sgt i32 %x, 0
  call void @check(ptr @sgt0, i32 %x, i1 %sgt0)
  %sgt1 = icmp sgt i32 %x, 1
  call void @check(ptr @sgt1, i32 %x, i1 %sgt1)
  %sgt2 = icmp sgt i32 %x, 2
  call void @check(ptr @sgt2, i32 %x, i1 %sgt2)
  %sge1 = icmp sge i32 %x, 1
  call void @check(ptr @sge1, i32 %x, i1 %sge1)
  %ult0 = icmp ult i32 %x, 0
  call void @check(ptr @ult0, i32 %x, i1 %ult0)
  %ult1 = icmp ult i32 %x, 1
  call void @check(ptr @ult1, i32 %x, i1 %ult1)
  %ult2 = icmp ult i32 %x, 2
  call void @check(ptr @ult2, i32 %x, i1 %ult2)
  %ule1 = icmp ule i32 %x, 1
  call void @check(ptr @ule1, i32 %x, i1 %ule1)
  %ugt0 = icmp ugt i32 %x, 0
  call void @check(ptr @ugt0, i32 %x, i1 %ugt0)
  %ugt1 = icmp ugt i32 %x, 1
  call void @check(ptr @ugt1, i32 %x, i1 %ugt1)
  %ugt2 = icmp ugt i32 %x, 2
  call void @check(ptr @ugt2, i32 %x, i1 %ugt2)
  %uge1 = icmp uge i32 %x, 1
  call void @check(ptr @uge1, i32 %x, i1 %uge1)
  ret void
}

define i32 @main() {
  call void @all(i32 -2147483648)
  call void @all(i32 -1)
  call void @all(i32 0)
  call void @all(i32 1)
  call void @all(i32 2)
  call void @all(i32 3)
  ret i32 0
}
