use limpid_mc::{PhysReg, RegSet};
use limpid_mir::FrameObject;

use super::outline::{Block, Kind};
use super::*;

const A: Location = Location::Register(PhysReg(0));
const B: Location = Location::Register(PhysReg(1));

fn slot() -> Location {
    Location::Slot(FrameObject::from_u32(0))
}

fn step(inst: u32, kind: Kind, reads: &[Location], writes: &[Location]) -> Step {
    Step {
        inst: MInst::from_u32(inst),
        opcode: Opcode::of_row(0),
        kind,
        is_commutable: false,
        reads: reads.into(),
        writes: writes.into(),
        implicit_writes: RegSet::EMPTY,
        clobbers: RegSet::EMPTY,
    }
}

fn compute(inst: u32, reads: &[Location], writes: &[Location]) -> Step {
    step(inst, Kind::Compute, reads, writes)
}

fn copy(inst: u32, width: u8, from: Location, to: Location) -> Step {
    step(inst, Kind::Move(width), &[from], &[to])
}

fn outline<const N: usize>(blocks: [(Vec<Step>, &[u32]); N]) -> Outline {
    let blocks = blocks.into_iter().map(|(steps, successors)| Block { steps, successors: successors.into() }).collect();
    Outline { blocks, registers: RegSet::range(PhysReg(0), PhysReg(1)), flags: RegSet::EMPTY }
}

fn compare_blocks(before: Vec<Step>, after: Vec<Step>) -> Result<(), Fault> {
    compare(&outline([(before, &[])]), &outline([(after, &[])]), &Classes::new(8, &[]))
}

fn fault(inst: u32, location: Location, width: Option<u8>) -> Result<(), Fault> {
    Err(Fault { inst: MInst::from_u32(inst), location, width })
}

#[test]
fn a_reload_may_become_a_copy_but_an_extension_may_not() {
    let with = |middle| vec![copy(0, 1, A, slot()), middle, compute(2, &[B], &[])];
    assert_eq!(compare_blocks(with(copy(1, 1, slot(), B)), with(copy(1, 1, A, B))), Ok(()));
    assert_eq!(compare_blocks(with(compute(1, &[slot()], &[B])), with(copy(1, 1, A, B))), fault(2, B, None));
}

#[test]
fn a_copy_may_widen_but_not_narrow() {
    let with = |width| vec![copy(0, width, A, B), compute(1, &[B], &[])];
    assert_eq!(compare_blocks(with(4), with(8)), Ok(()));
    assert_eq!(compare_blocks(with(8), with(4)), fault(1, B, Some(4)));
}

#[test]
fn operands_keep_their_order() {
    assert_eq!(compare_blocks(vec![compute(0, &[A, B], &[])], vec![compute(0, &[B, A], &[])]), fault(0, A, None));
}

#[test]
fn the_last_rounds_value_is_not_this_rounds() {
    let reading = |location| {
        let body = vec![copy(0, 8, A, B), compute(1, &[], &[A]), compute(2, &[location], &[])];
        outline([(Vec::new(), &[1]), (body, &[1])])
    };
    assert_eq!(compare(&reading(B), &reading(A), &Classes::new(8, &[])), fault(2, B, None));
}

#[test]
fn a_shared_tail_must_be_declared() {
    let with = |left: Vec<Step>| {
        let right = vec![compute(1, &[B], &[A])];
        let left_goes_to: &[u32] = if left.is_empty() { &[2] } else { &[3] };
        outline([(Vec::new(), &[1, 2]), (left, left_goes_to), (right, &[3]), (vec![compute(2, &[A], &[])], &[])])
    };
    let before = with(vec![compute(0, &[B], &[A])]);
    let after = with(Vec::new());
    let shared = Substitution::Shared { kept: MInst::from_u32(1), removed: MInst::from_u32(0) };
    assert_eq!(compare(&before, &after, &Classes::new(8, &[shared])), Ok(()));
    assert_eq!(compare(&before, &after, &Classes::new(8, &[])), fault(2, A, None));
}
