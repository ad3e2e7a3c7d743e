//! What the machine IR passes ask of a target.

use std::any::Any;

use cranelift_entity::packed_option::PackedOption;
use limpid_ir::AttrSet;
use limpid_mc::code::{CodeBuffer, Label, Padding};
use limpid_mc::{InstrTable, Opcode, PhysReg, RegisterInfo};
use limpid_mir::{Address, MInst, MachineFunction, Operand, Reg, RegData};
use limpid_target::{Error, Landing};

use crate::TargetPass;
use crate::passes::{Context, Emitter, FrameLayout};
use crate::sched::CpuModel;

/// A target, with the features of the function that is being compiled.
pub trait Target: Any {
    fn instructions(&self) -> InstrTable;

    fn registers(&self) -> &'static RegisterInfo;

    /// Its own passes, which are the same whatever the features.
    fn passes(&self) -> &'static [TargetPass];

    /// The processors that the scheduler knows. The first serves for any other.
    fn cpu_models(&self) -> &'static [CpuModel];

    /// Whether a loop without calls can spare registers even for constants that one instruction makes.
    fn hoists_all_constants(&self) -> bool {
        false
    }

    /// The unconditional jump, whose one operand is a block.
    fn jump_opcode(&self) -> Opcode;

    /// Reverses the condition of a conditional branch, if it can.
    fn invert_branch(&self, function: &mut MachineFunction, branch: MInst) -> bool;

    /// The instruction that loads a register from a spill slot. It leaves the flags alone.
    fn load(&self, to: Reg, data: RegData, address: Address) -> (Opcode, [Operand; 2]);

    /// The instruction that stores a register to a spill slot. It leaves the flags alone.
    fn store(&self, from: Reg, data: RegData, address: Address) -> (Opcode, [Operand; 2]);

    /// The address that `inst` reads, if it only loads the bytes there into the low bytes of its result.
    fn plain_load_address(&self, function: &MachineFunction, inst: MInst) -> Option<Address>;

    /// The destination, the source and the bytes of a plain move, load or store, after `COPY`s are expanded.
    fn as_move(&self, function: &MachineFunction, inst: MInst) -> Option<(Operand, Operand, u8)>;

    /// Whether [`Target::commute`] can exchange the first two register inputs. Only tied and folded ones gain from it.
    fn is_commutable(&self, _function: &MachineFunction, _inst: MInst) -> bool {
        false
    }

    fn commute(&self, _function: &mut MachineFunction, _inst: MInst) {
        unreachable!("nothing is commutable")
    }

    /// The input that the result of `inst` equals in all its bytes, as when it extends what is already extended.
    /// `definitions` has those of the virtual registers seen so far, `PHI`s and `COPY`s aside.
    fn copied_input(
        &self,
        _function: &MachineFunction,
        _inst: MInst,
        _definitions: &[PackedOption<MInst>],
    ) -> Option<Reg> {
        None
    }

    /// If `inst` only tests one register of `size` bytes, the opcode that does so on an address and the integer 0.
    fn test_in_memory(&self, _function: &MachineFunction, _inst: MInst, _size: u8) -> Option<Opcode> {
        None
    }

    /// Has the instruction before `copy`, which computes its dying source in place, write its destination instead.
    fn absorb_copy(&self, _function: &mut MachineFunction, _copy: MInst) -> bool {
        false
    }

    /// The target's part of `finalize-isel`.
    fn finalize_lowering(&self, _cx: &mut Context) {}

    /// Runs [`crate::passes::TargetFrame::lower`] for the target's kind of frame.
    fn lower_frame(&self, cx: &mut Context, layout: &FrameLayout) -> Result<(), Error>;

    /// The move of at least `size` bytes, or of the bank's base size. Its operands are `to` and `from`.
    fn copy_opcode(&self, to: PhysReg, from: PhysReg, size: Option<i64>) -> Opcode;

    /// Replaces a `SWAP` by instructions that leave the flags alone.
    fn expand_swap(&self, function: &mut MachineFunction, swap: MInst);

    /// Appends an instruction's bytes.
    fn encode(&self, emitter: &mut Emitter, inst: MInst) -> Result<(), Error>;

    /// Appends a jump to a label.
    fn encode_jump(&self, buffer: &mut CodeBuffer, to: Label);

    /// Whether the entry of a function with these attributes is a [`Landing`], where those are marked.
    fn marks_entry(&self, _attrs: &AttrSet) -> bool {
        true
    }

    /// Appends what an indirect branch must land on, where `Options::marks_landings`. `next` comes after it.
    fn mark_landing(&self, buffer: &mut CodeBuffer, landing: Landing, next: Option<Opcode>);

    /// What fills the gap before an aligned block.
    fn padding(&self) -> Padding;
}
