; Aliases, an ifunc, prefix data, a missing weak symbol, a named section that survives collection, and odd names.
; LINK: -Wl,--gc-sections -Wl,-z,start-stop-gc
; PRINTS: 20 7 7 99 0 8 5

@pair = internal global [2 x i32] [i32 10, i32 20]
@latter = alias i32, getelementptr (i32, ptr @pair, i64 1)
@other_name = weak alias i32 (), ptr @seven
@chosen = ifunc i32 (), ptr @resolve
@missing = extern_weak global i32
@"a name; with \22quotes\22 # and \\ more" = internal global i32 5
@kept = internal global i64 1, section "entries"
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
@__start_entries = external hidden global i8
@__stop_entries = external hidden global i8
@0 = private constant [25 x i8] c"%d %d %d %d %ld %ld %d\0A\00\00"

declare i32 @printf(ptr, ...)

define internal i32 @seven() prefix i32 99 {
  ret i32 7
}

define internal ptr @resolve() {
  ret ptr @seven
}

define i32 @main() {
  %latter = load volatile i32, ptr @latter
  %aliased = call i32 @other_name()
  %chosen = call i32 @chosen()
  %prefix = load volatile i32, ptr getelementptr (i32, ptr @seven, i64 -1), align 1
  %start = ptrtoint ptr @__start_entries to i64
  %stop = ptrtoint ptr @__stop_entries to i64
  %size = sub i64 %stop, %start
  %odd = load volatile i32, ptr @"a name; with \22quotes\22 # and \\ more"
  call i32 (ptr, ...) @printf(ptr @0, i32 %latter, i32 %aliased, i32 %chosen, i32 %prefix, ptr @missing, i64 %size, i32 %odd)
  ret i32 0
}
