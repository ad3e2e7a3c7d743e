; `!associated` links the section of a function or a variable to another global's, or to none if that was deleted.
; RUN: llc -O0
; RUN: llc -O2
; CHECK: .section orphans,"awo",@progbits,0
; CHECK: .section .text.helper,"axo",@progbits,owner
; CHECK: .section records,"awo",@progbits,owner

@owner = global i32 1, section "owners"
@record = global i32 2, section "records", !associated !0
@orphan = global i32 3, section "orphans", !associated !1

define void @helper() !associated !0 {
  ret void
}

!0 = !{ptr @owner}
!1 = !{ptr null}
