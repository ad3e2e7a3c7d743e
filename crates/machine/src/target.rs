//! What the machine IR passes ask of a target.

use cranelift_entity::packed_option::PackedOption;
use limpid_mc::code::{CodeBuffer, Label, Padding};
use limpid_mc::{InstrTable, Opcode, PhysReg, RegSet, Registers};
use limpid_mir::{Address, MInst, MachineFunction, Operand, Reg, RegData};
use limpid_target::{Error, Landing};

use crate::passes::{Context, Emitter, FrameLayout};
use crate::sched::CpuModel;

/// An instruction that picks one of two virtual registers by the flags.
#[derive(Clone, Copy, Debug)]
pub struct ConditionalMove {
    pub result: Reg,
    pub if_true: Reg,
    pub if_false: Reg,
    /// Moves on a condition and on its opposite name the same one, with their inputs exchanged.
    pub condition: Operand,
    /// The branch whose operands are a block and `condition`.
    pub branch: Opcode,
}

/// A target, with the features of the function that is being compiled.
pub trait Target {
    fn instructions(&self) -> InstrTable;

    fn registers(&self) -> &'static Registers;

    /// The processors that the scheduler knows. The first serves for any other.
    fn cpu_models(&self) -> &'static [CpuModel];

    /// Whether a loop without calls can spare registers even for constants that one instruction makes.
    fn hoists_all_constants(&self) -> bool {
        false
    }

    /// Of the registers that a call clobbers, those of which it leaves as much as `function` has to preserve.
    fn kept_in_part(&self, _function: &MachineFunction, _clobbered: RegSet) -> RegSet {
        RegSet::EMPTY
    }

    /// The unconditional jump, whose one operand is a block.
    fn jump_opcode(&self) -> Opcode;

    /// Reverses the condition of a conditional branch, if it can.
    fn invert_branch(&self, function: &mut MachineFunction, branch: MInst) -> bool;

    /// Whether [`Target::as_conditional_move`] ever finds one.
    fn converts_moves_to_branches(&self) -> bool {
        false
    }

    /// `inst`, if a branch may stand in for it. Nothing may count on the bytes of its result beyond its inputs'.
    fn as_conditional_move(&self, _function: &MachineFunction, _inst: MInst) -> Option<ConditionalMove> {
        None
    }

    /// The instruction that loads a register from a spill slot. It leaves the flags alone.
    fn load(&self, to: Reg, data: RegData, address: Address) -> (Opcode, [Operand; 2]);

    /// The instruction that stores a register to a spill slot. It leaves the flags alone.
    fn store(&self, from: Reg, data: RegData, address: Address) -> (Opcode, [Operand; 2]);

    /// The address that `inst` reads, if it only loads the bytes there into the low bytes of its result.
    fn plain_load_address(&self, function: &MachineFunction, inst: MInst) -> Option<Address>;

    /// The destination, the source and the bytes of a plain move, load or store, after `COPY`s are expanded.
    fn as_move(&self, function: &MachineFunction, inst: MInst) -> Option<(Operand, Operand, u8)>;

    fn dwarf_number(&self, register: PhysReg) -> u16;

    /// Whether [`Target::commute`] can exchange the first two register inputs.
    fn is_commutable(&self, function: &MachineFunction, inst: MInst) -> bool;

    fn commute(&self, function: &mut MachineFunction, inst: MInst);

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
    fn absorb_copy(&self, _function: &mut MachineFunction, _copy: MInst, _size: i64) -> bool {
        false
    }

    /// The last improvements to single instructions, once `COPY`s are expanded.
    fn polish(&self, _cx: &mut Context) {}

    /// Replaces the pseudo-instructions that need virtual registers or new blocks, just after selection.
    fn expand_selected(&self, cx: &mut Context) -> Result<(), Error>;

    /// Inserts prologues and epilogues, replaces frame objects by addresses, and fills in the frame's `Unwind`.
    fn lower_frame(&self, cx: &mut Context, layout: &FrameLayout) -> Result<(), Error>;

    /// Replaces `COPY` and the other pseudo-instructions that [`Target::encode`] does not take.
    fn expand_allocated(&self, cx: &mut Context);

    /// Appends an instruction's bytes.
    fn encode(&self, emitter: &mut Emitter, inst: MInst) -> Result<(), Error>;

    /// Appends a jump to a label.
    fn encode_jump(&self, buffer: &mut CodeBuffer, to: Label);

    /// Appends what an indirect branch must land on, where `Options::marks_landings`. `next` comes after it.
    fn mark_landing(&self, buffer: &mut CodeBuffer, landing: Landing, next: Option<Opcode>);

    /// What fills the gap before an aligned block.
    fn padding(&self) -> Padding;
}
