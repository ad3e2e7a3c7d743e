; The calls that instrumentation leaves to the back end are made, with the arguments and the result left whole.
; UNOPTIMIZED: the hooks run after inlining, and write what `main` reads.

@entered = global ptr null
@left = global ptr null
@called_from = global ptr null
@count = global i32 0

define void @__cyg_profile_func_enter(ptr %function, ptr %site) {
  store ptr %function, ptr @entered
  store ptr %site, ptr @called_from
  ret void
}

define void @__cyg_profile_func_exit(ptr %function, ptr %site) {
  store ptr %function, ptr @left
  ret void
}

define void @_mcount() {
  atomicrmw add ptr @count, i32 1 monotonic
  ret void
}

define double @counted(double %x, i32 %n) "instrument-function-entry-inlined"="\01_mcount" {
  %wide = sitofp i32 %n to double
  %sum = fadd double %x, %wide
  ret double %sum
}

define double @traced(double %x, i32 %n) #0 {
  %site = call ptr @llvm.returnaddress(i32 0)
  %reported = load ptr, ptr @called_from
  %agree = icmp eq ptr %site, %reported
  %m = select i1 %agree, i32 %n, i32 0
  %sum = tail call double @counted(double %x, i32 %m)
  ret double %sum
}

define i32 @main() {
  %sum = call double @traced(double 1.5, i32 2)
  %entered = load ptr, ptr @entered
  %left = load ptr, ptr @left
  %count = load i32, ptr @count
  %a = fcmp une double %sum, 3.5
  %b = icmp ne ptr %entered, @traced
  %c = icmp ne ptr %left, @traced
  %d = icmp ne i32 %count, 1
  %ab = or i1 %a, %b
  %cd = or i1 %c, %d
  %wrong = or i1 %ab, %cd
  %status = zext i1 %wrong to i32
  ret i32 %status
}

attributes #0 = { "instrument-function-entry-inlined"="__cyg_profile_func_enter"
                  "instrument-function-exit-inlined"="__cyg_profile_func_exit" }
