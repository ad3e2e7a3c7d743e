//! Copies a module within its context, finished or not. Distinct metadata is copied too.

use rustc_hash::FxHashMap;

use super::metadata::{self, Graph, Original, RecordFields};
use super::{Context, Kind, Md, Module, Record, Value};

struct Cloning {
    context: Context,
    values: FxHashMap<Value, Value>,
    nodes: FxHashMap<Md, Md>,
}

impl Module {
    pub fn duplicate(self) -> Module {
        let copy = Module::new(self.context, &self.identifier.borrow());
        copy.source_filename.replace(self.source_filename.borrow().clone());
        copy.triple.replace(self.triple.borrow().clone());
        copy.layout.replace(self.layout.borrow().clone());
        copy.asm.replace(self.asm.borrow().clone());
        let mut cloning = Cloning { context: self.context, values: FxHashMap::default(), nodes: FxHashMap::default() };
        self.globals().for_each(|global| cloning.declare(global, copy));
        for global in self.globals() {
            let blocks = global.children.iter().flat_map(|block| block.children.iter().chain([block]));
            [global].into_iter().chain(blocks).for_each(|value| cloning.connect(value));
        }
        for named in self.named_metadata.borrow().iter() {
            copy.named(&named.name.borrow())
                .set_nodes(named.nodes().into_iter().map(|it| cloning.metadata(it)).collect());
        }
        copy
    }
}

impl Cloning {
    /// Copies a global and all that it holds. The copies still use the originals.
    fn declare(&mut self, global: Value, module: Module) {
        let copy = module.add_global(
            global.kind(),
            global.source_type(),
            global.ty().address_space().unwrap_or(0),
            &global.name(),
        );
        let mut properties = global.global().clone();
        properties.comdat = properties.comdat.map(|comdat| module.copy_comdat(comdat));
        *copy.global_mut() = properties;
        copy.op.set(global.op());
        copy.set_attributes(global.attributes.get());
        copy.init_operands(global.operands());
        self.values.insert(global, copy);
        let args = copy.args().to_vec();
        for (&arg, new) in global.args().iter().zip(args) {
            new.set_name(&arg.name());
            self.values.insert(arg, new);
        }
        for block in global.children.iter() {
            let new_block = self.context.block(&block.name());
            new_block.insert_block(copy, None);
            self.values.insert(block, new_block);
            for inst in block.children.iter() {
                let new = inst.duplicate();
                new.insert_instruction(new_block, None, false);
                new.set_name(&inst.name());
                self.values.insert(inst, new);
            }
        }
    }

    /// Makes the copy of a global, block or instruction refer to copies.
    fn connect(&mut self, original: Value) {
        let copy = self.values[&original];
        for (index, operand) in original.operands().enumerate() {
            copy.set_operand(index, operand.map(|operand| self.value(operand)));
            original.key(index).inspect(|&key| copy.set_key(index, self.value(key)));
        }
        copy.set_location(original.location().map(|location| self.metadata(location)));
        copy.remove_attachments(|_| true);
        original.attachments().into_iter().for_each(|(kind, node)| copy.add_attachment(kind, self.metadata(node)));
        for old in original.records().into_iter().map(Record::fields) {
            let [values, variable, expression, location] =
                [old.values, old.variable, old.expression, old.location].map(|node| Some(self.metadata(node?)));
            Record::insert(RecordFields { kind: old.kind, values, variable, expression, location, holder: copy });
        }
    }

    fn value(&mut self, value: Value) -> Value {
        if let Some(&known) = self.values.get(&value) {
            return known;
        }
        let copy = match value.kind() {
            Kind::Metadata => self.metadata(value.as_metadata()).as_value(),
            _ if !value.is_constant() || value.is_global() || value.operand_count() == 0 => return value,
            _ => value.with_parts(&value.parts().into_iter().map(|part| self.value(part)).collect::<Vec<_>>()),
        };
        self.values.insert(value, copy);
        copy
    }

    fn metadata(&mut self, node: Md) -> Md {
        metadata::copy(self, self.context, node)
    }
}

impl Graph for Cloning {
    type Id = Md;

    fn read(&mut self, node: Md) -> Original<Md> {
        match node.value() {
            Some(value) => Original::Leaf(self.value(value).as_metadata()),
            None if node.operand_count() == 0 && !node.is_node() => Original::Leaf(node),
            None => Original::Node(node.kind, node.storage(), node.operands().collect()),
        }
    }

    fn copies(&mut self) -> &mut FxHashMap<Md, Md> {
        &mut self.nodes
    }
}
