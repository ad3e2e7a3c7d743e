//! Pieces: the parts of a virtual register's live range, each of which gets one register or the stack.
//!
//! A register's pieces partition its positions, and are cut only at gaps. Both ends of a control-flow edge are always in
//! the same piece, so every move between pieces is inside a block, no later than its last gap.

use std::cell::Cell;
use std::ops::Range;

use limpid_mir::{FrameObject, MInst, Reg};

use super::Allocator;
use super::liveness::{Access, Occurrence, Segment};
use super::matrix::Unit;

pub type PieceId = u32;

/// What is still to be tried for a piece that finds no free register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Evict others; failing that, wait until all fresh pieces have had their turn.
    Fresh,
    /// Split.
    Waiting,
    /// What a split left over. Evict others, or go to the stack.
    Remainder,
    /// Serves a single instruction, and must get a register.
    Minimal,
    /// Split or spilled.
    Gone,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub reg: Reg,
    pub segments: Range<u32>,
    pub occurrences: Range<u32>,
    /// See [`Allocator::weight`]; negative until that is first asked for.
    pub weight: Cell<f32>,
    /// A piece evicts only pieces of a lower cascade, and gives them its own, so that eviction ends.
    pub cascade: u32,
    pub stage: Stage,
    /// How many splits led to it.
    pub depth: u8,
    pub unit: Option<Unit>,
    /// The register that it was split to fit, or is most often copied to or from.
    pub hint: Option<Unit>,
}

/// What is known of a whole virtual register.
#[derive(Clone, Copy, Default)]
pub struct Value {
    /// Its one definition, if that can be repeated anywhere.
    pub remat: Option<MInst>,
    pub slot: Option<FrameObject>,
    /// The register that one of its pieces got last.
    pub last_unit: Option<Unit>,
    /// Has been split or spilled.
    pub divided: bool,
}

/// Added to a piece's length, so that the weight of short pieces follows their uses rather than accidents of length.
const LENGTH_BIAS: f32 = 50.0;

impl Allocator {
    #[inline]
    pub(super) fn segments(&self, piece: PieceId) -> &[Segment] {
        let range = &self.pieces[piece as usize].segments;
        &self.live.segments[range.start as usize..range.end as usize]
    }

    #[inline]
    pub(super) fn occurrences(&self, piece: PieceId) -> &[Occurrence] {
        let range = &self.pieces[piece as usize].occurrences;
        &self.live.occurrences[range.start as usize..range.end as usize]
    }

    /// From the piece's first position to its last.
    pub(super) fn hull(&self, piece: PieceId) -> Segment {
        let segments = self.segments(piece);
        Segment { start: segments[0].start, end: segments[segments.len() - 1].end }
    }

    /// Whether the piece neither enters nor leaves its one block.
    pub(super) fn is_local(&self, piece: PieceId) -> bool {
        let hull = self.hull(piece);
        let span = self.live.span_at(hull.start);
        hull.start > span.start && hull.end < span.end
    }

    /// How many loads and stores run if the piece goes to the stack.
    pub(super) fn spill_cost(&self, piece: PieceId) -> f32 {
        let cost = |occurrence: &Occurrence| {
            let accesses = (occurrence.access & (Access::READ | Access::WRITE)).bits().count_ones();
            accesses as f32 * self.live.span_at(occurrence.before()).frequency
        };
        let total: f32 = self.occurrences(piece).iter().map(cost).sum();
        if self.values[self.pieces[piece as usize].reg.index()].remat.is_some() { total / 2.0 } else { total }
    }

    pub(super) fn length(&self, piece: PieceId) -> u32 {
        self.segments(piece).iter().map(|segment| segment.end - segment.start).sum()
    }

    /// The cost of spilling the piece, for each position that it covers.
    #[inline]
    pub(super) fn weight(&self, id: PieceId) -> f32 {
        let piece = &self.pieces[id as usize];
        if piece.weight.get() < 0.0 {
            let bonus = if piece.hint.is_some() { 1.01 } else { 1.0 };
            piece.weight.set(self.spill_cost(id) / (self.length(id) as f32 + LENGTH_BIAS) * bonus);
        }
        piece.weight.get()
    }

    /// Makes a piece and queues it.
    pub(super) fn add_piece(&mut self, piece: Piece) {
        let id = self.make_piece(piece);
        self.enqueue(id);
    }

    #[inline]
    pub(super) fn make_piece(&mut self, mut piece: Piece) -> PieceId {
        let id = self.pieces.len() as PieceId;
        let mut hint_frequency = 0.0;
        let planned = piece.hint;
        for at in piece.occurrences.clone() {
            let occurrence = self.live.occurrences[at as usize];
            if occurrence.access.contains(Access::COPY) {
                let ends = &mut self.copies[occurrence.index as usize];
                let side = usize::from(occurrence.access.contains(Access::READ));
                ends[side] = CopyEnd::Piece(id);
                let frequency = self.live.span_at(occurrence.before()).frequency;
                if let CopyEnd::Fixed(unit) = ends[1 - side]
                    && frequency > hint_frequency
                {
                    (piece.hint, hint_frequency) = (planned.or(Some(unit)), frequency);
                }
            }
        }
        piece.weight.set(if piece.stage == Stage::Minimal { f32::INFINITY } else { -1.0 });
        self.pieces.push(piece);
        id
    }
}

/// What stands at one end of a `COPY`.
#[derive(Clone, Copy, Default)]
pub enum CopyEnd {
    #[default]
    Nothing,
    Fixed(Unit),
    Piece(PieceId),
}
