//! What one kernel has to compute: a line, the algorithm for it, and the stages that those need.

use super::lengths::{MAX_RADIX, fast_lengths, is_smooth};
use super::line::{Line, LineOperation};
use super::spills::has_spilling_prime;
use crate::integers::prime_factors;
use crate::ir::Stage;
use crate::side::Io;
use crate::target::DeviceProfile;

/// Rader's prime must be below this, because a kernel multiplies two indices below it in a `u32`.
const RADER_PRIME_LIMIT: usize = 1 << 16;

/// A line, and the algorithm by which one kernel transforms it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KernelSpec {
    pub line: Line,
    pub algorithm: Algorithm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Algorithm {
    /// Uses only butterflies, so all prime factors of the length must be small.
    Stockham,
    /// Like Stockham's, for a real line of odd length. It computes only half of each spectrum.
    RealStockham,
    /// Computes the DFTs of one large prime factor as convolutions of `prime - 1` points.
    Rader { prime: usize },
    /// Computes the whole line as a convolution of `padded` points.
    Bluestein { padded: usize },
}

/// Consecutive stages along one axis.
#[derive(Clone, Copy)]
pub struct StageGroup {
    /// The product of the stages' radices.
    pub factor: usize,
    /// The `stride` and the `points` of each [`Stage`], and the `span` of the first.
    stride: usize,
    points: usize,
    span: usize,
    /// Whether the stages run a second time, in reverse order, to transform a convolution back.
    convolves: bool,
}

impl KernelSpec {
    /// Returns a spec for each algorithm by which one kernel might transform the line.
    pub fn all_for(line: Line, profile: &DeviceProfile) -> Vec<Self> {
        let longest = match line.is_block() {
            true => profile.largest_block(line.precision),
            false => profile.longest_line(line.precision),
        } / line.lines_per_texel;
        let with = |algorithm| Self { line, algorithm };
        let stockham = with(Algorithm::Stockham);
        let real = line.suits_real_stages().then(|| with(Algorithm::RealStockham));
        let fits = |spec: &Self| spec.tile_length() <= longest && spec.has_radices();
        let mut specs = Vec::from_iter(real.into_iter().chain([stockham]).filter(fits));
        let takes_only_stockham =
            line.is_block() || line.is_short_trig() || line.operation.is_convolution();
        if takes_only_stockham
            || stockham.tile_length() > longest
            || !specs.is_empty() && !has_spilling_prime(line.points(), line, profile)
        {
            return specs;
        }
        let prime = prime_factors(line.points()).pop().filter(|&prime| prime < RADER_PRIME_LIMIT);
        let rader = prime.map(|prime| with(Algorithm::Rader { prime })).filter(Self::has_radices);
        let padded_lengths = fast_lengths(line.chirp().min_padded_length(), longest).into_iter();
        specs.extend(padded_lengths.map(|padded| with(Algorithm::Bluestein { padded })));
        specs.extend(rader);
        specs
    }

    /// Returns whether the factor of every stage group can be written as radices.
    fn has_radices(&self) -> bool {
        self.stage_groups().iter().all(|group| {
            if self.line.is_short_trig() {
                group.factor <= MAX_RADIX
            } else {
                is_smooth(group.factor)
            }
        })
    }

    /// Returns the most points that a line of the tile has at any step. Real stages have slightly more.
    pub fn tile_length(&self) -> usize {
        let line = self.line;
        match self.algorithm {
            Algorithm::Bluestein { padded } => padded,
            Algorithm::RealStockham => line.bins(),
            _ if line.is_block() => line.points().max(line.bins()) * line.rows(),
            _ => line.points(),
        }
    }

    /// Returns the number of points that the load and the store move for each line.
    pub fn points_moved(&self) -> Io<usize> {
        let line = self.line;
        // Any other C2R loads the whole spectrum, by reading most bins twice.
        let loads_half_spectrum =
            line.packs_reals() || line.is_block() || self.is_bluestein() || self.has_real_stages();
        let per_row = match line.operation {
            LineOperation::FromReal => Io::new(line.points(), line.bins()),
            LineOperation::ToReal if loads_half_spectrum => Io::new(line.bins(), line.points()),
            _ => Io::splat(line.points()),
        };
        per_row.map(|points| points * line.rows())
    }

    pub fn is_bluestein(&self) -> bool {
        matches!(self.algorithm, Algorithm::Bluestein { .. })
    }

    pub fn has_real_stages(&self) -> bool {
        self.algorithm == Algorithm::RealStockham
    }

    /// Returns whether the kernel has a convolution, either the user's or that of its algorithm.
    pub fn convolves(&self) -> bool {
        matches!(self.algorithm, Algorithm::Rader { .. } | Algorithm::Bluestein { .. })
            || self.line.operation.is_convolution()
    }

    /// Returns the number of prime-length DFTs in a line, if the algorithm is Rader's.
    pub fn rader_columns(&self) -> Option<usize> {
        let Algorithm::Rader { prime } = self.algorithm else { return None };
        Some(self.line.points() / prime)
    }

    /// Returns how many times larger a tile of complex points is than its data. It exceeds 1 if the
    /// line is padded, or if its reals are not packed in pairs.
    pub fn expansion(&self) -> f64 {
        let line = self.line;
        let reals = line.length * line.rows() * if line.is_real() { 1 } else { 2 };
        2.0 * self.tile_length() as f64 / reals as f64
    }

    /// Returns the stage groups, from the innermost axis outwards.
    pub fn stage_groups(&self) -> Vec<StageGroup> {
        let line = self.line;
        let convolves = self.convolves();
        let group = |factor| StageGroup { factor, stride: 1, points: factor, span: 1, convolves };
        match self.algorithm {
            Algorithm::Bluestein { padded } => vec![group(padded)],
            Algorithm::Rader { prime } => {
                let points = line.points();
                let columns = points / prime;
                let convolution =
                    StageGroup { stride: columns, points: points - columns, ..group(prime - 1) };
                let rest = StageGroup { points, span: prime, convolves: false, ..group(columns) };
                if columns > 1 { vec![convolution, rest] } else { vec![convolution] }
            }
            Algorithm::Stockham | Algorithm::RealStockham => {
                let points = line.points() * line.rows();
                let mut groups = vec![StageGroup { points, ..group(line.points()) }];
                // The outer axes of a block work on the rows' spectra.
                let points = line.bins() * line.rows();
                let mut stride = line.bins();
                for length in line.outer.into_iter().filter(|&length| length > 1) {
                    groups.push(StageGroup { stride, points, ..group(length) });
                    stride *= length;
                }
                groups
            }
        }
    }

    /// Returns the stages in the order that they run. `radices` has those of each group in turn.
    pub fn stages(&self, radices: &[usize]) -> Vec<Stage> {
        // A C2R block transforms its real, innermost axis last.
        let runs_outside_in = self.line.operation == LineOperation::ToReal && self.line.is_block();
        let mut stages = Vec::new();
        let mut remaining = radices;
        let tables_all_twiddles = self.line.precision.is_emulated();
        for group in self.stage_groups() {
            let count = (1..=remaining.len())
                .find(|&count| remaining[..count].iter().product::<usize>() == group.factor)
                .expect("the radices multiply to the groups' factors");
            let (own, rest) = remaining.split_at(count);
            remaining = rest;

            let earlier_stages = stages.len();
            group.push_stages(&mut stages, own.iter(), false, tables_all_twiddles);
            if group.convolves {
                group.push_stages(&mut stages, own.iter().rev(), true, tables_all_twiddles);
            }
            if runs_outside_in {
                stages.rotate_left(earlier_stages);
            }
        }
        if self.has_real_stages() { self.real_stages(stages) } else { stages }
    }

    /// Keeps only the butterflies of the lower half of each spectrum. A C2R runs the stages backwards.
    fn real_stages(&self, mut stages: Vec<Stage>) -> Vec<Stage> {
        for stage in &mut stages {
            stage.points = stage.points / stage.span * stage.half_span();
            stage.length = stage.points;
        }
        if self.line.operation == LineOperation::ToReal {
            stages.reverse();
        }
        stages
    }
}

impl StageGroup {
    fn push_stages<'a>(
        self,
        stages: &mut Vec<Stage>,
        radices: impl Iterator<Item = &'a usize>,
        is_inverse: bool,
        tables_all_twiddles: bool,
    ) {
        let Self { factor, stride, points, mut span, .. } = self;
        let length = span * factor;
        for &radix in radices {
            stages.push(Stage {
                radix,
                span,
                length,
                stride,
                points,
                is_inverse,
                tables_all_twiddles,
            });
            span *= radix;
        }
    }
}
