//! Runs of stores to adjacent addresses.

use limpid_ir::{Inst, Type};
use limpid_observe::events::optimizer::RemarkKind;
use smallvec::SmallVec;

use super::pricing::Price;
use super::tree::{self, Kind, Lanes, Tree};
use crate::analysis::{Address, Effects};
use crate::body::Body;
use crate::pipeline::Context;
use crate::vectorize::cost::Costs;
use crate::vectorize::element_size;

/// The shortest vector that is worth making, in bytes.
const SHORTEST: usize = 8;
/// How many arrays may be written by turns.
const MOST_OPEN: usize = 16;

/// `stores` are simple, of types that suit lanes, and in the order of their block.
pub(super) fn vectorize(body: &mut Body<'_>, cx: &mut Context<'_>, costs: Costs, stores: &[Inst]) -> bool {
    // Each store with the first that is at a constant distance and has its type, and that distance.
    let mut placed: SmallVec<[(usize, i64, Inst); 32]> = SmallVec::new();
    let mut open: SmallVec<[(usize, Type, Address); 8]> = SmallVec::new();
    for (index, &store) in stores.iter().enumerate() {
        let (ty, address) = (body.accessed_type(store), Address::of(body, body.operand(store, 1)));
        match open.iter().filter(|it| it.1 == ty).find_map(|it| Some((it.0, it.2.distance_to(&address)?))) {
            Some((first, distance)) => placed.push((first, distance, store)),
            None => {
                placed.push((index, 0, store));
                if open.len() == MOST_OPEN {
                    open.remove(0);
                }
                open.push((index, ty, address));
            }
        }
    }
    placed.sort_by_key(|it| (it.0, it.1));
    let size = |body: &Body<'_>, store| element_size(body.accessed_type(store)).expect("the type suits a lane");
    let runs = placed.chunk_by(|one, next| one.0 == next.0 && next.1.wrapping_sub(one.1) == size(body, one.2));
    let runs: Vec<Vec<Inst>> =
        runs.filter(|run| run.len() > 1).map(|run| run.iter().map(|it| it.2).collect()).collect();
    let mut changed = false;
    for run in runs {
        let size = size(body, run[0]) as usize;
        let mut rest = &run[..];
        while rest.len() > 1 {
            let longest = 1 << rest.len().min(costs.width as usize / 8 / size).ilog2();
            let halves = std::iter::successors(Some(longest), |len| Some(len / 2));
            let mut lengths = halves.take_while(|&len| len > 1 && len * size >= SHORTEST);
            let done = lengths.find(|&len| combine(body, cx, costs, &rest[..len]).is_some());
            changed |= done.is_some();
            rest = &rest[done.unwrap_or(1)..];
        }
    }
    changed
}

/// Makes one store of several, which are in the order of their addresses.
fn combine(body: &mut Body<'_>, cx: &mut Context<'_>, costs: Costs, stores: &[Inst]) -> Option<()> {
    let values: Lanes = stores.iter().map(|&store| body.operand(store, 0)).collect();
    let (ty, len) = (body.ty(values[0]), values.len() as u32);
    let tree = Tree::grow(body, &mut cx.alias, body.block_of(stores[0]), values)?;
    let last = tree::sink(body, stores, |inst, passed| {
        let effects = body.effects(inst);
        !effects.always_continues()
            || (effects.intersects(Effects::MEMORY)
                && passed.iter().any(|it| !cx.alias.mod_ref(body, inst, it).is_empty()))
    });
    let Some(last) = last else {
        cx.remark(body, stores[0], RemarkKind::Missed, "NotPossible", |remark| {
            remark.text("Stores not SLP vectorized: what lies between them may touch their memory, or is too long");
        });
        return None;
    };
    let price = Price::of(body, costs, &tree, last, stores, &[]);
    // A scalar store holds its constant, and the back ends merge narrow ones.
    let root = &tree.nodes[tree.nodes.len() - 1];
    let (loading, scalar) = match root.kind {
        Kind::Constant => {
            (!root.scalars.iter().all(|&it| body.is_zero(it)), (len * crate::vectorize::bits(ty)).div_ceil(32).min(len))
        }
        _ => (false, len),
    };
    let cost = price.cost + (costs.access(ty, len) + u32::from(loading)) as i32 - scalar as i32;
    if !super::pays(body, cx, last, ("StoresVectorized", "Stores"), cost, tree.nodes.len() + 1) {
        return None;
    }
    let vector = price.commit(body, cx, &tree, last);
    let (pointer, align) = (body.operand(stores[0], 1), body[stores[0]].align());
    let store = body.before(last).store(vector, pointer, align);
    tree::tag(body, store, stores.iter().copied());
    stores.iter().for_each(|&old| _ = body.erase_with_operands(old));
    Some(())
}
