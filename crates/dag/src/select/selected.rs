//! The outcome of selection as a graph of machine nodes, for dumps. Nothing else reads it.

use limpid_mc::InstrFlags;
use limpid_mir::{Base, MachineFunction, Operand, Reg, Symbol, SymbolKind};
use rustc_hash::FxHashMap;

use super::{Emitted, Selector};
use crate::graph::{Dag, Op, Val, Vals, Vt};

struct Builder<'a> {
    dag: Dag,
    function: &'a MachineFunction,
    /// The types that the source graph gave to registers.
    types: FxHashMap<Reg, Vt>,
    /// What each register holds, the flags among them.
    values: FxHashMap<Reg, Val>,
    /// The chains that the next effect comes after.
    pending: Vec<Val>,
}

impl Selector {
    /// The instructions of the last run over `source`, which kept a log, and for each node the rule that made it.
    pub fn selected(&self, source: &Dag, function: &MachineFunction) -> (Dag, Vec<Option<&'static str>>) {
        let results = self.order.iter().flat_map(|&node| source.results(node));
        let typed = results.filter_map(|value| Some((self.register_of(value)?, source.vt(value))));
        let types = typed.rev().collect();
        let mut builder =
            Builder { dag: Dag::default(), function, types, values: FxHashMap::default(), pending: Vec::new() };
        let mut rules = Vec::new();
        for emitted in &self.log {
            builder.dag.origin = source[emitted.node].origin;
            builder.dag.order = source[emitted.node].order;
            // A call leaves its results in physical registers, which have no types of their own.
            let is_call = source.op(emitted.node) == Op::CALL;
            let outputs = if is_call { &source.site(emitted.node).outputs[..] } else { &[] };
            let outputs = outputs.iter().map(|&register| Reg::from(register));
            let types = source.results(emitted.node).into_iter().map(|value| source.vt(value));
            builder.types.extend(outputs.clone().zip(types));
            let node = builder.add(emitted);
            outputs.for_each(|register| _ = builder.types.remove(&register));
            rules.resize(node.node().index(), None);
            rules.push(emitted.rule);
        }
        builder.close_chain();
        rules.resize(builder.dag.node_count(), None);
        (builder.dag, rules)
    }
}

impl Builder<'_> {
    fn type_of(&self, register: Reg) -> Vt {
        self.types.get(&register).copied().unwrap_or_else(|| {
            match register.is_virtual().then(|| self.function[register]) {
                Some(data) if data.bank == self.function.registers().type_banks.integer => {
                    Vt::int(u32::from(data.size) * 8)
                }
                Some(data) if data.size >= 16 => Vt::I64.vector(u32::from(data.size) / 8),
                Some(data) if data.size == 4 => Vt::F32,
                Some(_) => Vt::F64,
                None => Vt::I64,
            }
        })
    }

    fn read(&mut self, register: Reg) -> Val {
        match self.values.get(&register) {
            Some(&value) => value,
            None if register.is_virtual() => {
                self.dag.leaf(Op::COPY_FROM_REG, self.type_of(register), 0, register.index() as u32)
            }
            None => self.dag.leaf(Op::STACK_POINTER, Vt::PTR, 0, 0),
        }
    }

    fn symbol(&mut self, symbol: Symbol) -> Val {
        match symbol.kind() {
            SymbolKind::Global(global) => self.dag.global_address(global.as_u32(), 0),
            SymbolKind::External(index) => self.dag.external_symbol(self.function.externals[index as usize].clone()),
            SymbolKind::Constant(index) => {
                let pool = &self.function.constants;
                self.dag.constant_pool(pool.bytes(index), 1 << pool.align_log2(index))
            }
            SymbolKind::BlockAddress(index) => {
                let (global, block) = self.function.block_addresses[index as usize];
                self.dag.leaf(Op::BLOCK_ADDRESS, Vt::PTR, block.as_u32().into(), global.as_u32())
            }
            SymbolKind::JumpTable(index) => self.dag.target_constant(Vt::I32, index.into()),
        }
    }

    fn push_operand(&mut self, operand: Operand, operands: &mut Vals) {
        match operand {
            Operand::Use(register) | Operand::Tied(register, _) => operands.push(self.read(register)),
            Operand::Imm(value) => operands.push(self.dag.target_constant(Vt::I64, value as u64)),
            Operand::Symbol(symbol, _) => operands.push(self.symbol(symbol)),
            Operand::Frame(object) => operands.push(self.dag.frame_index(object.as_u32())),
            Operand::Block(block) => operands.push(self.dag.target_constant(Vt::I32, block.as_u32().into())),
            Operand::Mem(address) => {
                match address.base {
                    Base::Reg(register) => operands.push(self.read(register)),
                    Base::Frame(object) => operands.push(self.dag.frame_index(object.as_u32())),
                    Base::None | Base::Pc => {}
                }
                if let Some(index) = address.index {
                    operands.extend([self.dag.target_constant(Vt::I8, address.scale.into()), self.read(index)]);
                }
                operands.extend(address.symbol.map(|symbol| self.symbol(symbol)));
                operands.push(self.dag.target_constant(Vt::I32, u64::from(address.disp as u32)));
            }
            _ => {}
        }
    }

    fn close_chain(&mut self) {
        if !self.pending.is_empty() {
            self.dag.root = self.dag.token_factor(&std::mem::take(&mut self.pending));
        }
    }

    fn add(&mut self, emitted: &Emitted) -> Val {
        let function = self.function;
        let data = function[emitted.inst];
        let desc = function.desc(emitted.inst);
        let flags = function.registers().flags_set();
        let mut operands = Vals::new();
        let mut written = Vec::new();
        // Every node is on the chain, because only other blocks may read its result.
        if data.has_effects() {
            self.close_chain();
        }
        operands.push(self.dag.root);
        for &operand in function.operands(emitted.inst) {
            written.extend(operand.def());
            self.push_operand(operand, &mut operands);
        }
        operands.extend(desc.implicit_uses.iter().filter_map(|register| self.values.get(&register.into()).copied()));
        written.extend((desc.implicit_defs - flags).iter().map(Reg::from));
        let mut types: Vec<Vt> = written.iter().map(|&register| self.type_of(register)).collect();
        if data.is(InstrFlags::WRITES_FLAGS) && !data.is(InstrFlags::CALL) {
            written.extend(flags.iter().map(Reg::from));
            types.push(Vt::FLAGS);
        }
        types.truncate(Val::MAX_RESULTS - 1);
        types.push(Vt::CHAIN);
        let node = self.dag.push_node(Op::machine(data.opcode.0), &types, &operands, 0, 0);
        self.values.extend(written.into_iter().zip(self.dag.results(node)));
        let chain = self.dag.chain_of(node);
        if data.has_effects() {
            self.dag.root = chain
        } else {
            self.pending.push(chain)
        }
        node.value()
    }
}
