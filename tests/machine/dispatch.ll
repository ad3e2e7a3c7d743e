; Each handler of a computed goto gets its own copy of the dispatch.
; RUN: llc -O2 -verify-machineinstrs
; CHECK: $3
; CHECK: jmpq *
; RUN: llc -O2 -stats
; CHECK: {{[23]}} tailduplication

target triple = "x86_64-unknown-linux-gnu"

define i64 @interpret(ptr %code) {
entry:
  br label %dispatch
dispatch:
  %pc = phi ptr [ %code, %entry ], [ %next, %add ], [ %next, %flip ], [ %next, %shift ]
  %x = phi i64 [ 0, %entry ], [ %sum, %add ], [ %flipped, %flip ], [ %shifted, %shift ]
  %handler = load ptr, ptr %pc
  %next = getelementptr ptr, ptr %pc, i64 1
  indirectbr ptr %handler, [ label %add, label %flip, label %shift, label %stop ]
add:
  %sum = add i64 %x, 3
  br label %dispatch
flip:
  %flipped = xor i64 %x, 5
  br label %dispatch
shift:
  %shifted = lshr i64 %x, 7
  br label %dispatch
stop:
  ret i64 %x
}

@handlers = constant [4 x ptr] [ ptr blockaddress(@interpret, %add), ptr blockaddress(@interpret, %flip),
                                 ptr blockaddress(@interpret, %shift), ptr blockaddress(@interpret, %stop) ]
