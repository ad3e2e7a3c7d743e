; An emulated thread-local is reached through its control variable, whatever its linkage.
; EXECUTE: -emulated-tls
; RUN: llc -O0 -mtriple=x86_64-linux-android28 -relocation-model=pic
; RUN: llc -O2 -mtriple=aarch64-linux-gnu -emulated-tls -relocation-model=pic
; CHECK: __emutls_v.pointer
; CHECK: __emutls_get_address
; RUN: llc -mtriple=x86_64-linux-android29
; RUN: llc -mtriple=x86_64-linux-android28 -emulated-tls=false
; CHECK-NOT: __emutls
; RUN: llc -O0 -mtriple=x86_64-linux-gnu -enable-tlsdesc -relocation-model=pic
; RUN: llc -O2 -mtriple=x86_64-linux-gnu -enable-tlsdesc -relocation-model=pic
; CHECK: pointer@TLSDESC
; CHECK-NEXT: R_X86_64_TLSDESC_CALL

$shared = comdat any
@plain = global i32 7
@pointer = thread_local global ptr @plain
@same = thread_local alias ptr, ptr @pointer
@shared = linkonce_odr hidden thread_local global [3 x i64] [i64 1, i64 2, i64 3], comdat, align 256
@tentative = common thread_local global i32 0
@hidden = private thread_local global i8 9

define i32 @main() {
  %own = call ptr @llvm.threadlocal.address.p0(ptr @pointer)
  %alias = call ptr @llvm.threadlocal.address.p0(ptr @same)
  %array = call ptr @llvm.threadlocal.address.p0(ptr @shared)
  %zeroed = call ptr @llvm.threadlocal.address.p0(ptr @tentative)
  %byte = call ptr @llvm.threadlocal.address.p0(ptr @hidden)
  %target = load ptr, ptr %own
  %last = getelementptr i64, ptr %array, i64 2
  %three = load i64, ptr %last
  %zero = load i32, ptr %zeroed
  %nine = load i8, ptr %byte
  %address = ptrtoint ptr %array to i8
  %a = icmp ne ptr %own, %alias
  %b = icmp ne ptr %target, @plain
  %c = icmp ne i64 %three, 3
  %d = icmp ne i32 %zero, 0
  %e = icmp ne i8 %nine, 9
  %f = icmp ne i8 %address, 0
  %ab = or i1 %a, %b
  %cd = or i1 %c, %d
  %ef = or i1 %e, %f
  %abcd = or i1 %ab, %cd
  %bad = or i1 %abcd, %ef
  %status = zext i1 %bad to i32
  ret i32 %status
}
