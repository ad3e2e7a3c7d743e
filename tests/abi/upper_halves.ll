; Callees that keep 128 bits of a vector register are not trusted with 256, and `preserve_all` keeps all of them.
; NEEDS-CPU: avx
; EXECUTE: -mattr=+avx

@lanes = global <4 x i64> <i64 1, i64 2, i64 3, i64 4>

define win64cc void @windows() noinline {
  call void @llvm.x86.avx.vzeroupper()
  ret void
}

define coldcc void @cold() noinline {
  call void @llvm.x86.avx.vzeroupper()
  ret void
}

define preserve_allcc void @all() noinline {
  call coldcc void @cold()
  ret void
}

define preserve_allcc void @all_by_tail_call() noinline {
  tail call coldcc void @cold()
  ret void
}

define preserve_allcc void @all_with_own_vectors() noinline {
  %lanes = load volatile <4 x i64>, ptr @lanes
  %swapped = shufflevector <4 x i64> %lanes, <4 x i64> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
  store volatile <4 x i64> %swapped, ptr @scratch
  ret void
}

@scratch = global <4 x i64> zeroinitializer

; The last lane of `ymm0`, after a call that is trusted to keep it.
define i64 @kept_by(ptr %callee) noinline noredzone {
  %after = call <4 x i64> asm sideeffect "vmovups ($1), %ymm0; push %rbx; mov %rsp, %rbx; and $$-16, %rsp; call *$2; mov %rbx, %rsp; pop %rbx",
                                         "=&{ymm0},{rsi},{rdi},~{r11},~{memory},~{cc}"(ptr @lanes, ptr %callee)
  %last = extractelement <4 x i64> %after, i32 3
  ret i64 %last
}

define i32 @main() {
  %lanes = load volatile <4 x i64>, ptr @lanes
  call win64cc void @windows()
  call coldcc void @cold()
  store volatile <4 x i64> %lanes, ptr @scratch
  %own = load volatile i64, ptr getelementptr (i64, ptr @scratch, i64 3)
  %a = call i64 @kept_by(ptr @all)
  %b = call i64 @kept_by(ptr @all_by_tail_call)
  %c = call i64 @kept_by(ptr @all_with_own_vectors)
  %ab = mul i64 %a, %b
  %abc = mul i64 %ab, %c
  %product = mul i64 %abc, %own
  %is_wrong = icmp ne i64 %product, 256
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
