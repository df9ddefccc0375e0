//! Subtracts a trend from each line: its mean, or its slope.

use crate::codegen::exchange::Exchanger;
use crate::codegen::expressions::{Index, Real, Value, Writer};
use crate::codegen::registers::{RegisterValues, TileIndices, point_groups};
use crate::codegen::tables::window_weight;
use crate::ir::{PointGroup, Tables, ThreadLayout, ThreadOrder, Tile, Trend};

/// The sums of up to this many threads are added in one round.
const MAX_THREADS_IN_ONE_ROUND: usize = 8;

/// The threads of a tile, each of which holds points of only one line.
pub struct LineThreads<'a> {
    pub tile: Tile,
    pub order: ThreadOrder,
    pub exchanger: &'a mut Exchanger,
}

/// The points after the trend's samples have to be zeros, and stay so.
pub fn remove_trend(
    code: &mut Writer,
    tables: &Tables,
    mut threads: LineThreads<'_>,
    trend: Trend,
    groups: &mut [RegisterValues],
) {
    let times_basis = |code: &mut Writer, x: Value, time: &Index| {
        let Some(ramp) = trend.table() else { return x };
        let weight = window_weight(code, tables, &ramp, &time.clone().min(trend.samples - 1));
        code.multiply(x, Value::real(weight))
    };
    let mut sums = Vec::new();
    for group in &*groups {
        let samples = group
            .indices
            .positions
            .iter()
            .zip(&group.values)
            .flat_map(|(k, &x)| samples_of(trend, k, x));
        let products = Vec::from_iter(samples.map(|(time, x)| times_basis(code, x, &time)));
        let sum = pairwise_sum(code, &products);
        sums.push(code.mask(sum, group.indices.active.clone()));
    }
    let of_thread = pairwise_sum(code, &sums);
    let of_line = threads.sum(code, of_thread);
    let amount = code.weighted_sum(&[(1.0 / trend.norm_squared(), of_line)]);

    for group in groups {
        for (k, point) in group.indices.positions.iter().zip(&mut group.values) {
            let remove = |(time, x): (Index, Value)| {
                let Some(is_sample) = time.within(&(0..trend.samples)) else { return x };
                let part = times_basis(code, amount, &time);
                let part = code.mask(part, is_sample);
                code.subtract(x, part)
            };
            *point = match Vec::from_iter(samples_of(trend, k, *point).into_iter().map(remove))[..]
            {
                [even, odd] => Value { re: even.re, im: odd.re },
                ref samples => samples[0],
            };
        }
    }
}

/// Returns the one or two samples in the point at position `k`, each with its index.
fn samples_of(trend: Trend, k: &Index, point: Value) -> Vec<(Index, Value)> {
    match trend.has_paired_reals {
        true => {
            vec![(k.clone() * 2, Value::real(point.re)), (k.clone() * 2 + 1, Value::real(point.im))]
        }
        false => vec![(k.clone(), point)],
    }
}

fn pairwise_sum(code: &mut Writer, terms: &[Value]) -> Value {
    if let [term] = terms {
        return *term;
    }
    let (first, second) = terms.split_at(terms.len() / 2);
    let halves = [first, second].map(|half| pairwise_sum(code, half));
    code.add(halves[0], halves[1])
}

impl LineThreads<'_> {
    /// Gives every thread the sum of `x` over the threads of its line. A first round sums each row of about
    /// `√threads` neighbours, and a second sums the rows.
    fn sum(&mut self, code: &mut Writer, x: Value) -> Value {
        let threads = self.tile.threads / self.tile.lines;
        let row = if threads <= MAX_THREADS_IN_ONE_ROUND {
            threads
        } else {
            threads.isqrt().next_power_of_two()
        };
        let of_row = self.sum_of(code, x, row, |thread, i| thread / row * row + i);
        self.sum_of(code, of_row, threads.div_ceil(row), |_, i| Index::from(i * row))
    }

    /// Returns the sum of `x` over `count` threads of the line. `source` gives each of those from the
    /// receiving thread's number, and may give threads that do not exist.
    fn sum_of(
        &mut self,
        code: &mut Writer,
        x: Value,
        count: usize,
        source: impl Fn(Index, usize) -> Index,
    ) -> Value {
        if count == 1 {
            return x;
        }
        let threads = self.tile.threads / self.tile.lines;
        let one_each = PointGroup::Butterfly { radix: 1, segment: threads };
        let own =
            point_groups(ThreadLayout::new(one_each, threads, self.order), self.tile).remove(0);
        let sources = Vec::from_iter((0..count).map(|i| source(own.positions[0].clone(), i)));
        let positions = sources.iter().map(|thread| thread.clone().min(threads - 1)).collect();
        let reads = vec![TileIndices { positions, ..own.clone() }];
        let sent = &mut [RegisterValues { indices: own, values: vec![x] }];
        let received = self
            .exchanger
            .share(code, Tile { length: threads, ..self.tile }, sent, reads)
            .remove(0);
        let terms = received.values.into_iter().zip(sources).map(|(term, thread)| {
            let term = if x.im == Real::Zero { Value::real(term.re) } else { term };
            code.mask(term, thread.below(threads))
        });
        let terms = Vec::from_iter(terms);
        pairwise_sum(code, &terms)
    }
}
