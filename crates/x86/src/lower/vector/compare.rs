//! Comparisons, and what uses their masks: selects, sign bits and masked memory.

use limpid_dag::{Cond, NodeId, Op, Val, Vals, Vt};

use super::{Vectors, by_width, is_any, nodes, with_lanes};
use crate::isa::{Features, Row, op};

impl Vectors<'_> {
    pub(super) fn compare_floats(&mut self, node: NodeId) -> Val {
        let [a, b] = self.dag.args(node);
        self.float_predicate(a, b, self.dag[node].cond())
    }

    fn float_predicate(&mut self, a: Val, b: Val, cond: Cond) -> Val {
        let vt = self.dag.vt(a).to_int();
        let predicate = match cond {
            Cond::Oeq => 0,
            Cond::Olt => 1,
            Cond::Ole => 2,
            Cond::Uno => 3,
            Cond::Une => 4,
            Cond::Uge => 5,
            Cond::Ugt => 6,
            Cond::Ord => 7,
            Cond::Ueq if self.has(Features::AVX) => 8,
            Cond::One if self.has(Features::AVX) => 12,
            Cond::Ueq | Cond::One => {
                let (conds, merge) = if cond == Cond::Ueq {
                    ([Cond::Uno, Cond::Oeq], Op::OR)
                } else {
                    ([Cond::Ord, Cond::Une], Op::AND)
                };
                let [first, second] = conds.map(|cond| self.float_predicate(a, b, cond));
                return self.dag.binary(merge, first, second);
            }
            Cond::Ogt | Cond::Oge | Cond::Ult | Cond::Ule => return self.float_predicate(b, a, cond.swapped()),
            _ => unreachable!("floats are compared as floats"),
        };
        self.op_imm(if vt.element_bits() == 32 { op::CMPPSrri } else { op::CMPPDrri }, vt, &[a, b], predicate)
    }

    pub(super) fn compare_integers(&mut self, node: NodeId) -> Val {
        let [a, b] = self.dag.args(node);
        self.integer_predicate(a, b, self.dag[node].cond())
    }

    /// The machine has only "equal" and "signed greater".
    fn integer_predicate(&mut self, a: Val, b: Val, cond: Cond) -> Val {
        let vt = self.dag.vt(a);
        let bits = vt.element_bits();
        let has_minimum = bits == 8 || bits <= 32 && self.has(Features::SSE41);
        match cond {
            Cond::Eq if bits == 64 && !self.has(Features::SSE41) => {
                let halves = self.op(op::PCMPEQDrr, vt, &[a, b]);
                let swapped = self.op_imm(op::PSHUFDri, vt, &[halves], 0xb1);
                self.dag.binary(Op::AND, halves, swapped)
            }
            Cond::Eq => {
                self.op(by_width(bits, [op::PCMPEQBrr, op::PCMPEQWrr, op::PCMPEQDrr, op::PCMPEQQrr]), vt, &[a, b])
            }
            Cond::Gt if bits == 64 && !self.has(Features::SSE42) => {
                // The high halves decide, unless they are equal: then the borrow from the low halves does.
                let mut greater = self.op(op::PCMPGTDrr, vt, &[a, b]);
                if !self.dag.is_zero(a) && !self.dag.is_all_ones(b) {
                    let equal = self.op(op::PCMPEQDrr, vt, &[a, b]);
                    let difference = self.dag.binary(Op::SUB, b, a);
                    let borrow = self.dag.binary(Op::AND, equal, difference);
                    greater = self.dag.binary(Op::OR, greater, borrow);
                }
                self.op_imm(op::PSHUFDri, vt, &[greater], 0xf5)
            }
            Cond::Gt => {
                self.op(by_width(bits, [op::PCMPGTBrr, op::PCMPGTWrr, op::PCMPGTDrr, op::PCMPGTQrr]), vt, &[a, b])
            }
            Cond::Ule if has_minimum => {
                let (extreme, kept) = if self.dag.is_constant(a) { (Op::UMAX, b) } else { (Op::UMIN, a) };
                let extreme = self.dag.binary(extreme, a, b);
                self.integer_predicate(extreme, kept, Cond::Eq)
            }
            Cond::Ule if bits == 16 => {
                let excess = self.dag.binary(Op::USUBSAT, a, b);
                let zero = self.zero(vt);
                self.integer_predicate(excess, zero, Cond::Eq)
            }
            Cond::Ugt if has_minimum && let Some(limit @ 1..) = self.dag.as_splat_constant(a) => {
                let last = self.dag.constant(vt, limit - 1);
                self.integer_predicate(b, last, Cond::Ule)
            }
            Cond::Ugt if self.leading_zeros(a) > 0 && self.leading_zeros(b) > 0 => {
                self.integer_predicate(a, b, Cond::Gt)
            }
            Cond::Ugt => {
                let sign = 1 << (bits - 1);
                let [a, b] = [a, b].map(|x| match self.constant_lanes(x) {
                    Some(lanes) => self.constants(vt, |lane| lanes[lane].unwrap_or(0) ^ sign),
                    None => self.dag.binary_imm(Op::XOR, x, sign),
                });
                self.integer_predicate(a, b, Cond::Gt)
            }
            Cond::Lt | Cond::Ult | Cond::Ge | Cond::Uge => self.integer_predicate(b, a, cond.swapped()),
            _ => {
                let opposite = self.integer_predicate(a, b, cond.inverse(false));
                self.dag.not(opposite)
            }
        }
    }

    /// What `mask` is the complement of, if that is as cheap.
    fn complement(&mut self, mask: Val) -> Option<Val> {
        let vt = self.dag.vt(mask);
        match (self.dag.op(mask), self.dag.operands(mask)) {
            (Op::XOR, &[x, ones]) if self.dag.is_all_ones(ones) => Some(x),
            (Op::SETCC, &[a, b])
                if self.dag.vt(a).is_int() && matches!(self.dag[mask].cond(), Cond::Ne | Cond::Ge | Cond::Le) =>
            {
                Some(self.dag.setcc_as(vt, a, b, self.dag[mask].cond().inverse(false)))
            }
            _ => None,
        }
    }

    pub(super) fn select(&mut self, node: NodeId) -> Option<Val> {
        let vt = self.dag[node].vt;
        let [mut mask, mut if_true, mut if_false] = self.dag.args(node);
        if let Some(extremum) = self.extremum(mask, if_true, if_false) {
            return Some(extremum);
        }
        if let Some(known) = self.constant_lanes(mask) {
            let picks: Vec<_> = (0..)
                .zip(known)
                .map(|(lane, own)| if own == Some(0) { lane + vt.lanes() as i32 } else { lane })
                .collect();
            return Some(self.dag.shuffle(if_true, if_false, &picks));
        }
        if let Some(opposite) = self.complement(mask) {
            mask = opposite;
            std::mem::swap(&mut if_true, &mut if_false);
        }
        let mask = self.dag.sext_or_trunc(mask, vt.to_int());
        let [a, b] = [if_true, if_false].map(|x| self.dag.bitcast(x, vt.to_int()));
        let inverse = self.dag.not(mask);
        // To choose between `x` and `x + y` is to add either `y` or zero.
        for (changed, plain, when) in [(a, b, mask), (b, a, inverse)] {
            if let (op @ (Op::ADD | Op::SUB | Op::OR | Op::XOR), &[x, y]) =
                (self.dag.op(changed), self.dag.operands(changed))
                && x == plain
                && self.dag.has_one_use(changed)
            {
                let y = self.dag.binary(Op::AND, when, y);
                return Some(self.dag.binary(op, x, y));
            }
        }
        Some(match vt.element_bits() {
            _ if self.dag.is_zero(b) => self.dag.binary(Op::AND, mask, a),
            _ if self.dag.is_zero(a) => self.dag.binary(Op::AND, inverse, b),
            _ if self.dag.is_all_ones(a) => self.dag.binary(Op::OR, mask, b),
            32 if self.has(Features::AVX) => self.op(op::VBLENDVPSrrr, vt, &[b, a, mask]),
            64 if self.has(Features::AVX) => self.op(op::VBLENDVPDrrr, vt, &[b, a, mask]),
            _ if self.has(Features::AVX) && self.has_integer_unit(vt) => {
                self.exactly(if vt.bits() == 256 { op::VPBLENDVBYrrr } else { op::VPBLENDVBrrr }, vt, &[b, a, mask])
            }
            _ => {
                let a = self.dag.binary(Op::AND, mask, a);
                let b = self.dag.binary(Op::AND, inverse, b);
                self.dag.binary(Op::OR, a, b)
            }
        })
    }

    /// `a < b ? a : b` and `a > b ? a : b` are the machine's own minimum and maximum, NaNs and zeros included.
    fn extremum(&mut self, mask: Val, if_true: Val, if_false: Val) -> Option<Val> {
        let vt = self.dag.vt(if_true);
        let (Op::SETCC, &[a, b], true) = (self.dag.op(mask), self.dag.operands(mask), vt.is_float()) else {
            return None;
        };
        let cond = match self.dag[mask].cond() {
            cond if (a, b) == (if_true, if_false) => cond,
            cond if (b, a) == (if_true, if_false) => cond.swapped(),
            _ => return None,
        };
        let (op, operands) = match cond {
            Cond::Olt => (nodes::FMIN, [if_true, if_false]),
            Cond::Ogt => (nodes::FMAX, [if_true, if_false]),
            Cond::Ule => (nodes::FMIN, [if_false, if_true]),
            Cond::Uge => (nodes::FMAX, [if_false, if_true]),
            _ => return None,
        };
        Some(self.dag.node(op, vt, &operands))
    }

    pub(super) fn sign_bits(&mut self, node: NodeId) -> Val {
        let x = self.dag.operand(node, 0);
        let vt = self.dag.vt(x);
        let of = |vectors: &mut Self, x| vectors.dag.node(Op::SIGN_BITS, Vt::I32, &[x]);
        if let (Op::SETCC, &[a, b]) = (self.dag.op(x), self.dag.operands(x)) {
            match self.dag[x].cond() {
                Cond::Lt if self.dag.is_zero(b) => return of(self, a),
                Cond::Gt if self.dag.is_all_ones(b) => {
                    let negative = of(self, a);
                    return self.dag.binary_imm(Op::XOR, negative, (1 << vt.lanes()) - 1);
                }
                _ => {}
            }
        }
        if let Some(opposite) = self.complement(x) {
            let bits = of(self, opposite);
            return self.dag.binary_imm(Op::XOR, bits, (1 << vt.lanes()) - 1);
        }
        match (vt.element_bits(), vt.bits()) {
            (16, size) => {
                let operands = if size == 256 { [self.half(x, 0), self.half(x, 1)] } else { [x, self.zero(vt)] };
                let bytes = self.op(op::PACKSSWBrr, Vt::V16I8, &operands);
                of(self, bytes)
            }
            (8, _) if !self.has_integer_unit(vt) => {
                let [low, high] = [0, 1].map(|index| {
                    let half = self.half(x, index);
                    of(self, half)
                });
                let high = self.dag.binary_imm(Op::SHL, high, 16);
                self.dag.binary(Op::OR, low, high)
            }
            _ => node.value(),
        }
    }

    pub(super) fn masked_access(&mut self, node: NodeId) -> Vals {
        let loads = self.dag.op(node) == Op::MLOAD;
        let mem = *self.dag.mem(node);
        let order = if loads { [0, 3, 1, 2] } else { [0, 1, 2, 3] };
        let [chain, value, address, mask] = order.map(|index| self.dag.operand(node, index));
        let vt = self.dag.vt(value);
        let forms = if loads { [op::VMASKMOVPSrm, op::VMASKMOVPDrm] } else { [op::VMASKMOVPSmr, op::VMASKMOVPDmr] };
        let opcode = forms[usize::from(vt.element_bits() == 64)];
        let op = Op::machine(if vt.bits() == 256 { Row::of(opcode).wide } else { opcode }.0);
        let mask = self.dag.sext_or_trunc(mask, vt.to_int());
        if !loads {
            let store = self.dag.memory_node(op, &[Vt::CHAIN], &[chain, address, mask, value], mem, 0);
            return self.dag.results(store);
        }
        let load = self.dag.memory_node(op, &[vt, Vt::CHAIN], &[chain, mask, address], mem, 0);
        let mut results = self.dag.results(load);
        if !self.dag.is_undef(value) && !self.dag.is_zero(value) {
            results[0] = self.dag.select(mask, results[0], value);
        }
        results
    }

    /// Whether each group of `bits` bits of `value` is plainly all zeros or all ones.
    pub(super) fn is_mask(&self, value: Val, bits: u32, depth: u32) -> bool {
        let value = self.dag.peek_bitcasts(value);
        let op = self.dag.op(value);
        let vt = self.dag.vt(value);
        let mut inputs = self.dag.operands(value).iter().filter(|&&input| self.dag.vt(input).is_vector());
        let wide_enough = vt.element_bits() >= bits;
        match op {
            _ if !vt.is_vector() || depth > 5 => false,
            Op::UNDEF => true,
            Op::BUILD_VECTOR => self.dag.is_zero(value) || self.dag.is_all_ones(value),
            Op::SETCC => wide_enough,
            Op::AND | Op::OR | Op::XOR | Op::EXTRACT_SUBVECTOR | Op::CONCAT_VECTORS => {
                inputs.all(|&input| self.is_mask(input, bits, depth + 1))
            }
            Op::VECTOR_SHUFFLE => wide_enough && inputs.all(|&input| self.is_mask(input, bits, depth + 1)),
            Op::SIGN_EXTEND | Op::SIGN_EXTEND_VECTOR_INREG => {
                wide_enough && inputs.all(|&input| self.is_mask(input, self.dag.vt(input).element_bits(), depth + 1))
            }
            _ if is_any(op, &[op::PCMPEQDrr, op::PCMPGTDrr, op::CMPPSrri]) => bits <= 32,
            _ if is_any(op, &[op::PSHUFDri]) => bits <= 32 && inputs.all(|&input| self.is_mask(input, bits, depth + 1)),
            _ if is_any(op, &[op::PCMPEQQrr, op::PCMPGTQrr, op::CMPPDrri]) => true,
            _ if is_any(op, &[op::PCMPEQWrr, op::PCMPGTWrr]) => bits <= 16,
            _ => is_any(op, &[op::PCMPEQBrr, op::PCMPGTBrr]) && bits == 8,
        }
    }

    /// Takes each bit from `a` where `mask` has it set, and from `b` elsewhere.
    pub(super) fn merge_bits(&mut self, mask: Val, a: Val, b: Val) -> Val {
        let vt = with_lanes(self.dag.vt(mask), 64);
        let (and, and_not, or) = if self.has_integer_unit(vt) {
            (op::PANDrr, op::PANDNrr, op::PORrr)
        } else {
            (op::ANDPSrr, op::ANDNPSrr, op::ORPSrr)
        };
        let operands = [self.op(and, vt, &[a, mask]), self.op(and_not, vt, &[mask, b])];
        self.op(or, vt, &operands)
    }
}
