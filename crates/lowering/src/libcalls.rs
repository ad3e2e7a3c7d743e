//! The runtime library: every function and variable that generated code may name though the IR does not, as in LLVM's
//! `RuntimeLibcalls`. Both tiers and all targets take the names from here.

use std::borrow::Cow;

use limpid_ir::{Intrinsic, Opcode, Type};
use limpid_platform::{LongDouble, Platform};

/// The formats that the library computes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatFormat {
    F32,
    F64,
    F80,
    F128,
    /// `fp128` where it is C's `long double`. Only glibc also has the names that end in `f128`.
    F128LongDouble,
}

impl FloatFormat {
    pub fn of(ty: Type, platform: &Platform) -> Option<FloatFormat> {
        match ty {
            Type::FLOAT => Some(FloatFormat::F32),
            Type::DOUBLE => Some(FloatFormat::F64),
            Type::X86_FP80 => Some(FloatFormat::F80),
            Type::FP128 if platform.long_double() == LongDouble::Quad => Some(FloatFormat::F128LongDouble),
            Type::FP128 => Some(FloatFormat::F128),
            _ => None,
        }
    }
}

/// A C library function's name in each format.
macro_rules! libm {
    ($name:literal) => {
        [concat!($name, "f"), $name, concat!($name, "l"), concat!($name, "f128"), concat!($name, "l")]
    };
}

/// A libgcc function's name in each format, whose machine mode stands between the two parts.
macro_rules! libgcc {
    ($before:literal, $after:literal) => {
        [
            concat!("__", $before, "sf", $after),
            concat!("__", $before, "df", $after),
            concat!("__", $before, "xf", $after),
            concat!("__", $before, "tf", $after),
            concat!("__", $before, "tf", $after),
        ]
    };
}

macro_rules! libcalls {
    (plain { $($plain:ident $name:literal,)* } by_format { $($float:ident $names:expr,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Libcall {
            $($plain,)*
            Float(FloatFunction, FloatFormat),
        }

        /// A function that has a name for each format. That of a conversion goes by the side that it does not name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum FloatFunction {
            $($float,)*
        }

        impl Libcall {
            pub fn name(self) -> &'static str {
                match self {
                    $(Libcall::$plain => $name,)*
                    $(Libcall::Float(FloatFunction::$float, format) => (&$names)[format as usize],)*
                }
            }
        }
    };
}

libcalls! {
    plain {
        Memcpy "memcpy",
        Memmove "memmove",
        Memset "memset",
        SDivI128 "__divti3",
        UDivI128 "__udivti3",
        SRemI128 "__modti3",
        URemI128 "__umodti3",
        OeqF128 "__eqtf2",
        OgtF128 "__gttf2",
        OgeF128 "__getf2",
        OltF128 "__lttf2",
        OleF128 "__letf2",
        UnoF128 "__unordtf2",
        AtomicLoad "__atomic_load",
        AtomicStore "__atomic_store",
        AtomicCompareExchange "__atomic_compare_exchange",
        UnwindResume "_Unwind_Resume",
        ClearCache "__clear_cache",
        TlsGetAddr "__tls_get_addr",
        EmutlsGetAddress "__emutls_get_address",
        StackCheckGuard "__stack_chk_guard",
        StackCheckFail "__stack_chk_fail",
        GuardLocal "__guard_local",
        StackSmashHandler "__stack_smash_handler",
    }
    by_format {
        Add libgcc!("add", "3"),
        Sub libgcc!("sub", "3"),
        Mul libgcc!("mul", "3"),
        Div libgcc!("div", "3"),
        Powi libgcc!("powi", "2"),
        FromI32 libgcc!("floatsi", ""),
        FromI64 libgcc!("floatdi", ""),
        FromI128 libgcc!("floatti", ""),
        FromU32 libgcc!("floatunsi", ""),
        FromU64 libgcc!("floatundi", ""),
        FromU128 libgcc!("floatunti", ""),
        FromF16 libgcc!("extendhf", "2"),
        FromF128 libgcc!("trunctf", "2"),
        ToI32 libgcc!("fix", "si"),
        ToI64 libgcc!("fix", "di"),
        ToI128 libgcc!("fix", "ti"),
        ToU32 libgcc!("fixuns", "si"),
        ToU64 libgcc!("fixuns", "di"),
        ToU128 libgcc!("fixuns", "ti"),
        ToF16 libgcc!("trunc", "hf2"),
        ToF128 libgcc!("extend", "tf2"),
        Fmod libm!("fmod"),
        Fma libm!("fma"),
        Sqrt libm!("sqrt"),
        Fmin libm!("fmin"),
        Fmax libm!("fmax"),
        Ceil libm!("ceil"),
        Floor libm!("floor"),
        Trunc libm!("trunc"),
        Rint libm!("rint"),
        Nearbyint libm!("nearbyint"),
        Round libm!("round"),
        Roundeven libm!("roundeven"),
        Lrint libm!("lrint"),
        Lround libm!("lround"),
        Ldexp libm!("ldexp"),
        Frexp libm!("frexp"),
        Modf libm!("modf"),
        Sin libm!("sin"),
        Cos libm!("cos"),
        Sincos libm!("sincos"),
        Tan libm!("tan"),
        Asin libm!("asin"),
        Acos libm!("acos"),
        Atan libm!("atan"),
        Atan2 libm!("atan2"),
        Sinh libm!("sinh"),
        Cosh libm!("cosh"),
        Tanh libm!("tanh"),
        Pow libm!("pow"),
        Exp libm!("exp"),
        Exp2 libm!("exp2"),
        Exp10 libm!("exp10"),
        Log libm!("log"),
        Log2 libm!("log2"),
        Log10 libm!("log10"),
    }
}

impl From<Libcall> for Cow<'static, str> {
    fn from(libcall: Libcall) -> Self {
        libcall.name().into()
    }
}

impl Libcall {
    /// False for libm's functions of `x86_fp80` where their names mean those of another `long double`.
    pub fn is_available(self, platform: &Platform) -> bool {
        let is_x87_libm = matches!(self, Libcall::Float(_, FloatFormat::F80)) && !self.name().starts_with("__");
        !is_x87_libm || platform.long_double() == LongDouble::X87
    }

    /// The function that an instruction is on every target, given its first operand's type and its own.
    pub fn of_instruction(opcode: Opcode, from: Type, to: Type, platform: &Platform) -> Option<Libcall> {
        let float = |function, ty| Some(Libcall::Float(function, FloatFormat::of(ty, platform)?));
        match (opcode, from, to) {
            (Opcode::SDiv, Type::I128, _) => Some(Libcall::SDivI128),
            (Opcode::UDiv, Type::I128, _) => Some(Libcall::UDivI128),
            (Opcode::SRem, Type::I128, _) => Some(Libcall::SRemI128),
            (Opcode::URem, Type::I128, _) => Some(Libcall::URemI128),
            (Opcode::FRem, ..) => float(FloatFunction::Fmod, from).filter(|it| it.is_available(platform)),
            (Opcode::FAdd, Type::FP128, _) => float(FloatFunction::Add, from),
            (Opcode::FSub, Type::FP128, _) => float(FloatFunction::Sub, from),
            (Opcode::FMul, Type::FP128, _) => float(FloatFunction::Mul, from),
            (Opcode::FDiv, Type::FP128, _) => float(FloatFunction::Div, from),
            (Opcode::FPExt, Type::DOUBLE, Type::FP128) => float(FloatFunction::ToF128, from),
            (Opcode::FPTrunc, Type::FP128, Type::DOUBLE) => float(FloatFunction::FromF128, to),
            _ => None,
        }
    }

    /// The C function that takes and returns just what an intrinsic on `ty` does.
    pub fn of_intrinsic(intrinsic: Intrinsic, ty: Type, platform: &Platform) -> Option<Libcall> {
        macro_rules! namesake {
            ($($name:ident)*) => {
                match intrinsic {
                    $(Intrinsic::$name => FloatFunction::$name,)*
                    _ => return None,
                }
            };
        }
        let function = namesake! {
            Floor Ceil Trunc Rint Nearbyint Round Roundeven Fma Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Pow Exp
            Exp2 Exp10 Log Log2 Log10
        };
        Some(Libcall::Float(function, FloatFormat::of(ty, platform)?)).filter(|it| it.is_available(platform))
    }
}
