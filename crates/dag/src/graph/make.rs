//! Constructors of operations. Each may return a simpler value than the node that it was asked for.

use smallvec::SmallVec;

use super::{Cond, Dag, Node, NodeFlags, NodeId, Op, Val, Vt};

impl Dag {
    /// The general constructor of a node with one result.
    pub fn make(&mut self, op: Op, vt: Vt, operands: &[Val], data: u64, flags: NodeFlags) -> Val {
        match self.fold(op, vt, operands, data, flags) {
            Some(simpler) => simpler,
            None => self.intern(op, &[vt], operands, data, 0, flags).value(),
        }
    }

    #[inline]
    pub fn node(&mut self, op: Op, vt: Vt, operands: &[Val]) -> Val {
        self.make(op, vt, operands, 0, NodeFlags::empty())
    }

    /// A node with a payload in `data`.
    #[inline]
    pub fn node_with(&mut self, op: Op, vt: Vt, operands: &[Val], data: u64) -> Val {
        self.make(op, vt, operands, data, NodeFlags::empty())
    }

    /// A node with any number of results. It is not simplified.
    pub fn multi(&mut self, op: Op, types: &[Vt], operands: &[Val], data: u64) -> NodeId {
        self.intern(op, types, operands, data, 0, NodeFlags::empty())
    }

    /// A node with two results.
    pub fn pair(&mut self, op: Op, types: [Vt; 2], operands: &[Val]) -> (Val, Val) {
        let node = self.multi(op, &types, operands, 0);
        (node.result(0), node.result(1))
    }

    /// A node whose only result is a chain.
    pub fn effect(&mut self, op: Op, operands: &[Val], data: u64, aux: u32) -> Val {
        self.push_node(op, &[Vt::CHAIN], operands, data, aux).value()
    }

    /// An operation whose result has its operand's type.
    #[inline]
    pub fn unary(&mut self, op: Op, x: Val) -> Val {
        self.node(op, self.vt(x), &[x])
    }

    /// An operation whose result has its first operand's type.
    #[inline]
    pub fn binary(&mut self, op: Op, a: Val, b: Val) -> Val {
        self.node(op, self.vt(a), &[a, b])
    }

    /// `a op constant`, also for shifts and rotates.
    pub fn binary_imm(&mut self, op: Op, a: Val, constant: u64) -> Val {
        let vt = self.vt(a);
        let is_shift = matches!(op, Op::SHL | Op::SRL | Op::SRA | Op::ROTL | Op::ROTR);
        let b = self.constant(if is_shift { self.shift_type(vt) } else { vt }, constant);
        self.node(op, vt, &[a, b])
    }

    /// The type of the amount by which a `vt` is shifted.
    #[inline]
    pub fn shift_type(&self, vt: Vt) -> Vt {
        match vt {
            _ if vt.is_vector() => vt,
            _ if u64::from(vt.bits() - 1) <= self.shift_amount_type.mask() => self.shift_amount_type,
            _ => Vt::I32,
        }
    }

    /// A shift or rotate by an amount of any integer type.
    pub fn shift(&mut self, op: Op, x: Val, amount: Val) -> Val {
        let amount = self.zext_or_trunc(amount, self.shift_type(self.vt(x)));
        self.binary(op, x, amount)
    }

    pub fn not(&mut self, x: Val) -> Val {
        let ones = self.all_ones(self.vt(x));
        self.binary(Op::XOR, x, ones)
    }

    /// The opposite of a boolean or of a vector of booleans.
    pub fn logical_not(&mut self, x: Val) -> Val {
        if self.vt(x).is_vector() { self.not(x) } else { self.binary_imm(Op::XOR, x, 1) }
    }

    pub fn neg(&mut self, x: Val) -> Val {
        let zero = self.zero(self.vt(x));
        self.binary(Op::SUB, zero, x)
    }

    /// Widens `x` to `vt` by `extend`, or truncates it.
    #[inline]
    pub fn resize(&mut self, extend: Op, x: Val, vt: Vt) -> Val {
        match self.vt(x).element_bits().cmp(&vt.element_bits()) {
            std::cmp::Ordering::Less => self.node(extend, vt, &[x]),
            std::cmp::Ordering::Equal => x,
            std::cmp::Ordering::Greater => self.node(Op::TRUNCATE, vt, &[x]),
        }
    }

    pub fn zext_or_trunc(&mut self, x: Val, vt: Vt) -> Val {
        self.resize(Op::ZERO_EXTEND, x, vt)
    }

    pub fn sext_or_trunc(&mut self, x: Val, vt: Vt) -> Val {
        self.resize(Op::SIGN_EXTEND, x, vt)
    }

    pub fn anyext_or_trunc(&mut self, x: Val, vt: Vt) -> Val {
        self.resize(Op::ANY_EXTEND, x, vt)
    }

    pub fn bitcast(&mut self, x: Val, vt: Vt) -> Val {
        if self.vt(x) == vt { x } else { self.node(Op::BITCAST, vt, &[x]) }
    }

    /// Clears all but the low `bits` of each element.
    pub fn zero_extend_in_reg(&mut self, x: Val, bits: u32) -> Val {
        let mask = self.bit_range_constant(self.vt(x), 0..bits);
        self.binary(Op::AND, x, mask)
    }

    /// Sign-extends the low `bits` of each element.
    pub fn sign_extend_in_reg(&mut self, x: Val, bits: u32) -> Val {
        self.node_with(Op::SIGN_EXTEND_INREG, self.vt(x), &[x], Vt::int(bits).raw().into())
    }

    /// A comparison with a result of type `vt`.
    pub fn setcc_as(&mut self, vt: Vt, a: Val, b: Val, cond: Cond) -> Val {
        self.node_with(Op::SETCC, vt, &[a, b], cond as u64)
    }

    /// A comparison that gives [`Dag::bool_type`], or for vectors a mask with lanes as wide as the operands'.
    pub fn setcc(&mut self, a: Val, b: Val, cond: Cond) -> Val {
        let vt = self.vt(a);
        self.setcc_as(if vt.is_vector() { vt.to_int() } else { self.bool_type }, a, b, cond)
    }

    pub fn setcc_imm(&mut self, a: Val, constant: u64, cond: Cond) -> Val {
        let b = self.constant(self.vt(a), constant);
        self.setcc(a, b, cond)
    }

    /// A `SELECT`, or a `VSELECT` if the condition is a vector.
    pub fn select(&mut self, condition: Val, if_true: Val, if_false: Val) -> Val {
        let op = if self.vt(condition).is_vector() { Op::VSELECT } else { Op::SELECT };
        self.node(op, self.vt(if_true), &[condition, if_true, if_false])
    }

    pub fn splat(&mut self, vt: Vt, scalar: Val) -> Val {
        let lanes: SmallVec<[Val; 32]> = SmallVec::from_elem(scalar, vt.lanes() as usize);
        self.node(Op::BUILD_VECTOR, vt, &lanes)
    }

    /// One lane of a vector, in the element's type.
    pub fn extract_lane(&mut self, vector: Val, lane: u32) -> Val {
        let index = self.constant(Vt::I64, lane.into());
        self.node(Op::EXTRACT_VECTOR_ELT, self.vt(vector).element(), &[vector, index])
    }

    pub fn insert_lane(&mut self, vector: Val, scalar: Val, lane: u32) -> Val {
        let index = self.constant(Vt::I64, lane.into());
        self.node(Op::INSERT_VECTOR_ELT, self.vt(vector), &[vector, scalar, index])
    }

    pub fn extract_subvector(&mut self, vector: Val, first_lane: u32, lanes: u32) -> Val {
        self.node_with(Op::EXTRACT_SUBVECTOR, self.vt(vector).vector(lanes), &[vector], first_lane.into())
    }

    pub fn insert_subvector(&mut self, vector: Val, part: Val, first_lane: u32) -> Val {
        self.node_with(Op::INSERT_SUBVECTOR, self.vt(vector), &[vector, part], first_lane.into())
    }

    /// The low `lanes` of a vector, or the vector followed by undefined lanes.
    pub fn resize_vector(&mut self, vector: Val, lanes: u32) -> Val {
        let vt = self.vt(vector);
        if lanes <= vt.lanes() {
            return self.extract_subvector(vector, 0, lanes);
        }
        let wide = self.undef(vt.vector(lanes));
        self.insert_subvector(wide, vector, 0)
    }

    pub fn concat(&mut self, parts: &[Val]) -> Val {
        let vt = self.vt(parts[0]);
        self.node(Op::CONCAT_VECTORS, vt.vector(vt.lanes() * parts.len() as u32), parts)
    }

    /// A chain that comes after all of `chains`.
    pub fn token_factor(&mut self, chains: &[Val]) -> Val {
        match *chains {
            [] => Val::ENTRY,
            [only] => only,
            [a, b] if a == b || b == Val::ENTRY => a,
            [Val::ENTRY, b] => b,
            _ if chains.len() <= Node::MAX_OPERANDS => self.effect(Op::TOKEN_FACTOR, chains, 0, 0),
            _ => {
                let groups: Vec<Val> = chains.chunks(Node::MAX_OPERANDS).map(|part| self.token_factor(part)).collect();
                self.token_factor(&groups)
            }
        }
    }
}
