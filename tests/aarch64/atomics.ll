; Atomic updates of a narrow value, by exclusive accesses and by LSE's instructions. Each gives the value before it.
; ONLY: aarch64
; EXECUTE:
; EXECUTE: -mattr=+lse

@cell = global i8 5

define i32 @main() {
  %a = atomicrmw sub ptr @cell, i8 7 seq_cst
  %b = atomicrmw max ptr @cell, i8 3 acquire
  %c = atomicrmw umax ptr @cell, i8 -4 release
  %d = atomicrmw nand ptr @cell, i8 15 monotonic
  %missed = cmpxchg ptr @cell, i8 0, i8 1 seq_cst seq_cst
  %hit = cmpxchg ptr @cell, i8 -13, i8 6 acq_rel acquire
  %e = atomicrmw and ptr @cell, i8 3 seq_cst
  %f = load atomic i8, ptr @cell seq_cst, align 1
  %no = extractvalue { i8, i1 } %missed, 1
  %yes = extractvalue { i8, i1 } %hit, 1
  %outcome = select i1 %no, i1 false, i1 %yes
  %g = zext i1 %outcome to i8
  call void @show(i8 %a, i8 %b, i8 %c, i8 %d)
  call void @show(i8 %e, i8 %f, i8 %g, i8 0)
  ret i32 0
}

define void @show(i8 %a, i8 %b, i8 %c, i8 %d) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i8 signext %a, i8 signext %b, i8 signext %c, i8 signext %d)
  ret void
}

; PRINTS: 5 -2 3 -4
; PRINTS: 6 2 1 0
@format = private constant [13 x i8] c"%d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)
