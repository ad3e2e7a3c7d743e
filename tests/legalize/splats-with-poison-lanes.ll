; A vector whose only defined lanes are equal holds anything in the others, so its odd lanes are not its even ones.
define <4 x i32> @low_product(i32 %x, <4 x i32> %y) noinline {
  %lone = insertelement <4 x i32> poison, i32 %x, i32 1
  %product = mul <4 x i32> %y, %lone
  ret <4 x i32> %product
}

define <4 x i32> @by_constant(<4 x i32> %y) noinline {
  %product = mul <4 x i32> %y, <i32 poison, i32 1000, i32 poison, i32 1000>
  ret <4 x i32> %product
}

define i32 @main() {
  %a = call <4 x i32> @low_product(i32 11, <4 x i32> <i32 2, i32 13, i32 4, i32 5>)
  %b = call <4 x i32> @by_constant(<4 x i32> <i32 2, i32 13, i32 4, i32 5>)
  %lanes = shufflevector <4 x i32> %a, <4 x i32> %b, <3 x i32> <i32 1, i32 5, i32 7>
  %differ = icmp ne <3 x i32> %lanes, <i32 143, i32 13000, i32 5000>
  %wrong = call i1 @llvm.vector.reduce.or.v3i1(<3 x i1> %differ)
  %status = zext i1 %wrong to i32
  ret i32 %status
}
