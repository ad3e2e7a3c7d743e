; A variable whose assignment is gone must not keep showing its older value.
; RUN: opt -S -passes=simplifycfg,loop-rotate,dse -verify-each

declare void @stop()
declare void @read(ptr captures(none))

; CHECK: @joined
; CHECK: #dbg_value(i32 1,
; CHECK: #dbg_value(i1 poison,
; CHECK: br i1
; CHECK: call void @stop
define void @joined(i32 %x) !dbg !10 {
entry:
    #dbg_value(i32 1, !11, !DIExpression(), !12)
  %above = icmp sgt i32 %x, 3
  br i1 %above, label %second, label %exit
second:
    #dbg_value(i32 2, !11, !DIExpression(), !12)
  %below = icmp slt i32 %x, 9
  br i1 %below, label %within, label %exit
within:
  call void @stop(), !dbg !12
  br label %exit
exit:
  ret void
}

; CHECK: @computed
; CHECK: #dbg_value(i1 poison,
; CHECK: call void @stop
define i32 @computed(i32 %x) !dbg !20 {
entry:
    #dbg_value(i32 1, !21, !DIExpression(), !22)
  switch i32 %x, label %join [i32 0, label %a  i32 1, label %b  i32 2, label %c]
a:
    #dbg_value(i32 2, !21, !DIExpression(), !22)
  br label %join
b:
  br label %join
c:
  br label %join
join:
  %result = phi i32 [0, %entry], [10, %a], [20, %b], [30, %c]
  call void @stop(), !dbg !22
  ret i32 %result
}

; The loop's id holds only a location, and goes: it would keep passes from what they do without -g.
; CHECK: @latch
; CHECK: call void @stop
; CHECK: #dbg_value(i1 poison,
; CHECK-NOT: llvm.loop
; CHECK: ret void
define void @latch(i32 %n) !dbg !30 {
entry:
    #dbg_value(i32 1, !31, !DIExpression(), !32)
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  call void @stop(), !dbg !32
  %more = icmp ne i32 %i, %n
  br i1 %more, label %latch, label %exit
latch:
    #dbg_value(i32 2, !31, !DIExpression(), !32)
  %next = add i32 %i, 1
  br label %loop, !llvm.loop !33
exit:
  ret void
}

; CHECK: @unwritten
; CHECK-NOT: #dbg_declare
; CHECK: ret void
define void @unwritten() !dbg !40 {
  %variable = alloca i32
    #dbg_declare(ptr %variable, !41, !DIExpression(), !42)
  store i32 1, ptr %variable
  call void @read(ptr %variable), !dbg !42
  store i32 2, ptr %variable
  call void @stop(), !dbg !42
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "stale.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!33 = distinct !{!33, !32}
!10 = distinct !DISubprogram(name: "joined", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocalVariable(name: "v", scope: !10, file: !1, type: !4)
!12 = !DILocation(line: 1, scope: !10)
!20 = distinct !DISubprogram(name: "computed", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocalVariable(name: "v", scope: !20, file: !1, type: !4)
!22 = !DILocation(line: 2, scope: !20)
!30 = distinct !DISubprogram(name: "latch", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!31 = !DILocalVariable(name: "v", scope: !30, file: !1, type: !4)
!32 = !DILocation(line: 3, scope: !30)
!40 = distinct !DISubprogram(name: "unwritten", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!41 = !DILocalVariable(name: "v", scope: !40, file: !1, type: !4)
!42 = !DILocation(line: 4, scope: !40)
