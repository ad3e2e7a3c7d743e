; Alignment in a statement holds in both tiers.
; ONLY: x86_64

define i32 @main() {
entry:
  br label %again

again:
  %round = phi i32 [ 0, %entry ], [ %next, %again ]
  %seen = phi i64 [ 0, %entry ], [ %all, %again ]
  %first = call i64 asm sideeffect "nop; .p2align 6; 1: leaq 1b(%rip), $0", "=r"()
  %second = call i64 asm sideeffect ".balign 64; 1: leaq 1b(%rip), $0", "=r"()
  %both = or i64 %first, %second
  %all = or i64 %seen, %both
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %again, label %done

done:
  %low = trunc i64 %all to i32
  %status = and i32 %low, 63
  ret i32 %status
}
