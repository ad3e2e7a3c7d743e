; An integer vector of under 8 bytes travels with its lanes widened, as clang's other objects expect.
; ONLY: aarch64

define <4 x i8> @swapped(<2 x i16> %pair) {
  %other = shufflevector <2 x i16> %pair, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
  %bytes = bitcast <2 x i16> %other to <4 x i8>
  ret <4 x i8> %bytes
}

define i32 @main() {
  %wide = call <4 x i16> @swapped(<2 x i32> <i32 u0xFFFF0201, i32 u0x0403>)
  %bytes = trunc <4 x i16> %wide to <4 x i8>
  %word = bitcast <4 x i8> %bytes to i32
  %wrong = icmp ne i32 %word, u0x02010403
  %status = zext i1 %wrong to i32
  ret i32 %status
}
