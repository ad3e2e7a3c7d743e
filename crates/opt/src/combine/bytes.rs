//! Integers that are put together from bytes. Those of one value in reverse are a `bswap`, and those of neighbouring
//! loads are one load.

use limpid_ir::{Inst, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::rewrite::Site;
use crate::analysis::Address;
use crate::simplify::{Op, View};

/// Which byte of which value each byte is, lowest first. `None` is zero.
type Sources = [Option<(Value, u8)>; 8];

struct Tracer<'s, 'a, 'p> {
    site: &'s Site<'a, 'p>,
    budget: u32,
}

impl Tracer<'_, '_, '_> {
    fn size(&self, value: Value) -> Option<usize> {
        let bits = self.site.body.int_bits(self.site.body.ty(value))?;
        (bits <= 64 && bits.is_multiple_of(8)).then_some(bits as usize / 8)
    }

    fn sources(&mut self, value: Value) -> Option<Sources> {
        let size = self.size(value)?;
        self.budget = self.budget.checked_sub(1)?;
        let itself = std::array::from_fn(|byte| (byte < size).then_some((value, byte as u8)));
        let Some(View { op, operands: [first, second, _], .. }) = self.site.view(value) else {
            return value.as_inst().map(|_| itself);
        };
        let constant = self.site.body.as_int(second);
        let shift = constant.filter(|count| count.is_multiple_of(8) && *count < 64).map(|count| count as usize / 8);
        let mut moved = |from: &dyn Fn(usize) -> Option<usize>| {
            let sources = self.sources(first)?;
            Some(std::array::from_fn(|byte| *sources.get(from(byte).filter(|_| byte < size)?)?))
        };
        match (op, shift) {
            (Op::ZExt | Op::Trunc, _) => moved(&Some),
            (Op::Shl, Some(shift)) => moved(&|byte| byte.checked_sub(shift)),
            (Op::LShr, Some(shift)) => moved(&|byte| Some(byte + shift)),
            (Op::And, _) if constant?.to_le_bytes().iter().all(|&byte| byte == 0 || byte == 0xff) => {
                moved(&|byte| (constant? >> (8 * byte) & 1 != 0).then_some(byte))
            }
            (Op::Or, _) => {
                let (left, right) = (self.sources(first)?, self.sources(second)?);
                let is_disjoint = (0..size).all(|byte| left[byte].is_none() || right[byte].is_none());
                is_disjoint.then(|| std::array::from_fn(|byte| left[byte].or(right[byte])))
            }
            _ => Some(itself),
        }
    }
}

/// For the last `or` of a tree.
#[inline]
pub fn assemble(site: &mut Site<'_, '_>, view: &View) -> Option<Value> {
    const MOST_VISITS: u32 = 48;
    let is_piece =
        |&it: &Value| site.view(it).is_some_and(|it| matches!(it.op, Op::Or | Op::Shl | Op::LShr | Op::And | Op::ZExt));
    let is_inner = site.body.only_user(site.inst).is_some_and(|user| site.body[user].opcode == Opcode::Or);
    if !view.present_operands().iter().all(is_piece) || is_inner {
        return None;
    }
    let all = Tracer { site, budget: MOST_VISITS }.sources(site.inst.into())?;
    let sources: SmallVec<[(Value, u8); 8]> = all.iter().map_while(|&source| source).collect();
    let size = sources.len();
    if !matches!(size, 2 | 4 | 8) || all[size..].iter().any(Option::is_some) {
        return None;
    }
    let (ty, int) = (site.ty(), site.body.int_type(8 * size as u32));
    let (whole, is_reversed) = match sources.iter().rev().zip(0..).all(|(&source, byte)| source == (sources[0].0, byte))
    {
        true => (site.builder().resize(sources[0].0, int, false), true),
        false => one_load(site, &sources, int)?,
    };
    let value = if is_reversed { site.builder().intrinsic(Intrinsic::Bswap, &[int], int, &[whole]) } else { whole };
    Some(site.builder().resize(value, ty, false))
}

/// Loads bytes that lie side by side at once, and says whether they are wanted in reverse.
fn one_load(site: &mut Site<'_, '_>, sources: &[(Value, u8)], ty: Type) -> Option<(Value, bool)> {
    const MOST_STEPS: usize = 64;
    let body = &*site.body;
    let is_plain = |&load: &Inst| body[load].is_simple_access() && body.has_one_use(load);
    let loads: SmallVec<[Inst; 8]> =
        sources.iter().map(|source| body.def(source.0, Opcode::Load).filter(is_plain)).collect::<Option<_>>()?;
    let origin = Address::of(body, body.operand(loads[0], 0));
    let place = |(&load, source): (&Inst, &(Value, u8))| {
        origin.distance_to(&Address::of(body, body.operand(load, 0)))?.checked_add(source.1.into())
    };
    let places: SmallVec<[i64; 8]> = loads.iter().zip(sources).map(place).collect::<Option<_>>()?;
    let step = places[1].wrapping_sub(places[0]);
    let lowest = if step == 1 { 0 } else { sources.len() - 1 };
    let is_run = matches!(step, 1 | -1) && places.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step);
    // Nothing may be written between the first of the loads and here.
    let earlier = std::iter::successors(body.previous(site.inst), |&inst| body.previous(inst));
    let unchanged: SmallVec<[Inst; MOST_STEPS]> =
        earlier.take(MOST_STEPS).take_while(|&inst| !body.effects(inst).may_write()).collect();
    if !is_run
        || sources[lowest].1 != 0
        || !loads.iter().all(|load| unchanged.contains(load))
        || loads[0] == loads[loads.len() - 1]
    {
        return None;
    }
    let (pointer, align) = (body.operand(loads[lowest], 0), body[loads[lowest]].align());
    Some((site.builder().load(ty, pointer, align).into(), step == -1))
}
