; A thrown long passes a call that no pad covers, a cleanup, a filter that admits it and a catch of another type.
; LINK: -lstdc++
; PRINTS: cleanup
; PRINTS: caught
; UNOPTIMIZED: its pads do not test the selector, which inlining needs.

$cleans = comdat any
@_ZTIi = external constant ptr
@_ZTIl = external constant ptr
@cleanup = private unnamed_addr constant [8 x i8] c"cleanup\00"
@caught = private unnamed_addr constant [7 x i8] c"caught\00"

declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare void @abort()
declare i32 @puts(ptr)
declare i32 @rand()

define internal void @throws() personality ptr @__gxx_personality_v0 {
  invoke i32 @rand() to label %throw unwind label %never
throw:
  %exception = call ptr @__cxa_allocate_exception(i64 8)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIl, ptr null)
  unreachable
never:
  landingpad { ptr, i32 } catch ptr null
  call void @abort()
  unreachable
}

define linkonce_odr void @cleans() comdat personality ptr @__gxx_personality_v0 {
  invoke void @throws() to label %done unwind label %pad
pad:
  %thrown = landingpad { ptr, i32 } cleanup catch ptr @_ZTIi
  call i32 @puts(ptr @cleanup)
  resume { ptr, i32 } %thrown
done:
  ret void
}

define internal void @filters() personality ptr @__gxx_personality_v0 {
  invoke void @cleans() to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } filter [2 x ptr] [ptr @_ZTIi, ptr @_ZTIl]
  call void @abort()
  unreachable
done:
  ret void
}

define i32 @main() personality ptr @__gxx_personality_v0 {
  invoke void @filters() to label %wrong unwind label %pad
pad:
  %thrown = landingpad { ptr, i32 } catch ptr @_ZTIi catch ptr @_ZTIl catch ptr null
  %selector = extractvalue { ptr, i32 } %thrown, 1
  %long = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIl)
  %is.long = icmp eq i32 %selector, %long
  br i1 %is.long, label %right, label %wrong
right:
  %exception = extractvalue { ptr, i32 } %thrown, 0
  call ptr @__cxa_begin_catch(ptr %exception)
  call i32 @puts(ptr @caught)
  call void @__cxa_end_catch()
  ret i32 0
wrong:
  ret i32 1
}
