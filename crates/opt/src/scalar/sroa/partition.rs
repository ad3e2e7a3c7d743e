//! Decides where an `alloca` is cut, and what each partition holds.
//!
//! Scalars are cut wherever a write starts or ends, so that no write has to merge with older bits, which might be
//! poison. A vector stays whole, and its parts are accessed by lane. What fits neither stays in memory.

use limpid_ir::{Inst, Type, Types};

use super::slices::{Kind, Slice};
use crate::body::Body;
use crate::transform::bytes::{is_plain, lane_size};

pub(super) struct Partition {
    pub start: u64,
    pub end: u64,
    /// The type of the SSA values that it becomes; `None` if it stays in memory.
    pub ty: Option<Type>,
    pub is_read: bool,
    pub is_written: bool,
    /// Set once it is made. One that is never read or never written needs none.
    pub alloca: Option<Inst>,
}

/// A range that overlapping loads and stores cover.
struct Cluster {
    start: u64,
    end: u64,
    /// `None` if it may be cut anywhere; otherwise its one type, if it has one.
    whole: Option<Option<Type>>,
}

/// `None` if nothing would be gained, or the copies would multiply too much.
pub(super) fn plan(body: &mut Body<'_>, slices: &[Slice], size: u64) -> Option<Vec<Partition>> {
    let clusters = clusters(body.types(), slices);
    let cuts = cuts(slices, &clusters);
    let span = |slice: &Slice| {
        cuts.partition_point(|&cut| cut <= slice.start) - 1..cuts.partition_point(|&cut| cut < slice.end)
    };
    if slices.iter().map(|slice| span(slice).len()).sum::<usize>() > 512 + 4 * slices.len() {
        return None;
    }
    let partition = |ends: &[u64]| Partition {
        start: ends[0],
        end: ends[1],
        ty: None,
        is_read: false,
        is_written: false,
        alloca: None,
    };
    let mut partitions: Vec<Partition> = cuts.windows(2).map(partition).collect();
    let mut preferences = vec![Preference::default(); partitions.len()];
    for slice in slices {
        for index in span(slice) {
            let partition = &mut partitions[index];
            partition.is_written |= slice.writes();
            partition.is_read |= !slice.writes();
            preferences[index].add(slice.ty().filter(|_| (slice.start, slice.end) == (partition.start, partition.end)));
        }
    }
    for (partition, preference) in partitions.iter_mut().zip(preferences) {
        let bytes = partition.end - partition.start;
        partition.ty = match cluster_at(&clusters, partition.start).map(|cluster| cluster.whole) {
            Some(Some(whole)) => whole,
            Some(None) => Some(preference.choice().unwrap_or_else(|| body.int_type(8 * bytes as u32))),
            None => matches!(bytes, 1 | 2 | 4 | 8).then(|| body.int_type(8 * bytes as u32)),
        };
    }
    let is_unchanged = |it: &Partition| (it.start, it.end, it.ty) == (0, size, None) && it.is_read && it.is_written;
    (!partitions.iter().any(is_unchanged)).then_some(partitions)
}

fn cluster_at(clusters: &[Cluster], offset: u64) -> Option<&Cluster> {
    clusters.get(clusters.partition_point(|cluster| cluster.end <= offset)).filter(|cluster| cluster.start <= offset)
}

fn clusters(types: &Types, slices: &[Slice]) -> Vec<Cluster> {
    let typed: Vec<&Slice> = slices.iter().filter(|slice| slice.ty().is_some()).collect();
    let mut clusters = Vec::new();
    let mut rest = &typed[..];
    while let Some(first) = rest.first() {
        let mut end = first.end;
        let count = rest
            .iter()
            .take_while(|slice| {
                slice.start < end && {
                    end = end.max(slice.end);
                    true
                }
            })
            .count();
        let members = rest.split_off(..count).expect("they were counted");
        let is_cuttable = members.iter().filter_map(|slice| slice.ty()).all(|ty| is_plain(types, ty));
        let whole = (!is_cuttable).then(|| whole_type(types, members, first.start, end));
        clusters.push(Cluster { start: first.start, end, whole });
    }
    for transfer in slices.iter().filter(|slice| slice.ty().is_none()) {
        let first = clusters.partition_point(|cluster| cluster.end <= transfer.start);
        for cluster in clusters[first..].iter_mut().take_while(|cluster| cluster.start < transfer.end) {
            let Some(Some(ty)) = cluster.whole else { continue };
            let unit = lane_size(types, ty).unwrap_or(cluster.end - cluster.start);
            let is_aligned = |at: u64| (at.clamp(cluster.start, cluster.end) - cluster.start).is_multiple_of(unit);
            let can_convert =
                lane_size(types, ty).is_some() || (transfer.kind != Kind::Fill && types.bits(ty).is_multiple_of(8));
            if !(can_convert && is_aligned(transfer.start) && is_aligned(transfer.end)) {
                cluster.whole = Some(None);
            }
        }
    }
    clusters
}

/// The type in which all these accesses can be served.
fn whole_type(types: &Types, members: &[&Slice], start: u64, end: u64) -> Option<Type> {
    let covering =
        || members.iter().filter(|slice| (slice.start, slice.end) == (start, end)).filter_map(|slice| slice.ty());
    let first = covering().next()?;
    if covering().filter(|&ty| ty == first).count() == members.len() {
        return Some(first);
    }
    // With the smallest lanes, a poison lane spoils no other bytes.
    let (lane, vector) = covering().filter_map(|ty| Some((lane_size(types, ty)?, ty))).min_by_key(|it| it.0)?;
    let fits = |slice: &&Slice| {
        let is_convertible =
            |ty| lane_size(types, ty).map_or(is_plain(types, ty) && types.bits(ty).is_multiple_of(8), |it| it >= lane);
        slice.ty().is_some_and(is_convertible)
            && (slice.start - start).is_multiple_of(lane)
            && (slice.end - start).is_multiple_of(lane)
    };
    members.iter().all(fits).then_some(vector)
}

fn cuts(slices: &[Slice], clusters: &[Cluster]) -> Vec<u64> {
    let mut cuts: Vec<u64> = clusters.iter().flat_map(|cluster| [cluster.start, cluster.end]).collect();
    // A read within a stored value takes its part of that.
    let mut stored: Vec<(u64, u64)> = Vec::new();
    for store in slices.iter().filter(|slice| matches!(slice.kind, Kind::Store(_))) {
        match stored.last_mut() {
            Some(last) if store.start < last.1 => last.1 = last.1.max(store.end),
            _ => stored.push((store.start, store.end)),
        }
    }
    let is_within_store =
        |at: u64| stored.get(stored.partition_point(|range| range.1 <= at)).is_some_and(|range| range.0 < at);
    let is_within_whole = |at: u64| cluster_at(clusters, at).is_some_and(|cluster| cluster.whole.is_some());
    for slice in slices {
        let ends = [slice.start, slice.end].into_iter();
        cuts.extend(ends.filter(|&at| !is_within_whole(at) && (slice.writes() || !is_within_store(at))));
    }
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

/// What the accesses of a scalar partition would like its type to be.
#[derive(Clone, Copy, Default)]
struct Preference {
    first: Option<Type>,
    /// Whether loads and stores of just the partition have other types too.
    is_mixed: bool,
    has_pointer: bool,
    /// Whether anything else touches it.
    has_others: bool,
}

impl Preference {
    fn add(&mut self, exact: Option<Type>) {
        self.has_others |= exact.is_none();
        self.has_pointer |= exact == Some(Type::PTR);
        self.is_mixed |= exact.is_some_and(|ty| *self.first.get_or_insert(ty) != ty);
    }

    /// `None` asks for an integer of the partition's size.
    fn choice(self) -> Option<Type> {
        let is_float = |ty: &Type| [Type::FLOAT, Type::DOUBLE, Type::HALF].contains(ty);
        if self.has_pointer {
            Some(Type::PTR)
        } else {
            self.first.filter(|ty| !self.is_mixed && (!self.has_others || is_float(ty)))
        }
    }
}
