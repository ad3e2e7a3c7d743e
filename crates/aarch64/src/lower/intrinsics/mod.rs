//! `llvm.aarch64.*`. Most are rows of the instruction table; the rest are said with generic nodes.
//!
//! A 64-bit vector is the low half of a 128-bit one, since only those are legal.

mod numeric;

use limpid_dag::{Dag, MemRef, Op, Val, Vals, Vt};
use limpid_mc::{InstrFlags, Opcode, Role};
use limpid_target::Error;
use smallvec::smallvec;

use super::machine;
use crate::encode::takes_immediate;
use crate::isa::{Features, class, desc_of, intrinsic, op};

pub struct Call<'a> {
    pub features: Features,
    pub dag: &'a mut Dag,
    pub chain: &'a mut Val,
    pub arguments: &'a [Val],
    pub results: &'a [Vt],
}

/// The 128-bit vector with the same lanes.
fn whole(vt: Vt) -> Vt {
    vt.element().vector(128 / vt.element_bits())
}

/// `half` and `bfloat` are no legal types, so instructions take and give their bits.
fn as_bits(vt: Vt) -> Vt {
    if vt.is_float() && vt.element_bits() == 16 { vt.to_int() } else { vt }
}

impl Call<'_> {
    pub fn lower(mut self, full_name: &str) -> Result<Vals, Error> {
        let name = full_name.strip_prefix("llvm.aarch64.").unwrap_or(full_name);
        let stem = name.match_indices('.').nth(1).map_or(name, |(at, _)| &name[..at]);
        let lowered = match intrinsic(name.as_bytes()).or_else(|| self.by_other_name(name, stem)) {
            Some(opcode) if !self.features.allow(opcode) => {
                return Err(Error::invalid(format!(
                    "{full_name} needs an extension that the function does not enable"
                )));
            }
            Some(opcode) if !self.constants_fit(opcode) => {
                return Err(Error::invalid(format!("a constant argument of {full_name} is out of range")));
            }
            Some(opcode) => self.instruction(opcode, self.arguments),
            None => {
                let generic = stem.strip_prefix("neon.").and_then(|stem| self.generic(stem));
                generic.or_else(|| self.numeric(name, stem))
            }
        };
        lowered.ok_or_else(|| Error::unsupported(format!("the intrinsic {full_name}")))
    }

    /// Whether the instruction can hold each constant that stands for one of its immediates.
    fn constants_fit(&self, opcode: Opcode) -> bool {
        let inputs = desc_of(opcode).operands.iter().enumerate().filter(|(_, role)| !matches!(role, Role::Def(_)));
        inputs.zip(self.arguments).all(|((index, &role), &argument)| {
            let constant = self.dag.as_constant(argument).filter(|_| role == Role::Imm);
            constant.is_none_or(|constant| takes_immediate(opcode, index, constant as i64))
        })
    }

    /// `None` unless `arguments` are what the instruction takes. A scalar for a vector register is its first lane.
    fn instruction(&mut self, opcode: Opcode, arguments: &[Val]) -> Option<Vals> {
        let dag = &mut *self.dag;
        let desc = desc_of(opcode);
        let (defined, roles): (Vec<Role>, Vec<Role>) =
            desc.operands.iter().partition(|role| matches!(role, Role::Def(_)));
        if roles.len() != arguments.len() || defined.len() != self.results.len() {
            return None;
        }
        let mut inputs = Vals::new();
        for (role, &argument) in roles.iter().zip(arguments) {
            let vt = as_bits(dag.vt(argument));
            let argument = dag.bitcast(argument, vt);
            inputs.push(match role {
                Role::Imm => dag.target_constant(Vt::I64, dag.as_constant(argument)?),
                Role::Use(class::GPR) | Role::Tied(class::GPR) if vt.is_small_int() => argument,
                Role::Use(class::VECTOR | class::LOW_VECTOR) | Role::Tied(class::VECTOR) => match vt {
                    _ if vt.is_vector() => dag.resize_vector(argument, whole(vt).lanes()),
                    Vt::F32 | Vt::F64 => argument,
                    _ => dag.splat(whole(vt), argument),
                },
                _ => return None,
            });
        }
        if desc.is(InstrFlags::SIDE_EFFECTS) {
            inputs.insert(0, *self.chain);
            *self.chain = dag.effect(Op::machine(opcode.0), &inputs, 0, 0);
            return self.results.is_empty().then(Vals::new);
        }
        let &[wanted] = self.results else { return None };
        let vt = as_bits(wanted);
        let is_lanes = vt.is_vector() || vt.is_int() && defined[0] == Role::Def(class::VECTOR);
        let result = machine(dag, opcode, if is_lanes { whole(vt) } else { vt }, &inputs, &[]);
        let result = match is_lanes {
            true if vt.is_vector() => dag.resize_vector(result, vt.lanes()),
            true => dag.extract_lane(result, 0),
            false => result,
        };
        Some(smallvec![dag.bitcast(result, wanted)])
    }

    fn generic(&mut self, stem: &str) -> Option<Vals> {
        let dag = &mut *self.dag;
        let value = match (stem, self.arguments, self.results) {
            ("ld2" | "ld3" | "ld4" | "ld1x2" | "ld1x3" | "ld1x4", &[address], &[vt, ..]) => {
                return Some(self.load_structures(address, vt, !stem.contains('x')));
            }
            ("st2" | "st3" | "st4" | "st1x2" | "st1x3" | "st1x4", &[ref vectors @ .., address], [])
                if vectors.len() > 1 =>
            {
                self.store_structures(address, vectors, !stem.contains('x'));
                return Some(Vals::new());
            }
            ("ld2r" | "ld3r" | "ld4r", &[address], &[vt, ..]) => {
                let lanes = self.load_structures(address, vt.element(), false);
                return Some(lanes.into_iter().map(|lane| self.dag.splat(vt, lane)).collect());
            }
            ("ld2lane" | "ld3lane" | "ld4lane", &[ref vectors @ .., lane, address], &[vt, ..]) => {
                let lane = dag.as_constant(lane).filter(|&lane| lane < vt.lanes().into())? as u32;
                let values = self.load_structures(address, vt.element(), false);
                return Some(
                    vectors.iter().zip(values).map(|(&into, it)| self.dag.insert_lane(into, it, lane)).collect(),
                );
            }
            ("st2lane" | "st3lane" | "st4lane", &[ref vectors @ .., lane, address], []) if vectors.len() > 1 => {
                let lane = dag.as_constant(lane).filter(|&lane| lane < dag.vt(vectors[0]).lanes().into())? as u32;
                let values: Vals = vectors.iter().map(|&vector| dag.extract_lane(vector, lane)).collect();
                self.store_structures(address, &values, false);
                return Some(Vals::new());
            }
            ("tbl2" | "tbl3" | "tbl4", &[ref tables @ .., indices], &[vt]) if vt.is_vector() => {
                let zero = dag.zero(vt);
                self.look_up(zero, tables, indices)
            }
            ("tbx2" | "tbx3" | "tbx4", &[others, ref tables @ .., indices], &[vt]) if vt.is_vector() => {
                self.look_up(others, tables, indices)
            }
            ("pmull64", &[a, b], &[vt]) if self.features.allow(op::PMULLv1i64) => {
                let inputs = [a, b].map(|word| machine(dag, op::FMOVXDr, Vt::V2I64, &[word], &[]));
                machine(dag, op::PMULLv1i64, vt, &inputs, &[])
            }
            ("fcvtzs" | "fcvtzu", &[x], &[vt]) => {
                let op = if stem == "fcvtzs" { Op::FP_TO_SINT_SAT } else { Op::FP_TO_UINT_SAT };
                dag.node_with(op, vt, &[x], vt.element().raw().into())
            }
            ("saddlv" | "uaddlv", &[x], &[vt]) if dag.vt(x).is_vector() => {
                let extension = if stem == "saddlv" { Op::SIGN_EXTEND } else { Op::ZERO_EXTEND };
                let wide = dag.resize(extension, x, dag.vt(x).with_element(vt));
                dag.node(Op::VECREDUCE_ADD, vt, &[wide])
            }
            (_, &[x], &[vt]) if dag.vt(x).is_vector() && vt.is_scalar_int() => {
                let op = match stem {
                    "saddv" | "uaddv" => Op::VECREDUCE_ADD,
                    "smaxv" => Op::VECREDUCE_SMAX,
                    "sminv" => Op::VECREDUCE_SMIN,
                    "umaxv" => Op::VECREDUCE_UMAX,
                    "uminv" => Op::VECREDUCE_UMIN,
                    _ => return None,
                };
                let lane = dag.node(op, dag.vt(x).element(), &[x]);
                dag.resize(if stem.starts_with('s') { Op::SIGN_EXTEND } else { Op::ZERO_EXTEND }, lane, vt)
            }
            // Pairwise, twice.
            ("faddv", &[x], &[Vt::F32]) if dag.vt(x) == Vt::V4F32 => {
                let pairs = machine(dag, op::FADDPv4f32, Vt::V4F32, &[x, x], &[]);
                machine(dag, op::FADDPv2i32p, Vt::F32, &[pairs], &[])
            }
            _ => return None,
        };
        Some(smallvec![value])
    }

    /// The instructions for these want consecutive registers, so whole vectors are loaded and then shuffled.
    fn load_structures(&mut self, address: Val, vt: Vt, interleaved: bool) -> Vals {
        let dag = &mut *self.dag;
        let count = self.results.len();
        let lanes = vt.lanes() as usize;
        let mut vectors = Vals::new();
        for index in 0..count {
            let address = dag.offset_address(address, (index * vt.bytes() as usize) as i64);
            vectors.push(dag.load(*self.chain, address, MemRef::new(vt, 1)));
            *self.chain = dag.chain_of(vectors[index]);
        }
        if !interleaved {
            return vectors;
        }
        (0..count)
            .map(|field| {
                gather(dag, &vectors, |lane| (lane * count + field) / lanes, |lane| (lane * count + field) % lanes)
            })
            .collect()
    }

    fn store_structures(&mut self, address: Val, vectors: &[Val], interleaved: bool) {
        let dag = &mut *self.dag;
        let count = vectors.len();
        let vt = dag.vt(vectors[0]);
        for (index, &own) in vectors.iter().enumerate() {
            let place = |lane: usize| index * vt.lanes() as usize + lane;
            let value = if interleaved {
                gather(dag, vectors, |lane| place(lane) % count, |lane| place(lane) / count)
            } else {
                own
            };
            let address = dag.offset_address(address, (index * vt.bytes() as usize) as i64);
            *self.chain = dag.store(*self.chain, value, address, MemRef::new(vt, 1));
        }
    }

    /// One `tbx` for each table, which leaves the lanes alone whose index is not its own.
    fn look_up(&mut self, others: Val, tables: &[Val], indices: Val) -> Val {
        let lanes = self.dag.vt(others).lanes();
        let dag = &mut *self.dag;
        let [mut result, indices] = [others, indices].map(|vector| dag.resize_vector(vector, 16));
        for (number, &table) in (0..).zip(tables) {
            let own = dag.binary_imm(Op::SUB, indices, 16 * number);
            result = machine(dag, op::TBXv16i8One, Vt::V16I8, &[result, table, own], &[]);
        }
        dag.resize_vector(result, lanes)
    }
}

/// The vector whose lane `n` is lane `lane(n)` of `vectors[source(n)]`.
fn gather(dag: &mut Dag, vectors: &[Val], source: impl Fn(usize) -> usize, lane: impl Fn(usize) -> usize) -> Val {
    let lanes = dag.vt(vectors[0]).lanes() as usize;
    (1..vectors.len()).fold(vectors[0], |so_far, next| {
        let pick = |n: usize| match source(n) {
            from if from == next => (lanes + lane(n)) as i32,
            from if from > next => -1,
            _ => (if next == 1 { lane(n) } else { n }) as i32,
        };
        dag.shuffle(so_far, vectors[next], &(0..lanes).map(pick).collect::<Vec<_>>())
    })
}
