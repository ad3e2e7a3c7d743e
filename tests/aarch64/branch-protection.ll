; Under `-mbranch-protection=standard` every indirect branch lands on a mark, and return addresses are signed. The
; program has no C library, whose unmarked objects would turn the processor's checks off.
; ONLY: aarch64
; LINK: -nostdlib -static -Wl,-e,main
; EXECUTE:
; RUN: llc -O0 -mtriple=aarch64-linux-gnu
; RUN: llc -O2 -mtriple=aarch64-linux-gnu
; CHECK: signed_leaf:
; CHECK: paciasp
; CHECK: autiasp
; CHECK: .note.gnu.property

@cell = global ptr null

define ptr @hidden(ptr %pointer) #0 {
  store volatile ptr %pointer, ptr @cell
  %again = load volatile ptr, ptr @cell
  ret ptr %again
}

define i64 @signed_leaf(i64 %x) "branch-target-enforcement" "sign-return-address"="all" {
  %next = add i64 %x, 1
  ret i64 %next
}

define i64 @unsigned_leaf(i64 %x) "branch-target-enforcement" {
  ret i64 %x
}

define i64 @jumps_to_function(i64 %x) #0 {
  %callee = call ptr @hidden(ptr @unsigned_leaf)
  %r = musttail call i64 %callee(i64 %x)
  ret i64 %r
}

define i64 @table(i64 %x) #0 {
  switch i64 %x, label %other [i64 0, label %a  i64 1, label %b  i64 2, label %c  i64 3, label %d  i64 4, label %a
                               i64 5, label %c  i64 6, label %b]
a:
  ret i64 10
b:
  ret i64 20
c:
  %r = call i64 @signed_leaf(i64 29)
  ret i64 %r
d:
  ret i64 40
other:
  ret i64 0
}

define i64 @computed() #0 {
  %target = call ptr @hidden(ptr blockaddress(@computed, %second))
  indirectbr ptr %target, [label %first, label %second]
first:
  ret i64 0
second:
  ret i64 100
}

define i64 @signature() #0 {
  %address = call ptr @llvm.returnaddress(i32 0)
  %bits = ptrtoint ptr %address to i64
  %top = lshr i64 %bits, 48
  ret i64 %top
}

define tailcc i64 @few(i64 %x) #0 {
  %callee = call ptr @hidden(ptr @many)
  %r = musttail call tailcc i64 %callee([8 x i64] poison, i64 %x, i64 1000)
  ret i64 %r
}

define tailcc i64 @many([8 x i64], i64 %x, i64 %y) #0 {
  %z = call i64 @unsigned_leaf(i64 %y)
  %sum = add i64 %x, %z
  %r = musttail call tailcc i64 @last(i64 %sum)
  ret i64 %r
}

define tailcc i64 @last(i64 %x) #0 {
  ret i64 %x
}

define void @main() #0 {
  %leaf = call ptr @hidden(ptr @signed_leaf)
  %one = call i64 %leaf(i64 0)
  %two = call i64 @signed_leaf(i64 %one)
  %index = call i64 @jumps_to_function(i64 %two)
  %thirty = call i64 @table(i64 %index)
  %hundred = call i64 @computed()
  %nothing = call i64 @signature()
  %a = add i64 %thirty, %hundred
  %b = add i64 %a, %nothing
  %sum = call tailcc i64 @few(i64 %b)
  %wrong = icmp ne i64 %sum, 1130
  %status = zext i1 %wrong to i64
  call void asm sideeffect "svc #0", "{x8},{x0}"(i64 93, i64 %status)
  unreachable
}

attributes #0 = { "branch-target-enforcement" "sign-return-address"="non-leaf" "sign-return-address-key"="a_key" }

!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"branch-target-enforcement", i32 2}
!1 = !{i32 8, !"sign-return-address", i32 2}
