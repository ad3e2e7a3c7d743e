//! Instructions. Their operands lie in LLVM's order, which clients see:
//!
//! | Opcode | Operands |
//! |---|---|
//! | `br` | block; or condition, block if false, block if true |
//! | `switch` | value, default block, a block for each case. The cases are keys. |
//! | `phi` | a value for each edge. The blocks are keys. |
//! | `call`, `invoke`, `callbr` | arguments, the bundles' operands, blocks, callee |
//! | `shufflevector`, `extractvalue`, `insertvalue` | only the values. The mask or path is in the indices. |
//! | `catchpad`, `cleanuppad` | arguments, parent |
//! | `catchswitch` | parent, the unwind block if there is one, handlers |

use std::cell::Ref;
use std::ops::Range;

use limpid_ir::{AtomicOrdering, InstFlags, Opcode};

use super::value::Extra;
use super::{Kind, Op, Text, Type, TypeKind, Value};

/// In a shuffle's mask, a lane that may be anything.
pub const POISON_LANE: u32 = u32::MAX;

/// An operand bundle, apart from any call.
pub struct Bundle {
    pub tag: Text,
    pub operands: Vec<Value>,
}

impl Value {
    /// An instruction that is in no block yet.
    #[inline]
    pub fn instruction(op: Op, ty: Type, source_type: Option<Type>, operands: &[Value]) -> Value {
        let inst = Value::new(Kind::Instruction, ty, op, source_type);
        inst.init_operands(operands.iter().copied().map(Some));
        inst
    }

    /// A `call`, `invoke` or `callbr` of a function of type `ty`.
    pub fn call(
        opcode: Opcode,
        ty: Type,
        callee: Value,
        args: &[Value],
        bundles: &[&Bundle],
        blocks: &[Value],
    ) -> Value {
        let inputs = bundles.iter().flat_map(|bundle| &bundle.operands);
        let operands: smallvec::SmallVec<[Value; 8]> =
            args.iter().chain(inputs).chain(blocks).copied().chain([callee]).collect();
        let call = Value::instruction(Op::new(opcode), ty.result(), Some(ty), &operands);
        call.bits.set(blocks.len() as u64);
        if !bundles.is_empty() {
            call.extra_mut().bundles =
                bundles.iter().map(|bundle| (bundle.tag.clone(), bundle.operands.len())).collect();
        }
        call
    }

    /// A copy that has no name, no debug records and no block.
    pub fn duplicate(self) -> Value {
        let copy = Value::new(Kind::Instruction, self.ty(), self.op(), self.own_source_type());
        copy.init_operands(self.operands());
        copy.bits.set(self.bits.get());
        copy.attributes.set(self.attributes.get());
        copy.location.set(self.location.get());
        if let Some(extra) = self.extra() {
            *copy.extra_mut() = Extra { records: Vec::new(), metadata: None, ..Extra::clone(&extra) };
        }
        copy
    }

    /// A phi's block, or a switch's case.
    pub fn key(self, index: usize) -> Option<Value> {
        self.extra()?.keys.get(index).copied()
    }

    pub fn set_key(self, index: usize, key: Value) {
        self.extra_mut().keys[index] = key;
    }

    /// Adds a value with its block to a phi, or a block with its case to a switch.
    pub fn push_keyed(self, operand: Value, key: Value) {
        self.push_operand(operand);
        self.extra_mut().keys.push(key);
    }

    /// The path of `extractvalue` or `insertvalue`, or a shuffle's mask.
    pub fn indices(self) -> Ref<'static, [u32]> {
        if self.extra().is_none() {
            self.extra_mut();
        }
        Ref::map(self.extra().expect("it was just made"), |extra| &*extra.indices)
    }

    pub fn with_indices(self, indices: Vec<u32>) -> Value {
        self.extra_mut().indices = indices;
        self
    }

    /// The lanes of a constant that is a shuffle's mask.
    pub fn as_mask(self) -> Vec<u32> {
        let lane = |index| self.element(index).and_then(Value::as_int).map_or(POISON_LANE, |lane| lane as u32);
        (0..self.ty().member_count()).map(lane).collect()
    }

    /// A shuffle's mask, as a constant.
    pub fn mask(self) -> Value {
        let int = self.context().int(32);
        let lane = |&lane: &u32| if lane == POISON_LANE { int.poison() } else { int.number(lane.into()) };
        int.shaped_like(self.ty()).aggregate(&self.indices().iter().map(lane).collect::<Vec<_>>())
    }

    /// A call's callee, or a pad's parent.
    pub fn callee(self) -> Option<Value> {
        self.operands().next_back()?
    }

    /// Which operands of a call are blocks.
    pub fn call_blocks(self) -> Range<usize> {
        let end = self.operand_count().saturating_sub(1);
        end.saturating_sub(self.bits.get() as usize)..end
    }

    /// Of a call or a pad.
    pub fn arg_count(self) -> usize {
        self.call_blocks().start - self.extra().map_or(0, |extra| extra.bundles.iter().map(|bundle| bundle.1).sum())
    }

    /// The tag of each of a call's bundles, and which operands it has.
    pub fn bundles(self) -> Vec<(Text, Range<usize>)> {
        let mut end = self.arg_count();
        let place = |(tag, len): &(Text, usize)| {
            end += len;
            (tag.clone(), end - len..end)
        };
        self.extra().map_or(Vec::new(), |extra| extra.bundles.iter().map(place).collect())
    }

    /// Which operands of a `catchswitch` are its handlers.
    pub fn handlers(self) -> Range<usize> {
        1 + usize::from(self.op().flags.contains(InstFlags::HAS_UNWIND_BLOCK))..self.operand_count()
    }

    /// Which operands are successors.
    #[inline]
    pub fn successor_operands(self) -> Range<usize> {
        let count = self.operand_count();
        match self.opcode() {
            Opcode::Br => usize::from(count > 1)..count,
            Opcode::Switch | Opcode::IndirectBr | Opcode::CatchRet | Opcode::CleanupRet | Opcode::CatchSwitch => {
                1..count
            }
            Opcode::Invoke | Opcode::CallBr => self.call_blocks(),
            _ => 0..0,
        }
    }

    /// Which operand is successor `index`.
    pub fn successor_operand(self, index: usize) -> Option<usize> {
        let mut operands = self.successor_operands();
        if self.opcode() == Opcode::Br { operands.nth_back(index) } else { operands.nth(index) }
    }

    pub fn successors(self) -> impl Iterator<Item = Option<Value>> {
        (0..).map_while(move |index| self.successor_operand(index)).map(move |operand| self.operand(operand))
    }

    pub fn is_atomic(self) -> bool {
        self.op().access.ordering != AtomicOrdering::NotAtomic
    }

    /// Whether it may have fast-math flags.
    pub fn is_float_operation(self) -> bool {
        use Opcode::*;
        match self.opcode() {
            FNeg | FAdd | FSub | FMul | FDiv | FRem | FPTrunc | FPExt | FCmp => true,
            PHI | Select | Call => is_made_of_floats(self.ty()),
            _ => false,
        }
    }
}

fn is_made_of_floats(ty: Type) -> bool {
    match (ty.kind, ty.members()) {
        (TypeKind::Struct { .. }, [first, rest @ ..]) => {
            first.scalar().float_kind().is_some() && rest.iter().all(|field| field == first)
        }
        (TypeKind::Array(_), &[element]) => !element.is_struct() && is_made_of_floats(element),
        _ => ty.scalar().float_kind().is_some(),
    }
}
