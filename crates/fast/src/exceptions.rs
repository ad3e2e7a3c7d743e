//! `invoke`, landing pads and `resume`.

use limpid_ir::{Block, Inst, InstData, Opcode, Value};
use limpid_lowering::libcalls::Libcall;
use limpid_mc::code::{CodeBuffer, Label};
use limpid_object::PadId;
use limpid_target::Error;

use crate::calls::CallLowering;
use crate::class::{Class, Kind};
use crate::edges::Edges;
use crate::operands::Callee;
use crate::selector::Selector;
use crate::target::FastTarget;
use crate::values::Source;
use crate::{bytes, edges, protector};

#[derive(Default)]
pub struct LandingPads {
    labels: Vec<(PadId, Label)>,
    /// By block, once the function has an `invoke`: the pad that all edges to it share, as they feed no phi.
    shared: Vec<Option<PadId>>,
}

impl LandingPads {
    pub fn clear(&mut self) {
        self.labels.clear();
        self.shared.clear();
    }

    pub fn invoke<'a, T: FastTarget>(
        &mut self,
        s: &mut Selector<'a, T>,
        edges: &mut Edges,
        calls: &mut CallLowering,
        inst: Inst,
        data: &'a InstData,
        operands: &[Value],
    ) {
        let &[ref operands @ .., normal, unwind] = operands else { unreachable!("an invoke has two successors") };
        protector::check_before(s, inst);
        let pad = Some(self.pad_for(s, edges, unwind.to_block()));
        if !calls.try_plain_call(s, inst, data, operands, pad) {
            let call = s.scope.call(inst);
            if call.intrinsic().is_some() || call.inline_asm().is_some() {
                return s.hand_over("invoke-of-intrinsic-or-asm");
            }
            calls.call_function(s, call, data, pad);
        }
        if !edges.has_stubs() {
            return edges.take_edge(s, normal.to_block());
        }
        let label = edges.edge_label(s, normal.to_block());
        T::jump(s, label);
        edges.emit_stubs(s, true);
    }

    /// The pad at which exceptions of the current `invoke` land: the block, or the stub of its edge.
    fn pad_for<T: FastTarget>(&mut self, s: &mut Selector<T>, edges: &mut Edges, block: Block) -> PadId {
        if self.shared.is_empty() {
            self.shared.resize(s.scope.function.block_count(), None);
        }
        if let Some(pad) = self.shared[block.0 as usize] {
            return pad;
        }
        let function = s.scope.function;
        let first = function.block_insts(block).find(|&inst| function[inst].opcode != Opcode::PHI);
        let Some(landing_pad) = first.filter(|&inst| function[inst].opcode == Opcode::LandingPad) else {
            s.fail(Error::unsupported("unwinding to anything but a landingpad, as Windows exceptions do"));
            return 0;
        };
        let pad = s.code.code.exceptions.add_landing_pad(s.scope, landing_pad, 0);
        let label = edges.edge_label(s, block);
        self.labels.push((pad, label));
        if !edges::has_phis(s, block) {
            self.shared[block.0 as usize] = Some(pad);
        }
        pad
    }

    /// Turns the pads' labels into the offsets that the exception table holds.
    pub fn finish(&self, code: &mut CodeBuffer) {
        for &(pad, label) in &self.labels {
            code.code.exceptions.pads[pad as usize].offset = code.label_offset(label).unwrap_or_default();
        }
    }
}

pub fn landing_pad<T: FastTarget>(s: &mut Selector<T>, inst: Inst, data: &InstData) {
    T::mark_landing(s);
    let types = s.scope.types();
    if s.class(data.ty).kind != Kind::Memory {
        return s.define(inst, T::REGISTERS.exception[0], false);
    }
    let home = T::frame_address(s.define_memory(inst));
    for (leaf, register) in types.leaves(data.ty).zip(T::REGISTERS.exception) {
        bytes::store_register(s, home.plus(leaf.offset as u32), types.store_size(leaf.ty).min(8) as u32, register);
    }
}

pub fn resume<T: FastTarget>(s: &mut Selector<T>, exception: Value) {
    let source = match s.class_of(exception).kind {
        Kind::Memory => Source::Frame(bytes::take_memory(s, exception)),
        _ => s.take(exception),
    };
    s.load_source(T::REGISTERS.first_argument, source, Class::WORD);
    s.state.frame.has_calls = true;
    T::call(s, Callee::Library(Libcall::UnwindResume), None, false);
}
