//! The blocks that `blockaddress` constants name, whether or not an `indirectbr` can reach them.

use limpid_ir::{Block, ConstPool, Constant, GlobalId, Scope};
use limpid_object::FunctionCode;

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

    /// Gives the function's start as the address of each named block that has no code, as nothing can jump there.
    pub fn complete(&self, code: &mut FunctionCode) {
        code.block_addresses.sort_unstable();
        let placed = code.block_addresses.len();
        for &block in &self.own {
            if code.block_addresses[..placed].binary_search_by_key(&block, |entry| entry.0).is_err() {
                code.block_addresses.push((block, 0));
            }
        }
    }
}
