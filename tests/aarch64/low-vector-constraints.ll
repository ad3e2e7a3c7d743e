; The constraints "x" and "y" allow only v0 to v15 and v0 to v7, even when those are all taken.
; RUN: llc -O2 -mtriple=aarch64 -verify-machineinstrs
; RUN: llc -O0 -mtriple=aarch64 -verify-machineinstrs
; CHECK: mul v{{\d+}}.8h, v{{\d+}}.8h, v{{\d|1[0-5]}}.h[1]
; CHECK: abs v{{\d+}}.8h, v{{[0-7]}}.8h

define void @f(ptr %p) {
  %v0 = load volatile <8 x i16>, ptr %p
  %v1 = load volatile <8 x i16>, ptr %p
  %v2 = load volatile <8 x i16>, ptr %p
  %v3 = load volatile <8 x i16>, ptr %p
  %v4 = load volatile <8 x i16>, ptr %p
  %v5 = load volatile <8 x i16>, ptr %p
  %v6 = load volatile <8 x i16>, ptr %p
  %v7 = load volatile <8 x i16>, ptr %p
  %v8 = load volatile <8 x i16>, ptr %p
  %v9 = load volatile <8 x i16>, ptr %p
  %product = call <8 x i16> asm sideeffect "mul $0.8h, $1.8h, $2.h[1]", "=w,w,x"(<8 x i16> %v0, <8 x i16> %v9)
  %size = call <8 x i16> asm sideeffect "abs $0.8h, $1.8h", "=w,y"(<8 x i16> %v8)
  store volatile <8 x i16> %product, ptr %p
  store volatile <8 x i16> %size, ptr %p
  store volatile <8 x i16> %v0, ptr %p
  store volatile <8 x i16> %v1, ptr %p
  store volatile <8 x i16> %v2, ptr %p
  store volatile <8 x i16> %v3, ptr %p
  store volatile <8 x i16> %v4, ptr %p
  store volatile <8 x i16> %v5, ptr %p
  store volatile <8 x i16> %v6, ptr %p
  store volatile <8 x i16> %v7, ptr %p
  store volatile <8 x i16> %v8, ptr %p
  store volatile <8 x i16> %v9, ptr %p
  ret void
}
