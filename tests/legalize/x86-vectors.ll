; Common vector idioms take the instructions that exist for them.
target triple = "x86_64-unknown-linux-gnu"

; RUN: llc -O2
; CHECK: matching_bytes:
; CHECK: pcmpeqb
; CHECK-NEXT: pmovmskb
; CHECK-NEXT: ret
define i16 @matching_bytes(<16 x i8> %a, <16 x i8> %b) {
  %equal = icmp eq <16 x i8> %a, %b
  %bits = bitcast <16 x i1> %equal to i16
  ret i16 %bits
}

; CHECK: negative_bytes:
; CHECK-NOT: pcmp
; CHECK: pmovmskb
define i16 @negative_bytes(<16 x i8> %a) {
  %negative = icmp slt <16 x i8> %a, zeroinitializer
  %bits = bitcast <16 x i1> %negative to i16
  ret i16 %bits
}

; CHECK: high_product:
; CHECK: pmulhuw
; CHECK-NEXT: ret
define <8 x i16> @high_product(<8 x i16> %a, <8 x i16> %b) {
  %x = zext <8 x i16> %a to <8 x i32>
  %y = zext <8 x i16> %b to <8 x i32>
  %product = mul <8 x i32> %x, %y
  %high = lshr <8 x i32> %product, splat (i32 16)
  %narrow = trunc <8 x i32> %high to <8 x i16>
  ret <8 x i16> %narrow
}

; CHECK: to_bytes:
; CHECK-NOT: pmax
; CHECK: packuswb
; CHECK-NEXT: ret
define <16 x i8> @to_bytes(<16 x i16> %a) {
  %low = call <16 x i16> @llvm.smax.v16i16(<16 x i16> %a, <16 x i16> zeroinitializer)
  %both = call <16 x i16> @llvm.umin.v16i16(<16 x i16> %low, <16 x i16> splat (i16 255))
  %narrow = trunc <16 x i16> %both to <16 x i8>
  ret <16 x i8> %narrow
}

; CHECK: words_to_bytes:
; CHECK-NOT: pcmp
; CHECK: packssdw
; CHECK-NEXT: packuswb
; CHECK-NEXT: ret
define <4 x i8> @words_to_bytes(<4 x i32> %a) {
  %low = call <4 x i32> @llvm.smax.v4i32(<4 x i32> %a, <4 x i32> zeroinitializer)
  %both = call <4 x i32> @llvm.umin.v4i32(<4 x i32> %low, <4 x i32> splat (i32 255))
  %narrow = trunc <4 x i32> %both to <4 x i8>
  ret <4 x i8> %narrow
}

; CHECK: saturating_sum:
; CHECK: paddusb
; CHECK-NEXT: ret
define <16 x i8> @saturating_sum(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i32>
  %y = zext <16 x i8> %b to <16 x i32>
  %sum = add <16 x i32> %x, %y
  %capped = call <16 x i32> @llvm.umin.v16i32(<16 x i32> %sum, <16 x i32> splat (i32 255))
  %narrow = trunc <16 x i32> %capped to <16 x i8>
  ret <16 x i8> %narrow
}

; CHECK: shift_in_another_block:
; CHECK: psrld
; CHECK-NOT: psrld
; CHECK: .cfi_endproc
define void @shift_in_another_block(ptr %place, i32 %amount, i1 %wanted) {
  %first = insertelement <4 x i32> poison, i32 %amount, i32 0
  %all = shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
  br i1 %wanted, label %shift, label %done
shift:
  %old = load <4 x i32>, ptr %place
  %new = lshr <4 x i32> %old, %all
  store <4 x i32> %new, ptr %place
  br label %done
done:
  ret void
}
