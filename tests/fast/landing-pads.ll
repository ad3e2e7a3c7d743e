; A landing pad's phi knows which call threw, and a loop's values survive the unwinding.
; LINK: -lstdc++

@_ZTIi = external constant ptr
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()

define void @throw_if(i1 %should) noinline {
  br i1 %should, label %throw, label %return
throw:
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  store i32 1000, ptr %exception
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
return:
  ret void
}

define void @cleans_up(i1 %should) noinline personality ptr @__gxx_personality_v0 {
  invoke void @throw_if(i1 %should) to label %return unwind label %cleanup
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
return:
  ret void
}

define i32 @main() personality ptr @__gxx_personality_v0 {
entry:
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %catch ]
  %sum = phi i32 [ 0, %entry ], [ %more, %catch ]
  %first = icmp eq i32 %round, 0
  invoke void @throw_if(i1 %first) to label %second unwind label %catch
second:
  %later = icmp ult i32 %round, 3
  invoke void @cleans_up(i1 %later) to label %done unwind label %catch
catch:
  %which = phi i32 [ 1, %loop ], [ 20, %second ]
  %landed = landingpad { ptr, i32 } catch ptr @_ZTIi
  %exception = extractvalue { ptr, i32 } %landed, 0
  %selector = extractvalue { ptr, i32 } %landed, 1
  %expected = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
  %mismatch = sub i32 %selector, %expected
  %object = call ptr @__cxa_begin_catch(ptr %exception)
  %thrown = load i32, ptr %object
  call void @__cxa_end_catch()
  %caught = add i32 %thrown, %which
  %checked = add i32 %caught, %mismatch
  %more = add i32 %sum, %checked
  %next = add i32 %round, 1
  br label %loop
done:
  %wrong = icmp ne i32 %sum, 3041
  %status = zext i1 %wrong to i32
  ret i32 %status
}
