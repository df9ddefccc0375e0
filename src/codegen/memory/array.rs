//! The names and types that a kernel's input, output and filter have in the shader.

use crate::codegen::expressions::word_type;
use crate::ir::{IoConfig, Kernel, Sharing, Word};
use crate::side::{Io, Side};
use crate::{Precision, Storage};

pub const FILTER_VARIABLE: &str = "filter_values";

/// The input, the output or the filter, as the shader addresses it.
#[derive(Clone, Copy)]
pub struct ShaderArray<'a> {
    pub config: &'a IoConfig,
    /// The variable to index, or `None` if accesses go through a storage format's function.
    pub variable: Option<&'static str>,
    /// The component of each `vec4` of offsets and strides that belongs to this array.
    pub component: char,
}

/// The type of the entries of a bound buffer.
#[derive(Clone, Copy, PartialEq)]
pub enum EntryType {
    Reals(Word),
    /// A `u32` that holds small types.
    Bits,
    /// An atomic `u32`, because different threads write its two halves.
    Atomic,
}

impl<'a> ShaderArray<'a> {
    pub fn side(kernel: &'a Kernel, side: Side) -> Self {
        let config = kernel.sides()[side];
        let is_direct = config.storage_format.is_plain()
            && EntryType::of(kernel, side) == EntryType::Reals(config.word);
        let variable = is_direct.then(|| variable_name(kernel, side));
        Self { config, variable, component: Io::new('x', 'y')[side] }
    }

    pub fn filter(kernel: &'a Kernel) -> Self {
        let config = kernel.filter.as_ref().expect("a kernel that reads a filter has one");
        Self { config, variable: Some(FILTER_VARIABLE), component: 'z' }
    }

    /// Returns the array entries that hold an element, real part first. There are none if accesses go
    /// through a storage format's function.
    pub fn words(self, address: &str) -> Vec<String> {
        let Some(variable) = self.variable else { return Vec::new() };
        let offsets = &["", " + 1u"][..self.config.words_per_element()];
        offsets.iter().map(|offset| format!("{variable}[{address}{offset}]")).collect()
    }
}

impl EntryType {
    /// Returns the type of a side's binding. If the sides share a buffer, it has to serve both.
    pub fn of(kernel: &Kernel, side: Side) -> Self {
        let is_shared = kernel.sharing != Sharing::TwoBuffers;
        let any_user = |test: fn(&IoConfig) -> bool| {
            test(kernel.sides()[side]) || (is_shared && test(kernel.sides()[side.opposite()]))
        };
        let is_written = side == Side::Output || is_shared;
        if is_written && kernel.output.address_bytes(kernel.precision) < size_of::<u32>() {
            Self::Atomic
        } else if any_user(|user| user.storage_format.storage != Storage::Full) {
            Self::Bits
        } else if any_user(|user| user.storage_format.is_planar() || user.word == Word::Scalar) {
            Self::Reals(Word::Scalar)
        } else {
            Self::Reals(Word::Pair)
        }
    }

    pub fn wgsl(self, precision: Precision) -> &'static str {
        match self {
            Self::Reals(word) => word_type(word, precision),
            Self::Bits => "u32",
            Self::Atomic => "atomic<u32>",
        }
    }
}

/// Returns the name of the variable that a side is bound to.
pub fn variable_name(kernel: &Kernel, side: Side) -> &'static str {
    if kernel.sharing == Sharing::OneBinding { "data" } else { Io::new("source", "sink")[side] }
}
