//! Breaks an operation that works lane by lane into one on each lane, or on each half.

use smallvec::SmallVec;

use crate::{Cond, Dag, NodeId, Op, Val, Vals, Vt};

/// Whether each lane of the results depends only on that lane of the operands.
pub(super) fn is_lanewise(op: Op) -> bool {
    let moves_lanes = (Op::SIGN_EXTEND_VECTOR_INREG..=Op::EXTRACT_ELEMENT).contains(&op);
    (Op::ASSERT_ZEXT..=Op::IS_FPCLASS).contains(&op) && !moves_lanes
}

/// Which result of an operation on vectors, if any, is a vector of booleans.
fn boolean_result(op: Op) -> Option<usize> {
    match op {
        Op::SETCC | Op::IS_FPCLASS => Some(0),
        _ => (Op::SADDO..=Op::UMULO).contains(&op).then_some(1),
    }
}

/// `node` again with other types and operands, simplified if it has one result.
pub(super) fn remake(dag: &mut Dag, node: NodeId, types: &[Vt], operands: &[Val]) -> Vals {
    let old = dag[node];
    match *types {
        [vt] if !old.has_chain() => Vals::from_slice(&[dag.make(old.op, vt, operands, old.data, old.flags)]),
        _ => {
            let copy = dag.copy_node(node, types, operands);
            dag.results(copy)
        }
    }
}

pub(super) fn lanes(dag: &mut Dag, node: NodeId) -> Option<Vals> {
    let op = dag[node].op;
    if !is_lanewise(op) {
        return None;
    }
    let types: SmallVec<[Vt; 2]> = dag.types(node).into();
    let mut scalar_types: SmallVec<[Vt; 2]> = types.iter().map(|vt| vt.element()).collect();
    let boolean = boolean_result(op);
    if let Some(result) = boolean {
        scalar_types[result] = dag.bool_type;
    }
    let mut columns = vec![Vec::new(); types.len()];
    for lane in 0..types[0].lanes() {
        let mut operands = Vals::from_slice(dag.operands(node));
        for operand in &mut operands {
            if dag.vt(*operand).is_vector() {
                *operand = dag.extract_lane(*operand, lane);
            }
        }
        let mut results = match op {
            Op::VSELECT => {
                let condition = dag.setcc_imm(operands[0], 0, Cond::Ne);
                Vals::from_slice(&[dag.select(condition, operands[1], operands[2])])
            }
            Op::SHL | Op::SRL | Op::SRA | Op::ROTL | Op::ROTR => {
                let bits = types[0].element_bits();
                if matches!(op, Op::ROTL | Op::ROTR) && !bits.is_power_of_two() {
                    operands[1] = dag.binary_imm(Op::UREM, operands[1], bits.into());
                }
                Vals::from_slice(&[dag.shift(op, operands[0], operands[1])])
            }
            _ => remake(dag, node, &scalar_types, &operands),
        };
        if let Some(result) = boolean {
            let digit = dag.zext_or_trunc(results[result], types[result].element());
            results[result] = dag.neg(digit);
        }
        columns.iter_mut().zip(results).for_each(|(column, value)| column.push(value));
    }
    Some(types.iter().zip(&columns).map(|(&vt, column)| dag.node(Op::BUILD_VECTOR, vt, column)).collect())
}

pub(super) fn halves(dag: &mut Dag, node: NodeId) -> Option<Vals> {
    if !is_lanewise(dag[node].op) {
        return None;
    }
    let types: SmallVec<[Vt; 2]> = dag.types(node).iter().map(|vt| vt.half()).collect();
    let lanes = types[0].lanes();
    let [low, high] = [0, lanes].map(|first| {
        let mut operands = Vals::from_slice(dag.operands(node));
        for operand in &mut operands {
            if dag.vt(*operand).is_vector() {
                *operand = subvector(dag, *operand, first, lanes);
            }
        }
        remake(dag, node, &types, &operands)
    });
    Some(low.into_iter().zip(high).map(|(low, high)| dag.concat(&[low, high])).collect())
}

/// As `Dag::extract_subvector`, but constants and splats stay what they are.
pub(super) fn subvector(dag: &mut Dag, vector: Val, first: u32, lanes: u32) -> Val {
    if dag.op(vector) != Op::BUILD_VECTOR || !(dag.is_constant(vector) || dag.splat_value(vector).is_some()) {
        return dag.extract_subvector(vector, first, lanes);
    }
    let scalars: SmallVec<[Val; 32]> = dag.operands(vector)[first as usize..][..lanes as usize].into();
    dag.node(Op::BUILD_VECTOR, dag.vt(vector).vector(lanes), &scalars)
}
