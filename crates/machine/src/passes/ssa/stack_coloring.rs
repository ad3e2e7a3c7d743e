//! Lets `alloca`s share their bytes where their lifetime markers show that they are never alive together, and removes
//! the markers. From here on, two frame objects are the same memory if `Frame::resolve` says so.

use std::ops::Range;

use limpid_mc::Opcode;
use limpid_mir::{FrameObject, MBlock, ObjectKind, Operand};
use limpid_observe::Counter;
use limpid_target::Mode;

use crate::passes::Context;

/// How many slots an object is tried in.
const MAX_TRIES: usize = 16;
/// The blocks that may be walked, for each block and marker of the function.
const STEPS_PER_POINT: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Marker {
    object: FrameObject,
    /// Blocks' starts and markers are numbered in reverse postorder.
    point: u32,
    block: MBlock,
    starts: bool,
}

#[derive(Default)]
pub struct StackColoring {
    markers: Vec<Marker>,
    /// By block.
    points: Vec<Range<u32>>,
    /// By block: the last object that was followed into it.
    reached: Vec<Option<FrameObject>>,
    work: Vec<(MBlock, u32)>,
    ranges: Vec<Range<u32>>,
    /// Each with its part of `ranges`.
    objects: Vec<(FrameObject, Range<usize>)>,
    /// Each with the sorted points at which it is taken.
    slots: Vec<(FrameObject, Vec<Range<u32>>)>,
}

impl StackColoring {
    pub fn run(&mut self, cx: &mut Context) {
        if !cx.info.has_lifetime_markers {
            return;
        }
        self.take_markers(cx);
        if cx.mode != Mode::Optimizing || cx.info.calls_returns_twice {
            return;
        }
        self.reached.clear();
        self.reached.resize(cx.function.blocks.len(), None);
        self.ranges.clear();
        self.objects.clear();
        let mut markers = std::mem::take(&mut self.markers);
        markers.sort_unstable();
        let mut budget = (markers.len() + self.points.len()) * STEPS_PER_POINT;
        for markers in markers.chunk_by(|a, b| a.object == b.object) {
            self.follow(cx, markers, &mut budget);
        }
        self.markers = markers;
        self.share(cx);
    }

    fn take_markers(&mut self, cx: &mut Context) {
        let function = &mut *cx.function;
        cx.flow.update_graph(function);
        self.markers.clear();
        self.points.resize(function.blocks.len(), 0..0);
        let mut point = 0;
        for block in cx.flow.reverse_postorder() {
            let first = point;
            let mut next = function.first(block);
            point += 1;
            while let Some(inst) = next {
                next = function.next(inst);
                let opcode = function[inst].opcode;
                if opcode == Opcode::LIFETIME_START || opcode == Opcode::LIFETIME_END {
                    if let [Operand::Frame(object)] = *function.operands(inst) {
                        self.markers.push(Marker { object, point, block, starts: opcode == Opcode::LIFETIME_START });
                    }
                    point += 1;
                    function.remove(inst);
                }
            }
            self.points[block.as_u32() as usize] = first..point;
        }
    }

    /// Finds the points that a start of the object reaches with no other marker on the way.
    fn follow(&mut self, cx: &Context, markers: &[Marker], budget: &mut usize) {
        let object = markers[0].object;
        let first = self.ranges.len();
        self.work.clear();
        self.work.extend(markers.iter().filter(|marker| marker.starts).map(|marker| (marker.block, marker.point)));
        while let Some((block, point)) = self.work.pop() {
            let end = self.points[block.as_u32() as usize].end;
            let next = markers.get(markers.partition_point(|marker| marker.point <= point)).map(|marker| marker.point);
            self.ranges.push(point..next.map_or(end, |next| next.min(end)));
            if next.is_some_and(|next| next < end) {
                continue;
            }
            let Some(left) = budget.checked_sub(cx.function[block].successors.len()) else {
                return self.ranges.truncate(first);
            };
            *budget = left;
            for to in cx.function.successors(block) {
                if self.reached[to.as_u32() as usize].replace(object) != Some(object) {
                    self.work.push((to, self.points[to.as_u32() as usize].start));
                }
            }
        }
        if self.ranges.len() > first && cx.function.frame.objects[object].kind == ObjectKind::Local {
            self.ranges[first..].sort_unstable_by_key(|range| range.start);
            self.objects.push((object, first..self.ranges.len()));
        }
    }

    /// The largest objects become slots, and each other joins the first that has room for its lifetime.
    fn share(&mut self, cx: &mut Context) {
        let frame = &mut cx.function.frame;
        self.objects.sort_by_key(|(object, ranges)| (!frame.objects[*object].size, self.ranges[ranges.start].start));
        self.slots.clear();
        for (object, ranges) in &self.objects {
            let ranges = &self.ranges[ranges.clone()];
            let is_free = |taken: &[Range<u32>]| {
                ranges.iter().all(|range| {
                    let after = taken.get(taken.partition_point(|other| other.end <= range.start));
                    after.is_none_or(|other| other.start >= range.end)
                })
            };
            // In an array's slot, a scalar would lie above other arrays.
            let is_alike = |slot: FrameObject| frame.objects[slot].exposure == frame.objects[*object].exposure;
            let mut candidates = self.slots.iter_mut().rev().take(MAX_TRIES);
            let Some((slot, taken)) = candidates.find(|slot| is_alike(slot.0) && is_free(&slot.1)) else {
                self.slots.push((*object, ranges.to_vec()));
                continue;
            };
            let at = taken.partition_point(|other| other.start < ranges[0].start);
            taken.extend_from_slice(ranges);
            taken[at..].sort_by_key(|range| range.start);
            frame.objects[*slot].align_log2 = frame.objects[*slot].align_log2.max(frame.objects[*object].align_log2);
            frame.objects[*object].kind = ObjectKind::Shared(*slot);
            cx.observer.count(Counter::StackSlotMerged);
        }
    }
}
