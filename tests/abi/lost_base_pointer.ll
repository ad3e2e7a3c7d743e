; A `preserve_none` callee destroys the base pointer, whether it returns or throws.
; LINK: -lstdc++
; PRINTS: 12 11

@format = constant [9 x i8] c"%ld %ld\0A\00"
@_ZTIi = external constant ptr
declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()

; Its own base pointer differs from its caller's, and is not restored.
define preserve_nonecc i64 @callee(i64 %size, i1 %throws) noinline {
  %aligned = alloca i64, align 128
  %dynamic = alloca i8, i64 %size
  store volatile ptr %dynamic, ptr %aligned
  call preserve_nonecc void @leaf()
  store volatile i64 5, ptr %aligned
  br i1 %throws, label %throw, label %done
throw:
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
done:
  %five = load volatile i64, ptr %aligned
  ret i64 %five
}

define preserve_nonecc void @leaf() noinline {
  ret void
}

define i64 @caller(i64 %size, i1 %throws) noinline personality ptr @__gxx_personality_v0 {
  %aligned = alloca i64, align 64
  %dynamic = alloca i8, i64 %size
  store volatile i8 4, ptr %dynamic
  store volatile i64 7, ptr %aligned
  %returned = invoke preserve_nonecc i64 @callee(i64 %size, i1 %throws) to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  %exception = extractvalue { ptr, i32 } %caught, 0
  call ptr @__cxa_begin_catch(ptr %exception)
  call void @__cxa_end_catch()
  %byte = load volatile i8, ptr %dynamic
  %four = zext i8 %byte to i64
  br label %done
done:
  %part = phi i64 [ %returned, %0 ], [ %four, %pad ]
  %seven = load volatile i64, ptr %aligned
  %sum = add i64 %seven, %part
  ret i64 %sum
}

define i32 @main() {
  %returned = call i64 @caller(i64 24, i1 false)
  %thrown = call i64 @caller(i64 24, i1 true)
  call i32 (ptr, ...) @printf(ptr @format, i64 %returned, i64 %thrown)
  ret i32 0
}
