//! `-verify-misched`: checks a region's new order against its old one, without the dependence graph.
//!
//! Both orders are run on symbols. Every read must see the same writer, every register that may be read later must end
//! with the same writer, and no two accesses that may conflict have changed places.

use std::collections::BTreeMap;

use limpid_mc::InstrFlags;
use limpid_mir::{MInst, MachineFunction, Reg};
use limpid_target::Error;

use super::alias::Access;
use super::region::Region;
use crate::passes::Context;
use crate::regalloc::liveness::Liveness;

/// For each register that each instruction reads, and that the region's end (`None`) may read, who wrote it.
type Flow = BTreeMap<(Option<MInst>, Reg), Option<MInst>>;

pub(super) fn check(cx: &Context, region: &Region) -> Result<(), Error> {
    let function = &*cx.function;
    let first = region.above.map_or(function.first(region.block), |above| function.next(above));
    let linked =
        std::iter::successors(first, |&inst| function.next(inst)).take_while(|&inst| Some(inst) != region.below);
    let order: Vec<MInst> = linked.collect();
    let fault = |what: &str, inst: Option<MInst>| {
        let place = inst.map_or("its end".to_owned(), |inst| cx.with_printer(|printer| printer.inst(inst)));
        Err(Error::internal(format!("the schedule of a region of {} {what}: {place}", region.block)))
    };

    let places: BTreeMap<MInst, usize> = order.iter().copied().zip(0..).collect();
    if order.len() != region.insts.len() || !region.insts.iter().all(|inst| places.contains_key(inst)) {
        return fault("has other instructions than the region", None);
    }
    let [before, after] = [&region.insts, &order].map(|order| follow(function, order, region.has_flags_live_out()));
    if let Some((&(reader, _), _)) = before.iter().find(|&(read, writer)| after.get(read) != Some(writer)) {
        return fault("changes what is read at", reader);
    }
    let access = |&inst: &MInst| Some((inst, Access::of(function, cx.scope.module, inst)?));
    let accesses: Vec<(MInst, Access)> = region.insts.iter().filter_map(access).collect();
    for (index, (later, access)) in accesses.iter().enumerate() {
        if accesses[..index]
            .iter()
            .any(|(earlier, other)| places[earlier] > places[later] && access.conflicts_with(other))
        {
            return fault("moves an access to memory above one that it may depend on", Some(*later));
        }
    }
    Ok(())
}

/// Checks the liveness that followed the new orders against one that is found afresh.
pub(super) fn check_liveness(cx: &Context, kept: &Liveness) -> Result<(), Error> {
    let mut fresh = Liveness::default();
    fresh.compute_virtual(cx.function, &cx.flow.cfg);
    // A widened range need only hold the true one.
    let differs = |&reg: &Reg| kept.widened == 0 && kept.segments_of(reg) != fresh.segments_of(reg);
    match (0..cx.function.reg_count()).map(Reg::from_index).find(differs) {
        Some(reg) => Err(Error::internal(format!("the scheduler has lost track of where {reg:?} is live"))),
        None => Ok(()),
    }
}

fn follow(function: &MachineFunction, order: &[MInst], flags_live_out: bool) -> Flow {
    let flags = function.registers().flags.map(Reg::physical);
    let mut flow = Flow::new();
    let mut writers = BTreeMap::<Reg, MInst>::new();
    for &inst in order {
        let mut reads: Vec<Reg> = function.read_registers(inst).iter().map(Reg::physical).collect();
        function.operands(inst).iter().for_each(|operand| operand.for_each_use(|reg| reads.push(reg)));
        reads.extend(flags.filter(|_| function[inst].is(InstrFlags::READS_FLAGS)));
        flow.extend(reads.into_iter().map(|reg| ((Some(inst), reg), writers.get(&reg).copied())));
        let written = function.written_registers(inst).iter().map(Reg::physical);
        let written = written.chain(function.operands(inst).iter().filter_map(|operand| operand.def()));
        writers.extend(
            written.chain(flags.filter(|_| function[inst].is(InstrFlags::WRITES_FLAGS))).map(|reg| (reg, inst)),
        );
    }
    let lasting = writers.into_iter().filter(|&(reg, _)| Some(reg) != flags || flags_live_out);
    flow.extend(lasting.map(|(reg, writer)| ((None, reg), Some(writer))));
    flow
}
