; A statement sees the macros, constants and labels of the module's assembly and of earlier statements.
; UNOPTIMIZED: inlining repeats the statements.

module asm ".set SEED, 40"
module asm ".macro record value; .pushsection records,\22aw\22; .balign 4; .long \5Cvalue; .popsection; .endm"

@__start_records = external hidden global i32
@__stop_records = external hidden global i32

define void @first() {
  call void asm sideeffect ".ifndef once; .pushsection .data; once: .byte 0; .popsection; record SEED; .endif", ""()
  ret void
}

define void @second() {
  call void asm sideeffect ".ifndef once; .pushsection .data; once: .byte 0; .popsection; record SEED; .endif", ""()
  call void asm sideeffect ".set SEED, SEED + 2", ""()
  call void asm sideeffect "record SEED", ""()
  ret void
}

define i32 @main() {
  call void @first()
  call void @second()
  %end = getelementptr i32, ptr @__start_records, i64 2
  %has_two = icmp eq ptr %end, @__stop_records
  %both = load i64, ptr @__start_records, align 4
  %are_right = icmp eq i64 %both, u0x0000002a00000028
  %good = and i1 %has_two, %are_right
  %status = select i1 %good, i32 0, i32 1
  ret i32 %status
}
