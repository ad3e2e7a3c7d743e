//! The shared passes on a target unlike the real ones: it has four banks, registers numbered up to 127, and no flags.

use limpid_ir::{Detail, Function, Scope};
use limpid_machine::passes::{Context, Emitter, FrameLayout};
use limpid_machine::sched::{Cost, CpuModel, Resource};
use limpid_machine::target::Target;
use limpid_machine::text::{GlobalNames, MirFile};
use limpid_machine::{Job, PassTable, Pipeline, TargetPass, TextJob};
use limpid_mc::code::{CodeBuffer, Label, Padding};
use limpid_mc::{
    BankInfo, ClassInfo, InstrDesc, InstrFlags, InstrTable, Opcode, PhysReg, RegBank, RegClass, RegSet, RegisterInfo,
    Role, TypeBanks,
};
use limpid_mir::{Address, MInst, MachineFunction, Operand, Reg, RegData};
use limpid_object::FunctionCode;
use limpid_observe::Observer;
use limpid_target::{Direction, Error, Landing, Mode, Options};

const fn range(first: u8, last: u8) -> RegSet {
    RegSet::range(PhysReg(first), PhysReg(last))
}

/// Only those that the tests meet have names.
const NAMES: [&str; 128] = {
    let mut names = ["other"; 128];
    let named = [(0, "sp"), (1, "fp"), (2, "a"), (64, "v0"), (65, "v1"), (126, "k0"), (127, "k1")];
    let mut at = 0;
    while at < named.len() {
        names[named[at].0] = named[at].1;
        at += 1;
    }
    names
};

static REGISTERS: RegisterInfo = RegisterInfo {
    banks: &[
        BankInfo::new(["x", "X"], range(0, 31), 8, &[PhysReg(2)]),
        BankInfo::new(["f", "F"], range(32, 63), 8, &[PhysReg(32)]),
        BankInfo::new(["v", "V"], range(64, 95), 16, &[PhysReg(64), PhysReg(65)]),
        BankInfo::new(["k", "K"], range(126, 127), 8, &[PhysReg(126), PhysReg(127)]),
    ],
    classes: &[
        ClassInfo { bank: RegBank(2), allowed: range(64, 95) },
        ClassInfo { bank: RegBank(3), allowed: range(126, 127) },
        ClassInfo { bank: RegBank(3), allowed: range(127, 127) },
    ],
    type_banks: TypeBanks { integer: RegBank(0), float: RegBank(1), vector: RegBank(2), mask: RegBank(3) },
    stack_pointer: PhysReg(0),
    frame_pointer: PhysReg(1),
    flags: None,
    names: &NAMES,
    dwarf_number: |register| register.0.into(),
}
.checked();

const VECTOR: RegClass = RegClass(0);
const MASK: RegClass = RegClass(1);
/// As with AVX-512, the first mask register cannot select lanes.
const WRITE_MASK: RegClass = RegClass(2);

const fn row(name: &'static str, operands: &'static [Role], flags: InstrFlags, mem_size: u8) -> InstrDesc {
    InstrDesc { name, operands, flags, mem_size, ..InstrDesc::EMPTY }
}

static ROWS: [InstrDesc; 7] = [
    row("JUMP", &[Role::Target], InstrFlags::BRANCH.union(InstrFlags::BARRIER), 0),
    row("LOAD", &[Role::Def(VECTOR), Role::Mem], InstrFlags::MAY_LOAD, 16),
    row("STORE", &[Role::Use(VECTOR), Role::Mem], InstrFlags::MAY_STORE, 16),
    row("COMPARE", &[Role::Def(MASK), Role::Use(VECTOR)], InstrFlags::empty(), 0),
    row("MASKED_STORE", &[Role::Use(VECTOR), Role::Use(WRITE_MASK), Role::Mem], InstrFlags::MAY_STORE, 16),
    row("CALL", &[], InstrFlags::CALL, 0),
    row("RETURN", &[], InstrFlags::RETURN.union(InstrFlags::BARRIER), 0),
];

static MODELS: [CpuModel; 1] = [CpuModel {
    names: &["only"],
    issue_width: 1,
    window: 0,
    direction: Direction::BottomUp,
    resources: &[Resource { name: "unit", units: 1 }],
    cost: |_| Cost::new(1, 0, 1),
}];

/// It has what it takes to allocate registers, and no encoding.
struct Other;

impl Target for Other {
    fn instructions(&self) -> InstrTable {
        InstrTable(&ROWS)
    }

    fn registers(&self) -> &'static RegisterInfo {
        &REGISTERS
    }

    fn passes(&self) -> &'static [TargetPass] {
        &[]
    }

    fn cpu_models(&self) -> &'static [CpuModel] {
        &MODELS
    }

    fn jump_opcode(&self) -> Opcode {
        Opcode::of_row(0)
    }

    fn invert_branch(&self, _: &mut MachineFunction, _: MInst) -> bool {
        false
    }

    fn load(&self, to: Reg, _: RegData, address: Address) -> (Opcode, [Operand; 2]) {
        (Opcode::of_row(1), [Operand::Def(to), Operand::Mem(address)])
    }

    fn store(&self, from: Reg, _: RegData, address: Address) -> (Opcode, [Operand; 2]) {
        (Opcode::of_row(2), [Operand::Use(from), Operand::Mem(address)])
    }

    fn plain_load_address(&self, _: &MachineFunction, _: MInst) -> Option<Address> {
        None
    }

    fn as_move(&self, _: &MachineFunction, _: MInst) -> Option<(Operand, Operand, u8)> {
        None
    }

    fn lower_frame(&self, _: &mut Context, _: &FrameLayout) -> Result<(), Error> {
        unreachable!()
    }

    fn copy_opcode(&self, _: PhysReg, _: PhysReg, _: Option<i64>) -> Opcode {
        unreachable!()
    }

    fn expand_swap(&self, _: &mut MachineFunction, _: MInst) {
        unreachable!()
    }

    fn encode(&self, _: &mut Emitter, _: MInst) -> Result<(), Error> {
        unreachable!()
    }

    fn encode_jump(&self, _: &mut CodeBuffer, _: Label) {
        unreachable!()
    }

    fn mark_landing(&self, _: &mut CodeBuffer, _: Landing, _: Option<Opcode>) {
        unreachable!()
    }

    fn padding(&self) -> Padding {
        unreachable!()
    }
}

/// The instructions of one block after every pass up to frame lowering, with the checkers on.
fn allocated(body: &str) -> Vec<String> {
    let text = format!("; limpid machine IR, version 1\ndefine void @f() {{\n ret void\n}}\n--- @f\nbb.0:\n{body}");
    let file = MirFile::split(text.as_bytes()).unwrap().unwrap();
    let parsed = limpid_reader::read(file.ir).unwrap();
    let module = &parsed.module;
    let mut function = Function::default();
    parsed.bodies.decoder(module, Detail::ALL).decode(module.definitions().next().unwrap(), &mut function).unwrap();
    let mut options = Options { verify_machine_code: true, ..Options::default() };
    options.passes.stop_after = Some("branch-folder".to_owned());
    let mut output = String::new();
    let text = TextJob {
        selection: PassTable::new(&[]).select(&options.passes, Some(&file)).unwrap(),
        names: &GlobalNames::of(module),
        input: Some(file.functions["@f"]),
        output: Some(&mut output),
    };
    let job = Job { scope: Scope::new(module, &function), options: &options, target: &Other, mode: Mode::Optimizing };
    let machine = &mut MachineFunction::new(InstrTable(&ROWS), &REGISTERS);
    Pipeline::new(&Other)
        .run(job, Some(text), machine, &mut FunctionCode::default(), &mut Observer::default())
        .unwrap();
    let insts = output.lines().filter_map(|line| line.strip_prefix("  "));
    insts.map(|inst| inst.split(" :: ").next().unwrap().to_owned()).collect()
}

#[test]
fn a_call_destroys_high_registers() {
    let body = |clobbered| format!("%0:v128 = LOAD [$a]\nCALL clobbers {{{clobbered}}}\nSTORE %0, [$a]\nRETURN");
    assert_eq!(allocated(&body("$v0")), ["$v1 = LOAD [$a]", "CALL clobbers {$v0}", "STORE $v1, [$a]", "RETURN"]);
    let spilled = allocated(&body("$v0..$v1"));
    assert_eq!(spilled[1..4], ["STORE $v0, [%stack.0]", "CALL clobbers {$v0..$v1}", "$v0 = LOAD [%stack.0]"]);
}

#[test]
fn the_last_register_is_allocated_for_the_operand_that_needs_it() {
    let body = "%0:v128 = LOAD [$a]\n%1:k64 = COMPARE %0\nMASKED_STORE %0, %1, [$a]\nRETURN";
    assert_eq!(allocated(body), ["$v0 = LOAD [$a]", "$k1 = COMPARE $v0", "MASKED_STORE $v0, $k1, [$a]", "RETURN"]);
    let body = "%0:k64 = COPY $k0\nMASKED_STORE $v0, %0, [$a]\nRETURN";
    assert_eq!(allocated(body), ["$k1 = COPY $k0, 8", "MASKED_STORE $v0, $k1, [$a]", "RETURN"]);
}
