; What front ends seldom write, and the reader's `language.ll` lacks: above all, each kind of debug-info node.
source_filename = "rarities.ll"
target datalayout = "e-m:e-i64:64-i128:128-n32:64-S128-A5"
target triple = "aarch64-unknown-linux-gnu"

$shared = comdat largest

@plain = external global i8
@lowest = global { i64, i128, i128 } { i64 -9223372036854775808, i128 18446744073709551616, i128 9223372036854775808 }
@strings = global { [3 x i8], [3 x i8], [4 x i8], [3 x i8] } { [3 x i8] c"ab\00", [3 x i8] c"a b", [4 x i8] c"\00\80a\00", [3 x i8] c"\FF\00a" }
@halves = global [2 x half] [half 1.0, half -2.0], section "s", comdat($shared), align 4294967296
@exported = dllexport global i8 0, section "s", comdat($shared), !type !3, !type !4, !dbg !60
@signed = global [3 x ptr] [ptr ptrauth (ptr @plain, i32 1), ptr ptrauth (ptr @plain, i32 2, i64 7, ptr @signed),
                            ptr ptrauth (ptr @plain, i32 0, i64 0, ptr null, ptr @exported)]
@long = global { <300 x i16>, <300 x ptr>, <300 x double>, <300 x i128> } {
  <300 x i16> splat (i16 -2), <300 x ptr> splat (ptr @plain), <300 x double> splat (double 2.5), <300 x i128> splat (i128 -3) }
@mixed = global i64 xor (i64 add nuw (i64 ptrtoaddr (ptr @plain to i64), i64 1), i64 3)
@local = thread_local(localexec) unnamed_addr alias i8, ptr @exported, partition "part"

declare void @ranges(i128 range(i128 -1, 18446744073709551616), i1 range(i1 0, 1), i64 range(i64 -9223372036854775808, 0))
declare void @described_call(ptr) #0
declare void @llvm.unknown(metadata, metadata)
declare i1 @llvm.type.test(ptr, metadata)

define <vscale x 2 x ptr> @scalable(<vscale x 2 x i32> %v) addrspace(1) partition "part" {
  %sum = add <vscale x 2 x i32> %v, splat (i32 -7)
  ret <vscale x 2 x ptr> splat (ptr @plain)
}

; Each use comes before its definition in the file.
define i32 @backwards(ptr %p) {
  %far = alloca i8, align 4294967296, addrspace(5)
  %near = alloca i8, align 1, addrspace(0)
  %error = alloca swifterror ptr, align 8, addrspace(5)
  br label %define
use:
  %room = alloca inalloca i32, i32 %n, align 4, addrspace(5)
  %sum = add nsw i32 %n, %n
  %plain = mul i32 %n, %sum
  %wide = sext i32 %n to i64
  %same = icmp eq i32 %n, %n
  %pick = select nnan i1 %c, float %f, float %f
  %negated = fneg float %f
  %at = getelementptr i8, ptr %q, i32 %n
  %loaded = load i32, ptr %q, align 4
  store i32 %n, ptr %q, align 4
  %pair = cmpxchg ptr %q, i32 %n, i32 %n seq_cst acquire, align 4
  %called = call fast float (i32, ...) %q(i32 %n, float %f) [ "tag"(i32 %n, metadata !"word") ]
  %known = call i1 @llvm.type.test(ptr %q, metadata !"word")
  call void @llvm.unknown(metadata i32 %n, metadata i32 3)
  switch i32 %n, label %end []
define:
  %n = load i32, ptr %p, align 4
  %q = load ptr, ptr %p, align 8
  %f = load float, ptr %p, align 4
  %c = load i1, ptr %p, align 1
  br i1 %c, label %use, label %end
end:
  %merged = phi nsz float [ %f, %define ], [ %pick, %use ]
  call void asm unwind "", "r"(i32 %n)
  call void asm unwind "", "r"(ptr %q)
  ret i32 %n
}

define ptr @borrower() {
  ret ptr getelementptr (i8, ptr blockaddress(@lender, %lent), i64 1)
}

define void @lender() {
  br label %lent
lent:
  ret void
}

define i32 @described(i32 %x) !dbg !20 {
    #dbg_value(i32 %x, !21, !DIExpression(), !22)
    #dbg_value(i32 %y, !21, !DIExpression(), !22)
    #dbg_value(i32 %z, !21, !DIExpression(), !23)
    #dbg_value(!{}, !21, !DIExpression(), !22)
    #dbg_value(!DIArgList(), !21, !DIExpression(DW_OP_constu, 18446744073709551615, DW_OP_stack_value), !22)
    #dbg_value(!DIArgList(i32 5, ptr @plain), !21, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !22)
    #dbg_declare(ptr @plain, !21, !DIExpression(), !22)
    #dbg_declare_value(i32 %x, !21, !DIExpression(), !22)
    #dbg_label(!26, !22)
  %y = add i32 %x, 1, !dbg !22
  %z = add i32 %y, 1, !dbg !22
  %w = add i32 %z, 1
  call void @described_call(ptr null), !dbg !27
  ret i32 %w, !dbg !27
}

attributes #0 = { memory(argmem: read, errnomem: write, target_mem1: readwrite) "caf\C3\A9"="\FF" }

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!10, !12}
!empty = !{}
!kinds = !{!1, !5, !30, !31, !32, !33, !34, !35, !36, !37, !38, !39, !40, !41, !42, !43, !44, !45, !46, !47, !48, !49, !50}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!2, !""}
!2 = !{!1}
!3 = !{i64 0, !"first"}
!4 = !{i64 8, !"second"}
!5 = !DILocation(line: 4294967295, column: 65535, scope: !20, isImplicitCode: true, atomGroup: 3, atomRank: 1)

!10 = distinct !DICompileUnit(language: DW_LANG_Fortran90, file: !11, producer: "p", isOptimized: true, flags: "-f",
  runtimeVersion: 2, splitDebugFilename: "a.dwo", emissionKind: FullDebug, enums: !{!37}, retainedTypes: !{!30},
  globals: !{!60}, imports: !{!47}, macros: !{!49}, dwoId: 18446744073709551615, splitDebugInlining: false,
  debugInfoForProfiling: true, nameTableKind: None, rangesBaseAddress: true, sysroot: "/", sdk: "sdk")
!11 = !DIFile(filename: "a.f90", directory: "/d", source: "end")
!12 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 201112, file: !11, emissionKind: LineTablesOnly)

!20 = distinct !DISubprogram(name: "described", linkageName: "link", scope: !44, file: !11, line: 1, type: !28, scopeLine: 2,
  containingType: !36, virtualIndex: 3, thisAdjustment: -8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagVirtual,
  unit: !10, templateParams: !{!45, !46}, retainedNodes: !{!21}, thrownTypes: !{!30}, annotations: !{!3}, targetFuncName: "t")
!21 = !DILocalVariable(name: "x", arg: 1, scope: !20, file: !11, line: 2, type: !30, flags: DIFlagArtificial, align: 64, annotations: !{!4})
!22 = !DILocation(line: 1, column: 300, scope: !20)
!23 = !DILocation(line: 2, scope: !25)
!24 = distinct !DILexicalBlock(scope: !20, file: !11, line: 3, column: 4)
!25 = !DILexicalBlockFile(scope: !24, file: !11, discriminator: 5)
!26 = !DILabel(scope: !20, name: "l", file: !11, line: 3, column: 9, isArtificial: true, coroSuspendIdx: 0)
!27 = !DILocation(line: 9, scope: !24, inlinedAt: !29)
!28 = !DISubroutineType(flags: DIFlagLValueReference, cc: DW_CC_pass_by_value, types: !{null})
!29 = distinct !DILocation(line: 7, scope: !20)

!30 = !DIBasicType(name: "int", size: 32, align: 16, dataSize: 17, encoding: DW_ATE_signed, num_extra_inhabitants: 2, flags: DIFlagBigEndian)
!31 = !DIFixedPointType(name: "binary", size: 32, encoding: DW_ATE_signed_fixed, kind: Binary, factor: -4)
!32 = !DIFixedPointType(name: "ratio", size: 16, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: -3, denominator: -7)
!33 = !DIStringType(name: "s", stringLength: !21, stringLengthExpression: !DIExpression(DW_OP_constu, 1),
  stringLocationExpression: !DIExpression(DW_OP_constu, 2), size: 8, align: 16, encoding: DW_ATE_ASCII)
!34 = !DISubrangeType(name: "r", scope: !44, file: !11, line: 4, size: 8, align: 16, baseType: !30, lowerBound: i64 -7, upperBound: !21,
  stride: i64 2, bias: i64 1)
!35 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64, dwarfAddressSpace: 0, annotations: !{!3})
!36 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "c", scope: !44, file: !11, line: 5, size: !21, align: 8, offset: 16,
  num_extra_inhabitants: 3, flags: DIFlagFwdDecl, elements: !{!38}, runtimeLang: DW_LANG_ObjC, vtableHolder: !36,
  templateParams: !{!45}, identifier: "id", annotations: !{!4}, specification: !37)
!37 = !DICompositeType(tag: DW_TAG_enumeration_type, enumKind: DW_APPLE_ENUM_KIND_Closed, elements: !{
  !DIEnumerator(name: "zero", value: 0), !DIEnumerator(name: "low", value: -9223372036854775809),
  !DIEnumerator(name: "high", value: 340282366920938463463374607431768211455, isUnsigned: true)})
!38 = !DIDerivedType(tag: DW_TAG_member, name: "m", scope: !36, file: !11, line: 6, baseType: !30, size: 3,
  offset: !DIExpression(DW_OP_constu, 3), flags: DIFlagBitField, extraData: i64 8)
!39 = !DICompositeType(tag: DW_TAG_array_type, baseType: !30, dataLocation: !DIExpression(DW_OP_constu, 4), associated: !21,
  allocated: !DIExpression(DW_OP_constu, 5), rank: 2, bitStride: i64 7, elements: !{!40, !41})
!40 = !DISubrange(lowerBound: 0, upperBound: !21, stride: -4)
!41 = !DIGenericSubrange(count: !21, lowerBound: !DIExpression(DW_OP_constu, 6), stride: !DIExpression(DW_OP_constu, 7))
!42 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!30, null, !"s"})
!43 = !DIModule(scope: null, name: "m", configMacros: "-D", includePath: "/i", apinotes: "n", file: !11, line: 7, isDecl: true)
!44 = !DINamespace(name: "n", scope: !43, exportSymbols: true)
!45 = !DITemplateTypeParameter(name: "T", type: !30, defaulted: true)
!46 = !DITemplateValueParameter(name: "V", type: !35, defaulted: true, value: ptr @lender)
!47 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "i", scope: !10, entity: !43, file: !11, line: 8, elements: !{})
!48 = !DIObjCProperty(name: "o", file: !11, line: 9, setter: "set", getter: "get", attributes: 7, type: !30)
!49 = !DIMacroFile(line: 1, file: !11, nodes: !{!DIMacro(type: DW_MACINFO_define, line: 2, name: "M", value: "1")})
!50 = !DICommonBlock(scope: !20, declaration: !61, name: "b", file: !11, line: 10)

!60 = !DIGlobalVariableExpression(var: !61, expr: !DIExpression(DW_OP_plus_uconst, 4))
!61 = distinct !DIGlobalVariable(name: "g", linkageName: "exported", scope: !10, file: !11, line: 11, type: !30, isLocal: true,
  isDefinition: true, declaration: !38, templateParams: !{!45}, align: 32, annotations: !{!3})
