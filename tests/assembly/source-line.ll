; An error names the statement's place in the source.
; FAIL: llc -O0 -mtriple=x86_64-linux-gnu
; FAIL: llc -O2 -mtriple=x86_64-linux-gnu
; FAIL: llc -O2 -mtriple=aarch64-linux-gnu
; CHECK: spin.c:12:3: in function @spin: inline assembly, line 2, `frob`

define void @spin() !dbg !3 {
  call void asm sideeffect "nop\0Afrob", ""(), !dbg !4
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "spin.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "spin", file: !1, line: 10, type: !5, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 12, column: 3, scope: !3)
!5 = !DISubroutineType(types: !{})
