//! Checks a DAG's structure and types. It shares no logic with the stages that it checks.

use super::{Dag, Level, Lowering, NodeId, Op, Vt};

/// Checks everything that the root depends on. Past [`Level::Initial`], all types must be legal.
pub fn check(dag: &Dag, lowering: &dyn Lowering, level: Level) -> Result<(), String> {
    let mut order = Vec::new();
    dag.topological_order(&mut order);
    let mut is_placed = vec![false; dag.node_count()];
    let mut listed = vec![0usize; dag.node_count()];
    for &node in &order {
        let fail = |problem: &str| Err(format!("t{} ({:?}) {problem}", node.0, dag.op(node)));
        for operand in dag.operands(node) {
            if !is_placed[operand.node().index()] {
                return fail("is in a cycle");
            }
            if operand.number() >= dag[*operand].result_count() {
                return fail("uses a result that does not exist");
            }
            listed[operand.node().index()] += 1;
        }
        is_placed[node.index()] = true;
        let is_illegal = |&vt: &Vt| vt.is_data() && !lowering.is_legal_type(vt);
        if dag.op(node) == Op::DELETED {
            return fail("was removed, but is used");
        }
        if level > Level::Initial && dag.op(node) != Op::TARGET_CONSTANT && dag.types(node).iter().any(is_illegal) {
            return fail("has an illegal type");
        }
        let is_access = matches!(dag.op(node), Op::LOAD | Op::STORE);
        if level == Level::Legal && is_access && !lowering.allows_access(dag.mem(node)) {
            return fail("is wider than its alignment");
        }
        if !is_well_typed(dag, node) {
            let types: Vec<Vt> = dag.operands(node).iter().map(|&operand| dag.vt(operand)).collect();
            return fail(&format!("gives {:?} from {types:?}", dag.types(node)));
        }
    }
    for &node in &order {
        let is_true = |slot: &super::graph::Use| {
            is_placed[slot.user.index()] && dag.operand(slot.user, slot.operand).node() == node
        };
        if dag.uses(node).filter(is_true).count() != listed[node.index()] {
            return Err(format!("t{} has the wrong list of uses", node.0));
        }
    }
    Ok(())
}

fn is_well_typed(dag: &Dag, node: NodeId) -> bool {
    let op = dag.op(node);
    let vt = dag[node].vt;
    let types: Vec<Vt> = dag.operands(node).iter().map(|&operand| dag.vt(operand)).collect();
    let is_wider = |wide: Vt, narrow: Vt| wide.lanes() == narrow.lanes() && wide.element_bits() > narrow.element_bits();
    let fits_lane = |scalar: Vt, vector: Vt| {
        scalar == vector.element() || scalar.is_scalar_int() && vector.is_int() && scalar.bits() > vector.element_bits()
    };
    if op.is_generic() && op != Op::ENTRY_TOKEN && dag[node].has_chain() && types.first() != Some(&Vt::CHAIN) {
        return false;
    }
    match (op, &types[..]) {
        (Op::TOKEN_FACTOR, _) => types.iter().all(|&it| it == Vt::CHAIN),
        (Op::SHL | Op::SRL | Op::SRA | Op::ROTL | Op::ROTR, &[x, by]) => {
            x == vt && by.is_int() && by.lanes() == vt.lanes()
        }
        (_, _) if (Op::ADD..=Op::ABDU).contains(&op) => vt.is_int() && types == [vt, vt],
        (_, _) if (Op::FADD..=Op::FREM).contains(&op) => vt.is_float() && types == [vt, vt],
        (Op::SETCC, &[a, b]) => a == b && vt.is_int() && vt.lanes() == a.lanes(),
        (Op::SELECT, &[condition, a, b]) => condition.is_scalar_int() && a == vt && b == vt,
        (Op::VSELECT, &[mask, a, b]) => mask.is_int() && mask.lanes() == vt.lanes() && a == vt && b == vt,
        (Op::SIGN_EXTEND | Op::ZERO_EXTEND | Op::ANY_EXTEND, &[x]) => vt.is_int() && x.is_int() && is_wider(vt, x),
        (Op::TRUNCATE, &[x]) => vt.is_int() && x.is_int() && is_wider(x, vt),
        (Op::BITCAST, &[x]) => x.bits() == vt.bits(),
        (Op::BUILD_VECTOR, _) => types.len() == vt.lanes() as usize && types.iter().all(|&lane| fits_lane(lane, vt)),
        (Op::EXTRACT_VECTOR_ELT, &[vector, index]) => fits_lane(vt, vector) && index == Vt::I64,
        (Op::INSERT_VECTOR_ELT, &[vector, lane, index]) => vector == vt && fits_lane(lane, vt) && index == Vt::I64,
        (Op::VECTOR_SHUFFLE, _) => types == [vt, vt],
        (Op::LOAD, &[_, address]) => address == Vt::PTR && dag.mem(node).vt.bits() <= vt.bits(),
        (Op::STORE, &[_, value, address]) => address == Vt::PTR && dag.mem(node).vt.bits() <= value.bits(),
        (Op::BRCOND, &[_, condition]) => condition.is_scalar_int(),
        (Op::SETCC | Op::SELECT | Op::VSELECT | Op::TRUNCATE | Op::BITCAST | Op::LOAD | Op::STORE | Op::BRCOND, _) => {
            false
        }
        _ => true,
    }
}
