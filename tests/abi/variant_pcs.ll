; The dynamic linker must not bind lazily a function that counts on more registers than AAPCS64 gives it.
; RUN: llc -O0 -mtriple=aarch64-linux-gnu
; CHECK-NOT: .variant_pcs plain
; CHECK: .variant_pcs defined
; CHECK-NOT: .variant_pcs plain
; RUN: llc -O2 -mtriple=aarch64-linux-gnu
; CHECK: .variant_pcs declared
; RUN: llc -O2 -mtriple=aarch64-linux-gnu
; CHECK: .variant_pcs most
; RUN: llc -O2 -mtriple=aarch64-linux-gnu
; CHECK: .variant_pcs other_name
; RUN: llc -O2 -mtriple=aarch64-linux-gnu
; CHECK: .variant_pcs in_assembly

module asm ".variant_pcs in_assembly; in_assembly: ret"

@other_name = alias void (), ptr @defined
declare aarch64_vector_pcs void @declared()
declare preserve_mostcc void @most()
declare void @plain()

define aarch64_vector_pcs void @defined() {
  call aarch64_vector_pcs void @declared()
  call preserve_mostcc void @most()
  call void @plain()
  ret void
}
