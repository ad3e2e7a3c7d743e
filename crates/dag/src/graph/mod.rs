//! The graph of one block: nodes in a flat arena, their operands and their uses.
//!
//! Invariants:
//! - Nodes are appended, so a node's first operands precede it; after a replacement only
//!   [`Dag::topological_order`] is sure to put operands first.
//! - Equal nodes without a chain are one node, as far as they were equal when made.
//! - The constructors in `make` and `fold` simplify, but never bring in a type that is not among the operands' and
//!   the result's, their elements', or [`Dag::shift_type`].
//! - A node stays until [`Dag::remove_if_dead`] or [`Dag::remove_dead_nodes`] is asked to drop it; leaves always stay.

mod cond;
mod constants;
mod control;
mod cse;
mod edit;
mod fold;
mod make;
mod memory;
mod node;
mod op;
mod site;
mod vt;

use limpid_platform::Platform;
use smallvec::SmallVec;

pub use cond::Cond;
pub use memory::{Extension, MemBase, MemFlags, MemRef, Ordering, Temporary};
pub use node::{Node, NodeFlags, NodeId, TlsModel, Val};
pub use op::Op;
pub use site::{AsmOperand, AsmRegisters, InlineAsm, Site};
pub use vt::{Kind, Vt, VtSet, low_bits, sign_extend};

/// A short list of values.
pub type Vals = SmallVec<[Val; 4]>;

const NO_USE: u32 = u32::MAX;

/// Links an operand slot into the list of its value's node's uses.
#[derive(Clone, Copy)]
struct UseLink {
    user: NodeId,
    previous: u32,
    next: u32,
}

/// One operand slot that names a result of some node.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub user: NodeId,
    /// Which operand of `user` it is.
    pub operand: usize,
    pub value: Val,
}

/// The selection DAG of one block. One is reused for every block of a thread.
#[derive(Clone)]
pub struct Dag {
    nodes: Vec<Node>,
    operands: Vec<Val>,
    /// Parallel to `operands`.
    links: Vec<UseLink>,
    result_types: Vec<Vt>,
    table: cse::Table,
    mems: Vec<MemRef>,
    sites: Vec<Site>,
    asms: Vec<InlineAsm>,
    limbs: Vec<u64>,
    masks: Vec<i32>,
    bytes: Vec<u8>,
    symbols: Vec<std::borrow::Cow<'static, str>>,
    types_seen: VtSet,
    stack: Vec<NodeId>,
    /// The chain that everything in the block comes before.
    pub root: Val,
    /// What new nodes get as [`Node::origin`] and [`Node::order`]: see [`Dag::stand_at`].
    pub origin: u32,
    pub order: u32,
    /// The type of the scalar booleans that constructors make.
    pub bool_type: Vt,
    /// The type of scalar shift amounts, where it is wide enough.
    pub shift_amount_type: Vt,
    /// It decides which library functions there are.
    pub platform: Platform,
    /// The slot number of the first of `temporaries`.
    pub first_temporary: u32,
    pub temporaries: Vec<Temporary>,
}

impl Default for Dag {
    fn default() -> Dag {
        let mut dag = Dag {
            nodes: Vec::new(),
            operands: Vec::new(),
            links: Vec::new(),
            result_types: Vec::new(),
            table: cse::Table::default(),
            mems: Vec::new(),
            sites: Vec::new(),
            asms: Vec::new(),
            limbs: Vec::new(),
            masks: Vec::new(),
            bytes: Vec::new(),
            symbols: Vec::new(),
            types_seen: VtSet::EMPTY,
            stack: Vec::new(),
            root: Val::ENTRY,
            origin: Node::NO_ORIGIN,
            order: 0,
            bool_type: Vt::I8,
            shift_amount_type: Vt::I8,
            platform: Platform::default(),
            first_temporary: 0,
            temporaries: Vec::new(),
        };
        dag.clear();
        dag
    }
}

impl std::ops::Index<NodeId> for Dag {
    type Output = Node;
    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }
}

impl std::ops::Index<Val> for Dag {
    type Output = Node;
    #[inline]
    fn index(&self, value: Val) -> &Node {
        &self.nodes[value.node().index()]
    }
}

impl Dag {
    /// Empties the graph, but for its entry token.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.operands.clear();
        self.links.clear();
        self.result_types.clear();
        self.table.clear();
        self.mems.clear();
        self.sites.clear();
        self.asms.clear();
        self.limbs.clear();
        self.masks.clear();
        self.bytes.clear();
        self.temporaries.clear();
        self.types_seen = VtSet::EMPTY;
        self.order = 0;
        self.root = self.push_node(Op::ENTRY_TOKEN, &[Vt::CHAIN], &[], 0, 0).value();
    }

    /// How many nodes were ever made in this block, removed ones included.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Every type that a node was given since the last [`Dag::recount_types`].
    #[inline]
    pub fn types_seen(&self) -> VtSet {
        self.types_seen
    }

    /// Forgets the types that only removed nodes and unused leaves have.
    pub fn recount_types(&mut self) {
        let mut seen = VtSet::EMPTY;
        for id in (0..self.nodes.len() as u32).map(NodeId).filter(|&id| self.is_live(id)) {
            self.types(id).iter().for_each(|&vt| seen.insert(vt));
        }
        self.types_seen = seen;
    }

    /// Makes new nodes take `node`'s place in the source.
    #[inline]
    pub fn stand_at(&mut self, node: NodeId) {
        self.origin = self[node].origin;
        self.order = self[node].order;
    }

    #[inline]
    pub fn op(&self, node: impl Into<NodeId>) -> Op {
        self[node.into()].op
    }

    #[inline]
    pub fn vt(&self, value: Val) -> Vt {
        let node = &self[value];
        match value.number() {
            0 => node.vt,
            number => self.result_types[node.first_type as usize + number],
        }
    }

    /// The types of all results.
    #[inline]
    pub fn types(&self, node: impl Into<NodeId>) -> &[Vt] {
        let node = &self[node.into()];
        match node.result_count() {
            1 => std::slice::from_ref(&node.vt),
            count => &self.result_types[node.first_type as usize..][..count],
        }
    }

    #[inline]
    pub fn operands(&self, node: impl Into<NodeId>) -> &[Val] {
        let node = &self[node.into()];
        &self.operands[node.first_operand as usize..][..node.operand_count()]
    }

    #[inline]
    pub fn operand(&self, node: impl Into<NodeId>, index: usize) -> Val {
        let node = &self[node.into()];
        debug_assert!(index < node.operand_count());
        self.operands[node.first_operand as usize + index]
    }

    /// The first `N` operands.
    #[inline]
    pub fn args<const N: usize>(&self, node: impl Into<NodeId>) -> [Val; N] {
        let operands = &self.operands(node)[..N];
        std::array::from_fn(|index| operands[index])
    }

    /// The last result of a node that has a chain.
    #[inline]
    pub fn chain_of(&self, node: impl Into<NodeId>) -> Val {
        let node = node.into();
        debug_assert!(self[node].has_chain());
        node.result(self[node].result_count() - 1)
    }

    /// All results of a node.
    pub fn results(&self, node: NodeId) -> Vals {
        (0..self[node].result_count()).map(|number| node.result(number)).collect()
    }

    /// The operand slots that name any result of `node`, newest first.
    #[inline]
    pub fn uses(&self, node: impl Into<NodeId>) -> impl Iterator<Item = Use> + '_ {
        let mut slot = self[node.into()].first_use;
        std::iter::from_fn(move || {
            let link = self.links.get(slot as usize)?;
            let operand = (slot - self[link.user].first_operand) as usize;
            let value = self.operands[slot as usize];
            slot = link.next;
            Some(Use { user: link.user, operand, value })
        })
    }

    /// How many operand slots name `value`. Constant time for a first result.
    #[inline]
    pub fn use_count(&self, value: Val) -> usize {
        match value.number() {
            0 => self[value].value_uses as usize,
            _ => self.uses(value).filter(|slot| slot.value == value).count(),
        }
    }

    #[inline]
    pub fn has_one_use(&self, value: Val) -> bool {
        self.use_count(value) == 1
    }

    #[inline]
    pub fn is_used(&self, value: Val) -> bool {
        match value.number() {
            0 => self[value].value_uses != 0,
            _ => self.uses(value).any(|slot| slot.value == value),
        }
    }

    /// Whether the node is the root or some result of it is used.
    #[inline]
    pub fn is_live(&self, node: NodeId) -> bool {
        self[node].first_use != NO_USE || self.root.node() == node
    }

    /// Appends a node without looking for an equal one.
    #[inline(always)]
    pub fn push_node(&mut self, op: Op, types: &[Vt], operands: &[Val], data: u64, aux: u32) -> NodeId {
        assert!(self.nodes.len() < Val::MAX_NODES && operands.len() <= Node::MAX_OPERANDS, "the DAG is too large");
        debug_assert!(types.len() <= Val::MAX_RESULTS);
        let id = NodeId(self.nodes.len() as u32);
        let first_type = self.result_types.len() as u32;
        if types.len() > 1 {
            self.result_types.extend_from_slice(types);
        }
        for &vt in types {
            self.types_seen.insert(vt);
        }
        let first_operand = self.operands.len() as u32;
        for (slot, &value) in (first_operand..).zip(operands) {
            let used = &mut self.nodes[value.node().index()];
            debug_assert!(used.op != Op::DELETED, "{op:?} uses the removed {value:?}");
            let next = std::mem::replace(&mut used.first_use, slot);
            used.value_uses += u32::from(value.number() == 0);
            if let Some(link) = self.links.get_mut(next as usize) {
                link.previous = slot;
            }
            self.operands.push(value);
            self.links.push(UseLink { user: id, previous: NO_USE, next });
        }
        self.nodes.push(Node {
            op,
            flags: NodeFlags::empty(),
            vt: types[0],
            data,
            aux,
            origin: self.origin,
            order: self.order,
            first_operand,
            operand_count: operands.len() as u16,
            result_count: types.len() as u8,
            marks: if types[types.len() - 1] == Vt::CHAIN { Node::HAS_CHAIN } else { 0 },
            first_type,
            first_use: NO_USE,
            value_uses: 0,
        });
        id
    }
}
