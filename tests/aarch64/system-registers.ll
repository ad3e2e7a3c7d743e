; `__arm_rsr64` and `__arm_wsr64` name a system register by its name or by its numbers.
; ONLY: aarch64

define i32 @main() {
  call void @llvm.write_register.i64(metadata !0, i64 u0x400000)
  %control = call i64 @llvm.read_volatile_register.i64(metadata !1)
  call void @llvm.aarch64.prefetch(ptr @main, i32 0, i32 1, i32 0, i32 1)
  %wrong = icmp ne i64 %control, u0x400000
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!0 = !{!"FPCR"}
!1 = !{!"3:3:4:4:0"}
