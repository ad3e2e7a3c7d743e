; Truncations of clamped vectors, which x86-64 packs, agree with the same clamps on single lanes.
; LINK: clamps.c

declare i32 @check_clamps()

define i32 @main() {
  %line = call i32 @check_clamps()
  ret i32 %line
}

define void @few_to_unsigned_bytes(ptr %out, ptr %in) {
  %x = load <4 x i32>, ptr %in, align 1
  %first = call <4 x i32> @llvm.smax(<4 x i32> %x, <4 x i32> splat (i32 0))
  %both = call <4 x i32> @llvm.umin(<4 x i32> %first, <4 x i32> splat (i32 255))
  %narrow = trunc <4 x i32> %both to <4 x i8>
  store <4 x i8> %narrow, ptr %out, align 1
  ret void
}

define void @to_signed_bytes(ptr %out, ptr %in) {
  %x = load <16 x i32>, ptr %in, align 1
  %first = call <16 x i32> @llvm.smin(<16 x i32> %x, <16 x i32> splat (i32 127))
  %both = call <16 x i32> @llvm.smax(<16 x i32> %first, <16 x i32> splat (i32 -128))
  %narrow = trunc <16 x i32> %both to <16 x i8>
  store <16 x i8> %narrow, ptr %out, align 1
  ret void
}

define void @many_to_unsigned_bytes(ptr %out, ptr %in) {
  %x = load <32 x i32>, ptr %in, align 1
  %first = call <32 x i32> @llvm.smax(<32 x i32> %x, <32 x i32> splat (i32 0))
  %both = call <32 x i32> @llvm.smin(<32 x i32> %first, <32 x i32> splat (i32 255))
  %narrow = trunc <32 x i32> %both to <32 x i8>
  store <32 x i8> %narrow, ptr %out, align 1
  ret void
}

define void @two_to_signed_shorts(ptr %out, ptr %in) {
  %x = load <2 x i32>, ptr %in, align 1
  %first = call <2 x i32> @llvm.smax(<2 x i32> %x, <2 x i32> splat (i32 -32768))
  %both = call <2 x i32> @llvm.smin(<2 x i32> %first, <2 x i32> splat (i32 32767))
  %narrow = trunc <2 x i32> %both to <2 x i16>
  store <2 x i16> %narrow, ptr %out, align 1
  ret void
}

define void @to_unsigned_shorts(ptr %out, ptr %in) {
  %x = load <8 x i32>, ptr %in, align 1
  %first = call <8 x i32> @llvm.smin(<8 x i32> %x, <8 x i32> splat (i32 65535))
  %both = call <8 x i32> @llvm.smax(<8 x i32> %first, <8 x i32> splat (i32 0))
  %narrow = trunc <8 x i32> %both to <8 x i16>
  store <8 x i16> %narrow, ptr %out, align 1
  ret void
}

define void @shorts_to_signed_bytes(ptr %out, ptr %in) {
  %x = load <4 x i16>, ptr %in, align 1
  %first = call <4 x i16> @llvm.smax(<4 x i16> %x, <4 x i16> splat (i16 -128))
  %both = call <4 x i16> @llvm.smin(<4 x i16> %first, <4 x i16> splat (i16 127))
  %narrow = trunc <4 x i16> %both to <4 x i8>
  store <4 x i8> %narrow, ptr %out, align 1
  ret void
}

define void @known_positive(ptr %out, ptr %in) {
  %x = load <32 x i16>, ptr %in, align 1
  %first = and <32 x i16> %x, splat (i16 511)
  %both = call <32 x i16> @llvm.umin(<32 x i16> %first, <32 x i16> splat (i16 255))
  %narrow = trunc <32 x i16> %both to <32 x i8>
  store <32 x i8> %narrow, ptr %out, align 1
  ret void
}

define void @maybe_negative(ptr %out, ptr %in) {
  %x = load <8 x i32>, ptr %in, align 1
  %first = xor <8 x i32> %x, splat (i32 5)
  %both = call <8 x i32> @llvm.umin(<8 x i32> %first, <8 x i32> splat (i32 255))
  %narrow = trunc <8 x i32> %both to <8 x i8>
  store <8 x i8> %narrow, ptr %out, align 1
  ret void
}
