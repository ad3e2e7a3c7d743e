; Checksum libraries have a 512-bit path behind a run-time test. Each 128 bits are multiplied alone.
; NEEDS-CPU: avx2 vpclmulqdq
; ONLY: x86_64

@a = global <8 x i64> <i64 3, i64 -1, i64 2, i64 -1, i64 1, i64 -1, i64 7, i64 -1>
@b = global <8 x i64> <i64 -1, i64 5, i64 -1, i64 3, i64 -1, i64 10, i64 -1, i64 3>

define i32 @main() "target-features"="+avx512f,+vpclmulqdq" {
  %a = load volatile <8 x i64>, ptr @a
  %b = load volatile <8 x i64>, ptr @b
  %product = call <8 x i64> @llvm.x86.pclmulqdq.512(<8 x i64> %a, <8 x i64> %b, i8 16)
  %wrong = xor <8 x i64> %product, <i64 15, i64 0, i64 6, i64 0, i64 10, i64 0, i64 9, i64 0>
  %any = call i64 @llvm.vector.reduce.or.v8i64(<8 x i64> %wrong)
  %failed = icmp ne i64 %any, 0
  %status = zext i1 %failed to i32
  ret i32 %status
}
