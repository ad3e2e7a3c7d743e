; Assembly finds a module's globals by name, both among the first few that it seeks and after all names are hashed.
; ONLY: x86_64
; EXECUTE:
; UNOPTIMIZED: only assembly names the internal variables.

module asm ".data; table:"
module asm ".quad g0, g1, g2, g3, g4, g5, g6, g7, g8, g9"
module asm ".quad g10, g11, g12, g13, g14, g15, g16, g17, g18, g19"
module asm ".quad g20, g21, g22, g23, g24, g25, g26, g27, g28, g29"
module asm ".text"

@table = external hidden global [30 x ptr]
@g0 = internal global i32 0
@g1 = internal global i32 1
@g2 = internal global i32 2
@g3 = internal global i32 3
@g4 = internal global i32 4
@g5 = internal global i32 5
@g6 = internal global i32 6
@g7 = internal global i32 7
@g8 = internal global i32 8
@g9 = internal global i32 9
@g10 = internal global i32 10
@g11 = internal global i32 11
@g12 = internal global i32 12
@g13 = internal global i32 13
@g14 = internal global i32 14
@g15 = internal global i32 15
@g16 = internal global i32 16
@g17 = internal global i32 17
@g18 = internal global i32 18
@g19 = internal global i32 19
@g20 = internal global i32 20
@g21 = internal global i32 21
@g22 = internal global i32 22
@g23 = internal global i32 23
@g24 = internal global i32 24
@g25 = internal global i32 25
@g26 = internal global i32 26
@g27 = internal global i32 27
@g28 = internal global i32 28
@g29 = internal global i32 29

define i32 @main() {
  %first = load ptr, ptr getelementptr (ptr, ptr @table, i64 1)
  %last = load ptr, ptr getelementptr (ptr, ptr @table, i64 29)
  %one = load i32, ptr %first
  %many = load i32, ptr %last
  %sum = add i32 %one, %many
  %status = sub i32 %sum, 30
  ret i32 %status
}
