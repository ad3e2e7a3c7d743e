; Frames are measured as LLVM measures them: without x86's return address.

; RUN: llc -O2 -mtriple=x86_64-linux-gnu -filetype=null -stack-usage-file=-
; CHECK: warning: frames.c:7: stack frame size (1000) exceeds limit (999) in function 'large' [-Wframe-larger-than]
; CHECK-NEXT: frames.c:7:large 1000 static
; CHECK-NEXT: unit.c:leaf 0 static
; CHECK-NEXT: unit.c:growing 8 dynamic
; CHECK-NEXT: unit.c:aligned {{2[5-9][0-9]}} static

; RUN: llc -O0 -mtriple=x86_64-linux-gnu -filetype=null -stack-usage-file=-
; CHECK: frames.c:7:large 1016 static
; CHECK-NEXT: unit.c:leaf 8 static
; CHECK-NEXT: unit.c:growing {{[0-9]+}} dynamic

; RUN: llc -O0 -mtriple=aarch64-linux-gnu -filetype=null -stack-usage-file=-
; RUN: llc -O2 -mtriple=aarch64-linux-gnu -filetype=null -stack-usage-file=-
; CHECK: stack frame size (1024) exceeds
; CHECK-NEXT: frames.c:7:large 1024 static
; CHECK: unit.c:growing {{[0-9]+}} dynamic

; FAIL: llc -Werror=all
; FAIL: llc -Werror=frame-larger-than -Wno=attribute-warning
; CHECK: error: {{.*}}frames.c:7: stack frame size

; RUN: llc -Werror=all -Wno-error=frame-larger-than
; CHECK: warning: frames.c:7: stack frame size

; RUN: llc -Werror=all -Wno=frame-larger-than
; CHECK-NOT: stack frame size

source_filename = "unit.c"

declare void @use(ptr)

define void @large() "warn-stack-size"="999" !dbg !3 {
  %buffer = alloca [1000 x i8]
  call void @use(ptr %buffer)
  ret void
}

define void @leaf() "warn-stack-size"="16" {
  ret void
}

define void @growing(i64 %size) {
  %buffer = alloca i8, i64 %size
  call void @use(ptr %buffer)
  ret void
}

define void @aligned() {
  %byte = alloca i8, align 256
  call void @use(ptr %byte)
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: NoDebug)
!2 = !DIFile(filename: "frames.c", directory: "/")
!3 = distinct !DISubprogram(name: "large", file: !2, line: 7, type: !4, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DISubroutineType(types: !{})
