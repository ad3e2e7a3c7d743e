; In source order eighteen loads are live at once. Enough of them move down to their stores that nothing spills.
; RUN: llc -O2 -mtriple=x86_64 -debug-only=machine-scheduler -filetype=null -stats
; CHECK: Pick Bot REG-CRIT [pre-RA]
; CHECK: Peak pressure GPR: 19 -> 13, limit 15
; CHECK-NOT: spills
; RUN: llc -O2 -mtriple=x86_64 -enable-misched=false -filetype=null -stats
; CHECK: Number of spills inserted

define void @f(ptr %p) {
  %from0 = getelementptr i64, ptr %p, i64 0
  %v0 = load i64, ptr %from0
  %from1 = getelementptr i64, ptr %p, i64 4
  %v1 = load i64, ptr %from1
  %from2 = getelementptr i64, ptr %p, i64 8
  %v2 = load i64, ptr %from2
  %from3 = getelementptr i64, ptr %p, i64 12
  %v3 = load i64, ptr %from3
  %from4 = getelementptr i64, ptr %p, i64 16
  %v4 = load i64, ptr %from4
  %from5 = getelementptr i64, ptr %p, i64 20
  %v5 = load i64, ptr %from5
  %from6 = getelementptr i64, ptr %p, i64 24
  %v6 = load i64, ptr %from6
  %from7 = getelementptr i64, ptr %p, i64 28
  %v7 = load i64, ptr %from7
  %from8 = getelementptr i64, ptr %p, i64 32
  %v8 = load i64, ptr %from8
  %from9 = getelementptr i64, ptr %p, i64 36
  %v9 = load i64, ptr %from9
  %from10 = getelementptr i64, ptr %p, i64 40
  %v10 = load i64, ptr %from10
  %from11 = getelementptr i64, ptr %p, i64 44
  %v11 = load i64, ptr %from11
  %from12 = getelementptr i64, ptr %p, i64 48
  %v12 = load i64, ptr %from12
  %from13 = getelementptr i64, ptr %p, i64 52
  %v13 = load i64, ptr %from13
  %from14 = getelementptr i64, ptr %p, i64 56
  %v14 = load i64, ptr %from14
  %from15 = getelementptr i64, ptr %p, i64 60
  %v15 = load i64, ptr %from15
  %from16 = getelementptr i64, ptr %p, i64 64
  %v16 = load i64, ptr %from16
  %from17 = getelementptr i64, ptr %p, i64 68
  %v17 = load i64, ptr %from17
  %to0 = getelementptr i64, ptr %p, i64 2
  store i64 %v0, ptr %to0
  %to1 = getelementptr i64, ptr %p, i64 6
  store i64 %v1, ptr %to1
  %to2 = getelementptr i64, ptr %p, i64 10
  store i64 %v2, ptr %to2
  %to3 = getelementptr i64, ptr %p, i64 14
  store i64 %v3, ptr %to3
  %to4 = getelementptr i64, ptr %p, i64 18
  store i64 %v4, ptr %to4
  %to5 = getelementptr i64, ptr %p, i64 22
  store i64 %v5, ptr %to5
  %to6 = getelementptr i64, ptr %p, i64 26
  store i64 %v6, ptr %to6
  %to7 = getelementptr i64, ptr %p, i64 30
  store i64 %v7, ptr %to7
  %to8 = getelementptr i64, ptr %p, i64 34
  store i64 %v8, ptr %to8
  %to9 = getelementptr i64, ptr %p, i64 38
  store i64 %v9, ptr %to9
  %to10 = getelementptr i64, ptr %p, i64 42
  store i64 %v10, ptr %to10
  %to11 = getelementptr i64, ptr %p, i64 46
  store i64 %v11, ptr %to11
  %to12 = getelementptr i64, ptr %p, i64 50
  store i64 %v12, ptr %to12
  %to13 = getelementptr i64, ptr %p, i64 54
  store i64 %v13, ptr %to13
  %to14 = getelementptr i64, ptr %p, i64 58
  store i64 %v14, ptr %to14
  %to15 = getelementptr i64, ptr %p, i64 62
  store i64 %v15, ptr %to15
  %to16 = getelementptr i64, ptr %p, i64 66
  store i64 %v16, ptr %to16
  %to17 = getelementptr i64, ptr %p, i64 70
  store i64 %v17, ptr %to17
  ret void
}
