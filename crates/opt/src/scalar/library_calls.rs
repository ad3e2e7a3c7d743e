//! `simplify-libcalls`: folds calls of the C library whose arguments are known, and calls cheaper functions.

use limpid_ir::{
    Align, AttrKind, AttrListId, Constant, GlobalId, Inst, InstFlags, IntPredicate, Intrinsic, Opcode, TailKind, Type,
    Value,
};
use limpid_observe::Counter;

use crate::analysis::{known_alignment, strip_offset};
use crate::body::{Body, Builder};
use crate::ipo::infer_attrs::{fits, forbids_builtin};
use crate::pipeline::Context;

type Simplifier = fn(&mut Site<'_, '_>) -> Option<Value>;

/// Each name with its signature, in the letters of `inferattrs`.
fn simplifier(name: &[u8]) -> Option<(&'static str, Simplifier)> {
    Some(match name {
        b"strlen" => ("l p", strlen),
        b"strcmp" => ("i pp", |site| compare_strings(site, u64::MAX)),
        b"strncmp" => ("i ppl", |site| compare_strings(site, site.int(2)?)),
        b"memcmp" | b"bcmp" => ("i ppl", memcmp),
        b"strchr" => ("p pi", strchr),
        b"strcpy" => ("p pp", strcpy),
        b"memcpy" => ("p ppl", |site| transfer(site, Intrinsic::Memcpy)),
        b"memmove" => ("p ppl", |site| transfer(site, Intrinsic::Memmove)),
        b"memset" => ("p pil", memset),
        b"__memcpy_chk" => ("p ppll", |site| site.is_within_bounds().then(|| transfer(site, Intrinsic::Memcpy))?),
        b"__memmove_chk" => ("p ppll", |site| site.is_within_bounds().then(|| transfer(site, Intrinsic::Memmove))?),
        b"__memset_chk" => ("p pill", |site| site.is_within_bounds().then(|| memset(site))?),
        b"printf" => ("i p", printf),
        b"abs" => ("i i", abs),
        b"labs" | b"llabs" => ("l l", abs),
        b"pow" => ("d dd", pow),
        b"powf" => ("f ff", pow),
        b"fabs" => ("d d", |site| site.unary(Intrinsic::Fabs)),
        b"fabsf" => ("f f", |site| site.unary(Intrinsic::Fabs)),
        b"floor" => ("d d", |site| site.unary(Intrinsic::Floor)),
        b"ceil" => ("d d", |site| site.unary(Intrinsic::Ceil)),
        b"sqrt" => ("d d", sqrt),
        b"sqrtf" => ("f f", sqrt),
        _ => return None,
    })
}

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    if !body.has_any(Opcode::Call) {
        return false;
    }
    let mut count = 0;
    for block in cx.flow.rpo() {
        let mut cursor = body.cursor(block);
        while let Some(call) = cursor.next(body) {
            if body[call].opcode == Opcode::Call
                && body.intrinsic(call).is_none()
                && let Some(value) = simplify_call(body, call)
            {
                if body.is_used(call) {
                    body.replace_all_uses(call, value);
                }
                body.erase(call);
                count += 1;
            }
        }
    }
    cx.observer.add(Counter::NumSimplified, count);
    count > 0
}

/// Whether this function may take a global for the library's function of that name.
fn is_library_function(body: &Body<'_>, id: GlobalId, name: &str, signature: &str) -> bool {
    let global = &body.module[id];
    global.as_function().is_some_and(|decl| !forbids_builtin(body.module.attributes.list(decl.attrs).function(), name))
        && !global.is_emitted()
        && fits(body.module.function_type(id), signature)
        && !forbids_builtin(body.attrs().function(), name)
}

fn simplify_call(body: &mut Body<'_>, inst: Inst) -> Option<Value> {
    let call = body.call(inst);
    let id = call.decl.and(call.global)?;
    let (signature, simplify) = simplifier(body.module.name(id))?;
    let is_plain = body[inst].tail_kind() != TailKind::MustTail
        && !body[inst].flags.contains(InstFlags::HAS_BUNDLES)
        && body[inst].calling_conv == limpid_ir::CallingConv::C
        && !call.has_attr(AttrKind::NoBuiltin)
        && !call.has_attr(AttrKind::StrictFP);
    if !is_plain || !is_library_function(body, id, str::from_utf8(body.module.name(id)).ok()?, signature) {
        return None;
    }
    simplify(&mut Site { builder: body.before(inst), call: inst })
}

struct Site<'b, 'p> {
    builder: Builder<'b, 'p>,
    call: Inst,
}

impl<'p> Site<'_, 'p> {
    fn arg(&self, index: usize) -> Value {
        self.builder.body.call_args(self.call)[index]
    }

    fn int(&self, index: usize) -> Option<u64> {
        self.builder.body.as_int(self.arg(index))
    }

    /// The constant bytes from where an argument points to the end of its variable.
    fn bytes(&self, index: usize) -> Option<&'p [u8]> {
        let body = &*self.builder.body;
        let (base, offset) = strip_offset(body, self.arg(index));
        let (module, initializer) = (body.module, body.program.constant_initializer(body.as_global(base)?)?);
        let bytes = match module.constants.get(initializer) {
            Constant::Data(bytes) => bytes,
            Constant::Zero if offset == 0 && module.types.store_size(module.constants.ty(initializer)) > 0 => &[0],
            _ => return None,
        };
        bytes.get(usize::try_from(offset).ok()?..)
    }

    /// A constant string, without its terminator.
    fn string(&self, index: usize) -> Option<&'p [u8]> {
        Some(std::ffi::CStr::from_bytes_until_nul(self.bytes(index)?).ok()?.to_bytes())
    }

    fn aligned(&self, index: usize) -> (Value, Align) {
        (self.arg(index), known_alignment(self.builder.body, self.arg(index)))
    }

    fn result(&mut self, value: i64) -> Option<Value> {
        Some(self.builder.body.signed_int(self.builder.body[self.call].ty, value))
    }

    fn is_only_compared_with_zero(&self) -> bool {
        let body = &*self.builder.body;
        let is_test = |user: Inst| {
            body[user].opcode == Opcode::ICmp
                && body[user].int_predicate() <= IntPredicate::Ne
                && body.is_zero(body.operand(user, 1))
        };
        body.users(self.call).all(is_test)
    }

    /// Whether the check of a fortified call certainly passes.
    fn is_within_bounds(&self) -> bool {
        self.int(3).is_some_and(|room| room == u64::MAX || self.int(2).is_some_and(|size| size <= room))
    }

    fn first_byte(&mut self, index: usize) -> Value {
        let (pointer, ty) = (self.arg(index), self.builder.body[self.call].ty);
        let byte = self.builder.load(Type::I8, pointer, Align::ONE);
        self.builder.resize(byte.into(), ty, false)
    }

    fn unary(&mut self, intrinsic: Intrinsic) -> Option<Value> {
        let (arg, ty) = (self.arg(0), self.builder.body[self.call].ty);
        Some(self.builder.intrinsic(intrinsic, &[ty], ty, &[arg]))
    }

    /// A call of another function of the library, which returns an `int`.
    fn call(&mut self, name: &str, signature: &str, args: &[Value]) -> Option<Value> {
        let body = &*self.builder.body;
        let params: Vec<Type> = args.iter().map(|&arg| body.ty(arg)).collect();
        let callee =
            body.program.declare(name, body.types().function(Type::I32, &params, false).ok()?, AttrListId::default());
        let call = is_library_function(body, callee, name, signature).then(|| self.builder.call(callee, args))?;
        let unwinds = self.builder.body.effects(self.call).contains(crate::analysis::Effects::MAY_UNWIND);
        if !unwinds {
            let attributes = &self.builder.body.module.attributes;
            let list = attributes.intern_list(
                attributes.intern_set(vec![limpid_ir::Attr::Flag(AttrKind::NoUnwind)]),
                Default::default(),
                &[],
            );
            self.builder.body.update(call, |data| data.with_call(data.source_type, data.calling_conv, list));
        }
        Some(call.into())
    }
}

fn strlen(site: &mut Site<'_, '_>) -> Option<Value> {
    match site.string(0) {
        Some(string) => site.result(string.len() as i64),
        None => site.is_only_compared_with_zero().then(|| site.first_byte(0)),
    }
}

fn compare_strings(site: &mut Site<'_, '_>, limit: u64) -> Option<Value> {
    let [left, right] = [0, 1].map(|index| site.string(index).map(|it| &it[..it.len().min(limit as usize)]));
    match (left, right) {
        _ if limit == 0 || site.arg(0) == site.arg(1) => site.result(0),
        (Some(left), Some(right)) => site.result(left.cmp(right) as i64),
        (_, Some([])) => Some(site.first_byte(0)),
        _ => None,
    }
}

fn memcmp(site: &mut Site<'_, '_>) -> Option<Value> {
    let size = site.int(2)?;
    let [left, right] = [0, 1].map(|index| site.bytes(index).and_then(|bytes| bytes.get(..size as usize)));
    match (left, right, size) {
        (Some(left), Some(right), _) => site.result(left.cmp(right) as i64),
        (_, _, 0) => site.result(0),
        (_, _, 1) => {
            let (left, right) = (site.first_byte(0), site.first_byte(1));
            Some(site.builder.binary(Opcode::Sub, left, right))
        }
        (_, _, ..=16) if site.is_only_compared_with_zero() => {
            // One load of each side, or two that overlap.
            let width = 1 << size.ilog2().min(3);
            let (ty, pointers) = (site.builder.body.int_type(8 * width as u32), [site.arg(0), site.arg(1)]);
            let builder = &mut site.builder;
            let mut differences = None;
            for offset in std::iter::once(0).chain((size > width).then_some(size - width)) {
                let [left, right] = pointers.map(|pointer| {
                    let pointer = builder.offset(pointer, offset as i64);
                    crate::simplify::load_from_constant(builder.body, pointer, 0, ty)
                        .unwrap_or_else(|| builder.load(ty, pointer, Align::ONE).into())
                });
                let difference = builder.binary(Opcode::Xor, left, right);
                differences =
                    Some(differences.map_or(difference, |others| builder.binary(Opcode::Or, others, difference)));
            }
            let zero = builder.body.zero(ty);
            let differs = builder.icmp(IntPredicate::Ne, differences?, zero);
            Some(builder.resize(differs, Type::I32, false))
        }
        _ => None,
    }
}

fn strchr(site: &mut Site<'_, '_>) -> Option<Value> {
    let (string, wanted, pointer) = (site.string(0)?, site.int(1)? as u8, site.arg(0));
    Some(match string.iter().chain(&[0]).position(|&byte| byte == wanted) {
        Some(offset) => site.builder.offset(pointer, offset as i64),
        None => site.builder.body.zero(Type::PTR),
    })
}

fn strcpy(site: &mut Site<'_, '_>) -> Option<Value> {
    let size = site.string(1)?.len() as u64 + 1;
    let (to, from, size) = (site.aligned(0), site.aligned(1), site.builder.body.int(Type::I64, size));
    site.builder.transfer(Intrinsic::Memcpy, to, from, size);
    Some(to.0)
}

fn transfer(site: &mut Site<'_, '_>, kind: Intrinsic) -> Option<Value> {
    let (to, from, size) = (site.aligned(0), site.aligned(1), site.arg(2));
    site.builder.transfer(kind, to, from, size);
    Some(to.0)
}

fn memset(site: &mut Site<'_, '_>) -> Option<Value> {
    let (to, byte, size) = (site.aligned(0), site.arg(1), site.arg(2));
    let byte = site.builder.resize(byte, Type::I8, false);
    site.builder.memset(to, byte, size);
    Some(to.0)
}

fn printf(site: &mut Site<'_, '_>) -> Option<Value> {
    let (format, body) = (site.string(0)?, &*site.builder.body);
    let extra = body.call_args(site.call).get(1).map(|&arg| (arg, body.ty(arg)));
    match (format, extra) {
        _ if body.is_used(site.call) => None,
        (b"", _) => site.result(0),
        (b"%s\n", Some((string, Type::PTR))) => site.call("puts", "i p", &[string]),
        (b"%c", Some((letter, Type::I32))) => site.call("putchar", "i i", &[letter]),
        (&[letter], _) if letter != b'%' => {
            let letter = site.builder.body.int(Type::I32, letter.into());
            site.call("putchar", "i i", &[letter])
        }
        ([line @ .., b'\n'], _) if !line.contains(&b'%') => {
            let (body, bytes) = (&mut *site.builder.body, [line, &[0]].concat());
            let ty = body.intern_type(limpid_ir::TypeKind::Array { element: Type::I8, len: bytes.len() as u64 });
            let string = body.intern(ty, Constant::Data(&bytes));
            let string = body.address_of(body.program.add_constant(body, string, Align::ONE));
            site.call("puts", "i p", &[string])
        }
        _ => None,
    }
}

fn abs(site: &mut Site<'_, '_>) -> Option<Value> {
    let (arg, ty, is_least_poison) = (site.arg(0), site.builder.body[site.call].ty, site.builder.body.bool(true));
    Some(site.builder.intrinsic(Intrinsic::Abs, &[ty], ty, &[arg, is_least_poison]))
}

fn pow(site: &mut Site<'_, '_>) -> Option<Value> {
    let (base, body) = (site.arg(0), &*site.builder.body);
    let bits = body.as_float(site.arg(1))?;
    let exponent =
        if body.ty(base) == Type::FLOAT { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) };
    let flags = body[site.call].flags & InstFlags::FAST;
    // As in LLVM, an overflow of the square no longer sets `errno`.
    match exponent {
        1.0 => Some(base),
        2.0 => Some(site.builder.flagged(Opcode::FMul, flags, base, base)),
        _ => None,
    }
}

fn sqrt(site: &mut Site<'_, '_>) -> Option<Value> {
    let body = &*site.builder.body;
    let is_nonnegative =
        body.as_float(site.arg(0)).is_some_and(|bits| bits >> (body.types().bits(body[site.call].ty) - 1) == 0)
            || body.def(site.arg(0), Opcode::UIToFP).is_some();
    (is_nonnegative || !body.effects(site.call).may_write()).then(|| site.unary(Intrinsic::Sqrt))?
}

/// `partially-inline-libcalls`: a square root is an instruction, and a call only if that must set `errno`.
pub fn inline_square_roots(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    let is_root = |&inst: &Inst| {
        let Some(id) = (body[inst].opcode == Opcode::Call && body.intrinsic(inst).is_none())
            .then(|| body.call(inst).global)
            .flatten()
        else {
            return false;
        };
        let (call, name) = (body.call(inst), body.module.name(id));
        [("sqrt", "d d"), ("sqrtf", "f f")]
            .iter()
            .any(|it| name == it.0.as_bytes() && call.decl.is_some() && is_library_function(body, id, it.0, it.1))
            && body[inst].tail_kind() != TailKind::MustTail
            && !call.has_attr(AttrKind::NoBuiltin)
            && !call.has_attr(AttrKind::StrictFP)
            && !call.has_attr(AttrKind::Cold)
    };
    let calls: Vec<Inst> = cx.flow.rpo().flat_map(|block| body.insts(block)).filter(is_root).collect();
    if body.optimizes_for_size() {
        return false;
    }
    for &call in calls.iter().rev() {
        use crate::transform::{cfg, weights};
        let (head, arg, ty) = (body.block_of(call), body.operand(call, 1), body[call].ty);
        let join = cfg::split_before(body, body.next(call).expect("a terminator follows a call"));
        let slow = cfg::split_before(body, call);
        let mut builder = body.before_terminator(head);
        let root = builder.intrinsic(Intrinsic::Sqrt, &[ty], ty, &[arg]);
        let zero = builder.body.zero(ty);
        let test = limpid_ir::InstData::new(Opcode::FCmp, Type::I1).with_detail(limpid_ir::FloatPredicate::Olt as u8);
        let is_negative = builder.value(test, &[arg, zero]);
        body.set_branch(head, is_negative, slow, join);
        weights::set(body, body.terminator(head), &[weights::UNLIKELY, weights::LIKELY]);
        let phi = body.insert_phi(join, ty);
        body.replace_all_uses(call, phi.into());
        body.set_operands(phi, &[root, head.into(), call.into(), slow.into()]);
        // This keeps a second run from doing it again.
        let attributes = &body.module.attributes;
        let list = attributes.list(body[call].attrs());
        let cold = attributes.intern_set([list.function().attrs(), &[limpid_ir::Attr::Flag(AttrKind::Cold)]].concat());
        let attrs = attributes.intern_list(cold, list.result_id(), list.param_ids());
        body.update(call, |data| data.with_call(data.source_type, data.calling_conv, attrs));
    }
    !calls.is_empty()
}
