; A caller has the features of its processor, and those that its own imply.
; RUN: opt -S -passes=inline -mtriple=x86_64-linux-gnu -pass-remarks=inline -pass-remarks-missed=inline
; CHECK: 'sse2' inlined into 'baseline'
; CHECK-NEXT: 'avx' not inlined into 'baseline'
; CHECK-NEXT: 'avx' inlined into 'by_processor'
; CHECK-NEXT: 'avx' inlined into 'by_implication'

define void @sse2() "target-cpu"="x86-64" "target-features"="+sse,+sse2" {
  ret void
}

define void @avx() "target-cpu"="x86-64" "target-features"="+avx" {
  ret void
}

define void @baseline() "target-cpu"="x86-64" {
  call void @sse2()
  call void @avx()
  ret void
}

define void @by_processor() "target-cpu"="haswell" {
  call void @avx()
  ret void
}

define void @by_implication() "target-features"="+avx2" {
  call void @avx()
  ret void
}
