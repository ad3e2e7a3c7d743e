.macro twice what, by=2; .rept \by; \what; .endr; .endm; twice nop; twice "nop", 3; .purgem twice
.macro down n; .if \n > 0; .byte \n; down (\n - 1); .else; .exitm; .endif; .endm; down 4
.irp value, 1, 2, 3; .short \value << 2; .endr; .irpc digit, 123; .long \digit * 7 % 5; .endr
.ifdef missing; .error; .elseif 1 == 1; .quad ~0; .endif; .ifc a,a; .octa 0x10; .endif; .ifnb x; .word 'a'; .endif
.pushsection .data.own,"aw",@progbits; .p2align 4, 0, 8; here: .quad here + 8, there - here; there: .popsection
.section .text.own,"axG",@progbits,group,comdat; .globl own; .type own,@function; own: ret; .size own, . - own; .previous
.data; .ascii "a\n\101\x41"; .asciz "b"; .float 1.5; .double -2e3; .uleb128 300; .sleb128 -300; .fill 3, 2, 7; .text
.bss; .balign 16; .zero 32; .text; .subsection 1; 1: nop; .subsection 0; .long 1b - 2f; 2: .skip 4, 1; .org . + 4
.set five, 2 + 3; .equ alias, target + five; .weak alias; .hidden target; target: .byte five; .comm shared, 8, 8
.cfi_startproc; .cfi_def_cfa_offset 16; .cfi_offset 6, -16; .cfi_remember_state; nop; .cfi_escape 0, 0; .cfi_restore_state; .cfi_endproc
versioned: .symver versioned, name@V1; .lcomm own, 4; .nops 9; /* comment */ nop
.intel_syntax noprefix; mov eax, dword ptr [rbx + 4 * rcx - 8]; lea rax, [rip + 1f]; 1: jmp 1b; .att_syntax
leal 1(${1:q}), ${0:k}; addl $3, $2; movq $4, %rax; jmp .Lend${:uid}; .Lend${:uid}: movb ${1:b}, ${0:h}; $(nop$|ret$)
mov $0, $2; add $0, $3; movq rax, $4
add ${0:w}, ${1:w}, $3; ldr ${0:x}, $2; fadd ${4:d}, ${4:d}, d1; dup ${4}.4s, ${1:w}; cbz $1, 1f; 1: adrp x0, :got:far
