; RUN: opt -S -passes=inline,instcombine,simplifycfg,globaldce -verify-each -pass-remarks=inline -pass-remarks-missed=inline
; CHECK: 'chooser' inlined into 'constant_argument' with (cost={{-?[0-9]+}}, threshold={{[0-9]+}})
; CHECK: 'replaceable' not inlined into 'refusals' because it should never be inlined (cost=never): interposable
; CHECK-NEXT: 'needs_avx' not inlined into 'refusals' {{.*}} conflicting target features
; CHECK-NEXT: 'jumps_back' not inlined into 'refusals' {{.*}} exposes returns-twice function calls

declare void @may_throw()
declare i32 @setjmp(ptr) returns_twice
declare i32 @personality(...)

; CHECK-NOT: define {{.*}} @chooser
define internal i32 @chooser(i1 %c, i32 %x) {
  br i1 %c, label %yes, label %no
yes:
  ret i32 %x
no:
  call void @may_throw()
  ret i32 0
}

; CHECK: @constant_argument
; CHECK-NEXT: ret i32 %x
define i32 @constant_argument(i32 %x) {
  %r = call i32 @chooser(i1 true, i32 %x)
  ret i32 %r
}

define weak void @replaceable() {
  ret void
}

define void @needs_avx() "target-features"="+avx" {
  ret void
}

define void @jumps_back(ptr %buffer) {
  call i32 @setjmp(ptr %buffer)
  ret void
}

define void @refusals(ptr %buffer) {
  call void @replaceable()
  call void @needs_avx()
  call void @jumps_back(ptr %buffer)
  ret void
}

define internal void @cleans_up(ptr %p) personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %e = landingpad {ptr, i32} cleanup
  store i32 1, ptr %p
  resume {ptr, i32} %e
done:
  call void @may_throw()
  ret void
}

; The inner pad takes on the outer clause, and the plain call now unwinds to the outer pad.
; CHECK: @catches
; CHECK-NEXT: invoke void @may_throw()
; CHECK: invoke void @may_throw()
; CHECK: landingpad
; CHECK: cleanup
; CHECK-NEXT: catch ptr null
; CHECK-NOT: resume
define i32 @catches(ptr %p) personality ptr @personality {
  invoke void @cleans_up(ptr %p) to label %done unwind label %pad
pad:
  landingpad {ptr, i32} catch ptr null
  ret i32 1
done:
  ret i32 0
}

define internal void @changes_its_copy(ptr byval([4 x i64]) %p) sspstrong {
  store volatile i64 1, ptr %p
  ret void
}

; CHECK: @keeps_its_own(ptr %p) #{{[0-9]+}}
; CHECK-NEXT: alloca [4 x i64]
; CHECK: @llvm.memcpy
; CHECK: attributes #{{[0-9]+}} = { sspstrong }
define void @keeps_its_own(ptr %p) ssp {
  call void @changes_its_copy(ptr byval([4 x i64]) %p)
  ret void
}
