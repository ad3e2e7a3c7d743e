//! A call as a node, from arguments that have legal types. The builder and the legalizer both make calls here.

use std::sync::LazyLock;

use limpid_ir::{Type, Types};
use limpid_lowering::abi::{Assignment, CallLayout, Location, Part};
use limpid_lowering::libcalls::Libcall;
use limpid_target::Error;
use smallvec::SmallVec;

use crate::{Dag, Kind, Lowering, MemBase, MemFlags, MemRef, Op, Site, Val, Vals, Vt};

type Result<T> = std::result::Result<T, Error>;

/// Each part of an argument or result travels as a value of a legal type, its *carrier*.
pub type Carriers = SmallVec<[Val; 8]>;

/// A call, with its arguments cut into carriers.
pub struct Outgoing<'a> {
    pub assignment: &'a Assignment,
    pub callee: Val,
    /// One for each of `assignment.parts`, then one for each register in `site.inputs`.
    pub carriers: &'a [Val],
    pub site: Site,
}

/// The memory at `offset` among the stack arguments, from the stack pointer as it is after `chain`.
pub fn stack_argument(dag: &mut Dag, chain: Val, vt: Vt, offset: u32) -> (Val, MemRef) {
    let stack = dag.leaf(Op::STACK_POINTER, Vt::PTR, chain.node().0.into(), 0);
    let mem = MemRef { base: MemBase::Outgoing, flags: MemFlags::EXACT_OFFSET, ..MemRef::new(vt, 16) };
    (dag.offset_address(stack, offset.into()), mem.part(vt, offset.into()))
}

impl Outgoing<'_> {
    /// The node's operands, and its site with their registers.
    pub fn operands(mut self, chain: Val) -> (Carriers, Site) {
        let (parts, extra) = self.carriers.split_at(self.assignment.parts.len());
        let mut operands = Carriers::from_slice(&[chain, self.callee]);
        operands.extend_from_slice(extra);
        for (part, &carrier) in self.assignment.parts.iter().zip(parts) {
            if let Location::Reg(register) = part.location {
                self.site.inputs.push(register);
                operands.push(carrier);
            }
        }
        self.site.preserved = self.assignment.preserved;
        (operands, self.site)
    }

    /// Stores the stack arguments, calls, and gives the carrier of each part of the result.
    pub fn call(self, dag: &mut Dag, lowering: &dyn Lowering, chain: &mut Val, results: &[Vt]) -> Result<Vals> {
        let assignment = self.assignment;
        let start = *chain;
        for (part, &carrier) in assignment.parts.iter().zip(self.carriers).filter(|_| assignment.stack_size != 0) {
            if let Location::Stack(offset) = part.location {
                let (address, mem) = stack_argument(dag, start, dag.vt(carrier), offset);
                *chain = dag.store(*chain, carrier, address, mem);
            }
        }
        let (operands, mut site) = self.operands(*chain);
        site.stack_bytes = assignment.stack_size;
        site.popped_bytes = assignment.callee_pops;
        let mut types: SmallVec<[Vt; 4]> = SmallVec::new();
        for (part, &vt) in assignment.result.iter().zip(results) {
            if let Location::Reg(register) = part.location {
                site.outputs.push(register);
                types.push(vt);
            }
        }
        types.push(Vt::CHAIN);
        let node = dag.site_node(Op::CALL, &types, &operands, site);
        *chain = dag.chain_of(node);
        let mut in_registers = (0..).map(|number| node.result(number));
        let receive = |(part, &vt): (&Part, &Vt)| match part.location {
            Location::Reg(_) => Ok(in_registers.next().unwrap_or(Val::NONE)),
            _ => lowering.receive_special(dag, chain, vt),
        };
        assignment.result.iter().zip(results).map(receive).collect()
    }
}

/// Lays out a call of a C function whose arguments and results have legal types.
pub fn lay_out_library_call(
    layout: &mut CallLayout,
    dag: &Dag,
    lowering: &dyn Lowering,
    arguments: &[Val],
    results: &[Vt],
) -> Result<()> {
    static TYPES: LazyLock<Types> = LazyLock::new(Types::default);
    let type_of = |vt: Vt| {
        let element = match vt.kind() {
            Kind::Half => Type::HALF,
            Kind::BFloat => Type::BFLOAT,
            Kind::Float => Type::FLOAT,
            Kind::Double => Type::DOUBLE,
            Kind::Extended => Type::X86_FP80,
            Kind::Quad => Type::FP128,
            _ => TYPES.int(vt.element_bits()).expect("a legal type is a valid one"),
        };
        if vt.is_vector() { TYPES.vector(element, vt.lanes()).expect("a legal type is a valid one") } else { element }
    };
    let result = match *results {
        [] => Type::VOID,
        [only] => type_of(only),
        _ => {
            let fields: Vec<Type> = results.iter().copied().map(type_of).collect();
            TYPES.literal_struct(&fields, false).expect("legal types are valid fields")
        }
    };
    let arguments: SmallVec<[Type; 8]> = arguments.iter().map(|&argument| type_of(dag.vt(argument))).collect();
    layout.of_library_call(lowering.conventions(), &TYPES, result, &arguments)
}

/// Calls a function of the runtime library, with arguments and results of legal types.
///
/// Gives the results, then the new chain if `chain` is given. Without one, the call has no side effects.
pub fn library_call(
    dag: &mut Dag,
    lowering: &dyn Lowering,
    name: Libcall,
    chain: Option<Val>,
    arguments: &[Val],
    results: &[Vt],
) -> Result<Vals> {
    if !name.is_available(&dag.platform) {
        return Err(Error::unsupported(format!("{} of x86_fp80 on a system whose long double is fp128", name.name())));
    }
    let mut layout = CallLayout::default();
    lay_out_library_call(&mut layout, dag, lowering, arguments, results)?;
    let mut current = chain.unwrap_or(Val::ENTRY);
    if layout.assignment.stack_size != 0 {
        let operands = [&[current], arguments].concat();
        current = dag.effect(Op::CALLSEQ_START, &operands, layout.assignment.stack_size.into(), 0);
    }
    let callee = dag.external_symbol(name);
    let outgoing = Outgoing { assignment: &layout.assignment, callee, carriers: arguments, site: Site::default() };
    let mut values = outgoing.call(dag, lowering, &mut current, results)?;
    values.extend(chain.map(|_| current));
    Ok(values)
}
