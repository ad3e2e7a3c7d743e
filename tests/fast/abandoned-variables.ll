; A function that is handed over half-way leaves none of its watched values behind for the next.
; RUN: llc -O0 -mtriple=x86_64-linux-gnu -relocation-model=pic
; CHECK: .debug_info

@per_thread = external thread_local global i32

declare void @callee(i32)

define void @handed_over(i32, i32, i32 %value) !dbg !3 {
    #dbg_value(i32 %value, !5, !DIExpression(), !6)
  call void @callee(i32 0), !dbg !6
  store i32 %value, ptr @per_thread, !dbg !6
  call void @callee(i32 %value), !dbg !6
  ret void
}

define i32 @next(i32 %a, i32 %b, i32 %c) !dbg !4 {
  br label %exit
exit:
  %sum = add i32 %b, %c
  %all = add i32 %a, %sum
  ret i32 %all
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = distinct !DISubprogram(name: "handed_over", file: !2, type: !DISubroutineType(types: !{}), unit: !1)
!4 = distinct !DISubprogram(name: "next", file: !2, type: !DISubroutineType(types: !{}), unit: !1)
!5 = !DILocalVariable(name: "value", arg: 1, scope: !3, type: !DIBasicType(name: "int", size: 32))
!6 = !DILocation(line: 1, scope: !3)
