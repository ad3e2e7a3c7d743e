; Every instruction is counted once, and a miss costs only that instruction.
; RUN: llc -O0 -stats -stats-json
; CHECK: "isel.NumDAGBlocks": 1,
; CHECK: "isel.NumEntryBlocks": 1,
; CHECK: "isel.NumFastIselBlocks": 1,
; CHECK: "isel.NumFastIselFailCall": 1,
; CHECK: "isel.NumFastIselFailMul": 2,
; CHECK: "isel.NumFastIselFailures": 3,
; CHECK: "isel.NumFastIselSuccess": 5

; RUN: llc -O0 -stats -stats-json -fast-isel-skip=Add,Store
; CHECK: "isel.NumFastIselFailAdd": 1,
; CHECK: "isel.NumFastIselFailStore": 1,
; CHECK: "isel.NumFastIselFailures": 5,
; CHECK: "isel.NumFastIselSuccess": 3

; RUN: llc -O0 -pass-remarks-missed=isel
; CHECK: FastISel missed: %square = mul <4 x i32> %lanes, %lanes (in function: f) [cause: vector-type]
; CHECK-NEXT: FastISel missed: %cube = mul
; CHECK-NEXT: FastISel missed call: %sum = call i32 @llvm.vector.reduce.add.v4i32

; FAIL: llc -O0 -fast-isel-abort=1
; CHECK: FastISel missed: %square

define void @f(ptr %place) {
  %lanes = load <4 x i32>, ptr %place
  %square = mul <4 x i32> %lanes, %lanes
  %cube = mul <4 x i32> %square, %lanes
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %cube)
  br label %next
next:
  %more = add i32 %sum, 1
  store i32 %more, ptr %place
  ret void
}
