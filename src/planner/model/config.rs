//! How a kernel is configured: its radices, its threads, its lines and its kind of exchange.

use super::lengths::LARGEST_PRIME_FACTOR;
use super::line::Line;
use super::spec::KernelSpec;
use super::spills::ThreadData;
use crate::ir::{Stage, ThreadOrder, Tile, Word, WorkgroupMemory};
use crate::side::{Io, Side};
use crate::target::{DeviceProfile, Hardware};

/// An exchange typically pads this many words with one more.
const WORDS_PER_WORD_OF_PADDING: usize = 25;

/// A kernel's spec, with a value for each of its tuning parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct KernelConfig {
    pub spec: KernelSpec,
    /// The radices of each of the spec's stage groups in turn.
    pub radices: Vec<usize>,
    /// The stages that follow from the radices, in the order that they run.
    pub stages: Vec<Stage>,
    pub tile: Tile,
    /// Whether an exchange sends whole complex points, or their two parts one after the other.
    pub word: Word,
    /// The number of slices in which an exchange sends each line.
    pub slices: usize,
    /// Whether the load and the store are staged. A staged access has an extra exchange through
    /// workgroup memory, so that the threads can access the whole tile as one contiguous run.
    pub staged: Io<bool>,
}

impl KernelConfig {
    /// Returns a configuration with one thread, one line and the simplest kind of exchange.
    pub fn new(spec: KernelSpec, radices: Vec<usize>) -> Self {
        let tile = Tile { length: spec.tile_length(), lines: 1, threads: 1 };
        let stages = spec.stages(&radices);
        Self { spec, radices, stages, tile, word: Word::Pair, slices: 1, staged: Io::splat(false) }
    }

    /// Adapts the configuration of an R2C to `line`, the C2R that undoes it.
    pub fn for_inverse(&self, line: Line, profile: &DeviceProfile) -> Self {
        let spec = KernelSpec { line, ..self.spec };
        let mut config = Self { spec, stages: spec.stages(&self.radices), ..self.clone() };
        config.choose_staging(&profile.hardware);
        config
    }

    /// Stages each side on which the threads that access adjacent points are too few to fill a
    /// sector. It also stages an output whose lines share texels.
    pub fn choose_staging(&mut self, hardware: &Hardware) {
        let line = self.spec.line;
        let sector_points = self.sector_points(hardware);
        self.staged = Io::from_fn(|side| {
            line.orders[side] == ThreadOrder::PointsFirst
                && self.tile.length > 1
                && self.adjacent_threads(side) < sector_points
        });
        self.staged.output |= line.lines_per_texel > 1;
    }

    /// Returns how many threads access adjacent points in a load or a store that is not staged.
    fn adjacent_threads(&self, side: Side) -> usize {
        let line = self.spec.line;
        let stage = match side {
            Side::Input => self.stages[0],
            Side::Output => self.last_stage(),
        };
        let has_real_pre_post =
            line.packs_reals() && line.element_bytes(side) > line.element_bytes(side.opposite());
        let adjacent_points = match self.spec.rader_columns() {
            Some(columns) if !has_real_pre_post && (side == Side::Input || columns == 1) => columns,
            None if stage.segment() < stage.points => stage.segment() / stage.radix,
            _ => usize::MAX,
        };
        adjacent_points.min(self.threads_per_transform())
    }

    /// Returns the workgroup memory that the kernel may use, with room for padding.
    pub fn workgroup_memory(&self, profile: &DeviceProfile) -> WorkgroupMemory {
        let padded = max_padded_bytes(self.exchange_bytes(), &profile.hardware);
        let available = profile.exchange_memory_bytes(self.spec.line.precision, self.tile.lines);
        let capacity = padded.min(available) / self.word_bytes();
        // Pairing speeds up blocks and strided lines, but slows down contiguous lines by a few percent.
        let line = self.spec.line;
        let is_strided = line.orders.iter().any(|&order| order == ThreadOrder::LinesFirst);
        let pairs_slices = profile.hardware.pairs_slices
            && self.slices.is_multiple_of(2)
            && (line.is_block() || is_strided);
        WorkgroupMemory { word: self.word, slices: self.slices, pairs_slices, capacity }
    }

    /// Estimates how many workgroups a compute unit has workgroup memory for.
    pub fn workgroups_by_memory(&self, profile: &DeviceProfile) -> usize {
        let (bytes, hardware) = (self.exchange_bytes(), &profile.hardware);
        let padded =
            (bytes + bytes / WORDS_PER_WORD_OF_PADDING).min(max_padded_bytes(bytes, hardware));
        (hardware.workgroup_bytes_per_unit / padded.max(1)).min(hardware.max_workgroups_per_unit)
    }

    pub fn last_stage(&self) -> Stage {
        self.stages[self.stages.len() - 1]
    }

    /// Returns the number of sides that are staged.
    pub fn staged_sides(&self) -> usize {
        self.staged.iter().filter(|&&staged| staged).count()
    }

    /// Returns the stages before and after each exchange between two stages. A convolution's inverse
    /// transform starts without an exchange, because each thread already holds the inputs of its first butterfly.
    pub fn exchanges_between_stages(&self) -> impl Iterator<Item = [&Stage; 2]> {
        let pairs = self.stages.windows(2).map(|pair| [&pair[0], &pair[1]]);
        pairs.filter(|[_, reader]| !reader.is_inverse || reader.span > 1)
    }

    /// Returns the number of exchanges.
    pub fn exchanges(&self) -> usize {
        let for_real_pre_post = usize::from(self.spec.line.packs_reals());
        self.exchanges_between_stages().count() + for_real_pre_post + self.staged_sides()
    }

    /// Returns the workgroup memory that the exchanges need without padding.
    pub fn exchange_bytes(&self) -> usize {
        if self.exchanges() == 0 {
            return 0;
        }
        // A C2R uses the configuration of an R2C, but stages its own output if that has shared texels.
        let shares_texels = self.spec.line.lines_per_texel > 1;
        let staged = Side::both().filter(|&side| self.staged[side] || shares_texels);
        let half_spectra = self.stages.iter().filter(|_| self.spec.has_real_stages());
        let points = staged
            .map(|side| self.spec.points_moved()[side])
            .chain(half_spectra.map(|stage| stage.half_spectra_points()))
            .fold(self.tile.length, usize::max);
        self.tile.lines * points.div_ceil(self.slices) * self.word_bytes()
    }

    /// Returns the size of the tile, which the workgroup holds in its registers.
    pub fn tile_bytes(&self) -> usize {
        self.tile.lines * self.tile.length * self.spec.line.point_bytes()
    }

    /// Returns the number of threads that work on each line.
    pub fn threads_per_transform(&self) -> usize {
        self.tile.threads / self.tile.lines
    }

    /// Returns the most points that a thread holds at once.
    pub fn points_per_thread(&self) -> usize {
        self.stages.iter().map(|stage| self.points_in_stage(stage)).max().unwrap_or(1)
    }

    /// Returns the points that a thread holds in one stage.
    pub fn points_in_stage(&self, stage: &Stage) -> usize {
        stage.butterflies().div_ceil(self.threads_per_transform()) * self.points_in_butterfly(stage)
    }

    /// Returns the number of complex points in a butterfly. Two reals count as one.
    pub fn points_in_butterfly(&self, stage: &Stage) -> usize {
        let is_real = self.spec.has_real_stages() && stage.span == 1;
        if is_real { stage.radix.div_ceil(2) } else { stage.radix }
    }

    /// Returns whether the kernel is predicted to spill registers, on a GPU that avoids such kernels.
    pub fn spills(&self, profile: &DeviceProfile) -> bool {
        self.missing_registers(profile) > 0.0
    }

    /// Predicts how many registers each thread lacks.
    pub fn missing_registers(&self, profile: &DeviceProfile) -> f64 {
        self.thread_data().missing_registers(self.tile.threads, profile)
    }

    /// Returns whether a convolution lacks the registers to keep its forward transform's twiddles and
    /// addresses for its inverse one. For each stage, they can take as many registers as the data.
    pub fn must_isolate_stages(&self, profile: &DeviceProfile) -> bool {
        let data = self.thread_data();
        let reused_stages = self.stages.iter().filter(|stage| stage.is_inverse).count();
        let with_reuse = ThreadData { points: data.points * reused_stages, ..data };
        data.convolves && with_reuse.missing_registers(self.tile.threads, profile) > 0.0
    }

    fn thread_data(&self) -> ThreadData {
        let line = self.spec.line;
        let primes = self.radices.iter().map(|&radix| LARGEST_PRIME_FACTOR[radix]);
        ThreadData {
            line,
            points: self.points_per_thread(),
            prime: primes.max().unwrap_or(1),
            convolves: self.spec.convolves(),
            renumbers: self.spec.rader_columns().is_some() || line.is_real() && line.is_block(),
        }
    }

    /// Returns the size of a word of workgroup memory.
    pub fn word_bytes(&self) -> usize {
        self.word.bytes(self.spec.line.precision)
    }

    /// Returns the number of words in which a point is exchanged.
    pub fn words_per_point(&self) -> usize {
        self.spec.line.point_bytes() / self.word_bytes()
    }

    /// Returns the number of points in a sector of device memory.
    pub fn sector_points(&self, hardware: &Hardware) -> usize {
        hardware.sector_bytes / self.spec.line.point_bytes()
    }
}

/// Padding avoids bank conflicts, but too much of it lowers the occupancy.
fn max_padded_bytes(bytes: usize, hardware: &Hardware) -> usize {
    let large = hardware.large_workgroup_bytes;
    if bytes < large { bytes * 3 / 2 + 128 } else { bytes.next_multiple_of(large / 2) }
}
