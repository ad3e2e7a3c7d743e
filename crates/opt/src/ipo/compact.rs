//! The pipeline's last step: closes the gaps that removed globals left, and gives `blockaddress` constants the numbers
//! that their blocks have now.

use limpid_ir::{Block, ComdatId, ConstPool, Constant, Function, GlobalId, Type};
use rustc_hash::FxHashMap;

use super::Unit;
use super::reachability::Reachability;

/// The bodies by global, and each old global's new id, if it is left.
pub(crate) fn compact(unit: Unit<'_>) -> (Vec<Option<Box<Function>>>, Vec<Option<GlobalId>>) {
    let reachability = unit.drops_declarations.then(|| Reachability::of_unit(&unit));
    let Unit { module, bodies, .. } = unit;
    let mut labels = FxHashMap::default();
    for stored in bodies.iter().flatten() {
        labels.extend(stored.labels.iter().map(|&(block, label)| ((stored.function.id, label), block)));
    }
    let mut comdats: Vec<Option<ComdatId>> = vec![None; module.comdats.len()];
    let old_comdats = std::mem::take(&mut module.comdats);
    let mut ids = Vec::with_capacity(bodies.len());
    for (id, mut global) in std::mem::take(&mut module.globals) {
        let is_kept = !global.is_declaration() || reachability.as_ref().is_none_or(|it| it.is_reached(id));
        if let Some(comdat) = global.comdat.as_mut().filter(|_| is_kept) {
            *comdat =
                *comdats[comdat.0 as usize].get_or_insert_with(|| module.comdats.push(old_comdats[*comdat].clone()));
        }
        ids.push(is_kept.then(|| module.globals.push(global)));
    }
    module
        .attachments
        .retain_mut(|attachment| ids[attachment.global.0 as usize].map(|id| attachment.global = id).is_some());
    renumber(&mut module.constants, &ids, &labels);
    let mut functions = Vec::new();
    functions.resize_with(module.globals.len(), || None);
    for stored in bodies.into_iter().flatten() {
        let mut function = Box::new(stored.function);
        let id = ids[function.id.0 as usize].expect("a definition is kept");
        function.id = id;
        renumber(&mut function.constants, &ids, &labels);
        functions[id.0 as usize] = Some(function);
    }
    (functions, ids)
}

/// Only metadata, or nothing at all, still has a constant that names a removed global. That becomes null.
fn renumber(pool: &mut ConstPool, ids: &[Option<GlobalId>], labels: &FxHashMap<(GlobalId, Block), Block>) {
    for handle in pool.handles() {
        let (ty, constant): (Type, _) = (pool.ty(handle), pool.get(handle));
        let Some(old) = constant.global() else { continue };
        let new = match (constant, ids[old.0 as usize]) {
            (_, None) => Constant::Zero,
            (Constant::BlockAddress(_, label), Some(id)) => {
                Constant::BlockAddress(id, *labels.get(&(old, label)).unwrap_or(&label))
            }
            (_, Some(id)) if id == old => continue,
            (Constant::DsoLocalEquivalent(_), Some(id)) => Constant::DsoLocalEquivalent(id),
            (Constant::NoCfi(_), Some(id)) => Constant::NoCfi(id),
            (_, Some(id)) => Constant::Global(id),
        };
        pool.replace(handle, ty, new);
    }
}
