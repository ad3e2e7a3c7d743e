; A block may stand before the block that defines its operands, and an unreachable one may hold anything.
; A value outlives a detour through earlier blocks, where other values come and go.

define i32 @main(i32 %one) {
entry:
  br label %defines
uses:
  %wrong = sub i32 %early, 42
  ret i32 %wrong
detour:
  %other = mul i32 %one, 1000
  br label %rejoins
unreachable:
  %itself = add i32 %itself, 1
  br label %uses
rejoins:
  %far = icmp eq i32 %other, 1000
  br i1 %far, label %uses, label %detour
defines:
  %early = add i32 %one, 41
  br label %detour
}
