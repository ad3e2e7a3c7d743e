# Shorthands and directives that real inline assembly uses. GNU as and our assembler must make the same bytes.
xchgq %rbx, %rsi; cpuid; xchg %rbx, %rsi
xchg %eax, %eax; xchg %ax, %ax; xchg %ecx, %eax; xchgl (%rdi), %eax; xchg %eax, (%rdi)
lock; cmpxchgq %rdx, 8(%rdi)
lock xaddl %eax, (%rdi) /* a comment */
rep; nop
rep movsb; rep stosq; repne scasb; rep stos %eax, %es:(%rdi); movsl (%rsi), (%rdi); rep; ret
shl %eax; sall $1, %eax; shr %cl, %rdx; rolq $13, %rdi; shld %rax, %rdx; shrd $3, %eax, %edx; rorw $8, %ax
imul $10, %eax; imul %ecx; imulq (%rsi), %rax; divl (%rax); test (%rax), %ecx; testb $0x80, %ah
mov $-1, %eax; mov $0xffffffff, %eax; mov $0xffffffff, %rax; movq $-1, %rax; add $0xffffff80, %eax; andb $255, %al
movzbl %ah, %ecx; movzx %al, %ecx; movsx %eax, %rcx; movzb (%rax), %ecx; movsbq (%rax), %rax; cltq; cdqe; cqto
mov %fs:0x28, %rax; movq %gs:(%rax), %rbx; lea (,%rax,8), %rdx; lea -1(%eax,%ecx), %eax; mov (8+8)(%rsp), %eax
setz %al; setnae (%rdi); cmovnz %ecx, %eax; cmovll (%rdi), %eax; cmovl %rcx, %rax; setbb %al
movd %rax, %xmm0; movq %xmm0, %rax; movd %xmm1, %eax; cvttsd2siq %xmm0, %rax; cvtsi2sd %rax, %xmm0
cmpltps %xmm1, %xmm0; vcmpge_oqpd %ymm1, %ymm2, %ymm3; pclmulhqlqdq %xmm1, %xmm0; blendvps %xmm2, %xmm1
vfmadd231ps %ymm1, %ymm2, %ymm0; vcvtpd2psy (%rax), %xmm0; stmxcsr -4(%rsp); crc32b %al, %ecx; crc32 %rax, %rcx
fld %st; fadd %st(1); faddp; fsubp; fsubrp %st, %st(2); fdiv %st, %st(1); fxch; fucomip %st(1), %st; fistpq (%rax)
fstsw %ax; fnstsw; fstcw (%rax); fldt 16(%rbp); fstp %st(0); fwait
pushf; popfq; push $1; pushq $300; push (%rax); pop %rbp; leaveq; retq; ret $8; int $3; int $0x80
call *%rax; jmp *8(%rax); callq *(%rax,%rbx,8); notrack jmp *%rax
1: dec %ecx; jnz 1b; jmp 1f; .skip 200; 1: jrcxz 2f; loop 1b; 2: jmp .+2; call 3f; 3: lea 3b(%rip), %rax
.Lstart: mov $(.Lend - .Lstart) / 2, %eax; .long .Lend - .; .byte .Lend - .Lstart; jmp .Lend; .Lend:
.byte 1 + 2 * 3, 1 << 4 | 1, ~0, -(2), 'a', 7 % 4, 0b11, 010, 3 > 2, 1 + 2 & 4, later
.short 0x1234; .word 5; .quad -1; .ascii "a;#\n\x41\101"; .asciz "b"; .float 1.5; .double -2; .octa 0x102
.string "ends a line"
.uleb128 300; .sleb128 -129; .fill 2, 2, 0x0102; .zero 3; .balign 8, 7; .p2align 4, 1, 2
.set later, 9
count = 0
.rept 3; .byte count; count = count + 1; .endr
.irp r, rax, rbx; push %\r; .endr
.irpc n, 012; pxor %xmm\n, %xmm\n; .endr
.macro store value, where=(%rdi), rest:vararg
  .ifnb \rest
    .byte \rest
  .elseif \value > 1
    movl $\value, \where
  .else
    store 2, 4\where
  .endif
again\@\(): jmp again\@
.endm
store 1; store where=(%rsi), value=1 + 2; store 1, , 5, 6
.ifdef later; nop; .else; bogus; .endif
.ifc a,b; bogus; .endif
.pushsection .data; .long 1; .popsection
.intel_syntax noprefix
mov eax, dword ptr [rbx + 4*rcx - 8]; lea rax, [rip + 4f]; 4: mov qword ptr fs:[0], -1; add byte ptr [rax][rbx], 1
mov rax, [8*2 + rax]; mov eax, 4[rsp]; lea eax, [rcx + rsp]; movzx eax, byte ptr [rax]; shl rax, cl; rep movsd
jmp rax; call qword ptr [rax]; jne 4b; fsubp st(1), st; fld tbyte ptr [rax]; movabs rax, 0x1122334455
rep stos dword ptr es:[rdi], eax; vpgatherdd ymm0, [rax + ymm1*4], ymm2
.att_syntax
