//! The description of one compute shader.

use super::binding::{Access, Binding, Sharing};
use super::io_config::IoConfig;
use super::step::Step;
use super::storage_format::Imaginary;
use super::table::Tables;
use super::tile::Tile;
use super::word::Word;
use crate::Precision;
use crate::callbacks::Callback;
use crate::side::{Io, Side};
use crate::storage::Texels;

/// Everything that decides a shader's text, so equal kernels share a pipeline. All other values
/// reach the shader as [`Arguments`](super::Arguments).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub precision: Precision,
    pub tile: Tile,
    pub steps: Vec<Step>,
    pub input: IoConfig,
    pub output: IoConfig,
    /// The array that [`Map::Filter`](super::Map::Filter) and [`Map::Window`](super::Map::Window) read.
    /// For [`Map::Callback`](super::Map::Callback) it has no memory, and only numbers the bins.
    pub filter: Option<IoConfig>,
    pub sharing: Sharing,
    /// The number of axes along which the lines are numbered. It is at least 1.
    pub batch_axes: usize,
    pub workgroup_memory: WorkgroupMemory,
    /// Whether the compiler is kept from moving twiddles and addresses between stages, and from reusing
    /// them. That costs a few instructions, and saves a convolution about half of its registers.
    pub isolates_stages: bool,
}

/// How a kernel's exchanges use workgroup memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WorkgroupMemory {
    /// Scalars halve the memory needed: the real parts are exchanged first, then the imaginary parts.
    pub word: Word,
    /// The number of equal slices in which each line is exchanged, one after the other. The rest of
    /// the line stays in registers meanwhile.
    pub slices: usize,
    /// Whether each thread sends half of its points in the first half of the slices, and the rest in the
    /// second. `codegen/exchange/paired_slices.rs` explains how. It needs an even number of slices.
    pub pairs_slices: bool,
    /// The most words that may be used. Those that the tile leaves free can serve as padding.
    pub capacity: usize,
}

impl Kernel {
    pub fn sides(&self) -> Io<&IoConfig> {
        Io::new(&self.input, &self.output)
    }

    /// Returns one of the kernel's callbacks, which all have the same source.
    pub fn callback(&self) -> Option<&Callback> {
        self.configs().find_map(|config| config.callback.as_ref())
    }

    /// Returns how the kernel addresses its input, its output, and its filter if it has one.
    pub fn configs(&self) -> impl Iterator<Item = &IoConfig> {
        [&self.input, &self.output].into_iter().chain(&self.filter)
    }

    /// Returns the tables that the steps and the index maps read.
    pub fn tables(&self) -> Tables {
        let of_steps = self.steps.iter().flat_map(|step| step.tables(self.tile));
        let of_index_maps = self.configs().flat_map(IoConfig::tables);
        Tables::new(self.precision, of_steps.chain(of_index_maps).collect())
    }

    /// Returns whether the kernel reads [`FormatArguments`](super::FormatArguments).
    pub fn has_format_arguments(&self) -> bool {
        let formats = self.sides().map(|config| &config.storage_format);
        formats.iter().any(|format| format.is_planar() || format.converts)
    }

    /// Returns the bindings of group 0, in the order of their binding numbers.
    pub fn bindings(&self) -> Vec<Binding> {
        let binds_input = self.input.has_memory() && self.sharing != Sharing::OneBinding;
        let binds_plane =
            |config: &IoConfig| config.storage_format.imaginary == Imaginary::OwnBinding;
        let candidates = [
            (Binding::Arguments, true),
            (Binding::Output, self.output.has_memory()),
            (Binding::Input, binds_input),
            (Binding::Tables, !self.tables().is_empty()),
            (Binding::Filter, self.filter.as_ref().is_some_and(|filter| filter.callback.is_none())),
            // The lavapipe of Mesa 22 crashes if this is the fourth uniform buffer.
            (Binding::Terms, self.output.accumulation.is_some()),
            (Binding::Numbering, self.callback().is_some()),
            (Binding::Imaginary(Side::Input), binds_input && binds_plane(&self.input)),
            (Binding::Imaginary(Side::Output), binds_plane(&self.output)),
            (Binding::Format, self.has_format_arguments()),
        ];
        candidates.into_iter().filter_map(|(binding, is_used)| is_used.then_some(binding)).collect()
    }

    /// Returns the layout of a binding's texture, or `None` if the binding is a buffer.
    pub fn texels(&self, binding: Binding) -> Option<&Texels> {
        match binding {
            Binding::Input => self.input.storage_format.texels.as_ref(),
            Binding::Output => self.output.storage_format.texels.as_ref(),
            _ => None,
        }
    }

    pub fn access(&self, binding: Binding) -> Access {
        match binding {
            Binding::Arguments | Binding::Numbering | Binding::Format | Binding::Terms => {
                Access::Uniform
            }
            Binding::Output | Binding::Imaginary(Side::Output) => Access::ReadWrite,
            Binding::Input if self.sharing == Sharing::TwoBindings => Access::ReadWrite,
            Binding::Input | Binding::Imaginary(_) | Binding::Tables | Binding::Filter => {
                Access::Read
            }
        }
    }
}
