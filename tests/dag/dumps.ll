; The stages' headings and the format of a line are LLVM's. Sorting puts the combiner's new node before its users.
; RUN: llc -O2 -mtriple=x86_64-linux-gnu -debug-only=isel-dump -dump-sorted-dags -filter-print-funcs=f -filetype=null
; CHECK-NOT: other
; CHECK: === f
; CHECK: Initial selection DAG: %bb.0 'f:entry'
; CHECK-NEXT: SelectionDAG has {{[0-9]+}} nodes:
; CHECK-NEXT: t0: ch = EntryToken
; CHECK: i32 = mul nsw t{{[0-9]+}}, Constant:i32<8>
; CHECK: Optimized lowered selection DAG: %bb.0 'f:entry'
; CHECK: i32 = shl t{{[0-9]+}}, Constant:i8<3>
; CHECK: ch = store<(store (s32))> t0,
; CHECK: Type-legalized selection DAG: %bb.0 'f:entry'
; CHECK: Legalized selection DAG: %bb.0 'f:entry'
; CHECK: Optimized legalized selection DAG: %bb.0 'f:entry'
; CHECK: Selected selection DAG: %bb.0 'f:entry'
; CHECK: MOV32mr
; CHECK-NOT: other

define void @other() {
  ret void
}

define i32 @f(i32 %x, ptr %p) {
entry:
  %m = mul nsw i32 %x, 8
  store i32 %m, ptr %p
  %r = add i32 %m, %x
  ret i32 %r
}
