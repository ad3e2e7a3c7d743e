//! The processors that the scheduler knows. The figures follow Arm's optimization guides, rounded to our classes.

use limpid_machine::sched::{Cost, CpuModel, Resource};
use limpid_mc::SchedClass::{self, *};
use limpid_target::Direction;

const ALU: u8 = 0;
const MULTIPLIER: u8 = 1;
const DIVIDER: u8 = 2;
const LOAD: u8 = 3;
const STORE: u8 = 4;
const VECTOR: u8 = 5;
const FLOAT_DIVIDER: u8 = 6;
const BRANCH: u8 = 7;

const NAMES: [&str; 8] = ["ALU", "Multiplier", "Divider", "Load", "Store", "Vector", "FloatDivider", "Branch"];

pub static MODELS: [CpuModel; 3] = [
    CpuModel {
        names: &["generic"],
        issue_width: 3,
        window: 32,
        direction: Direction::Bidirectional,
        resources: &Resource::all(NAMES, [2, 1, 1, 2, 1, 2, 1, 1]),
        cost: neoverse_n1,
    },
    CpuModel {
        names: &["cortex-a55", "cortex-a53", "cortex-a35", "cortex-a510", "cortex-a520"],
        issue_width: 2,
        window: 0,
        direction: Direction::Bidirectional,
        resources: &Resource::all(NAMES, [2, 1, 1, 1, 1, 2, 1, 1]),
        cost: cortex_a55,
    },
    CpuModel {
        names: &["neoverse-n1", "cortex-a76", "cortex-a77", "cortex-a78", "neoverse-n2", "neoverse-v1", "neoverse-v2"],
        issue_width: 4,
        window: 64,
        direction: Direction::Bidirectional,
        resources: &Resource::all(NAMES, [3, 1, 1, 2, 2, 2, 1, 1]),
        cost: neoverse_n1,
    },
];

fn neoverse_n1(class: SchedClass) -> Cost {
    let (latency, resource, cycles) = match class {
        None => (0, ALU, 0),
        Move | Alu | Address | Shift | Select | BitCount => (1, ALU, 1),
        Branch | Call => (1, BRANCH, 1),
        Mul => (3, MULTIPLIER, 1),
        Div32 => (9, DIVIDER, 9),
        Div64 => (14, DIVIDER, 14),
        Load => (4, LOAD, 1),
        Store => (1, STORE, 1),
        FpAdd | FpCompare | VecMove | VecLogic | VecAlu | VecShift | VecShuffle => (2, VECTOR, 1),
        FpMul | FpConvert | Transfer => (3, VECTOR, 1),
        FpFma | VecMul | VecPermute => (4, VECTOR, 1),
        FpDiv | FpSqrt => (12, FLOAT_DIVIDER, 7),
        Complex => (16, ALU, 8),
    };
    Cost::new(latency, resource, cycles)
}

fn cortex_a55(class: SchedClass) -> Cost {
    let (latency, resource, cycles) = match class {
        Shift => (2, ALU, 1),
        Mul => (4, MULTIPLIER, 1),
        Div32 | Div64 => (8, DIVIDER, 8),
        Load => (3, LOAD, 1),
        FpCompare | Transfer => (3, VECTOR, 1),
        FpAdd | FpMul | FpFma | FpConvert | VecMul => (4, VECTOR, 1),
        FpDiv | FpSqrt => (22, FLOAT_DIVIDER, 19),
        _ => return neoverse_n1(class),
    };
    Cost::new(latency, resource, cycles)
}
