//! Links one module into another of the same context. Globals move, so those that remain keep their handles.
//!
//! Every conflict is found before anything changes. What the source may discard (local, `linkonce` and
//! `available_externally` definitions, and declarations) moves only if something that moves refers to it.

use limpid_ir::{ComdatKind, Linkage, Opcode, UnnamedAddr, Visibility};
use rustc_hash::{FxHashMap, FxHashSet};

use super::module::FLAGS;
use super::{Comdat, Kind, Md, Module, ModuleFlag, Op, Value, fold};

/// What becomes of two globals that have one name.
#[derive(Clone, Copy, PartialEq)]
enum Resolution {
    KeepOld,
    TakeNew,
    Append,
}

impl Module {
    /// Returns warnings. The source is disposed of, also if there is an error.
    pub fn link(self, source: Module) -> Result<Vec<String>, String> {
        let result = self.take_from(source);
        source.dispose();
        result
    }

    fn take_from(self, source: Module) -> Result<Vec<String>, String> {
        if self.context != source.context {
            return Err("modules of different contexts cannot be linked".into());
        }
        let mut warnings = Vec::new();
        let flags = merge_flags(self, source, &mut warnings)?;
        let comdats = choose_comdats(self, source)?;
        let mut pairs = Vec::new();
        for new in source.globals().filter(|global| is_exported(*global)) {
            if let Some(old) = self.find(&new.name()).filter(|old| is_exported(*old)) {
                let by_comdat = new.global().comdat.and_then(|comdat| comdats.get(&comdat).copied());
                pairs.push((
                    old,
                    new,
                    by_comdat.filter(|_| !old.is_declaration()).map_or_else(|| resolve(old, new), Ok)?,
                ));
            }
        }

        self.merge_headers(source, &mut warnings);
        self.drop_beaten_comdats(source, &comdats);
        let is_needed = |global: &Value| !global.is_declaration() && !is_discardable(*global);
        let mut roots: FxHashSet<Value> = source.globals().filter(is_needed).collect();
        for (old, new, resolution) in pairs {
            roots.remove(&new);
            match resolution {
                Resolution::KeepOld => replace(new, old),
                Resolution::TakeNew => replace(old, new),
                Resolution::Append => {
                    roots.insert(append(old, new));
                    continue;
                }
            }
            roots.extend(Some(new).filter(|_| resolution == Resolution::TakeNew));
        }
        let moving = reachable(source, roots);
        source.globals().filter(|global| moving.contains(global)).for_each(|global| self.take_global(global));
        for named in source.named_metadata.borrow().iter() {
            let own = self.named(&named.name.borrow());
            own.set_nodes(if **named.name.borrow() == *FLAGS {
                flags.clone()
            } else {
                [own.nodes(), named.nodes()].concat()
            });
        }
        Ok(warnings)
    }

    fn merge_headers(self, source: Module, warnings: &mut Vec<String>) {
        if self.layout.borrow().text.is_empty() {
            self.layout.replace(source.layout.borrow().clone());
        }
        if self.triple.borrow().is_empty() {
            self.triple.replace(source.triple.borrow().clone());
        }
        let mut compare = |what, old: &[u8], new: &[u8]| {
            if old != new && !new.is_empty() {
                warnings.push(format!(
                    "linking modules of different {what}: '{}' and '{}'",
                    old.escape_ascii(),
                    new.escape_ascii()
                ));
            }
        };
        compare("data layouts", &self.layout.borrow().text, &source.layout.borrow().text);
        compare("target triples", &self.triple.borrow(), &source.triple.borrow());
        self.append_asm(&source.asm.borrow());
    }

    /// The members of a comdat that lost become declarations.
    fn drop_beaten_comdats(self, source: Module, comdats: &FxHashMap<Comdat, Resolution>) {
        let loser = |(&new, &resolution): (&Comdat, &Resolution)| {
            if resolution == Resolution::KeepOld { new } else { self.comdat(&new.name.borrow()) }
        };
        let losers: FxHashSet<Comdat> = comdats.iter().map(loser).collect();
        for global in self.globals().chain(source.globals()) {
            if global.global().comdat.is_some_and(|comdat| losers.contains(&comdat)) {
                global.global_mut().comdat = None;
                if is_exported(global) {
                    global.drop_definition();
                    global.global_mut().linkage = Linkage::External;
                }
            }
        }
    }

    fn take_global(self, global: Value) {
        // An exported name must stay as it is, so a local one makes way.
        let local = self.find(&global.name()).filter(|_| is_exported(global));
        local.inspect(|local| local.unregister_name());
        global.remove_from_module();
        self.adopt(global);
        local.inspect(|local| local.register_name());
        let comdat = global.global().comdat.map(|comdat| self.copy_comdat(comdat));
        global.global_mut().comdat = comdat;
    }
}

fn is_exported(global: Value) -> bool {
    global.has_name() && !global.global().linkage.is_local()
}

fn is_discardable(global: Value) -> bool {
    use Linkage::*;
    matches!(global.global().linkage, Internal | Private | LinkOnceAny | LinkOnceOdr | AvailableExternally)
}

fn size(global: Value) -> u64 {
    global.module().map_or(0, |module| module.layout.borrow().alloc_size(global.source_type()))
}

/// For each of the source's comdats that the other module has too, whose members stay.
fn choose_comdats(module: Module, source: Module) -> Result<FxHashMap<Comdat, Resolution>, String> {
    let in_use: FxHashSet<Comdat> = module.globals().filter_map(|global| global.global().comdat).collect();
    let mut choices = FxHashMap::default();
    for (name, &new) in source.comdats.borrow().iter() {
        let Some(&old) = module.comdats.borrow().get(name).filter(|old| in_use.contains(old)) else { continue };
        let [old_key, new_key] = [module, source].map(|module| module.find(name));
        let resolution = match (old.kind.get(), new.kind.get()) {
            (ComdatKind::NoDeduplicate, ComdatKind::NoDeduplicate) => continue,
            (ComdatKind::Any, ComdatKind::Any) => Resolution::KeepOld,
            (ComdatKind::Any | ComdatKind::Largest, ComdatKind::Any | ComdatKind::Largest) => {
                if new_key.map(size) > old_key.map(size) { Resolution::TakeNew } else { Resolution::KeepOld }
            }
            (ComdatKind::SameSize, ComdatKind::SameSize) if old_key.map(size) == new_key.map(size) => {
                Resolution::KeepOld
            }
            (ComdatKind::ExactMatch, ComdatKind::ExactMatch)
                if old_key.and_then(|it| it.operand(0)) == new_key.and_then(|it| it.operand(0)) =>
            {
                Resolution::KeepOld
            }
            _ => return Err(format!("the comdats named '{}' do not agree", name.escape_ascii())),
        };
        choices.insert(new, resolution);
    }
    Ok(choices)
}

fn resolve(old: Value, new: Value) -> Result<Resolution, String> {
    use Linkage::*;
    let [old_linkage, new_linkage] = [old, new].map(|global| global.global().linkage);
    let fault = |what| Err(format!("Linking globals named '{}': {what}", new.name().escape_ascii()));
    let element = |array: Value| array.source_type().members().first().copied();
    let takes_new = match (old_linkage, new_linkage) {
        (Appending, Appending) if element(old) == element(new) && element(old).is_some() => {
            return Ok(Resolution::Append);
        }
        _ if new.is_declaration() => old_linkage == ExternWeak && new_linkage != ExternWeak,
        _ if old.is_declaration() => true,
        (Appending, _) | (_, Appending) => return fault("an appending array needs another of the same elements"),
        (_, AvailableExternally) => false,
        (AvailableExternally, _) => true,
        (Common, Common) => size(new) > size(old),
        (LinkOnceAny | LinkOnceOdr | WeakAny | WeakOdr, Common) | (LinkOnceAny | LinkOnceOdr, WeakAny | WeakOdr) => {
            true
        }
        _ if new_linkage.is_weak_for_linker() => false,
        _ if old_linkage.is_weak_for_linker() => true,
        _ => return fault("symbol multiply defined!"),
    };
    Ok(if takes_new { Resolution::TakeNew } else { Resolution::KeepOld })
}

/// Deletes `loser`. The winner promises no more than both did.
fn replace(loser: Value, winner: Value) {
    let (other, mut own) = (loser.global().clone(), winner.global().clone());
    let by_strictness = [Visibility::Hidden, Visibility::Protected, Visibility::Default];
    let visibility = by_strictness.into_iter().find(|&it| it == own.visibility || it == other.visibility);
    own.set_visibility(visibility.unwrap_or(own.visibility));
    if other.unnamed_addr != UnnamedAddr::Global && own.unnamed_addr != UnnamedAddr::None {
        own.unnamed_addr = other.unnamed_addr;
    }
    if own.linkage == Linkage::Common && other.linkage == Linkage::Common {
        own.align = own.align.max(other.align);
    }
    own.is_constant &= other.is_constant || !winner.is_declaration();
    *winner.global_mut() = own;
    let cast = fold::pointer_cast_opcode(winner.ty(), loser.ty());
    loser.replace_all_uses_with(if cast == Opcode::BitCast {
        winner
    } else {
        fold::expression(Op::new(cast), loser.ty(), None, &[winner])
    });
    loser.delete_global();
}

/// Replaces two appending arrays by one in the source's module.
fn append(old: Value, new: Value) -> Value {
    let elements = |array: Value| {
        (0..array.source_type().member_count()).filter_map(move |index| array.operand(0)?.element(index))
    };
    let all: Vec<Value> = elements(old).chain(elements(new)).collect();
    let ty = old.source_type().members()[0].array(all.len() as u64);
    let module = new.module().expect("it is in the source");
    let joined = module.add_global(Kind::Variable, ty, new.ty().address_space().unwrap_or(0), b"");
    joined.set_initializer(Some(ty.aggregate(&all)));
    *joined.global_mut() = new.global().clone();
    let name = new.name_text().clone();
    replace(old, joined);
    replace(new, joined);
    joined.set_name(&name);
    joined
}

/// The roots, what they refer to in `source`, and the other members of their comdats.
fn reachable(source: Module, mut found: FxHashSet<Value>) -> FxHashSet<Value> {
    let mut members: FxHashMap<Comdat, Vec<Value>> = FxHashMap::default();
    for global in source.globals() {
        global.global().comdat.inspect(|&comdat| members.entry(comdat).or_default().push(global));
    }
    let mut pending: Vec<Value> = found.iter().copied().collect();
    while let Some(value) = pending.pop() {
        if value.is_global() && value.module() != Some(source) {
            continue;
        }
        let comdat = value.is_global().then(|| members.remove(&value.global().comdat?)).flatten();
        let operands = [value].into_iter().chain(value.instructions()).flat_map(Value::operands).flatten();
        let named = operands.filter_map(|it| if it.kind() == Kind::Block { it.parent() } else { Some(it) });
        let constants = named.filter(|it| it.is_global() || (it.is_constant() && it.operand_count() > 0));
        pending.extend(constants.chain(comdat.into_iter().flatten()).filter(|&it| found.insert(it)));
    }
    found
}

/// The flags of both modules, each merged as its behavior says.
fn merge_flags(module: Module, source: Module, warnings: &mut Vec<String>) -> Result<Vec<Md>, String> {
    const WARNING: u64 = ModuleFlag::WARNING;
    const REQUIRE: u64 = 3;
    const OVERRIDE: u64 = 4;
    const APPEND: u64 = 5;
    const APPEND_UNIQUE: u64 = 6;
    const MAX: u64 = 7;
    const MIN: u64 = 8;
    let mut flags = module.flags();
    for new in source.flags() {
        let is_same = |old: &&mut ModuleFlag| {
            old.key == new.key && (old.value == new.value || ![old.behavior, new.behavior].contains(&REQUIRE))
        };
        let Some(old) = flags.iter_mut().find(is_same) else {
            flags.push(new);
            continue;
        };
        let conflict = format!("linking module flags '{}': their values conflict", new.key.text.escape_ascii());
        let number = |flag: &ModuleFlag| flag.value.value().and_then(Value::as_int);
        match (old.behavior, new.behavior) {
            (OVERRIDE, OVERRIDE) if old.value != new.value => return Err(conflict),
            (OVERRIDE, _) => {}
            (_, OVERRIDE) => *old = new,
            (APPEND, APPEND) | (APPEND_UNIQUE, APPEND_UNIQUE) => {
                let mut seen = FxHashSet::default();
                let all = old.value.references().into_iter().chain(new.value.references());
                old.value = module.context.tuple(all.filter(|&it| seen.insert(it) || new.behavior == APPEND));
            }
            (MAX, MAX | WARNING) | (WARNING, MAX) => {
                *old = ModuleFlag { behavior: MAX, ..std::cmp::max_by_key(*old, new, number) }
            }
            (MIN, MIN | WARNING) | (WARNING, MIN) => {
                *old = ModuleFlag { behavior: MIN, ..std::cmp::min_by_key(*old, new, number) }
            }
            (a, b) if a == b && old.value == new.value => {}
            (WARNING, WARNING) => warnings.push(conflict),
            _ => return Err(conflict),
        }
    }
    Ok(flags.into_iter().map(ModuleFlag::node).collect())
}
