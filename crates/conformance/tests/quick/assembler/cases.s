#--- groups
.section .text.one,"axG",@progbits,one,comdat
.globl one
one: ret
.pushsection .notes,"a?",@progbits
.quad one
.popsection
.section .text.one,"axG",@progbits,other,comdat
nop
.section .kept,"aG",@progbits,nameless
.byte 1
.section .text.one,"axG",@progbits,one,comdat
nop
.section .strings,"aMSG",@progbits,1,"quoted name",comdat
.asciz "text"
.data
.pushsection .notes,"a?",@progbits
.byte 2
.popsection
.section .more,"awG",@progbits,shared,comdat
.byte 3
#--IR
$shared = comdat any
@shared = linkonce_odr global i32 5, comdat
#--- unique-and-linked
.section .table,"a",@progbits,unique,1
.byte 1
.section .table,"a",@progbits,unique,2
.byte 2
.section .table,"a",@progbits,unique,1
.byte 3
.section .text.a,"ax",@progbits
a: ret
.section .text.b,"axR",@progbits
.Lb: ret
.section .meta,"ao",@progbits,a
.byte 4
.section .meta,"ao",@progbits,.Lb
.byte 5
.section .meta,"ao",@progbits,a
.byte 6
.section .loose,"ao",@progbits,0
.byte 7
#--- associated
#--IR
@owner = global i32 1, section "owners"
@record = global i32 2, section "records", !associated !0
@plain = constant i32 3, !associated !0
@orphan = global i32 4, section "orphans", !associated !1
!0 = !{ptr @owner}
!1 = !{ptr null}
#--- implied-flags
.section .text.bare,"a"
nop
.section .data.bare,""
.byte 1
.section .init.data,"aw"
.byte 2
.section .unloaded
.byte 3
.section .bss.bare
.quad 0
.section .typed,"a",@0x70000042
.byte 4
.rodata
.byte 5
.tdata
.globl local
local: .long 6
.tbss
zeroed: .zero 4
#--- subsections
.section table,"a"
.byte 1
.subsection 2
last: .byte 4
.subsection 1
.byte 3
.previous
.quad last
.pushsection table, 0
.byte 2
.popsection
.data 1
.byte 6
.data
.byte 5
#--- common-symbols
.comm shared, 24, 8
.local private
.comm private, 5, 4
.hidden unseen
.common unseen, 4, 4
.data
.quad shared, private
#--- symbols
.globl pulled_in
.globl number
number = 1234
.set small, 5
.equiv other, small + 1
.data
.type object, @object
object: .long other
.size object, . - object
.globl alias
.set alias, object
.type single, @gnu_unique_object
single: .long number
.weakref if_present, optional
.weakref also, needed
.quad if_present, also, needed
#--- versions
.symver copy, copy@OLD
.symver unused, unused@OLD
.symver first, api@V1
.symver second, api@@V2
.symver third, gone@V1, remove
.symver fourth, either@@@V3
.symver fifth, used@@@V3
#--IR
@copy = external global i32
@fifth = external global i32
@first = weak global i32 1
@second = global i32 2
@third = global i32 3
@fourth = global i32 4
@users = global [4 x ptr] [ptr @copy, ptr @third, ptr @fourth, ptr @fifth]
#--- data
.data
.dc.b 1, 2
.dc.w 3
.dc.l 4
.dc.a 5
.dc.s 1.5
.dc.d -2.25
.ds.l 2
.float inf, nan
.double nan
.balignw 8, 0x1234
.byte 1, 2, 3, 4
.p2alignl 4, 0x11223344
.byte 5
.balign 4, 0x90
.fill 2, 3, 0x010203
. = . + 3
.org 112, 9
.uleb128 300
.sleb128 -300
.octa 0x0102030405060708090a
.end
.byte 99
#--- files
.data
.incbin "bytes.bin"
.incbin "bytes.bin", 250
.incbin "bytes.bin", 3, 2
.incbin "bytes.bin",, 1
.include "outer.s"
twice INNER + 1
#--- macros
.data
.macro Put value
.byte \value
.endm
.macro put value
.short \value
.endm
.macro .ifunc value
.long \value
.endm
Put 1
put 2
.ifunc 3
.ifeqs "a,b", "a,b"
.byte 4
.endif
.if 0
.if undefined
.endif
.elseif 1
.byte 5
.else
.byte 6
.endif
#--- relocations
.data
.reloc ., BFD_RELOC_64, first + 4
.quad 0
here: .long 0
.reloc here, BFD_RELOC_32, second
.reloc ., BFD_RELOC_NONE, third
#--- mergeable-strings x86_64
.section .rodata.str1.1,"aMS",@progbits,1
.Lfirst: .asciz "first"
.Lsecond: .asciz "second"
.text
lea .Lsecond(%rip), %rax
.data
.quad .Lsecond, .Lsecond + 2
#--- thread-locals x86_64
mov variable@gottpoff(%rip), %rax
.even
#--- thread-locals aarch64
adrp x0, :gottprel:variable
#--- literal-pools aarch64
ldr x0, =0x123456789
ldr w1, =0x12345
ldr w2, =0x120000
ldr x3, =elsewhere + 8
.ltorg
ret
#--- variant-conventions aarch64
.variant_pcs defined
.variant_pcs called
.globl defined
defined: b called
