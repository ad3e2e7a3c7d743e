; Under a stack protector, from the guard down: large arrays, small arrays, scalars whose address is taken. That holds
; however often each is named, and where lifetimes would let a scalar share an array's slot.
; UNOPTIMIZED: it compares the addresses of distinct objects.

define void @keep(ptr %p) noinline {
  ret void
}

define i1 @descends(ptr %a, ptr %b, ptr %c, ptr %d, ptr %e) noinline {
  %ab = icmp ugt ptr %a, %b
  %bc = icmp ugt ptr %b, %c
  %cd = icmp ugt ptr %c, %d
  %de = icmp ugt ptr %d, %e
  %abc = and i1 %ab, %bc
  %cde = and i1 %cd, %de
  %all = and i1 %abc, %cde
  ret i1 %all
}

define i1 @without_frame_pointer() sspstrong {
  %pair = alloca { i64, i64 }
  %small = alloca [2 x i8]
  %numbers = alloca { i8, { [4 x i32] } }
  %run = alloca i8, i64 40
  %dead = alloca [200 x i8]
  call void @llvm.lifetime.start(ptr %dead)
  call void @keep(ptr %dead)
  call void @llvm.lifetime.end(ptr %dead)
  call void @llvm.lifetime.start(ptr %pair)
  call void @keep(ptr %small)
  call void @keep(ptr %small)
  call void @keep(ptr %small)
  %ordered = call i1 @descends(ptr %run, ptr %numbers, ptr %small, ptr %pair, ptr null)
  call void @llvm.lifetime.end(ptr %pair)
  ret i1 %ordered
}

define i1 @with_frame_pointer() ssp "frame-pointer"="all" {
  %flag = alloca i8
  %small = alloca [2 x i8]
  %numbers = alloca [4 x i32]
  %text = alloca [100 x i8]
  call void @keep(ptr %flag)
  call void @keep(ptr %flag)
  %ordered = call i1 @descends(ptr %text, ptr %numbers, ptr %small, ptr %flag, ptr null)
  ret i1 %ordered
}

; An overflow of a scalar whose address is taken misses one whose address is not.
define i1 @untouched(i64 %size) sspstrong {
  %private = alloca i64
  %exposed = alloca i64
  %room = alloca [64 x i8]
  store volatile i64 5, ptr %private
  call void @keep(ptr %room)
  call void @llvm.memset(ptr %exposed, i8 0, i64 %size, i1 true)
  %after = load volatile i64, ptr %private
  %same = icmp eq i64 %after, 5
  ret i1 %same
}

define i32 @main() {
  %a = call i1 @without_frame_pointer()
  %b = call i1 @with_frame_pointer()
  %c = call i1 @untouched(i64 24)
  %ab = and i1 %a, %b
  %all = and i1 %ab, %c
  %status = select i1 %all, i32 0, i32 1
  ret i32 %status
}
