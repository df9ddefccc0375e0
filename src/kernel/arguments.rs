//! The host's half of `shaders/arguments.wgsl`, which explains the fields.

/// What may differ between two dispatches of one kernel. Pairs are `[input, output]`, in words.
#[derive(Clone, Debug, PartialEq)]
pub struct Arguments {
    pub offsets: [u32; 2],
    pub strides: [u32; 2],
    pub lines: u32,
    pub grid_width: u32,
    pub scale: f32,
    pub inverse: bool,
    pub batch: Vec<BatchAxis>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BatchAxis {
    pub strides: [u32; 2],
    pub length: u32,
}

impl Arguments {
    /// The contents of the uniform buffer.
    pub fn words(&self) -> Vec<u32> {
        let direction: f32 = if self.inverse { -1.0 } else { 1.0 };
        let head = [
            self.offsets,
            self.strides,
            [self.lines, self.grid_width],
            [self.scale.to_bits(), direction.to_bits()],
        ];
        let batch = self.batch.iter().flat_map(|axis| [axis.strides, [axis.length, 0]]);
        head.into_iter().chain(batch).flatten().collect()
    }
}
