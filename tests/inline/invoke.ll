; A call that may throw becomes an invoke, the callee's pad takes on the caller's clauses, and a resume goes on inside
; the caller's pad.
; RUN: inline --max-size 10
; CHECK: define i32 @caller()
; CHECK: invoke void @throws()
; CHECK-NEXT: to label %{{\d+}} unwind label %pad
; CHECK: call void @quiet()
; CHECK: landingpad { ptr, i32 }
; CHECK-NEXT: cleanup
; CHECK-NEXT: catch ptr null
; CHECK-NEXT: br label
; CHECK: pad:
; CHECK-NEXT: %why = phi i32 [ 7, %entry ]
; CHECK: phi i32 [ %why, %pad ], [ 7, %{{\d+}} ]
; CHECK-NEXT: phi { ptr, i32 } [ %caught, %pad ], [ %{{\d+}}, %{{\d+}} ]
declare void @throws()
declare void @quiet() nounwind
declare i32 @personality(...)

define void @callee() personality ptr @personality {
  call void @throws()
  call void @quiet()
  invoke void @throws() to label %done unwind label %clean
clean:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
done:
  ret void
}

define i32 @caller() personality ptr @personality {
entry:
  invoke void @callee() to label %done unwind label %pad
done:
  ret i32 0
pad:
  %why = phi i32 [ 7, %entry ]
  %caught = landingpad { ptr, i32 } catch ptr null
  ret i32 %why
}
