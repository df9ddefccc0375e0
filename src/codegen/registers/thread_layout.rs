//! Turns a [`ThreadLayout`] into the indices of each thread's point groups.

use super::point_group::TileIndices;
use super::renumbering::renumber;
use crate::codegen::expressions::{Guard, Index};
use crate::ir::{PointGroup, Renumbering, Tables, ThreadLayout, ThreadOrder, Tile};

/// Returns the point groups that each thread holds in a layout.
pub fn point_groups(layout: ThreadLayout, tile: Tile) -> Vec<TileIndices> {
    match layout.group {
        PointGroup::Butterfly { radix, segment } => {
            line_by_line(layout.order, tile, layout.points / radix, |butterfly| {
                let step = segment / radix;
                let first = butterfly.clone() / step * segment + butterfly % step;
                (0..radix).map(|q| first.clone() + q * step).collect()
            })
        }
        PointGroup::HalfSpectrumButterfly { radix, span } => {
            let (half_span, length) = (span / 2 + 1, span * radix);
            let butterflies = layout.points / (length / 2 + 1) * half_span;
            line_by_line(layout.order, tile, butterflies, |butterfly| {
                let first = butterfly.clone() / half_span * length + butterfly % half_span;
                (0..radix).map(|q| first.clone() + q * span).collect()
            })
        }
        PointGroup::SymmetricPair { length, rows } => {
            let pairs = length / 2 + 1;
            let mut groups = line_by_line(layout.order, tile, rows * pairs, |pair| {
                let row_start = pair.clone() / pairs * (length + 1);
                let k = pair % pairs;
                vec![row_start.clone() + k.clone(), row_start + (length - k)]
            });
            groups.iter_mut().for_each(|group| group.pair_sum = Some(length));
            groups
        }
        PointGroup::Real => line_by_line(layout.order, tile, 2 * layout.points, |real| vec![real]),
        PointGroup::Single => single_points(layout, tile),
        PointGroup::Texel { lines } => {
            let texels = single_points(layout, Tile { lines: tile.lines / lines, ..tile });
            let line_of = |texel: &TileIndices, i| TileIndices {
                line: texel.line.clone() * lines + i,
                ..texel.clone()
            };
            texels.iter().flat_map(|texel| (0..lines).map(|i| line_of(texel, i))).collect()
        }
    }
}

/// Returns the groups of the points that skip Rader's convolution, if the layout starts one.
///
/// They are row 0 of the line, which is numbered as the row after the convolved ones. Each of its
/// points goes to the thread that will hold bin 0 of the same column.
pub fn skipped_groups(layout: ThreadLayout, tile: Tile) -> Vec<TileIndices> {
    let Some(Renumbering::Rader { rader, .. }) = layout.source else { return Vec::new() };
    let group = PointGroup::Butterfly { radix: 1, segment: rader.columns };
    let mut groups = point_groups(ThreadLayout::new(group, rader.columns, rader.order), tile);
    for group in &mut groups {
        group.positions[0] = group.positions[0].clone() + rader.points();
    }
    groups
}

/// Returns a layout's groups and then its skipped groups, at the positions that they are read from.
pub fn source_groups(layout: ThreadLayout, tile: Tile, tables: &Tables) -> Vec<TileIndices> {
    let mut groups = point_groups(layout, tile);
    groups.extend(skipped_groups(layout, tile));
    if let Some(source) = layout.source {
        renumber(source, tables, groups.iter_mut());
    }
    groups
}

/// Keeps each thread on one line, and shares that line's groups among its threads. `positions`
/// returns the positions of the group with a given number.
fn line_by_line(
    order: ThreadOrder,
    tile: Tile,
    groups_per_line: usize,
    positions: impl Fn(Index) -> Vec<Index>,
) -> Vec<TileIndices> {
    let threads_per_line = tile.threads / tile.lines;
    let (line, thread_in_line) =
        split(order, Index::thread(tile.threads), tile.lines, threads_per_line);
    rounds(thread_in_line, threads_per_line, groups_per_line)
        .map(|(group, active)| TileIndices {
            line: line.clone(),
            positions: positions(group),
            active,
            pair_sum: None,
        })
        .collect()
}

/// Shares the points of all lines among all threads, one point at a time.
fn single_points(layout: ThreadLayout, tile: Tile) -> Vec<TileIndices> {
    rounds(Index::thread(tile.threads), tile.threads, tile.lines * layout.points)
        .map(|(point, active)| {
            let (line, position) = split(layout.order, point, tile.lines, layout.points);
            TileIndices { line, positions: vec![position], active, pair_sum: None }
        })
        .collect()
}

/// Splits a number below `lines * per_line` into a line and a number within that line.
fn split(order: ThreadOrder, number: Index, lines: usize, per_line: usize) -> (Index, Index) {
    match order {
        ThreadOrder::PointsFirst => (number.clone() / per_line, number % per_line),
        ThreadOrder::LinesFirst => (number.clone() % lines, number / lines),
    }
}

/// Shares `groups` among `threads`, round robin. For each round, returns the group that `thread`
/// takes and the condition under which there is one left for it.
fn rounds(
    thread: Index,
    threads: usize,
    groups: usize,
) -> impl Iterator<Item = (Index, Option<Guard>)> {
    (0..groups).step_by(threads).map(move |first| {
        let remaining = groups - first;
        (thread.clone().min(remaining - 1) + first, thread.below(remaining))
    })
}
