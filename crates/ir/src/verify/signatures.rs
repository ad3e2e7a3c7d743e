//! The signatures of intrinsics.
//!
//! A signature is a word for the result and one for each parameter; `|` parts the forms that LLVM has had.
//!
//! | Word | Type |
//! |---|---|
//! | `void`, `any`, `meta`, `ptr`, `...` | as they say |
//! | `i`, `f`, `p` | integers, floats or pointers: one, or a vector of them |
//! | `int`, `float`, `vec` | any one integer; any one float; any vector |
//! | `32`, `f32`, `bf16`; `4x32`, `4xf32` | the integer or float of that width; a vector of four |
//! | `=N`, `eN`, `mN` | the type of word N, its element, or the `i1`s of its shape |
//! | `wN`, `hN` | as word N, with integers of twice or half the width |
//! | `{A,B}` | a structure. Only a result is one, and word 0 is then its first field. |
//!
//! A `~N` after a word asks for as many lanes as word N has, and a `!` for a constant argument.

use super::operations::{is_float, is_int, is_pointer, is_value, shape};
use crate::{FunctionType, Intrinsic, Type, TypeKind, Types};

pub(super) fn portable(intrinsic: Intrinsic) -> Option<&'static str> {
    use Intrinsic::*;
    Some(match intrinsic {
        Bitreverse | Bswap | Ctpop => "i =0",
        Abs | Ctlz | Cttz => "i =0 1!",
        SMax | SMin | UMax | UMin | Clmul | SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat | Expect => {
            "i =0 =0"
        }
        SCmp | UCmp => "i i~0 =1",
        Fshl | Fshr => "i =0 =0 =0",
        Ptrmask => "p =0 i~0",
        SAddWithOverflow | UAddWithOverflow | SSubWithOverflow | USubWithOverflow => "{=1,m1} i =1",
        SMulWithOverflow | UMulWithOverflow => "{=1,m1} i =1",
        SMulFix | UMulFix | SMulFixSat | UMulFixSat | SDivFix | UDivFix | SDivFixSat | UDivFixSat => "i =0 =0 32!",
        Fabs | Sqrt | Floor | Ceil | Trunc | Rint | Nearbyint | Round | Roundeven | Canonicalize | ArithmeticFence => {
            "f =0"
        }
        Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Exp | Exp2 | Exp10 | Log | Log2 | Log10 => "f =0",
        Copysign | Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum | Atan2 | Pow => "f =0 =0",
        Fma | Fmuladd => "f =0 =0 =0",
        Lround | Llround | Lrint | Llrint | FptosiSat | FptouiSat => "i f~0",
        Powi => "f =0 int",
        Ldexp => "f =0 i~0",
        Sincos | Sincospi | Modf => "{=1,=1} f",
        Frexp => "{=1,i~1} f",
        IsFpClass => "m1 f 32!",
        FptruncRound => "f f~0 meta",
        ConvertFromFp16 => "float 16",
        ConvertToFp16 => "16 float",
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
        VectorDeinterleave2 => "{vec,=0} vec",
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
        MaskedGather => "vec p~0 m0 =0 | vec p~0 32! m0 =0",
        MaskedScatter => "void vec p~1 m1 | void vec p~1 32! m1",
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
        ExpectWithProbability => "i =0 =0 f64!",
        LifetimeStart | LifetimeEnd => "void ptr | void 64 ptr",
        IsConstant => "1 any",
        ObjectSize => "int ptr 1! 1! 1!",
        InvariantStart => "ptr 64! ptr",
        InvariantEnd => "void ptr 64! ptr",
        Annotation => "i =0 ptr ptr 32",
        PtrAnnotation => "ptr =0 ptr ptr 32 ptr",
        VarAnnotation => "void ptr ptr ptr 32 ptr",
        NoaliasScopeDecl | CodeviewAnnotation => "void meta",
        WidenableCondition => "1",
        AllowRuntimeCheck => "1 meta",
        AllowUbsanCheck => "1 8!",
        TypeTest | PublicTypeTest => "1 ptr meta",
        PseudoProbe => "void 64 64 32 64",
        FakeUse => "void ...",
        // Readers turn the calls of the first four into debug records.
        DbgDeclare | DbgValue | DbgAssign | DbgLabel | Constrained | Target | Unknown | Mistyped => return None,
    })
}

/// Whether the caller chooses the type of a word, which is no pointer.
pub(super) fn is_open(word: &str) -> bool {
    let word = word.trim_start_matches('{').split([',', '~']).next();
    matches!(word, Some("i" | "f" | "int" | "float" | "vec" | "any"))
}

/// A function's type beside one form of a signature.
pub(super) struct Form<'a> {
    types: &'a Types,
    function: &'a FunctionType,
    text: &'static str,
}

impl<'a> Form<'a> {
    /// The first of `forms` that `function` has.
    pub fn matching(types: &'a Types, forms: &'static str, function: &'a FunctionType) -> Option<Self> {
        forms.split(" | ").map(|text| Form { types, function, text }).find(|form| {
            form.text.ends_with("...") == function.variadic
                && form.words().count() == 1 + function.params.len()
                && form.words().zip(form.own_types()).all(|(word, ty)| form.fits(word, ty))
        })
    }

    /// A bit for each argument that must be a constant.
    pub fn immediates(&self) -> u32 {
        self.words().skip(1).enumerate().map(|(index, word)| u32::from(word.ends_with('!')) << index).sum()
    }

    /// The types that the name of a target's intrinsic ends with, other than pointers.
    pub fn overloaded(&self) -> impl Iterator<Item = Type> {
        self.words().enumerate().filter(move |(_, word)| is_open(word)).map(|(position, _)| self.at(position))
    }

    pub fn words(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.text.split(' ').filter(|&word| word != "...")
    }

    fn own_types(&self) -> impl Iterator<Item = Type> {
        [self.function.result].into_iter().chain(self.function.params.iter().copied())
    }

    /// The type of word `position`.
    pub fn at(&self, position: usize) -> Type {
        match position.checked_sub(1) {
            Some(index) => self.function.params[index],
            None if self.text.starts_with('{') => {
                self.types.member(self.function.result, 0).map_or(Type::VOID, |it| it.0)
            }
            None => self.function.result,
        }
    }

    fn fits(&self, word: &str, ty: Type) -> bool {
        let (types, word) = (self.types, word.trim_end_matches('!'));
        let at = |digit: u8| self.at(usize::from(digit - b'0'));
        let lane_bits = |ty| types.int_bits(types.scalar(ty));
        let is_shaped_like = |other| shape(types, ty) == shape(types, other);
        match *word.as_bytes() {
            [b'{', ..] => {
                let words = word[1..word.len() - 1].split(',');
                let field_fits = |(index, word)| types.member(ty, index).is_some_and(|field| self.fits(word, field.0));
                matches!(types.kind(ty), TypeKind::Struct(structure) if !structure.packed)
                    && types.member_count(ty) == words.clone().count() as u64
                    && (0..).zip(words).all(field_fits)
            }
            [.., b'~', digit] => is_shaped_like(at(digit)) && self.fits(&word[..word.len() - 2], ty),
            [b'=', digit] => ty == at(digit),
            [b'e', digit] => types.is_vector(at(digit)) && ty == types.scalar(at(digit)),
            [b'm', digit] => is_shaped_like(at(digit)) && types.scalar(ty) == Type::I1,
            [relation @ (b'w' | b'h'), digit] => {
                let (wide, narrow) = if relation == b'w' { (ty, at(digit)) } else { (at(digit), ty) };
                is_shaped_like(at(digit)) && lane_bits(narrow).is_some_and(|bits| lane_bits(wide) == Some(2 * bits))
            }
            _ => self.is_plain(word, ty),
        }
    }

    /// Whether `ty` fits a word that refers to no other.
    fn is_plain(&self, word: &str, ty: Type) -> bool {
        let types = self.types;
        match word {
            "void" => ty == Type::VOID,
            "any" => is_value(types, ty),
            "meta" => ty == Type::METADATA,
            "ptr" => types.is_pointer(ty),
            "int" => types.int_bits(ty).is_some(),
            "float" => types.float_kind(ty).is_some(),
            "vec" => types.is_vector(ty),
            "i" => is_int(types, ty),
            "f" => is_float(types, ty),
            "p" => is_pointer(types, ty),
            "f16" => ty == Type::HALF,
            "bf16" => ty == Type::BFLOAT,
            "f32" => ty == Type::FLOAT,
            "f64" => ty == Type::DOUBLE,
            _ => match word.split_once('x') {
                Some((len, lane)) => {
                    shape(types, ty) == len.parse().ok().map(|len| (len, false))
                        && self.is_plain(lane, types.scalar(ty))
                }
                None => types.int_bits(ty).is_some_and(|bits| word.parse() == Ok(bits)),
            },
        }
    }
}
