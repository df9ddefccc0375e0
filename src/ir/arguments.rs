//! The contents of a kernel's uniform buffers.

use crate::Precision;
use crate::side::Io;

/// The size of a `vec4<u32>`, to which WGSL aligns the members of a uniform buffer.
const UNIFORM_ALIGNMENT: usize = size_of::<[u32; 4]>();

/// The values that may differ between two dispatches of one kernel.
///
/// It matches `shaders/arguments.wgsl`, which explains each field. Addresses wrap around at 2³², as
/// they do in the shader.
#[derive(Clone, Debug, PartialEq)]
pub struct Arguments {
    pub offsets: [u32; 4],
    pub strides: [[u32; 4]; 3],
    pub scale: f64,
    pub inverse: bool,
    pub lines: u32,
    pub grid_width: u32,
    pub signal_lengths: Io<u32>,
    pub batch: Vec<BatchAxis>,
}

/// One of the axes along which a dispatch numbers its lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BatchAxis {
    pub strides: [u32; 4],
    pub length: u32,
}

/// The extra values that planar or converted data needs. It matches `shaders/format_arguments.wgsl`.
pub struct FormatArguments {
    /// The distance from a real part's address to its imaginary part's.
    pub planes: Io<u32>,
    /// The scale and the offset that are applied to each input value.
    pub conversion: [f64; 2],
}

impl Arguments {
    /// Returns arguments with a line count of 0, so that a dispatch writes no output. They are used
    /// to warm up new pipelines.
    pub fn idle(batch_axes: usize) -> Self {
        Self {
            offsets: [0; 4],
            strides: [[0; 4]; 3],
            scale: 0.0,
            inverse: false,
            lines: 0,
            grid_width: 1,
            signal_lengths: Io::splat(1),
            batch: vec![BatchAxis { strides: [0; 4], length: 1 }; batch_axes],
        }
    }

    /// Returns arguments for the same lines, with the outermost batch axis numbered from its end.
    pub fn backwards(mut self) -> Self {
        if let Some(axis) = self.batch.iter_mut().rfind(|axis| axis.length > 1) {
            for (offset, stride) in self.offsets.iter_mut().zip(&mut axis.strides) {
                *offset = offset.wrapping_add(stride.wrapping_mul(axis.length - 1));
                *stride = stride.wrapping_neg();
            }
        }
        self
    }

    /// Returns the contents of the uniform buffer.
    pub fn bytes(&self, precision: Precision) -> Vec<u8> {
        let direction = if self.inverse { -1.0 } else { 1.0 };
        let mut bytes = Vec::new();
        push_integers(&mut bytes, &self.offsets);
        push_integers(&mut bytes, self.strides.as_flattened());
        push_integers(&mut bytes, &[self.lines, self.grid_width]);
        push_integers(&mut bytes, &[self.signal_lengths.input, self.signal_lengths.output]);
        push_reals(&mut bytes, &[self.scale, direction, 0.5], precision);
        align(&mut bytes);
        for axis in &self.batch {
            push_integers(&mut bytes, &axis.strides);
            push_integers(&mut bytes, &[axis.length]);
            align(&mut bytes);
        }
        bytes
    }
}

impl FormatArguments {
    /// Returns the contents of the uniform buffer.
    pub fn bytes(&self, precision: Precision) -> Vec<u8> {
        let mut bytes = Vec::new();
        push_integers(&mut bytes, &[self.planes.input, self.planes.output]);
        push_reals(&mut bytes, &self.conversion, precision);
        align(&mut bytes);
        bytes
    }
}

pub(super) fn push_integers(bytes: &mut Vec<u8>, integers: &[u32]) {
    bytes.extend(integers.iter().flat_map(|integer| integer.to_le_bytes()));
}

pub(super) fn push_reals(bytes: &mut Vec<u8>, reals: &[f64], precision: Precision) {
    bytes.extend(reals.iter().flat_map(|&real| precision.encode(real)));
}

pub(super) fn align(bytes: &mut Vec<u8>) {
    bytes.resize(bytes.len().next_multiple_of(UNIFORM_ALIGNMENT), 0);
}
