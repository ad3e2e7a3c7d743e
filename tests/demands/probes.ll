; With probes, every page is touched on the way down to a local, however the frame is realigned and wherever it starts.

; LINK: probes.c

declare void @reached(ptr)

define void @far_aligned() "probe-stack"="inline-asm" {
  %local = alloca i8, align 65536
  call void @reached(ptr %local)
  ret void
}

; Neither the size nor the alignment is a page, but together they are more.
define void @sum_is_large() "probe-stack"="inline-asm" {
  %local = alloca [4000 x i8], align 2048
  call void @reached(ptr %local)
  ret void
}

define void @large_and_aligned() "probe-stack"="inline-asm" {
  %local = alloca [40000 x i8], align 16384
  call void @reached(ptr %local)
  ret void
}

@size = global i64 8192

; This has only the module's flag.
define void @growing() {
  %size = load i64, ptr @size
  %local = alloca i8, i64 %size, align 16
  call void @reached(ptr %local)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 4, !"probe-stack", !"inline-asm"}
