//! Generates the writes, barriers and reads of an exchange.

use super::access_pattern::AccessPattern;
use super::bank_layout::BankLayout;
use super::line_exponents::share_exponents;
use super::paired_slices::PairedSlices;
use crate::Precision;
use crate::codegen::expressions::{Format, Name, Real, Statement, Value, Writer, join_parts};
use crate::codegen::registers::{RegisterValues, TileIndices};
use crate::ir::{Tile, Word, WorkgroupMemory};

/// Generates all of a kernel's exchanges, which share one workgroup array.
pub struct Exchanger {
    memory: WorkgroupMemory,
    precision: Precision,
    words_used: usize,
}

/// The accesses that exchange one slice of the tile.
struct ExchangeRound {
    writes: Vec<WordAccess>,
    reads: Vec<WordAccess>,
    /// The length of the workgroup array that they need.
    words: usize,
}

/// A write or a read of one word of workgroup memory, by the threads that meet the conditions.
struct WordAccess {
    /// The number of the value among all that a thread holds.
    register: usize,
    word: String,
    conditions: Vec<String>,
}

impl Exchanger {
    pub fn new(memory: WorkgroupMemory, precision: Precision) -> Self {
        Self { memory, precision, words_used: 0 }
    }

    /// Returns the length of the workgroup array that the exchanges so far need.
    pub fn words_used(&self) -> usize {
        self.words_used
    }

    /// Sends the `groups`, which are those of the pattern's writes, and returns what is read.
    pub fn exchange(
        &mut self,
        code: &mut Writer,
        pattern: AccessPattern,
        groups: &mut [RegisterValues],
    ) -> Vec<RegisterValues> {
        let Some(paired) = PairedSlices::of(&pattern, self.memory) else {
            return self.write_and_read(code, pattern, groups);
        };
        paired.swap_before_writing(code, groups);
        let mut received = self.write_and_read(code, paired.pattern(&pattern), groups);
        for (group, indices) in received.iter_mut().zip(pattern.reads) {
            group.indices = indices;
        }
        paired.swap_after_reading(code, &mut received);
        received
    }

    /// Exchanges a few values for each line, apart from the tile's own points. `tile.length` is their number.
    pub fn share(
        &mut self,
        code: &mut Writer,
        tile: Tile,
        sent: &mut [RegisterValues],
        reads: Vec<TileIndices>,
    ) -> Vec<RegisterValues> {
        let (writes, points) =
            (sent.iter().map(|group| group.indices.clone()).collect(), tile.length);
        let pattern = AccessPattern {
            tile,
            writes,
            reads,
            slices: 1,
            points_per_slice: points,
            write_period: points,
            is_scattered: false,
        };
        let layout = BankLayout::Padded { row: points, pad: 0, pitch: points };
        self.write_and_read_in(code, pattern, &layout, sent)
    }

    fn write_and_read(
        &mut self,
        code: &mut Writer,
        pattern: AccessPattern,
        groups: &mut [RegisterValues],
    ) -> Vec<RegisterValues> {
        let layout = BankLayout::choose(&pattern, self.memory, self.precision);
        self.write_and_read_in(code, pattern, &layout, groups)
    }

    fn write_and_read_in(
        &mut self,
        code: &mut Writer,
        pattern: AccessPattern,
        layout: &BankLayout,
        groups: &mut [RegisterValues],
    ) -> Vec<RegisterValues> {
        let rounds: Vec<_> = (0..pattern.slices)
            .map(|slice| ExchangeRound::new(code, &pattern, layout, slice))
            .collect();
        let formats = if self.precision.is_emulated() {
            share_exponents(code, &pattern, groups).into_iter().map(Format::DoubleSingle).collect()
        } else {
            vec![Format::Float; pattern.reads.iter().map(|group| group.positions.len()).sum()]
        };
        let values: Vec<_> = groups.iter().flat_map(|group| &group.values).copied().collect();

        let mut received = self.transfer_values(code, &rounds, &values, &formats).into_iter();
        let fill = |indices: TileIndices| {
            let values = received.by_ref().take(indices.positions.len()).collect();
            RegisterValues { indices, values }
        };
        pattern.reads.into_iter().map(fill).collect()
    }

    /// Exchanges the values whole or in parts. `formats` has the format of each value that is read.
    fn transfer_values(
        &mut self,
        code: &mut Writer,
        rounds: &[ExchangeRound],
        values: &[Value],
        formats: &[Format],
    ) -> Vec<Value> {
        let (precision, word) = (self.precision, self.memory.word);
        let mut text = |x: Real| {
            if precision.is_emulated() { code.double_single().mantissa(x) } else { x.to_string() }
        };
        let parts = Vec::from_iter(values.iter().map(|z| [text(z.re), text(z.im)]));
        let mut transfer = |text: &dyn Fn(&[String; 2]) -> String| {
            let names =
                self.transfer(code, rounds, formats.len(), |register| text(&parts[register]));
            names.into_iter().zip(formats.iter().copied())
        };
        if word == Word::Pair {
            let pair = |(name, format)| match format {
                Format::Float => Value::pair(name),
                Format::DoubleSingle(exponent) => Value::double_single_pair(name, exponent),
            };
            return transfer(&|[re, im]| join_parts(precision, re, im)).map(pair).collect();
        }
        let real = |(name, format)| Real::new(name, "", format);
        let re = transfer(&|[re, _]| re.clone()).map(real);
        if values.iter().all(|value| value.im == Real::Zero) {
            return re.map(Value::real).collect();
        }
        let im = transfer(&|[_, im]| im.clone()).map(real);
        re.zip(im).map(|(re, im)| Value { re, im }).collect()
    }

    /// Exchanges one word of each value, slice by slice, and returns the names of the words read.
    /// `text` returns the expression for the word that a register writes.
    fn transfer(
        &mut self,
        code: &mut Writer,
        rounds: &[ExchangeRound],
        read_count: usize,
        text: impl Fn(usize) -> String,
    ) -> Vec<Name> {
        let mut received = vec![None; read_count];
        for round in rounds {
            if self.words_used > 0 {
                // Some threads may still be reading what the previous round wrote.
                code.barrier();
            }
            self.words_used = self.words_used.max(round.words);
            round.write(code, &text);
            code.barrier();
            round.read(code, &mut received);
        }
        received.into_iter().flatten().collect()
    }
}

impl ExchangeRound {
    fn new(code: &mut Writer, pattern: &AccessPattern, layout: &BankLayout, slice: usize) -> Self {
        let mut accesses = |groups: &[TileIndices], skips_idle_threads: bool| {
            let mut accesses = Vec::new();
            let points = groups.iter().flat_map(TileIndices::points);
            for (register, (group, position)) in points.enumerate() {
                let Some(in_slice) = pattern.slice_of(position).within(&(slice..slice + 1)) else {
                    continue;
                };
                let position = position.clone() % pattern.points_per_slice;
                let address = code.index(&layout.address(group.line.clone(), position));
                let active = group.active.iter().filter(|_| skips_idle_threads);
                accesses.push(WordAccess {
                    register,
                    word: format!("workgroup_memory[{address}]"),
                    conditions: active.chain(&in_slice).map(|guard| code.guard(guard)).collect(),
                });
            }
            accesses
        };
        Self {
            writes: accesses(&pattern.writes, true),
            reads: accesses(&pattern.reads, false),
            words: layout.words(pattern),
        }
    }

    fn write(&self, code: &mut Writer, text: impl Fn(usize) -> String) {
        let statement = |WordAccess { register, word, conditions }: &WordAccess| Statement {
            conditions: conditions.clone(),
            text: format!("{word} = {};", text(*register)),
        };
        code.statements(&self.writes.iter().map(statement).collect::<Vec<_>>());
    }

    fn read(&self, code: &mut Writer, received: &mut [Option<Name>]) {
        for WordAccess { register, word, conditions } in &self.reads {
            let name = match received[*register] {
                None => code.read(word),
                // Some threads have already received this register with an earlier slice.
                Some(earlier) => {
                    let in_this_slice = conditions.join(") && (");
                    code.read(&format!("select({earlier}, {word}, ({in_this_slice}))"))
                }
            };
            received[*register] = Some(name);
        }
    }
}
