//! The processors that the scheduler knows. The figures follow the makers' optimization guides, rounded to our classes.

use limpid_machine::sched::{Cost, CpuModel, Resource};
use limpid_mc::SchedClass::{self, *};
use limpid_target::Direction;

const ALU: u8 = 0;
const MULTIPLIER: u8 = 1;
const DIVIDER: u8 = 2;
const LOAD: u8 = 3;
const STORE: u8 = 4;
const FLOAT: u8 = 5;
const VECTOR: u8 = 6;
const SHUFFLE: u8 = 7;

const NAMES: [&str; 8] = ["ALU", "Multiplier", "Divider", "Load", "Store", "Float", "Vector", "Shuffle"];

pub static MODELS: [CpuModel; 4] = [
    CpuModel {
        names: &["generic"],
        issue_width: 4,
        window: 64,
        direction: Direction::BottomUp,
        resources: &Resource::all(NAMES, [3, 1, 1, 2, 1, 2, 3, 1]),
        cost: generic,
    },
    CpuModel {
        names: &["znver3", "znver4", "znver5"],
        issue_width: 6,
        window: 96,
        direction: Direction::BottomUp,
        resources: &Resource::all(NAMES, [4, 1, 1, 3, 2, 4, 4, 2]),
        cost: zen3,
    },
    CpuModel {
        names: &["skylake", "skylake-avx512", "cascadelake", "haswell", "broadwell"],
        issue_width: 4,
        window: 97,
        direction: Direction::BottomUp,
        resources: &Resource::all(NAMES, [4, 1, 1, 2, 1, 2, 3, 1]),
        cost: skylake,
    },
    CpuModel {
        names: &["bonnell", "atom"],
        issue_width: 2,
        window: 0,
        direction: Direction::BottomUp,
        resources: &Resource::all(NAMES, [2, 1, 1, 1, 1, 1, 2, 1]),
        cost: bonnell,
    },
];

fn generic(class: SchedClass) -> Cost {
    let (latency, resource, cycles) = match class {
        None => (0, ALU, 0),
        Move | Alu | Address | Shift | Select | Branch | Call => (1, ALU, 1),
        BitCount | Mul => (3, MULTIPLIER, 1),
        Div32 => (20, DIVIDER, 8),
        Div64 => (30, DIVIDER, 16),
        Load => (5, LOAD, 1),
        Store => (1, STORE, 1),
        FpAdd | FpCompare => (3, FLOAT, 1),
        FpMul | FpFma | FpConvert | VecMul => (4, FLOAT, 1),
        FpDiv => (14, DIVIDER, 5),
        FpSqrt => (18, DIVIDER, 7),
        VecMove | VecLogic | VecAlu | VecShift => (1, VECTOR, 1),
        VecShuffle => (1, SHUFFLE, 1),
        VecPermute | Transfer => (3, SHUFFLE, 1),
        Complex => (20, ALU, 8),
    };
    Cost::new(latency, resource, cycles)
}

fn zen3(class: SchedClass) -> Cost {
    match class {
        BitCount => Cost::new(1, ALU, 1),
        Div32 => Cost::new(12, DIVIDER, 6),
        Div64 => Cost::new(18, DIVIDER, 10),
        Load => Cost::new(4, LOAD, 1),
        FpMul | VecMul => Cost::new(3, FLOAT, 1),
        FpDiv => Cost::new(13, DIVIDER, 5),
        FpSqrt => Cost::new(20, DIVIDER, 9),
        _ => generic(class),
    }
}

fn skylake(class: SchedClass) -> Cost {
    match class {
        Div32 => Cost::new(26, DIVIDER, 6),
        Div64 => Cost::new(42, DIVIDER, 24),
        FpAdd => Cost::new(4, FLOAT, 1),
        FpConvert | VecMul => Cost::new(5, FLOAT, 1),
        FpDiv => Cost::new(14, DIVIDER, 4),
        _ => generic(class),
    }
}

fn bonnell(class: SchedClass) -> Cost {
    match class {
        Mul => Cost::new(5, MULTIPLIER, 2),
        BitCount => Cost::new(16, MULTIPLIER, 8),
        Div32 | Div64 => Cost::new(60, DIVIDER, 60),
        Load => Cost::new(3, LOAD, 1),
        FpAdd | FpMul | FpCompare | FpConvert | VecMul => Cost::new(5, FLOAT, 1),
        FpDiv | FpSqrt => Cost::new(60, DIVIDER, 60),
        _ => generic(class),
    }
}
