//! Vectors: lanes that are put in and taken out again, shuffles of shuffles, and constant lanes.

use smallvec::SmallVec;

use super::{Combine, Rewrite};
use crate::{Extension, Level, NodeId, Op, Val, Vt};

type Lanes = SmallVec<[Val; 16]>;

/// How many nodes a lane is traced through.
const MAX_TRACE: usize = 32;

impl Combine<'_> {
    pub(super) fn vector(&mut self, node: NodeId, op: Op) -> Rewrite {
        match op {
            Op::LOAD => self.load(node),
            Op::BITCAST => self.bitcast(node),
            Op::VECTOR_SHUFFLE => self.shuffle(node),
            Op::INSERT_VECTOR_ELT => self.insert_lane(node),
            Op::EXTRACT_SUBVECTOR => self.extract_subvector(node),
            Op::CONCAT_VECTORS => self.concat(node),
            Op::BUILD_VECTOR => self.rebuild(node),
            _ if self.dag[node].vt.is_float() => self.float(node, op),
            _ => self
                .fold_lanes(node, op)
                .or_else(|| self.widen_mask(node, op))
                .or_else(|| self.narrow_lanes(node, op))
                .or_else(|| self.integer(node, op)),
        }
    }

    /// An integer operation on constant vectors, lane by lane.
    fn fold_lanes(&mut self, node: NodeId, op: Op) -> Rewrite {
        let vt = self.dag[node].vt;
        let operands = Lanes::from_slice(self.dag.operands(node));
        let folds =
            matches!(op, Op::ADD | Op::SUB | Op::MUL | Op::AND | Op::OR | Op::XOR | Op::SHL | Op::SRL | Op::SRA)
                || matches!(op, Op::ZERO_EXTEND | Op::SIGN_EXTEND | Op::ANY_EXTEND | Op::TRUNCATE);
        if !folds || self.level != Level::Initial || !operands.iter().all(|&operand| self.dag.is_constant(operand)) {
            return None;
        }
        let fold_lane = |lane: u32| {
            let scalars: Lanes = operands.iter().map(|&operand| self.dag.extract_lane(operand, lane)).collect();
            let folded = self.dag.fold(op, vt.element(), &scalars, 0, Default::default())?;
            self.dag.op(folded).is_leaf().then_some(folded)
        };
        let lanes: Lanes = (0..vt.lanes()).map(fold_lane).collect::<Option<_>>()?;
        Some(("fold-lanes", self.dag.node(Op::BUILD_VECTOR, vt, &lanes)))
    }

    /// An extended comparison is the comparison's own mask, where the widths agree.
    fn widen_mask(&mut self, node: NodeId, op: Op) -> Rewrite {
        if !matches!(op, Op::SIGN_EXTEND | Op::ZERO_EXTEND) || self.level != Level::Initial {
            return None;
        }
        let compare = self.dag.operand(node, 0);
        let vt = self.dag[node].vt;
        let [a, b] = (self.dag.op(compare) == Op::SETCC && self.dag.vt(compare).element() == Vt::I1)
            .then(|| self.dag.args(compare))?;
        (self.dag.vt(a).to_int() == vt).then(|| {
            let mask = self.dag.make(Op::SETCC, vt, &[a, b], self.dag[compare].data, self.dag[compare].flags);
            ("extend-comparison", if op == Op::SIGN_EXTEND { mask } else { self.dag.neg(mask) })
        })
    }

    /// Follows a lane back through whatever only moves lanes: to the scalar, or to a vector and its lane.
    fn trace(&self, mut vector: Val, mut lane: u32) -> Result<Val, (Val, u32)> {
        for _ in 0..MAX_TRACE {
            let node = &self.dag[vector];
            let operands = self.dag.operands(vector);
            (vector, lane) = match node.op {
                Op::BUILD_VECTOR => return Ok(operands[lane as usize]),
                Op::SCALAR_TO_VECTOR if lane == 0 => return Ok(operands[0]),
                Op::INSERT_VECTOR_ELT => match self.dag.as_constant(operands[2]) {
                    Some(index) if index == u64::from(lane) => return Ok(operands[1]),
                    Some(_) => (operands[0], lane),
                    None => break,
                },
                Op::VECTOR_SHUFFLE => match u32::try_from(self.dag.shuffle_mask(vector)[lane as usize]) {
                    Ok(source) => (operands[(source / node.vt.lanes()) as usize], source % node.vt.lanes()),
                    Err(_) => break,
                },
                Op::CONCAT_VECTORS => {
                    let each = self.dag.vt(operands[0]).lanes();
                    (operands[(lane / each) as usize], lane % each)
                }
                _ => break,
            };
        }
        Err((vector, lane))
    }

    pub(super) fn extract_lane(&mut self, node: NodeId) -> Rewrite {
        let [vector, index] = self.dag.args(node);
        let vt = self.dag[node].vt;
        let element = self.dag.vt(vector).element();
        let lane = self.dag.as_constant(index).filter(|&lane| lane < self.dag.vt(vector).lanes().into())? as u32;
        match self.trace(vector, lane) {
            Ok(scalar) => Some(("extract-known-lane", self.dag.anyext_or_trunc(scalar, vt))),
            Err((source, lane)) if source != vector => {
                let index = self.dag.constant(Vt::I64, lane.into());
                Some(("extract-from-source", self.dag.node(Op::EXTRACT_VECTOR_ELT, vt, &[source, index])))
            }
            Err(_) => (self.is_plain_load(vector) && vt == element && self.lowering.is_legal_type(vt))
                .then(|| ("extract-is-load", self.reload(vector, (lane * vt.bytes()).into(), vt, Extension::None, vt))),
        }
    }

    fn is_plain_load(&self, value: Val) -> bool {
        self.is_single(Op::LOAD, value)
            && self.dag[value].extension() == Extension::None
            && self.dag.mem(value).is_simple()
            && self.dag.vt(value).element_bits().is_multiple_of(8)
    }

    /// The last of a run of insertions into an undefined or listed vector, as one list.
    fn insert_lane(&mut self, node: NodeId) -> Rewrite {
        let vt = self.dag[node].vt;
        let is_continued = self.dag.has_one_use(node.value())
            && self.dag.uses(node).all(|it| self.dag.op(it.user) == Op::INSERT_VECTOR_ELT);
        if self.level != Level::Initial || is_continued {
            return None;
        }
        let mut vector = node.value();
        let mut inserted = SmallVec::<[(usize, Val); 16]>::new();
        while self.is_single(Op::INSERT_VECTOR_ELT, vector) || vector == node.value() {
            let [below, scalar, index] = self.dag.args(vector);
            inserted.push((self.dag.as_constant(index).filter(|&it| it < vt.lanes().into())? as usize, scalar));
            vector = below;
        }
        let mut lanes = match self.dag.op(vector) {
            Op::UNDEF => Lanes::from_elem(self.dag.undef(vt.element()), vt.lanes() as usize),
            Op::BUILD_VECTOR if self.dag.has_one_use(vector) || self.dag.is_constant(vector) => {
                self.dag.operands(vector).into()
            }
            _ => return None,
        };
        inserted.iter().rev().for_each(|&(lane, scalar)| lanes[lane] = scalar);
        lanes
            .iter()
            .all(|&lane| self.dag.vt(lane) == vt.element())
            .then(|| ("insertions-are-list", self.dag.node(Op::BUILD_VECTOR, vt, &lanes)))
    }

    /// A list of lanes of at most two vectors of its own type, as a shuffle.
    fn rebuild(&mut self, node: NodeId) -> Rewrite {
        let vt = self.dag[node].vt;
        let mut sources = SmallVec::<[Val; 2]>::new();
        let mut mask = SmallVec::<[i32; 32]>::new();
        for &lane in self.dag.operands(node) {
            if self.dag.is_undef(lane) {
                mask.push(-1);
                continue;
            }
            let [source, index] = (self.dag.op(lane) == Op::EXTRACT_VECTOR_ELT).then(|| self.dag.args(lane))?;
            let index =
                self.dag.as_constant(index).filter(|&it| self.dag.vt(source) == vt && it < vt.lanes().into())?;
            if !sources.contains(&source) {
                sources.push(source);
            }
            let which = sources.iter().position(|&it| it == source).filter(|&which| which < 2)?;
            mask.push((which as u32 * vt.lanes() + index as u32) as i32);
        }
        let (&first, &last) = sources.first().zip(sources.last()).filter(|_| self.level == Level::Initial)?;
        Some(("list-is-shuffle", self.dag.shuffle(first, last, &mask)))
    }

    fn shuffle(&mut self, node: NodeId) -> Rewrite {
        let operands = self.dag.args::<2>(node);
        let vt = self.dag[node].vt;
        let mask: SmallVec<[i32; 32]> = self.dag.shuffle_mask(node).into();
        let count = vt.lanes() as i32;
        if self.level == Level::Initial {
            let scalar = |(&from, lane): (&i32, u32)| {
                if from < 0 { Some(Val::NONE) } else { self.trace(node.value(), lane).ok() }
            };
            if let Some(mut lanes) = mask.iter().zip(0..).map(scalar).collect::<Option<Lanes>>() {
                let undef = self.dag.undef(vt.element());
                lanes.iter_mut().filter(|lane| **lane == Val::NONE).for_each(|lane| *lane = undef);
                let mut variables = lanes.iter().filter(|&&lane| !self.dag.is_constant(lane) && lane != undef);
                let is_simple = variables.next().is_none_or(|first| variables.all(|lane| lane == first));
                if is_simple && lanes.iter().all(|&lane| self.dag.vt(lane) == vt.element()) {
                    return Some(("shuffle-is-list", self.dag.node(Op::BUILD_VECTOR, vt, &lanes)));
                }
            }
        }
        let is_inner = operands.map(|operand| self.is_single(Op::VECTOR_SHUFFLE, operand));
        if is_inner == [false; 2] {
            return None;
        }
        let mut sources = SmallVec::<[Val; 2]>::new();
        let mut merged = SmallVec::<[i32; 32]>::new();
        for &lane in &mask {
            let side = usize::from(lane >= count);
            let mut source = operands[side];
            let mut lane = if lane < 0 { -1 } else { lane % count };
            if is_inner[side] && lane >= 0 {
                let inner = self.dag.shuffle_mask(source)[lane as usize];
                source = self.dag.operand(source, usize::from(inner >= count));
                lane = if inner < 0 { -1 } else { inner % count };
            }
            if lane >= 0 && !sources.contains(&source) {
                sources.push(source);
            }
            merged.push(if lane >= 0 && sources[0] != source { lane + count } else { lane });
        }
        let (&first, &last) = sources.first().zip(sources.last())?;
        let is_identity = merged.iter().zip(0..).all(|(&lane, index)| lane < 0 || lane == index);
        (sources.len() <= 2 && (is_identity || self.lowering.is_cheap_shuffle(vt, &merged)))
            .then(|| ("merge-shuffles", self.dag.shuffle(first, last, &merged)))
    }

    fn extract_subvector(&mut self, node: NodeId) -> Rewrite {
        let source = self.dag.operand(node, 0);
        let vt = self.dag[node].vt;
        let first = self.dag[node].data;
        match self.dag.op(source) {
            Op::BUILD_VECTOR if self.dag.has_one_use(source) || self.dag.is_constant(source) => {
                let lanes = Lanes::from_slice(&self.dag.operands(source)[first as usize..][..vt.lanes() as usize]);
                Some(("part-of-list", self.dag.node(Op::BUILD_VECTOR, vt, &lanes)))
            }
            Op::LOAD if self.is_plain_load(source) && self.lowering.is_legal_type(vt) => {
                let offset = first * u64::from(vt.element().bytes());
                Some(("part-is-load", self.reload(source, offset, vt, Extension::None, vt)))
            }
            _ => None,
        }
    }

    fn concat(&mut self, node: NodeId) -> Rewrite {
        let parts = self.dag.operands(node);
        let vt = self.dag[node].vt;
        let whole = (self.dag.op(parts[0]) == Op::EXTRACT_SUBVECTOR).then(|| self.dag.operand(parts[0], 0))?;
        let is_piece = |(&part, index): (&Val, u64)| {
            self.dag.op(part) == Op::EXTRACT_SUBVECTOR
                && self.dag.operand(part, 0) == whole
                && self.dag[part].data == index * u64::from(self.dag.vt(part).lanes())
        };
        (self.dag.vt(whole) == vt && parts.iter().zip(0..).all(is_piece)).then_some(("concat-own-parts", whole))
    }
}
