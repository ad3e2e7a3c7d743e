//! The blocks that `blockaddress` constants name, whether or not an `indirectbr` can reach them.

use limpid_ir::{Block, ConstPool, Constant, GlobalId, Scope};

#[derive(Default)]
pub struct NamedBlocks {
    /// Sorted. A thread compiles for one module, so it is found once.
    in_module: Option<Vec<(GlobalId, Block)>>,
    /// The current function's, sorted.
    pub own: Vec<Block>,
}

fn named_in(pool: &ConstPool) -> impl Iterator<Item = (GlobalId, Block)> {
    pool.handles().filter_map(|handle| match pool.get(handle) {
        Constant::BlockAddress(function, block) => Some((function, block)),
        _ => None,
    })
}

impl NamedBlocks {
    pub fn find(&mut self, scope: Scope) {
        let in_module = self.in_module.get_or_insert_with(|| {
            let mut all: Vec<_> = named_in(&scope.module.constants).collect();
            all.sort_unstable();
            all
        });
        let id = scope.function.id;
        let from_module = in_module[in_module.partition_point(|named| named.0 < id)..].iter().copied();
        let from_body = named_in(&scope.function.constants).filter(|named| named.0 == id);
        self.own.clear();
        self.own.extend(from_module.take_while(|named| named.0 == id).chain(from_body).map(|named| named.1));
        self.own.sort_unstable();
        self.own.dedup();
    }
}
