//! What scalar and vector code cost on each target, in simple instructions. The figures follow the sequences that our
//! own back ends select.

use limpid_ir::{AttrKind, AttrSet, AttrSetId, Inst, InstFlags, IntPredicate, Intrinsic, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use super::operation::Operation;
use super::reduction::Reducer;
use super::{bits, int_type, is_float};
use crate::body::Body;
use crate::pipeline::Context;
use crate::target::Target;
use crate::target::VectorIsa::{self, Avx, Avx2, Neon, Sse41, Sse42, Ssse3};

/// By a function's attributes.
pub(crate) type Cache = FxHashMap<AttrSetId, Result<Costs, &'static str>>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Costs {
    pub isa: VectorIsa,
    has_fma: bool,
    /// Of the registers to use, in bits.
    pub width: u32,
}

/// What is known of an operation's last operand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Known {
    #[default]
    Nothing,
    /// Both factors of a product fit half a lane.
    HalfWidth,
    /// It is the same in all lanes, as are those below.
    Uniform,
    Constant,
    PowerOfTwo,
}

impl Known {
    /// For a value that every lane has.
    pub fn of_uniform(body: &Body<'_>, value: Value) -> Known {
        match body.as_int(value) {
            Some(constant) if constant.is_power_of_two() => Known::PowerOfTwo,
            Some(_) => Known::Constant,
            None => Known::Uniform,
        }
    }
}

/// What one instruction costs as it stands.
pub(super) fn of_scalar(body: &Body<'_>, inst: Inst) -> u32 {
    match (body[inst].opcode, Operation::of(body, inst)) {
        (Opcode::ZExt | Opcode::SExt, _) if body.def(body.operand(inst, 0), Opcode::Load).is_some() => 0,
        (_, Some((operation, operands))) => scalar(operation, Known::of_uniform(body, operands[operands.len() - 1])),
        (Opcode::Load | Opcode::Store, _) => 1,
        _ => 0,
    }
}

fn scalar(operation: Operation, known: Known) -> u32 {
    use Opcode::*;
    match (operation.opcode, operation.intrinsic) {
        (Trunc | BitCast | PtrToInt | IntToPtr | Freeze, _) => 0,
        (UDiv | URem | SDiv | SRem, _) if known < Known::Constant => 12,
        (UDiv | SDiv, _) => 4,
        (URem | SRem, _) => 6,
        (FDiv, _) | (_, Some(Intrinsic::Sqrt)) => 2 + bits(operation.ty) / 16,
        (Select, _) if is_float(operation.ty) => 2,
        (_, Some(Intrinsic::Fabs | Intrinsic::Bswap | Intrinsic::Fshl | Intrinsic::Fshr)) => 1,
        (_, Some(Intrinsic::Bitreverse)) => 8,
        (_, Some(Intrinsic::FptosiSat | Intrinsic::FptouiSat | Intrinsic::SAddSat | Intrinsic::SSubSat)) => 4,
        (Call, _) => 2,
        _ => 1,
    }
}

impl Costs {
    /// The function's costs, or why it must have no vectors that it lacks.
    pub(super) fn of(body: &Body<'_>, cx: &mut Context<'_>) -> Result<Costs, &'static str> {
        let (attrs, target) = (body.attrs(), &cx.options.target);
        *cx.vector_costs.entry(attrs.function_id()).or_insert_with(|| Costs::new(target, attrs.function()))
    }

    fn new(target: &Target, attrs: &AttrSet) -> Result<Costs, &'static str> {
        if attrs.has(AttrKind::NoImplicitFloat) {
            return Err("the function is noimplicitfloat");
        }
        if attrs.has(AttrKind::StrictFP) {
            return Err("the function is strictfp");
        }
        let lists = [attrs.string("target-features").unwrap_or_default(), target.features.as_bytes()];
        let has_feature = |name: &str| {
            let mut changes = lists.iter().flat_map(|list| list.split(|&byte| byte == b','));
            changes.rfind(|change| change.get(1..) == Some(name.as_bytes())).map(|change| change[0] == b'+')
        };
        if attrs.string("use-soft-float") == Some(b"true")
            || has_feature("soft-float") == Some(true)
            || has_feature("fp-armv8") == Some(false)
        {
            return Err("the function must not use floating-point registers");
        }
        let unit = target.vector_unit.and_then(|find| find(target, attrs));
        let unit = unit.ok_or("the target has no vector registers")?;
        if unit.is_strictly_aligned {
            return Err("the target needs strict alignment");
        }
        let preferred = attrs.number("prefer-vector-width").filter(|&bits| bits != 0);
        let width = match preferred.unwrap_or(if has_feature("prefer-128-bit") == Some(true) { 128 } else { 256 }) {
            ..128 => return Err("the function prefers vectors that are narrower than a register"),
            256.. if matches!(unit.isa, Avx | Avx2) => 256,
            _ => 128,
        };
        Ok(Costs { isa: unit.isa, has_fma: unit.has_fma, width })
    }

    /// How many registers a vector takes. AVX computes on integers in halves.
    pub(super) fn registers(self, ty: Type, lanes: u32) -> u32 {
        (bits(ty).max(8) * lanes).div_ceil(if self.isa == Avx && !is_float(ty) { 128 } else { self.width })
    }

    pub(super) fn register_count(self) -> u32 {
        if self.isa == Neon { 32 } else { 16 }
    }

    /// A load or store of adjacent lanes.
    pub(super) fn access(self, ty: Type, lanes: u32) -> u32 {
        (bits(ty) * lanes).div_ceil(self.width) + u32::from(bits(ty) * lanes < 32)
    }

    /// Moving one scalar into a vector, or out of one.
    pub(super) fn lane_move(self, ty: Type) -> u32 {
        if is_float(ty) || ty == Type::I16 { 1 } else { 2 }
    }

    /// Any order of one vector's lanes.
    pub(super) fn shuffle(self, ty: Type, lanes: u32) -> u32 {
        let each = match bits(ty) {
            ..=8 if self.isa < Ssse3 => 8,
            16 if self.isa < Ssse3 => 3,
            ..=16 if bits(ty) * lanes > 128 && self.width > 128 => 2,
            _ => 1,
        };
        each * self.registers(ty, lanes)
    }

    /// Taking one of `factor` interleaved vectors out of them all, or putting it in.
    pub(super) fn interleaving(self, ty: Type, lanes: u32, factor: u32) -> u32 {
        let each = match (bits(ty), factor) {
            _ if self.isa == Neon => factor - 1,
            (64, _) | (32, 2) => 1,
            (32, _) => 3,
            (_, 2) => 3,
            (_, 4) => 7,
            _ if self.isa < Ssse3 => return 3 * lanes,
            _ => 2 * factor - 1,
        };
        let crosses_halves = self.width > 128 && bits(ty) * lanes > 128;
        each * self.registers(ty, lanes) * (1 + u32::from(crosses_halves))
    }

    /// Combining all lanes into a scalar.
    pub(super) fn reduction(self, reducer: Reducer, lanes: u32) -> u32 {
        let (ty, step) = (reducer.0.ty, self.operation(reducer.0, Known::Nothing, 2));
        let registers = self.registers(ty, lanes);
        match self.isa {
            Neon if reducer.0.opcode == Opcode::Add || reducer.0.intrinsic.is_some() => registers + 2,
            _ => step * (registers - 1) + (step + 1) * (lanes / registers).max(1).ilog2() + u32::from(!is_float(ty)),
        }
    }

    /// Halving or doubling the lanes of a mask until they have another width.
    pub(super) fn resizing(self, from: u32, to: u32, lanes: u32) -> u32 {
        let widths = (from.min(to).max(8).ilog2() + 1..=from.max(to).ilog2()).map(|log| 1 << log);
        widths.map(|bits| self.registers(int_type(if from < to { bits } else { bits / 2 }), lanes)).sum()
    }

    /// An operation on masks must be given the type that their lanes have in registers.
    pub(super) fn operation(self, operation: Operation, known: Known, lanes: u32) -> u32 {
        let vector = match operation.opcode {
            Opcode::ICmp | Opcode::FCmp => Some(self.compare(operation) * self.registers(operation.from, lanes)),
            _ if operation.ty != operation.from => self.conversion(operation, lanes),
            _ => self.for_each_register(operation, known).map(|each| each * self.registers(operation.ty, lanes)),
        };
        let moves = self.lane_move(operation.ty) + self.lane_move(operation.from);
        let call = if operation.intrinsic.is_some() { 8 } else { 0 };
        vector.unwrap_or_else(|| lanes * (scalar(operation, known) + moves + call))
    }

    fn compare(self, operation: Operation) -> u32 {
        use IntPredicate::*;
        if operation.opcode == Opcode::FCmp || self.isa == Neon {
            return 1;
        }
        match (IntPredicate::ALL[usize::from(operation.predicate)], bits(operation.from)) {
            (Eq | Ne, 64) if self.isa < Sse41 => 3,
            (Eq | Ne, _) => 1,
            (_, 64) if self.isa < Sse42 => 8,
            (Sgt | Slt | Sge | Sle, _) => 1,
            _ => 2,
        }
    }

    fn select(self) -> u32 {
        match self.isa {
            Neon => 1,
            Sse41 | Sse42 | Avx | Avx2 => 2,
            _ => 3,
        }
    }

    /// `None` if it is done lane by lane, as below.
    fn conversion(self, operation: Operation, lanes: u32) -> Option<u32> {
        use Opcode::*;
        let (from, to) = (bits(operation.from), bits(operation.ty));
        let is_neon = self.isa == Neon;
        let extension = |from: u32, to: u32, is_signed: bool| match self.isa {
            _ if from >= to => 0,
            Sse41 | Sse42 | Avx | Avx2 => (2 * self.registers(int_type(to), lanes)).saturating_sub(1),
            _ => self.resizing(from, to, lanes) * (1 + u32::from(is_signed && !is_neon)),
        };
        let truncation = |from: u32, to: u32| match self.isa {
            _ if from <= to => 0,
            Neon => self.resizing(from, to, lanes),
            _ if to == 32 && self.width == 128 => self.resizing(from, to, lanes),
            _ => self.resizing(from, to, lanes) + self.registers(int_type(from), lanes),
        };
        let widest = self.registers(if from > to { operation.from } else { operation.ty }, lanes);
        Some(match operation.opcode {
            BitCast | PtrToInt | IntToPtr if from == to => 0,
            ZExt | SExt if from == 1 => widest,
            ZExt | SExt | IntToPtr => extension(from, to, operation.opcode == SExt),
            Trunc if to == 1 => 2 * widest,
            Trunc | PtrToInt => truncation(from, to),
            FPExt | FPTrunc => 2 * widest - 1,
            _ if is_neon => widest + self.resizing(from, to, lanes),
            SIToFP | UIToFP if from == 64 => return None,
            UIToFP if from == 32 && !operation.flags.contains(InstFlags::NNEG) => 6 * widest,
            SIToFP | UIToFP => extension(from, 32, operation.opcode == SIToFP) + widest,
            _ if to == 64 => return None,
            FPToUI if to == 32 => 7 * widest,
            FPToSI | FPToUI => widest + truncation(32, to),
            _ => return None,
        })
    }

    fn for_each_register(self, operation: Operation, known: Known) -> Option<u32> {
        use Opcode::*;
        let (bits, isa) = (bits(operation.ty), self.isa);
        let part = |opcode| self.for_each_register(Operation::new(opcode, operation.ty), known);
        Some(match (operation.opcode, bits) {
            (Call, _) => return self.intrinsic(operation, known),
            (Freeze, _) => 0,
            (Select, _) => self.select(),
            (FDiv, _) => scalar(operation, known) * (self.width / 128 + 1) / 2,
            (Mul, 64) if known == Known::HalfWidth => 2,
            (Mul, 64) if isa == Neon => return None,
            (Mul, _) if isa == Neon => 1,
            (Mul, 64) => 8 - 2 * u32::from(known >= Known::Uniform),
            (Mul, 32) if known == Known::HalfWidth => 1,
            (Mul, 32) if isa >= Sse41 => 2,
            (Mul, 8 | 32) => 6,
            (Shl | LShr | AShr, _) if isa == Neon => 1 + u32::from(known < Known::Uniform),
            (AShr, 8 | 64) if known >= Known::Uniform => 4,
            (Shl | LShr | AShr, _) if known >= Known::Uniform => 1 + u32::from(bits == 8),
            (AShr, 64) if isa == Avx2 => 4,
            (Shl | LShr | AShr, 32 | 64) if isa == Avx2 => 1,
            (Shl | LShr | AShr, _) => 14,
            (SDiv, _) if known == Known::PowerOfTwo => 2 * part(AShr)? + 2,
            (UDiv | SDiv, _) if known < Known::Constant || bits == 64 => return None,
            (UDiv | SDiv, 16) => 4,
            (UDiv | SDiv, _) if isa == Neon => 5,
            (SDiv, 32) if isa < Sse41 => 14,
            (UDiv | SDiv, _) => 9,
            (URem, _) => part(UDiv)? + part(Mul)? + 1,
            (SRem, _) => part(SDiv)? + part(Mul)? + 1,
            _ => 1,
        })
    }

    fn intrinsic(self, operation: Operation, known: Known) -> Option<u32> {
        use Intrinsic::*;
        let (ty, bits, isa) = (operation.ty, bits(operation.ty), self.isa);
        let order = Operation { predicate: IntPredicate::Sgt as u8, ..Operation::new(Opcode::ICmp, ty) };
        let by_comparing = self.compare(order) + self.select();
        let part = |opcode| self.for_each_register(Operation::new(opcode, ty), known);
        Some(match (operation.intrinsic?, bits) {
            (Fabs, _) => 1,
            (Copysign, _) => 3,
            (Sqrt, _) => part(Opcode::FDiv)?,
            (Fma | Fmuladd, _) if self.has_fma => 1,
            (Fmuladd, _) => 2,
            (Fshl | Fshr, _) => part(Opcode::Shl)? + part(Opcode::LShr)? + if known >= Known::Constant { 1 } else { 4 },
            (SMin | SMax | UMin | UMax, 64) => by_comparing,
            (Ctpop, _) if isa == Neon => bits.max(8).ilog2() - 2,
            (Ctlz, 64) | (Cttz | Bitreverse, _) if isa == Neon => 5,
            _ if isa == Neon => 1,
            (UMin | UMax, 8) | (SMin | SMax, 16) | (SAddSat | UAddSat | SSubSat | USubSat, 8 | 16) => 1,
            (SMin | SMax | UMin | UMax, _) if isa >= Sse41 => 1,
            (SMin | SMax, _) => by_comparing,
            (UMin | UMax | UAddSat | USubSat, _) => by_comparing + 2,
            (SAddSat | SSubSat, _) => 2 * by_comparing + 2,
            (Abs, ..=32) | (Bswap, _) if isa >= Ssse3 => 1,
            (Abs, _) => 4,
            (Bswap, _) => bits / 4,
            (Ctpop, _) if isa >= Ssse3 => 8,
            (Ctpop, _) => 14,
            (Minnum | Maxnum, _) if operation.flags.contains(InstFlags::NNAN) => 1,
            (Minnum | Maxnum, _) => 2 + self.select(),
            (Floor | Ceil | Trunc | Rint | Nearbyint | Roundeven, _) if isa >= Sse41 => 1,
            _ => return None,
        })
    }
}
