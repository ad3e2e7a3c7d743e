; Every construct of textual IR that LLVM 22 has and that limpid keeps.
source_filename = "language \22quoted\22.ll"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm ".globl marker"
module asm "marker:\09nop"

%outer = type { %inner, [2 x %"with space"], ptr }
%inner = type <{ i8, i32 }>
%"with space" = type { <2 x float>, {} }
%hidden = type opaque
%0 = type { i1, <{}> }

$group = comdat any
$own = comdat nodeduplicate

@0 = private unnamed_addr constant [6 x i8] c"a\22\\\FF\0A\00"
@own = linkonce_odr global %outer zeroinitializer, section "data.own", comdat, align 16, !note !1
@"odd name\01" = weak_odr hidden global %inner <{ i8 -1, i32 u0xFFFF }>, comdat($group)
@numbered = internal global %0 { i1 true, <{}> <{}> }
@foreign = external dso_local global %hidden
@maybe = extern_weak protected global i8
@tls = thread_local(initialexec) local_unnamed_addr global i32 1, code_model "large", no_sanitize_address
@spaced = addrspace(256) externally_initialized global i64 -9223372036854775808, partition "p" #2
@zeros = common global [4 x i16] [i16 0, i16 0, i16 0, i16 0]
@wide = global { i128, i65, i300 } { i128 -170141183460469231731687303715884105728, i65 18446744073709551616, i300 -5 }
@floats = global [7 x double] [double 1.5, double -0.0, double 1.0e+300, double 0x7FF0000000000000, double 0.1,
                               double 0x3FD5555555555555, double 0x7FF4000000000001]
@kinds = global { half, bfloat, float, float, x86_fp80, fp128, ppc_fp128 } {
  half 1.5, bfloat 0xR3F80, float 0x36A0000000000000, float 0xFFF4000020000000, x86_fp80 0xK3FFF8000000000000001,
  fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000001 }
@lanes = global { <4 x i32>, <2 x i1>, <3 x ptr>, <2 x i8> } {
  <4 x i32> splat (i32 7), <2 x i1> <i1 true, i1 poison>, <3 x ptr> <ptr null, ptr @own, ptr undef>, <2 x i8> <i8 1, i8 2> }
@offsets = global [4 x ptr] [ptr getelementptr inbounds nuw (%outer, ptr @own, i64 1, i32 1, i64 1), ptr inttoptr (i64 8 to ptr),
                             ptr addrspacecast (ptr addrspace(256) @spaced to ptr), ptr blockaddress(@control, %two)]
@relative = constant i32 trunc (i64 sub nsw (i64 ptrtoint (ptr dso_local_equivalent @variadic to i64), i64 ptrtoint (ptr @relative to i64)) to i32)
@folded = global { i8, ptr, ptr } { i8 trunc (i32 add (i32 255, i32 2) to i8), ptr getelementptr (i8, ptr @own, i64 0), ptr no_cfi @variadic }
@llvm.used = appending global [1 x ptr] [ptr @own], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @resolver, ptr null }]

@second = internal alias i32, getelementptr (i8, ptr @own, i64 4)
@same = weak alias %outer, ptr @own
@chosen = ifunc void (), ptr @resolver

declare !note !1 noundef signext i8 @variadic(ptr noalias captures(none), ...) #0
declare noalias align 16 dereferenceable_or_null(8) ptr @allocate(i64 allocalign, i64) allocsize(0, 1) allockind("alloc,zeroed")
declare nofpclass(nan ninf) float @classes(float nofpclass(all), i8 range(i8 -3, 9), ptr initializes((0, 4), (8, 12)))
declare void @captured(ptr captures(address, ret: address, provenance), ptr captures(ret: read_provenance)) memory(read, argmem: readwrite)
declare cc 42 target("spirv.Image", float, 1, 0) @exotic(<vscale x 4 x i32>)
declare i32 @personality(...)

define internal ptr @resolver() cold uwtable(sync) section ".text.cold" align 32 gc "shadow-stack" prefix i32 1 prologue i8 -112 {
  ret ptr null
}

define fastcc zeroext i1 @arithmetic(i32, i32 %b, <2 x float> %v) unnamed_addr #1 !note !2 {
  add nuw nsw i32 %0, %b
  %7 = udiv exact i32 %2, 3   ; Numbers may be skipped.
  %"a b" = or disjoint i32 %7, -1
  %shift = ashr i32 %"a b", s0xF
  %narrow = trunc nuw i32 %shift to i8
  %broad = zext nneg i8 %narrow to i64
  %real = uitofp i64 %broad to double
  %single = fptrunc nnan double %real to float
  %bits = bitcast <2 x float> %v to i64
  %minus = fneg fast <2 x float> %v
  %sum = fadd reassoc nsz arcp contract afn <2 x float> %minus, <float 1.0, float 2.0>
  %less = fcmp ninf ult <2 x float> %sum, zeroinitializer
  %pick = select <2 x i1> %less, <2 x float> %v, <2 x float> poison
  %put = insertelement <2 x float> %pick, float %single, i8 1
  %mix = shufflevector <2 x float> %put, <2 x float> %v, <3 x i32> <i32 3, i32 poison, i32 0>
  %get = extractelement <3 x float> %mix, i64 %bits
  %whole = fptosi float %get to i32
  %still = freeze i32 %whole
  %with = insertvalue %outer undef, i32 %still, 0, 1
  %from = extractvalue %outer %with, 0, 1, !note !{!"inline", i32 1, !{}}
  %result = icmp samesign sge i32 %from, 0 /* a comment */
  ret i1 %result
}

define void @memory(ptr sret(%outer) align 8 %out, ptr byval(%inner) %in, <2 x i64> %indices, ...) {
  %one = alloca %outer
  %many = alloca i8, i64 7, align 64
  %field = getelementptr inbounds %outer, ptr %one, i32 0, i32 1, i64 1
  %spread = getelementptr nusw i32, ptr %field, <2 x i64> %indices
  %plain = load %inner, ptr %in
  %shared = load atomic volatile i32, ptr %many syncscope("agent") acquire, align 4, !range !3
  store volatile %inner %plain, ptr %out, align 1, !nontemporal !4
  store atomic i32 %shared, ptr %many syncscope("singlethread") release, align 4
  %pair = cmpxchg weak volatile ptr %many, i32 0, i32 %shared acq_rel monotonic
  %old = atomicrmw volatile uinc_wrap ptr %many, i16 1 seq_cst, align 8
  %real = atomicrmw fmax ptr %many, float 1.0 monotonic
  fence syncscope("agent") seq_cst
  %address = ptrtoaddr ptr %many to i64
  call void @llvm.va_start.p0(ptr %many)
  %next = va_arg ptr %many, double
  musttail call void (ptr, ptr, <2 x i64>, ...) @memory(ptr sret(%outer) align 8 %out, ptr byval(%inner) %in, <2 x i64> %indices, ...)
  ret void
}

define i32 @control(i32 %x, ptr %target) personality ptr @personality {
  switch i32 %x, label %"one!" [ i32 0, label %two
                                 i32 -1, label %two ], !prof !5
"one!":
  %loop = phi i32 [ %x, %0 ], [ %later, %two ], [ 1, %jump ]
  %small = notail call noundef signext i8 (ptr, ...) @variadic(ptr nonnull @0, double 1.0) #0 [ "tag"(i32 %loop), "empty"() ]
  %got = invoke fastcc i1 @arithmetic(i32 1, i32 2, <2 x float> zeroinitializer) [ "deopt"(i8 %small) ] to label %jump unwind label %pad
two:
  %later = tail call i32 @llvm.umax.i32(i32 %x, i32 1)
  indirectbr ptr %target, [label %two, label %"one!"]
jump:
  %both = call { i32, i32 } asm sideeffect alignstack inteldialect "nop", "=r,=r,*m,~{memory}"(ptr elementtype(i32) %target)
  %stack = call i64 @llvm.read_register.i64(metadata !6)
  callbr void asm "", "r,!i"(i1 %got) to label %end [label %"one!"]
pad:
  %exception = landingpad { ptr, i32 } cleanup catch ptr @own filter [1 x ptr] [ptr @same] filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %exception
end:
  unreachable
}

define void @funclets() personality ptr @personality {
  invoke void @chosen() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %clean
handler:
  %caught = catchpad within %switch [ptr null, i32 0]
  catchret from %caught to label %done
clean:
  %cleaning = cleanuppad within none []
  cleanupret from %cleaning unwind to caller
done:
  ret void
}

define i32 @described(i32 %x) !dbg !10 {
  %slot = alloca i32, align 4
    #dbg_declare(ptr %slot, !13, !DIExpression(), !14)
    #dbg_value(!DIArgList(i32 %x, i32 %y), !13, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !14)
    #dbg_value(i32 poison, !13, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !14)
    #dbg_label(!15, !14)
  %y = add i32 %x, 1, !dbg !DILocation(line: 2, scope: !10)
  ret i32 %y, !dbg !14
}

declare void @llvm.va_start.p0(ptr)
declare i64 @llvm.read_register.i64(metadata)
declare i32 @llvm.umax.i32(i32, i32)

attributes #0 = { nounwind "key"="value" "flag" }
attributes #1 = { noinline optnone alignstack=16 vscale_range(1,16) memory(none) }
attributes #2 = { "bss-section"="zeros" }

!named\20list = !{!1, !2}
!llvm.dbg.cu = !{!7}
!llvm.module.flags = !{!9}

!1 = !{!"text\00", i64 1, null, ptr @own, !2}
!2 = distinct !{!2}
!3 = !{i32 0, i32 10}
!4 = !{i32 1}
!5 = !{!"branch_weights", i32 1, i32 2, i32 3}
!6 = !{!"rsp"}
!7 = distinct !DICompileUnit(language: DW_LANG_C11, file: !8, emissionKind: FullDebug, enums: !{!16})
!8 = !DIFile(filename: "a.c", directory: "", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f")
!9 = !{i32 2, !"Debug Info Version", i32 3}
!10 = distinct !DISubprogram(unit: !7, name: "described", file: !8, type: !11, flags: DIFlagPrototyped | DIFlagPublic, isLocal: true)
!11 = !DISubroutineType(types: !{null, !12, !20})
!12 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!13 = !DILocalVariable(name: "x", arg: 1, scope: !10, type: !12)
!14 = !DILocation(line: 1, column: 2, scope: !10)
!15 = !DILabel(scope: !10, name: "here", file: !8, line: 3)
!16 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "e", elements: !{!17, !18})
!17 = !DIEnumerator(name: "low", value: -1)
!18 = !DIEnumerator(name: "high", value: 18446744073709551615, isUnsigned: true)
!20 = !DICompositeType(tag: DW_TAG_array_type, baseType: !12, elements: !{!DISubrange(count: -1, lowerBound: 0)})
