//! Grows bundles of like scalars from a root bundle towards their operands, and makes vector code of them.

use limpid_ir::metadata::kinds;
use limpid_ir::{Block, Inst, Opcode, Type, Value};
use smallvec::SmallVec;

use crate::analysis::{Address, AliasAnalysis, Location};
use crate::body::Body;
use crate::vectorize::cost::Known;
use crate::vectorize::element_size;
use crate::vectorize::operation::Operation;

const DEEPEST: u32 = 12;
const MOST_NODES: usize = 64;
/// How many instructions an access may move past.
pub(super) const FARTHEST_MOVE: usize = 200;

pub(super) type Lanes = SmallVec<[Value; 8]>;
type Mask = SmallVec<[Option<u32>; 8]>;

pub(super) enum Kind {
    Constant,
    Splat,
    /// Scalars that stay, and are inserted one by one.
    Gather,
    /// Lanes of a vector that exists.
    Extracted(Value, Mask),
    /// `lowest` has the first address, and `last` the last place. The mask puts the lanes in the bundle's order.
    Load {
        lowest: Inst,
        last: Inst,
        mask: Option<Mask>,
    },
    Compute(Operation, Known),
    /// Sums and differences: the mask takes each lane from one or the other.
    Alternate([Operation; 2], Mask),
}

pub(super) struct Node {
    pub kind: Kind,
    pub scalars: Lanes,
    operands: SmallVec<[usize; 3]>,
}

impl Node {
    /// Whether the vector is made without the scalars.
    pub fn replaces_scalars(&self) -> bool {
        !matches!(self.kind, Kind::Constant | Kind::Splat | Kind::Gather)
    }
}

pub(super) struct Tree {
    /// Each after its operands, so the root is last.
    pub nodes: Vec<Node>,
    block: Block,
}

/// Growing.
impl Tree {
    /// `None` if the scalars, which `block` uses, have nothing in common.
    pub fn grow(body: &Body<'_>, alias: &mut AliasAnalysis, block: Block, scalars: Lanes) -> Option<Tree> {
        let mut tree = Tree { nodes: Vec::new(), block };
        let root = tree.add(body, alias, scalars, 0);
        (!matches!(tree.nodes[root].kind, Kind::Gather)).then_some(tree)
    }

    fn add(&mut self, body: &Body<'_>, alias: &mut AliasAnalysis, scalars: Lanes, depth: u32) -> usize {
        if let Some(known) = self.nodes.iter().position(|node| node.scalars == scalars) {
            return known;
        }
        let mut operands = SmallVec::new();
        let kind = if scalars.iter().all(|&scalar| is_plain_constant(body, scalar)) {
            Kind::Constant
        } else if scalars.iter().all(|&scalar| scalar == scalars[0]) {
            Kind::Splat
        } else if let Some(kind) = extracted(body, &scalars).or_else(|| loads(body, alias, &scalars)) {
            kind
        } else if depth < DEEPEST
            && self.nodes.len() < MOST_NODES
            && let Some((kind, columns)) = self.operations(body, &scalars)
        {
            operands = columns.into_iter().map(|column| self.add(body, alias, column, depth + 1)).collect();
            kind
        } else {
            Kind::Gather
        };
        self.nodes.push(Node { kind, scalars, operands });
        self.nodes.len() - 1
    }

    /// What distinct instructions of the block all do, and a bundle for each operand.
    fn operations(&self, body: &Body<'_>, scalars: &[Value]) -> Option<(Kind, SmallVec<[Lanes; 3]>)> {
        let mut found: SmallVec<[Operation; 2]> = SmallVec::new();
        let (mut columns, mut mask): (SmallVec<[Lanes; 3]>, Mask) = Default::default();
        for (lane, &scalar) in scalars.iter().enumerate() {
            let inst = scalar.as_inst().filter(|&inst| body.block_of(inst) == self.block)?;
            // A `freeze` must not be copied, and scalars may stay.
            let is_new = !scalars[..lane].contains(&scalar) && body[inst].opcode != Opcode::Freeze;
            let (own, operands) = Operation::of(body, inst).filter(|_| is_new)?;
            let which = match found.iter().position(|known| Operation { flags: own.flags, ..*known } == own) {
                Some(which) => which,
                None if found.iter().all(|known| are_opposites(known.opcode, own.opcode)) => {
                    found.push(own);
                    found.len() - 1
                }
                None => return None,
            };
            found[which].flags &= own.flags;
            mask.push(Some((which * scalars.len() + lane) as u32));
            columns.resize(operands.len(), Lanes::new());
            let mut operands: SmallVec<[Value; 3]> = operands.into();
            if lane > 0 && own.is_commutative() {
                let fit = |left, right| {
                    likeness(body, columns[0][lane - 1], left, 2) + likeness(body, columns[1][lane - 1], right, 2)
                };
                if fit(operands[1], operands[0]) > fit(operands[0], operands[1]) {
                    operands.swap(0, 1);
                }
            }
            columns.iter_mut().zip(operands).for_each(|(column, operand)| column.push(operand));
        }
        let last = columns.last()?;
        let known =
            if last.iter().all(|&it| it == last[0]) { Known::of_uniform(body, last[0]) } else { Known::Nothing };
        let kind = match found[..] {
            [first, second] => Kind::Alternate([first, second], mask),
            _ => Kind::Compute(found[0], known),
        };
        Some((kind, columns))
    }
}

fn are_opposites(first: Opcode, second: Opcode) -> bool {
    use Opcode::{Add, FAdd, FSub, Sub};
    matches!((first, second), (Add, Sub) | (Sub, Add) | (FAdd, FSub) | (FSub, FAdd))
}

/// A constant that needs no relocation.
fn is_plain_constant(body: &Body<'_>, value: Value) -> bool {
    body.as_int(value).is_some()
        || body.as_float(value).is_some()
        || body.is_zero(value)
        || body.is_undef_or_poison(value)
}

/// How well `next` would follow `previous` in a bundle.
fn likeness(body: &Body<'_>, previous: Value, next: Value, depth: u32) -> u32 {
    let (first, second) = match (previous.as_inst(), next.as_inst()) {
        _ if previous == next => return 3,
        (None, None) => return 2,
        (Some(first), Some(second)) if body[first].opcode == body[second].opcode => (first, second),
        _ => return 0,
    };
    match (body[first].opcode, body.operands(first), body.operands(second)) {
        (Opcode::Load, &[one], &[other]) => match Address::of(body, one).distance_to(&Address::of(body, other)) {
            Some(distance) if Some(distance) == element_size(body[first].ty) => 5,
            Some(_) => 2,
            None => 1,
        },
        (opcode, &[one, ..], others) if depth > 0 && (opcode.is_binary() || opcode.is_cast()) => {
            1 + others.iter().map(|&other| likeness(body, one, other, depth - 1)).max().unwrap_or(0)
        }
        _ => 1,
    }
}

fn extracted(body: &Body<'_>, scalars: &[Value]) -> Option<Kind> {
    let vector = body.operand(body.def(scalars[0], Opcode::ExtractElement)?, 0);
    let len = body.types().member_count(body.ty(vector));
    let lane = |&scalar: &Value| {
        let extract = body.def(scalar, Opcode::ExtractElement).filter(|&it| body.operand(it, 0) == vector)?;
        Some(Some(body.as_int(body.operand(extract, 1)).filter(|&lane| lane < len)? as u32))
    };
    Some(Kind::Extracted(vector, scalars.iter().map(lane).collect::<Option<_>>()?))
}

/// Loads in one block of all the elements of a vector, in any order, that can wait for the last of them.
fn loads(body: &Body<'_>, alias: &mut AliasAnalysis, scalars: &[Value]) -> Option<Kind> {
    let first = body.def(scalars[0], Opcode::Load)?;
    let (origin, size) = (Address::of(body, body.operand(first, 0)), element_size(body[first].ty)?);
    let mut all: SmallVec<[(i64, Inst); 8]> = SmallVec::new();
    for &scalar in scalars {
        let load = body.def(scalar, Opcode::Load)?;
        let is_alike = body[load].is_simple_access() && body.block_of(load) == body.block_of(first);
        all.push((origin.distance_to(&Address::of(body, body.operand(load, 0))).filter(|_| is_alike)?, load));
    }
    all.sort_unstable();
    if all.windows(2).any(|pair| pair[1].0.wrapping_sub(pair[0].0) != size) {
        return None;
    }
    let insts: SmallVec<[Inst; 8]> = all.iter().map(|it| it.1).collect();
    let last = sink(body, &insts, |inst, passed| {
        body.effects(inst).may_write() && passed.iter().any(|location| alias.may_write(body, inst, location))
    })?;
    let element = |&scalar: &Value| insts.iter().position(|&load| scalar == load.into()).map(|it| it as u32);
    let mask: Mask = scalars.iter().map(element).collect();
    Some(Kind::Load { lowest: insts[0], last, mask: (!mask.is_sorted()).then_some(mask) })
}

/// The last of some accesses in one block, if the others can move down to it. `blocks` is asked of each instruction on
/// the way, with the locations of the accesses that would pass it.
pub(super) fn sink(
    body: &Body<'_>,
    accesses: &[Inst],
    mut blocks: impl FnMut(Inst, &[Location]) -> bool,
) -> Option<Inst> {
    let first = accesses.iter().copied().min_by_key(|&access| body.position(access));
    let mut passed: SmallVec<[Location; 4]> = SmallVec::new();
    for inst in std::iter::successors(first, |&inst| body.next(inst)).take(FARTHEST_MOVE) {
        if !accesses.contains(&inst) {
            if blocks(inst, &passed) {
                return None;
            }
        } else if passed.len() + 1 == accesses.len() {
            return Some(inst);
        } else {
            passed.push(Location::of_access(body, inst));
        }
    }
    None
}

/// Gives a vector access the TBAA tag that all its scalars have.
pub(super) fn tag(body: &mut Body<'_>, vector: Inst, scalars: impl Iterator<Item = Inst>) {
    let tags: SmallVec<[_; 8]> = scalars.map(|scalar| body.attachment(scalar, kinds::TBAA)).collect();
    if tags[0].is_some() && tags.iter().all(|&tag| tag == tags[0]) {
        body.attach(vector, kinds::TBAA, tags[0]);
    }
}

/// Emitting.
impl Tree {
    /// Returns each node's vector, which is ready before `root`.
    pub fn emit(&self, body: &mut Body<'_>, root: Inst) -> Vec<Value> {
        let mut vectors: Vec<Value> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let operands: SmallVec<[Value; 3]> = node.operands.iter().map(|&operand| vectors[operand]).collect();
            vectors.push(emit_node(body, node, &operands, root));
        }
        vectors
    }
}

fn emit_node(body: &mut Body<'_>, node: &Node, operands: &[Value], root: Inst) -> Value {
    let (scalars, len) = (&node.scalars, node.scalars.len() as u32);
    let lane_type: Type = body.ty(scalars[0]);
    let ty = body.vector_type(lane_type, len);
    let loc = body.loc(scalars[0].as_inst().filter(|_| node.replaces_scalars()).unwrap_or(root));
    let mut builder = body.before(root);
    builder.loc = loc;
    match node.kind {
        Kind::Splat => builder.broadcast(scalars[0], len),
        Kind::Constant | Kind::Gather => {
            let poison = builder.body.poison(lane_type);
            let known: Lanes =
                scalars.iter().map(|&it| if is_plain_constant(builder.body, it) { it } else { poison }).collect();
            let others = (0..).zip(scalars).filter(|&(lane, &scalar)| scalar != known[lane as usize]);
            let constants = builder.body.aggregate(ty, &known);
            others.fold(constants, |vector, (lane, &scalar)| builder.insert_element(vector, scalar, lane))
        }
        Kind::Extracted(vector, ref mask) => builder.shuffle(vector, None, mask),
        Kind::Load { lowest, last, ref mask } => {
            let (pointer, align) = (body.operand(lowest, 0), body[lowest].align());
            let load = body.before(last).load(ty, pointer, align);
            tag(body, load, scalars.iter().filter_map(|scalar| scalar.as_inst()));
            mask.as_ref().map_or(load.into(), |mask| body.before(last).shuffle(load.into(), None, mask))
        }
        Kind::Compute(operation, _) => operation.emit(&mut builder, operands),
        Kind::Alternate(operations, ref mask) => {
            let [first, second] = operations.map(|operation| operation.emit(&mut builder, operands));
            builder.shuffle(first, Some(second), mask)
        }
    }
}
