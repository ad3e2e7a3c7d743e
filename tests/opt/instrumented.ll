; FAIL: opt -S -O2
; CHECK: -finstrument-functions needs a pass

define void @traced() "instrument-function-entry"="__cyg_profile_func_enter" {
  ret void
}
