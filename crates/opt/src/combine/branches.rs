//! The conditions of `br` and `switch`.

use limpid_ir::{Opcode, Value};
use smallvec::SmallVec;

use super::conditions::complemented;
use super::rewrite::Site;
use crate::simplify::{Int, Op, View};
use crate::transform::weights;

#[inline]
pub fn branch(site: &mut Site<'_, '_>) -> Option<Value> {
    let &[condition, if_true, if_false] = site.body.operands(site.inst) else { return None };
    let inverse = complemented(site, condition)?;
    let attachments: SmallVec<[_; 4]> = site.body.attachments(site.inst).collect();
    site.body.set_branch(site.body.block_of(site.inst), inverse, if_false.to_block(), if_true.to_block());
    site.body.set_attachments(site.inst, attachments);
    weights::swap(site.body, site.inst);
    site.body.erase_if_dead(condition);
    Some(site.inst.into())
}

/// A switch on an operation that can be undone becomes one on its operand.
pub fn switch(site: &mut Site<'_, '_>) -> Option<Value> {
    let View { op, flags, operands: [first, second, _] } = site.view(site.operand(0))?;
    let source = if op == Op::Sub { second } else { first };
    let (bits, constant) = (site.facts().width(source)?, site.int(if op == Op::Sub { first } else { second }));
    let undo = |case: Int| match op {
        Op::Add => Some(case - constant?),
        Op::Sub => Some(constant? - case),
        Op::Xor => Some(case ^ constant?),
        Op::ZExt => case.fits_unsigned(bits).then_some(case),
        Op::SExt => case.fits_signed(bits).then_some(case),
        Op::Trunc if flags.contains(limpid_ir::InstFlags::NUW) && bits <= 64 => Some(case),
        _ => None,
    };
    let cases: Vec<Int> = site.body.cases(site.inst).map(|case| undo(site.int(case.0)?)).collect::<Option<_>>()?;
    if cases.is_empty() || site.body.def(source, Opcode::ICmp).is_some() {
        return None;
    }
    for (index, case) in cases.into_iter().enumerate() {
        let case = case.to_value(site.body, site.body.ty(source));
        site.body.set_operand(site.inst, 2 + 2 * index, case);
    }
    Some(site.set_operand(0, source))
}
