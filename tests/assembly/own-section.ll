; `.text` is another section than a function's own, and the function's own name comes back to it.
; ONLY: x86_64

$grouped = comdat any

define linkonce_odr i32 @grouped() noinline comdat {
  %r = call i32 asm sideeffect ".pushsection .text; ud2; .popsection; jmp 1f; .subsection 1; 1: movl $$40, $0; jmp 2f; .previous; 2:", "=r"()
  ret i32 %r
}

define i32 @named() noinline section "own" {
  %r = call i32 asm sideeffect ".data; .byte 1; .section own; movl $$2, $0", "=r"()
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @grouped()
  %b = call i32 @named()
  %sum = add i32 %a, %b
  %status = sub i32 %sum, 42
  ret i32 %status
}
