; RUN: opt -S -O2 -verify-each -inline-threshold=0

; CHECK: @table = internal unnamed_addr constant
; CHECK: @shared = internal global
; CHECK-NOT: @unread
; CHECK-NOT: @unused
@table = internal global [3 x i32] [i32 1, i32 2, i32 3]
@shared = internal global i32 0
@unread = internal global i32 0
@unused = internal constant ptr @only_in_a_dead_table

declare void @use(ptr)
declare i64 @strlen(ptr)

define internal void @only_in_a_dead_table() {
  ret void
}

; CHECK: define internal i32 @scaled(i64 %index)
; CHECK: mul i32 {{%.*}}, 7
define internal i32 @scaled(i32 %factor, i64 %index, ptr %ignored) noinline {
  %p = getelementptr i32, ptr @table, i64 %index
  %x = load i32, ptr %p
  %r = mul i32 %x, %factor
  store i32 %r, ptr @unread
  ret i32 %r
}

; It is found to have no effects, so the unused call goes.
; CHECK: @twice
; CHECK: call i32 @scaled(i64 %index)
; CHECK-NOT: @scaled
; CHECK: ret
define i32 @twice(i64 %index) {
  call void @use(ptr @shared)
  %a = call i32 @scaled(i32 7, i64 %index, ptr @shared)
  call i32 @scaled(i32 7, i64 0, ptr null)
  ret i32 %a
}

; CHECK: @length(ptr {{.*}}readonly{{.*}} %s)
define i64 @length(ptr %s) {
  %r = call i64 @strlen(ptr %s)
  ret i64 %r
}

; CHECK: declare i32 @elsewhere()
define available_externally i32 @elsewhere() noinline {
  ret i32 1
}

define i32 @calls_elsewhere() {
  %r = call i32 @elsewhere()
  ret i32 %r
}
