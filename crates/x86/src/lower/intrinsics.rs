//! The `llvm.x86.*` intrinsics. Most are a row of the instruction table; the rest are sorted here by shape.

use limpid_dag::{self as dag, Dag, MemRef, NodeId, Op, Val, Vals, Vt};
use limpid_mc::{InstrFlags, Opcode};
use limpid_target::Error;
use smallvec::smallvec;

use super::compare::{Test, float_test};
use super::{atomic, carry, machine, machine_effect, nodes, reinterpret};
use crate::isa::{self, Cond, Features, Row, desc_of, op};

pub struct Call<'a> {
    pub features: Features,
    pub dag: &'a mut Dag,
    pub name: &'a str,
    pub chain: &'a mut Val,
    pub arguments: &'a [Val],
    pub results: &'a [Vt],
}

/// The shifts by one count for all lanes: the forms with an immediate and with a register.
const SHIFTS: [(&str, Opcode, Opcode); 8] = [
    ("pslli.w", op::PSLLWri, op::PSLLWrr),
    ("pslli.d", op::PSLLDri, op::PSLLDrr),
    ("pslli.q", op::PSLLQri, op::PSLLQrr),
    ("psrli.w", op::PSRLWri, op::PSRLWrr),
    ("psrli.d", op::PSRLDri, op::PSRLDrr),
    ("psrli.q", op::PSRLQri, op::PSRLQrr),
    ("psrai.w", op::PSRAWri, op::PSRAWrr),
    ("psrai.d", op::PSRADri, op::PSRADrr),
];

/// The intrinsics that are one of the target's nodes with a chain, on the same operands.
const EFFECTS: [(&str, Op); 10] = [
    ("xsetbv", nodes::XSETBV),
    ("xsave", nodes::XSAVE),
    ("xrstor", nodes::XRSTOR),
    ("xsaveopt", nodes::XSAVEOPT),
    ("xsavec", nodes::XSAVEC),
    ("xsave64", nodes::XSAVE64),
    ("xrstor64", nodes::XRSTOR64),
    ("xsaveopt64", nodes::XSAVEOPT64),
    ("xsavec64", nodes::XSAVEC64),
    ("sse2.maskmov.dqu", nodes::MASKMOVDQU),
];

fn join_halves(dag: &mut Dag, node: NodeId) -> Val {
    let high = dag.binary_imm(Op::SHL, node.result(1), 32);
    dag.binary(Op::OR, node.result(0), high)
}

pub fn read_cycle_counter(dag: &mut Dag, node: NodeId) -> Vals {
    let read = dag.multi(nodes::RDTSC, &[Vt::I64, Vt::I64, Vt::CHAIN], &dag.args::<1>(node), 0);
    smallvec![join_halves(dag, read), dag.chain_of(read)]
}

impl Call<'_> {
    pub fn lower(mut self) -> Result<Vals, Error> {
        let name = self.name.strip_prefix("llvm.x86.").ok_or_else(|| self.unsupported())?;
        if let Some(results) = self.scalar(name)? {
            return Ok(results);
        }
        if let Some(value) = self.vector(name)? {
            return Ok(if self.results.is_empty() { smallvec![] } else { smallvec![value] });
        }
        if let Some(opcode) =
            name.strip_suffix(".512").and_then(|stem| isa::intrinsic(format!("{stem}.256").as_bytes()))
        {
            return Ok(smallvec![self.in_halves(opcode)?]);
        }
        let opcode = isa::intrinsic(name.as_bytes()).ok_or_else(|| self.unsupported())?;
        let value = self.instruction(opcode, self.arguments)?;
        Ok(if self.results.is_empty() { smallvec![] } else { smallvec![value] })
    }

    fn unsupported(&self) -> Error {
        Error::unsupported(format!("the intrinsic {}", self.name))
    }

    /// The arguments, of which there must be `N`.
    fn take<const N: usize>(&self) -> Result<[Val; N], Error> {
        self.arguments.try_into().map_err(|_| Error::invalid(format!("{} takes {N} arguments", self.name)))
    }

    fn result(&self, index: usize) -> Result<Vt, Error> {
        self.results
            .get(index)
            .copied()
            .ok_or_else(|| Error::invalid(format!("{} has the wrong result type", self.name)))
    }

    fn require(&self, opcode: Opcode) -> Result<(), Error> {
        if self.features.allow(opcode) {
            return Ok(());
        }
        let missing: Vec<&str> = (Row::of(opcode).requires - self.features).names().collect();
        Err(Error::invalid(format!("{} needs the target feature {}", self.name, missing.join(", "))))
    }

    /// A node on the chain, with the call's arguments.
    fn chained(&mut self, op: Op, results: &[Vt], inputs: &[Val]) -> NodeId {
        let node = self.dag.multi(op, &[results, &[Vt::CHAIN]].concat(), &[&[*self.chain], inputs].concat(), 0);
        *self.chain = self.dag.chain_of(node);
        node
    }

    /// The instruction `opcode`, whose result is the call's.
    fn instruction(&mut self, opcode: Opcode, inputs: &[Val]) -> Result<Val, Error> {
        self.require(opcode)?;
        let desc = desc_of(opcode);
        if desc.operands.len() != inputs.len() + self.results.len() {
            return Err(Error::invalid(format!("{} has the wrong number of arguments", self.name)));
        }
        if desc.is(InstrFlags::SIDE_EFFECTS | InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE) {
            return Ok(self.chained(Op::machine(opcode.0), self.results, inputs).value());
        }
        Ok(machine(self.dag, opcode, self.result(0)?, inputs))
    }

    /// The 512-bit forms of AES, PCLMUL and GFNI work on each 128 bits alone, so `opcode` on each half does the same.
    fn in_halves(&mut self, opcode: Opcode) -> Result<Val, Error> {
        self.require(opcode)?;
        let vt = self.result(0)?;
        let inputs = self.arguments.iter().map(|&input| self.dag.vt(input));
        let is_sound = vt.is_vector() && vt.bits() == 512 && inputs.filter(|it| it.is_vector()).all(|it| it == vt);
        if !is_sound || vt.lanes() < 2 || desc_of(opcode).operands.len() != self.arguments.len() + 1 {
            return Err(Error::invalid(format!("{} has the wrong type", self.name)));
        }
        let lanes = vt.lanes() / 2;
        let halves = [0, lanes].map(|first| {
            let half = |&input: &Val| {
                if self.dag.vt(input).is_vector() { self.dag.extract_subvector(input, first, lanes) } else { input }
            };
            let inputs: Vec<Val> = self.arguments.iter().map(half).collect();
            machine(self.dag, opcode, vt.half(), &inputs)
        });
        Ok(self.dag.concat(&halves))
    }

    /// `opcode`, or its 256-bit twin if `value` is so wide.
    fn sized(&self, opcode: Opcode, value: Val) -> Opcode {
        if self.dag.vt(value).bits() == 256 { Row::of(opcode).wide } else { opcode }
    }

    fn scalar(&mut self, name: &str) -> Result<Option<Vals>, Error> {
        if let Some(&(_, op)) = EFFECTS.iter().find(|(known, _)| *known == name) {
            self.chained(op, &[], &self.take::<3>()?);
            return Ok(Some(smallvec![]));
        }
        Ok(Some(match name.split_once('.').map_or(name, |(stem, _)| stem) {
            stem @ ("addcarry" | "subborrow") => {
                let [carry, a, b] = self.take()?;
                let carry = self.dag.setcc_imm(carry, 0, dag::Cond::Ne);
                let op = if stem == "addcarry" { nodes::ADC } else { nodes::SBB };
                let (result, flags) = carry::with_flags(self.dag, op, a, b, Some(carry));
                smallvec![Test { flags, cond: Cond::B }.boolean(self.dag, Vt::I8), result]
            }
            stem @ ("rdtsc" | "rdpmc" | "xgetbv") => {
                let read = match stem {
                    "rdtsc" => self.chained(nodes::RDTSC, &[Vt::I64; 2], &[]),
                    "rdpmc" => self.chained(nodes::RDPMC, &[Vt::I64; 2], &self.take::<1>()?),
                    _ => self.chained(nodes::XGETBV, &[Vt::I64; 2], &self.take::<1>()?),
                };
                smallvec![join_halves(self.dag, read)]
            }
            "atomic" => {
                let result = self.result(0)?;
                let value = atomic::intrinsic(self.dag, self.chain, &name["atomic.".len()..], self.arguments, result);
                smallvec![
                    value.ok_or_else(|| Error::invalid(format!("no instruction suits this call of {}", self.name)))?
                ]
            }
            "rdtscp" => {
                let read = self.chained(nodes::RDTSCP, &[Vt::I64, Vt::I64, Vt::I32], &[]);
                smallvec![join_halves(self.dag, read), read.result(2)]
            }
            stem @ ("rdrand" | "rdseed") => {
                let op = if stem == "rdrand" { nodes::RDRAND } else { nodes::RDSEED };
                let read = self.chained(op, &[self.result(0)?, Vt::I8], &[]);
                smallvec![read.value(), self.dag.zext_or_trunc(read.result(1), Vt::I32)]
            }
            _ => return Ok(None),
        }))
    }

    fn vector(&mut self, name: &str) -> Result<Option<Val>, Error> {
        let Some((_, operation)) = name.split_once('.') else {
            return (name == "sha256rnds2").then(|| self.with_xmm0(nodes::SHA256RNDS2, op::SHA256RNDS2rr)).transpose();
        };
        if let Some(&(_, immediate, register)) = SHIFTS.iter().find(|(known, ..)| *known == operation) {
            return self.shift(immediate, register).map(Some);
        }
        let (stem, suffix) = operation.split_once('.').unwrap_or((operation, ""));
        let element = suffix.trim_end_matches(".256");
        let legacy = !self.features.contains(Features::AVX);
        Ok(Some(match (stem, element) {
            ("blendvps", _) if legacy => self.with_xmm0(nodes::BLENDVPS, op::BLENDVPSrr0)?,
            ("blendvpd", _) if legacy => self.with_xmm0(nodes::BLENDVPD, op::BLENDVPDrr0)?,
            ("pblendvb", _) if legacy => self.with_xmm0(nodes::PBLENDVB, op::PBLENDVBrr0)?,
            ("rcp" | "rsqrt", "ss") => {
                let [x] = self.take()?;
                self.instruction(if stem == "rcp" { op::RCPSSr_Int } else { op::RSQRTSSr_Int }, &[x, x])?
            }
            ("permd" | "permps", _) => {
                let [table, indices] = self.take()?;
                self.instruction(if stem == "permd" { op::VPERMDYrr } else { op::VPERMPSYrr }, &[indices, table])?
            }
            ("maskload" | "maskstore", _) => self.masked_move(stem == "maskload", element)?,
            ("gather", _) => self.gather()?,
            (_, "ss" | "sd") if stem.trim_start_matches('u').starts_with("comi") => {
                self.compare_scalars(stem, element)?
            }
            _ if stem.starts_with("ptest") || stem.starts_with("vtest") => self.test_bits(stem, element)?,
            _ if stem.starts_with("pcmpistr") || stem.starts_with("pcmpestr") => self.compare_strings(stem)?,
            _ => return Ok(None),
        }))
    }

    fn with_xmm0(&mut self, op: Op, opcode: Opcode) -> Result<Val, Error> {
        self.require(opcode)?;
        Ok(self.dag.node(op, self.result(0)?, &self.take::<3>()?))
    }

    fn shift(&mut self, immediate: Opcode, register: Opcode) -> Result<Val, Error> {
        let [x, count] = self.take()?;
        let (opcode, count) = match self.dag.as_constant(count) {
            Some(count) => (immediate, self.dag.target_constant(Vt::I8, count.min(255))),
            None => (register, machine(self.dag, op::MOVDI2PDIrr, Vt::V4I32, &[count])),
        };
        self.instruction(self.sized(opcode, x), &[x, count])
    }

    fn masked_move(&mut self, is_load: bool, element: &str) -> Result<Val, Error> {
        let (load, store) = match element {
            "ps" => (op::VMASKMOVPSrm, op::VMASKMOVPSmr),
            "pd" => (op::VMASKMOVPDrm, op::VMASKMOVPDmr),
            "d" => (op::VPMASKMOVDrm, op::VPMASKMOVDmr),
            _ => (op::VPMASKMOVQrm, op::VPMASKMOVQmr),
        };
        if is_load {
            let [address, mask] = self.take()?;
            return self.instruction(self.sized(load, mask), &[mask, address]);
        }
        let arguments = self.take::<3>()?;
        let opcode = self.sized(store, arguments[1]);
        self.require(opcode)?;
        *self.chain = machine_effect(self.dag, opcode, *self.chain, &arguments);
        Ok(*self.chain)
    }

    /// One load for each lane, from its element or else from a copy of the lane that is kept.
    fn gather(&mut self) -> Result<Val, Error> {
        let [kept, base, indices, mask, scale] = self.take()?;
        let dag = &mut *self.dag;
        let vt = dag.vt(kept);
        let element = dag.vt(kept).element();
        let (copy, slot) = dag.stack_temporary(vt.bytes().into(), 16);
        let stored = dag.store(*self.chain, kept, copy, slot.part(vt, 0));
        let mask = dag.bitcast(mask, vt.to_int());
        let scale = dag.zext_or_trunc(scale, Vt::I64);
        let mut lanes: Vec<Val> = Vec::new();
        for lane in 0..vt.lanes().min(dag.vt(indices).lanes()) {
            let index = dag.extract_lane(indices, lane);
            let sign = dag.extract_lane(mask, lane);
            let index = dag.sext_or_trunc(index, Vt::I64);
            let selected = dag.setcc_imm(sign, 0, dag::Cond::Lt);
            let offset = dag.binary(Op::MUL, index, scale);
            let wanted = dag.binary(Op::ADD, base, offset);
            let own = dag.offset_address(copy, (lane * element.bytes()).into());
            let address = dag.select(selected, wanted, own);
            lanes.push(dag.load(stored, address, MemRef::new(element, 1)));
        }
        let chains: Vec<Val> = lanes.iter().map(|&lane| dag.chain_of(lane)).collect();
        *self.chain = dag.token_factor(&chains);
        lanes.resize(vt.lanes() as usize, dag.zero(element));
        Ok(dag.node(Op::BUILD_VECTOR, vt, &lanes))
    }

    fn compare_scalars(&mut self, stem: &str, element: &str) -> Result<Val, Error> {
        let cond = match stem.trim_start_matches('u').trim_start_matches("comi") {
            "eq" => dag::Cond::Oeq,
            "neq" => dag::Cond::Une,
            "lt" => dag::Cond::Olt,
            "le" => dag::Cond::Ole,
            "gt" => dag::Cond::Ogt,
            "ge" => dag::Cond::Oge,
            _ => return Err(self.unsupported()),
        };
        let [a, b] =
            self.take()?.map(|vector| reinterpret(self.dag, vector, if element == "ss" { Vt::F32 } else { Vt::F64 }));
        let holds = match stem.starts_with('u') {
            true => self.dag.setcc(a, b, cond),
            // Unlike a `SETCC`, these raise "invalid" for a quiet NaN too.
            false => float_test(self.dag, if element == "ss" { op::COMISSrr } else { op::COMISDrr }, [a, b], cond),
        };
        Ok(self.dag.zext_or_trunc(holds, Vt::I32))
    }

    fn test_bits(&mut self, stem: &str, element: &str) -> Result<Val, Error> {
        let cond = match &stem[5..] {
            "z" => Cond::E,
            "c" => Cond::B,
            _ => Cond::A,
        };
        let [a, b] = self.take()?;
        let opcode = match element {
            "ps" => op::VTESTPSrr,
            "pd" => op::VTESTPDrr,
            _ => op::PTESTrr,
        };
        let opcode = self.sized(opcode, a);
        self.require(opcode)?;
        let flags = machine(self.dag, opcode, Vt::FLAGS, &[a, b]);
        Ok(Test { flags, cond }.boolean(self.dag, Vt::I32))
    }

    fn compare_strings(&mut self, stem: &str) -> Result<Val, Error> {
        self.require(op::PCMPISTRIrri)?;
        let (index, mask, count) = match stem.starts_with("pcmpistr") {
            true => (nodes::PCMPISTRI, nodes::PCMPISTRM, 2),
            false => (nodes::PCMPESTRI, nodes::PCMPESTRM, 4),
        };
        let control = self.arguments.get(count).and_then(|&control| self.dag.as_constant(control));
        let control = control.ok_or_else(|| Error::invalid(format!("{} needs a constant control byte", self.name)))?;
        let inputs = &self.arguments[..count];
        let wanted = stem[8..].trim_end_matches("128");
        if wanted == "m" {
            return Ok(self.dag.node_with(mask, Vt::V16I8, inputs, control));
        }
        let node = self.dag.multi(index, &[Vt::I32, Vt::FLAGS], inputs, control);
        match wanted.strip_prefix('i').and_then(|flag| Cond::parse(flag.as_bytes())) {
            Some(cond) => Ok(Test { flags: node.result(1), cond }.boolean(self.dag, Vt::I32)),
            None => Ok(node.value()),
        }
    }
}
