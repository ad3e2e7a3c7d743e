//! The signatures of the portable intrinsics.
//!
//! A signature is a word for the result and one for each parameter; `|` parts the forms that LLVM has had.
//!
//! | Word | Type |
//! |---|---|
//! | `void`, `any`, `meta`, `ptr` | as they say |
//! | `i`, `f`, `p` | integers, floats or pointers: one, or a vector of them |
//! | `int`, `vec` | any one integer; any vector |
//! | `1`, `8`, `16`, `32`, `64` | the integer of that width |
//! | `=N`, `eN`, `mN` | the type of word N, its element, or the `i1`s of its shape |
//! | `oN` | a structure of `=N` and `mN` |
//!
//! A `!` after a word asks for a constant argument.

use super::Checked;
use super::operations::{is_float, is_int, is_pointer, shape};
use crate::{AttrKind, Call, Constant, FunctionType, Intrinsic, Scope, Type, Types};

fn signature(intrinsic: Intrinsic) -> Option<&'static str> {
    use Intrinsic::*;
    Some(match intrinsic {
        Bitreverse | Bswap | Ctpop => "i =0",
        Abs | Ctlz | Cttz => "i =0 1!",
        SMax | SMin | UMax | UMin | Clmul | SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat | Expect => {
            "i =0 =0"
        }
        SCmp | UCmp => "i i =1",
        Fshl | Fshr => "i =0 =0 =0",
        Ptrmask => "p =0 i",
        SAddWithOverflow | UAddWithOverflow | SSubWithOverflow | USubWithOverflow => "o1 i =1",
        SMulWithOverflow | UMulWithOverflow => "o1 i =1",
        SMulFix | UMulFix | SMulFixSat | UMulFixSat | SDivFix | UDivFix | SDivFixSat | UDivFixSat => "i =0 =0 32!",
        Fabs | Sqrt | Floor | Ceil | Trunc | Rint | Nearbyint | Round | Roundeven | Canonicalize | ArithmeticFence => {
            "f =0"
        }
        Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Exp | Exp2 | Exp10 | Log | Log2 | Log10 => "f =0",
        Copysign | Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum | Atan2 | Pow => "f =0 =0",
        Fma | Fmuladd => "f =0 =0 =0",
        Lround | Llround | Lrint | Llrint | FptosiSat | FptouiSat => "i f",
        Powi => "f =0 int",
        Ldexp => "f =0 i",
        Sincos | Sincospi | Modf | Frexp => "any f",
        IsFpClass => "m1 f 32!",
        FptruncRound => "f f meta",
        ConvertFromFp16 => "f 16",
        ConvertToFp16 => "16 f",
        GetRounding => "32",
        SetRounding => "void 32",
        GetFpenv | GetFpmode | Vscale | GetDynamicAreaOffset => "int",
        SetFpenv | SetFpmode => "void int",
        VectorReduceAdd | VectorReduceMul | VectorReduceAnd | VectorReduceOr | VectorReduceXor => "e1 i",
        VectorReduceSMax | VectorReduceSMin | VectorReduceUMax | VectorReduceUMin => "e1 i",
        VectorReduceFAdd | VectorReduceFMul => "e2 =0 f",
        VectorReduceFMax | VectorReduceFMin | VectorReduceFMaximum | VectorReduceFMinimum => "e1 f",
        VectorPartialReduceAdd => "vec =0 vec",
        VectorExtract => "vec vec 64!",
        VectorInsert => "vec =0 vec 64!",
        VectorReverse => "vec =0",
        VectorSpliceLeft | VectorSpliceRight => "vec =0 =0 32",
        VectorInterleave2 => "vec vec =1",
        VectorDeinterleave2 => "any vec",
        StepVector => "vec",
        GetActiveLaneMask => "m0 int =1",
        CttzElts => "int vec 1!",
        VectorCompress => "vec =0 m0 =0",
        VectorExtractLastActive => "e1 vec m1 =0",
        Memcpy | MemcpyInline | Memmove => "void ptr ptr int 1! | void ptr ptr int 32 1",
        Memset | MemsetInline => "void ptr 8 int 1! | void ptr 8 int 32 1",
        MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic => "void ptr ptr int 32!",
        MemsetElementUnorderedAtomic => "void ptr 8 int 32!",
        MemsetPattern => "void ptr any int 1!",
        MaskedLoad => "vec ptr m0 =0 | vec ptr 32! m0 =0",
        MaskedStore => "void vec ptr m1 | void vec ptr 32! m1",
        MaskedGather => "vec p m0 =0 | vec p 32! m0 =0",
        MaskedScatter => "void vec p m1 | void vec p 32! m1",
        MaskedExpandLoad => "vec ptr m0 =0",
        MaskedCompressStore => "void vec ptr m1",
        Prefetch => "void ptr 32! 32! 32!",
        LoadRelative => "ptr ptr int",
        ClearCache | VaCopy | StackProtector => "void ptr ptr",
        ThreadLocalAddress | LaunderInvariantGroup | StripInvariantGroup | AdjustTrampoline => "ptr ptr",
        ThreadPointer | StackSave | StackAddress | AddressOfReturnAddress | Sponentry | StackGuard => "ptr",
        VaStart | VaEnd | StackRestore | EhSjljLongjmp => "void ptr",
        FrameAddress | ReturnAddress => "ptr 32!",
        ReadRegister | ReadVolatileRegister => "int meta",
        WriteRegister => "void meta int",
        ReadCycleCounter | ReadSteadyCounter => "64",
        InitTrampoline => "void ptr ptr ptr",
        Trap | DebugTrap | ResetFpenv | ResetFpmode | EhUnwindInit | DoNothing | SideEffect => "void",
        UbsanTrap => "void 8!",
        EhTypeIdFor | EhSjljSetjmp => "32 ptr",
        EhDwarfCfa => "ptr 32",
        EhReturn => "void int ptr",
        CallbrLandingpad | SsaCopy => "any =0",
        Assume => "void 1",
        ExpectWithProbability => "i =0 =0 f",
        LifetimeStart | LifetimeEnd => "void ptr | void 64 ptr",
        IsConstant => "1 any",
        ObjectSize => "int ptr 1! 1! 1!",
        _ => return None,
    })
}

/// The first form of the signature that `function` has.
fn matching_form(types: &Types, forms: &'static str, function: &FunctionType) -> Option<&'static str> {
    let at = |position: usize| position.checked_sub(1).map_or(function.result, |index| function.params[index]);
    let is_mask = |ty, of| types.scalar(ty) == Type::I1 && shape(types, ty) == shape(types, of);
    let fits = |word: &str, ty: Type| match word.trim_end_matches('!').as_bytes() {
        b"void" => ty == Type::VOID,
        b"any" => ty != Type::VOID,
        b"meta" => ty == Type::METADATA,
        b"ptr" => types.is_pointer(ty),
        b"int" => types.int_bits(ty).is_some(),
        b"vec" => types.is_vector(ty),
        b"i" => is_int(types, ty),
        b"f" => is_float(types, ty),
        b"p" => is_pointer(types, ty),
        &[relation @ (b'=' | b'e' | b'm' | b'o'), digit] => {
            let (other, field) = (at(usize::from(digit - b'0')), |index| Some(types.member(ty, index)?.0));
            match relation {
                b'=' => ty == other,
                b'e' => types.is_vector(other) && ty == types.scalar(other),
                b'm' => is_mask(ty, other),
                _ => {
                    types.member_count(ty) == 2
                        && field(0) == Some(other)
                        && field(1).is_some_and(|flag| is_mask(flag, other))
                }
            }
        }
        _ => types.int_bits(ty).is_some_and(|bits| word.trim_end_matches('!').parse() == Ok(bits)),
    };
    forms.split(" | ").filter(|_| !function.variadic).find(|form| {
        form.split(' ').count() == 1 + function.params.len()
            && (0..).zip(form.split(' ')).all(|(position, word)| fits(word, at(position)))
    })
}

pub(super) fn check_declaration(types: &Types, intrinsic: Intrinsic, function: &FunctionType) -> Checked {
    let is_valid = signature(intrinsic).is_none_or(|forms| matching_form(types, forms, function).is_some());
    let is_whole = intrinsic != Intrinsic::Bswap || types.bits(types.scalar(function.result)).is_multiple_of(16);
    require!(is_valid && is_whole, "the intrinsic 'llvm.{}' cannot have this type", intrinsic.stem());
    Ok(())
}

pub(super) fn check_call(scope: Scope<'_>, call: Call<'_>, intrinsic: Intrinsic) -> Checked {
    require!(call.decl.is_some(), "an intrinsic must be called with the type that it is declared with");
    // Declarations are checked already, so the count of arguments tells the forms apart.
    let forms = signature(intrinsic).filter(|forms| forms.contains('!')).unwrap_or("");
    let form = forms.split(" | ").find(|form| form.bytes().filter(|&byte| byte == b' ').count() == call.args().len());
    let mut words = form.unwrap_or("").split(' ').skip(1);
    for (index, arg) in call.args().iter().enumerate() {
        let is_immediate = words.next().is_some_and(|word| word.ends_with('!'));
        if is_immediate || call.callee_attrs().param(index).has(AttrKind::ImmArg) {
            let value = arg.as_const().map(|arg| scope.constant(arg));
            let is_number = matches!(value, Some(Constant::Int(_) | Constant::WideInt(_) | Constant::Float(_)));
            require!(is_number, "argument {} of this intrinsic must be a plain number", index + 1);
        }
    }
    require!(
        intrinsic != Intrinsic::VaStart || scope.signature().variadic,
        "'llvm.va_start' needs a variadic function"
    );
    Ok(())
}
