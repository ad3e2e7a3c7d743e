; The second call sees the caller as the first inlining left it.
; RUN: opt -disable-output -passes=inline -pass-remarks-analysis=inline -verify-each
; CHECK: 'swap' has BasicBlockCount=1 TotalInstructionCount=3 LoadInstCount=1 StoreInstCount=1 CallSiteCount=0; 'twice' has BasicBlockCount=1 TotalInstructionCount=3 LoadInstCount=0 StoreInstCount=0 CallSiteCount=2
; CHECK-NEXT: 'twice' has BasicBlockCount=1 TotalInstructionCount=4 LoadInstCount=1 StoreInstCount=1 CallSiteCount=1

define i32 @swap(ptr %p, i32 %new) {
  %old = load i32, ptr %p
  store i32 %new, ptr %p
  ret i32 %old
}

define i32 @twice(ptr %p, ptr %q) {
  %a = call i32 @swap(ptr %p, i32 1)
  %b = call i32 @swap(ptr %q, i32 %a)
  ret i32 %b
}
