; A load that spans two recent stores stalls. So a vector is copied whole, and a small structure word by word.
; RUN: llc -O0 -mtriple=x86_64
; CHECK: vector:
; CHECK: movups (%rsi),
; CHECK: structure:
; CHECK-NOT: movups
; CHECK: movq 8(%rsi),
; CHECK-NOT: movups

define void @vector(ptr %to, ptr %from) {
  %value = load <2 x double>, ptr %from
  store <2 x double> %value, ptr %to
  ret void
}

define void @structure(ptr %to, ptr %from) {
  %value = load { i64, i64 }, ptr %from
  store { i64, i64 } %value, ptr %to
  ret void
}
