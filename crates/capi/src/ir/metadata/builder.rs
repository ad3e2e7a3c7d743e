//! What a `DIBuilder` remembers: the nodes that it lists in the compile unit and in subprograms when it is finalized.

use limpid_ir::metadata::{Field, NodeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Md, Storage};
use crate::ir::Module;

pub struct DebugBuilder {
    pub module: Module,
    pub unit: Option<Md>,
    pub enums: Vec<Md>,
    pub globals: Vec<Md>,
    imports: Vec<Md>,
    /// By subprogram: the variables, labels and imports that it keeps even if no code names them.
    retained: FxHashMap<Md, Vec<Md>>,
    /// The macros of each temporary macro file, and of the unit, in the order in which those were met.
    macros: Vec<(Option<Md>, Vec<Md>)>,
}

impl DebugBuilder {
    pub fn new(module: Module) -> DebugBuilder {
        DebugBuilder {
            module,
            unit: None,
            enums: Vec::new(),
            globals: Vec::new(),
            imports: Vec::new(),
            retained: FxHashMap::default(),
            macros: Vec::new(),
        }
    }

    /// Keeps a variable or a label in the subprogram of its scope.
    pub fn retain(&mut self, node: Md) {
        if let Some(subprogram) = node.node(Field::Scope).and_then(Md::subprogram) {
            self.retained.entry(subprogram).or_default().push(node);
        }
    }

    pub fn import(&mut self, entity: Md) {
        if entity.node(Field::Scope).and_then(Md::subprogram).is_some() {
            self.retain(entity)
        } else {
            self.imports.push(entity)
        }
    }

    /// The macros of a macro file, or of the unit.
    pub fn macros_of(&mut self, file: Option<Md>) -> &mut Vec<Md> {
        let index = self.macros.iter().rposition(|each| each.0 == file).unwrap_or_else(|| {
            self.macros.push((file, Vec::new()));
            self.macros.len() - 1
        });
        &mut self.macros[index].1
    }

    /// A tuple that has each of the nodes once.
    fn list(&self, nodes: &[Md]) -> Md {
        let mut seen = FxHashSet::default();
        self.module.context.tuple(nodes.iter().map(|node| node.resolved()).filter(|&node| seen.insert(node)).map(Some))
    }

    pub fn finalize_subprogram(&self, subprogram: Md) {
        if let Some(nodes) = self.retained.get(&subprogram) {
            subprogram.set(Field::RetainedNodes, self.list(nodes));
        }
    }

    pub fn finalize(&mut self) {
        let Some(unit) = self.unit else { return };
        self.retained.keys().for_each(|&subprogram| self.finalize_subprogram(subprogram));
        for (field, nodes) in
            [(Field::Enums, &self.enums), (Field::Globals, &self.globals), (Field::Imports, &self.imports)]
        {
            if !nodes.is_empty() {
                unit.set(field, self.list(nodes));
            }
        }
        for (file, macros) in &self.macros {
            match *file {
                None => unit.set(Field::Macros, self.list(macros)),
                Some(file) if file.kind == NodeKind::MacroFile && file.resolved().storage() == Storage::Temporary => {
                    file.replace_with(file.with(Field::Nodes, self.list(macros).into()));
                }
                Some(_) => {}
            }
        }
    }
}
