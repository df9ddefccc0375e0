//! A problem with its addressing spelled out, so that it can be checked without the library's help.

use wgfft::{Context, Transform};

use crate::oracle::{Kind, Oracle, noise, relative_error};

pub const KINDS: [Kind; 4] = [Kind::C2c, Kind::InverseC2c, Kind::R2c, Kind::C2r];

/// The bound on the relative L2 error, over 4096 random values or more.
pub const TOLERANCE: f64 = 3e-7;

/// The bound for fewer values, which one unlucky cancellation can dominate.
pub const SMALL_SAMPLE_TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    TwoBuffers,
    SharedBuffer,
    InPlace,
}

/// Pairs are `[input, output]`.
#[derive(Clone, Debug)]
pub struct Case {
    pub kind: Kind,
    pub shape: Vec<usize>,
    pub axis: usize,
    pub strides: [Vec<usize>; 2],
    pub offsets: [usize; 2],
    pub placement: Placement,
}

impl Case {
    /// Packed rows: at least 4096 values, in a batch that fills no tile exactly.
    pub fn rows(kind: Kind, n: usize) -> Self {
        let strides = kind.lengths(n).map(|length| vec![length, 1]);
        let shape = vec![(8192 / n + 2) | 1, n];
        Self { kind, shape, axis: 1, strides, offsets: [0; 2], placement: Placement::TwoBuffers }
    }

    /// The same as the columns of a matrix.
    pub fn columns(kind: Kind, n: usize) -> Self {
        let rows = Self::rows(kind, n);
        Self { strides: [vec![1, rows.shape[0]], vec![1, rows.shape[0]]], ..rows }
    }

    pub fn transform(&self) -> Transform {
        let transform = (self.kind.transform(&self.shape).axes(&[self.axis]))
            .input_strides(&self.strides[0])
            .output_strides(&self.strides[1])
            .input_offset(self.offsets[0])
            .output_offset(self.offsets[1]);
        match self.placement {
            Placement::TwoBuffers => transform,
            Placement::SharedBuffer => transform.shared_buffer(),
            Placement::InPlace => transform.in_place(),
        }
    }

    #[track_caller]
    pub fn assert_right(&self, gpu: &Context) {
        let values: usize = self.shape.iter().product();
        let tolerance = if values >= 4096 { TOLERANCE } else { SMALL_SAMPLE_TOLERANCE };
        let error = self.error(gpu);
        assert!(
            error <= tolerance,
            "error {error:.2e} in {self:?}\n{}",
            gpu.plan(&self.transform()).unwrap()
        );
    }

    /// Runs it on noise and returns the relative error. Panics if anything but an output changed.
    pub fn error(&self, gpu: &Context) -> f64 {
        let plan =
            gpu.plan(&self.transform()).unwrap_or_else(|error| panic!("{error} in {self:?}"));
        let [inputs, outputs] = [0, 1].map(|side| self.lines(side));
        let [input_end, output_end] =
            [&inputs, &outputs].map(|lines| lines.iter().flatten().max().unwrap() + 1);

        // One picture of all memory: the input's buffer, then the output's unless it is the same.
        let output_at =
            if self.placement == Placement::InPlace { 0 } else { input_end.next_multiple_of(2) };
        let before = noise(input_end.max(output_at + output_end) + 3, input_end as u64);
        let buffers = match self.placement {
            Placement::TwoBuffers => vec![&before[..output_at], &before[output_at..]],
            _ => vec![&before[..]],
        };
        let buffers: Vec<_> = buffers.into_iter().map(|data| gpu.upload(data).unwrap()).collect();
        match self.placement {
            Placement::TwoBuffers => plan.submit(&buffers[0], &buffers[1]),
            Placement::SharedBuffer => {
                plan.submit(&buffers[0], buffers[0].slice(4 * output_at as u64..))
            }
            Placement::InPlace => plan.submit_in_place(&buffers[0]),
        }
        .unwrap();
        let mut after: Vec<f32> =
            buffers.iter().flat_map(|buffer| gpu.download(buffer).unwrap()).collect();

        let oracle = Oracle::new(self.kind, self.shape[self.axis]);
        let mut pairs = Vec::new();
        for (input, output) in inputs.iter().zip(&outputs) {
            let input: Vec<_> = input.iter().map(|&at| before[at]).collect();
            for (at, expected) in output.iter().map(|at| output_at + at).zip(oracle.line(&input)) {
                pairs.push((std::mem::replace(&mut after[at], before[at]), expected));
            }
        }
        assert!(after == before, "something that is no output was written in {self:?}\n{plan}");
        relative_error(pairs)
    }

    /// For each line of a side, the indices of its `f32`s.
    pub fn lines(&self, side: usize) -> Vec<Vec<usize>> {
        let (strides, width) = (&self.strides[side], self.kind.widths()[side]);
        let along =
            |start: usize, axis: usize, length| (0..length).map(move |i| start + i * strides[axis]);
        let mut starts = vec![self.offsets[side]];
        for axis in (0..self.shape.len()).filter(|&axis| axis != self.axis) {
            starts =
                starts.into_iter().flat_map(|start| along(start, axis, self.shape[axis])).collect();
        }
        let length = self.kind.lengths(self.shape[self.axis])[side];
        let floats = |element: usize| element * width..(element + 1) * width;
        starts
            .into_iter()
            .map(|start| along(start, self.axis, length).flat_map(floats).collect())
            .collect()
    }
}

/// Whether `n` has no prime factor above 31.
pub fn is_smooth(n: usize) -> bool {
    (2..=31).fold(n, |mut rest, factor| {
        while rest % factor == 0 {
            rest /= factor;
        }
        rest
    }) == 1
}
