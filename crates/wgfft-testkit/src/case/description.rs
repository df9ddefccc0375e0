//! A test case: a transform with an explicit memory layout.

use wgfft::{Basis, Context, Form, Plan, Precision, Transform, wgpu};

use super::callbacks::expected_tally;
use super::computation::Computation;
use super::execution::{Execution, Failure, Placement};
use super::route::Route;
#[cfg(not(target_family = "wasm"))]
use crate::devices::is_available;
use crate::extras::Extras;
use crate::indexing::packed_strides;
use crate::oracle::{Kind, noise_in, relative_error, within_promise};
use crate::side::Side;

pub const KINDS: [Kind; 4] = [Kind::C2c, Kind::InverseC2c, Kind::R2c, Kind::C2r];

/// The factor by which the tolerance grows for fewer than 4096 values. With so few, one
/// unlucky cancellation can dominate the error.
pub const SMALL_SAMPLE_FACTOR: f64 = 3.0;

/// A transform whose strides and offsets are all explicit, so that its result can be checked
/// without asking wgfft where the elements lie.
#[derive(Clone, Debug)]
pub struct Case {
    pub kind: Kind,
    pub precision: Precision,
    pub shape: Vec<usize>,
    pub axes: Vec<usize>,
    /// The strides of the input and the output, in elements.
    pub strides: [Vec<usize>; 2],
    /// The offsets of the input and the output, in elements.
    pub offsets: [usize; 2],
    pub placement: Placement,
    pub overwrite_input: bool,
    pub max_scratch_bytes: u64,
    pub extras: Extras,
    /// Whether the case runs on slices instead of buffers.
    pub on_the_host: bool,
}

/// The result of running a case.
pub struct Measurement {
    pub plan: Plan,
    /// The relative L2 error of the output.
    pub error: f64,
}

impl Case {
    /// Returns an out-of-place case in f32, with a packed input and a packed output.
    pub fn packed(kind: Kind, shape: &[usize], axes: &[usize]) -> Self {
        Self {
            kind,
            precision: Precision::Single,
            shape: shape.to_vec(),
            axes: axes.to_vec(),
            strides: kind.shapes(shape, axes).map(|shape| packed_strides(&shape)),
            offsets: [0; 2],
            placement: Placement::TwoBuffers,
            overwrite_input: false,
            max_scratch_bytes: u64::MAX,
            extras: Extras::default(),
            on_the_host: false,
        }
    }

    /// Returns a case that transforms one packed array along every axis.
    pub fn whole(kind: Kind, shape: &[usize]) -> Self {
        Self::packed(kind, shape, &Vec::from_iter(0..shape.len()))
    }

    /// Returns a case of packed rows with at least 4096 values in all. The number of rows is odd,
    /// so that the last tile is only partly filled.
    pub fn rows(kind: Kind, n: usize) -> Self {
        Self::packed(kind, &[(8192 / n + 2) | 1, n], &[1])
    }

    /// Returns the case of [`Self::rows`], with each line stored as a column of a matrix.
    pub fn columns(kind: Kind, n: usize) -> Self {
        Self::rows(kind, n).transposed()
    }

    /// Stores a case of shape `[batch, n]` with the batch axis innermost.
    pub fn transposed(self) -> Self {
        let strides = vec![1, self.shape[0]];
        Self { strides: [strides.clone(), strides], ..self }
    }

    /// Packs both sides again, after a change to the extras has changed their shapes.
    pub fn repacked(self) -> Self {
        Self { strides: self.shapes().map(|shape| packed_strides(&shape)), ..self }
    }

    pub fn in_f64(self) -> Self {
        Self { precision: Precision::Double, ..self }
    }

    /// Makes the case compute in emulated f64, and removes its callbacks, which that precision refuses.
    pub fn emulated(self) -> Self {
        let extras = Extras {
            loads: false,
            has_gain_buffer: false,
            replaces_input: false,
            stores: false,
            ..self.extras
        };
        Self { precision: Precision::EmulatedDouble, extras, ..self }
    }

    /// Makes the case run in place. The rows of a real side are padded, so that each starts where
    /// its bins start.
    pub fn in_place(mut self) -> Self {
        let sides = match self.kind {
            Kind::R2c => Some((Side::Input, Side::Output)),
            Kind::C2r => Some((Side::Output, Side::Input)),
            Kind::C2c | Kind::InverseC2c => None,
        };
        if let Some((real, complex)) = sides {
            self.strides[real] = self.strides[complex].iter().map(|stride| 2 * stride).collect();
            self.strides[real][self.axes[self.axes.len() - 1]] /= 2;
        }
        Self { placement: Placement::InPlace, ..self }
    }

    pub fn centered(mut self) -> Self {
        self.extras.is_centered = true;
        self
    }

    /// Gives the case a smaller, packed input, which the plan pads with zeros.
    pub fn with_input_shape(mut self, shape: &[usize]) -> Self {
        self.extras.input_shape = Some(shape.to_vec());
        self.strides[Side::Input] = packed_strides(shape);
        self
    }

    /// Gives the case a smaller, packed output, to which the plan crops its result.
    pub fn with_output_shape(mut self, shape: &[usize]) -> Self {
        self.extras.output_shape = Some(shape.to_vec());
        self.strides[Side::Output] = packed_strides(shape);
        self
    }

    /// Makes the case an R2R with these bases.
    pub fn with_bases(mut self, bases: &[Basis]) -> Self {
        self.extras.bases = bases.to_vec();
        self
    }

    fn computation(&self) -> Computation<'_> {
        let Self { kind, precision, shape, axes, extras, .. } = self;
        Computation { kind: *kind, precision: *precision, shape, axes, extras }
    }

    /// Returns the shapes of the input and the output.
    pub fn shapes(&self) -> [Vec<usize>; 2] {
        self.computation().shapes()
    }

    /// Returns the widths of an input element and an output element.
    pub fn widths(&self) -> [usize; 2] {
        self.computation().widths()
    }

    /// Returns the packed output for a packed input, with magnitudes in place of decibels.
    pub fn expected(&self, input: Vec<f64>) -> Vec<f64> {
        self.computation().expected(input)
    }

    /// Returns the index in memory of each number of one side, in the order of a packed array.
    pub fn addresses(&self, side: Side) -> Vec<usize> {
        let width = self.widths()[side];
        let mut addresses = vec![self.offsets[side] * width];
        let mut add_axis = |length: usize, stride: usize| {
            let along_axis = |&start: &usize| (0..length).map(move |i| start + i * stride);
            addresses = addresses.iter().flat_map(along_axis).collect();
        };
        for (&length, stride) in self.shapes()[side].iter().zip(&self.strides[side]) {
            // An axis of length 1 may have any stride, even one that overflows here.
            add_axis(length, stride.wrapping_mul(width));
        }
        add_axis(width, 1);
        addresses
    }

    /// Returns the transform with its extras, but without its axes, precision and layout.
    pub fn transform_without_layout(&self) -> Transform {
        self.computation().transform()
    }

    pub fn transform(&self) -> Transform {
        let transform = self
            .transform_without_layout()
            .axes(&self.axes)
            .precision(self.precision)
            .input_strides(&self.strides[Side::Input])
            .output_strides(&self.strides[Side::Output])
            .input_offset(self.offsets[Side::Input])
            .output_offset(self.offsets[Side::Output])
            .max_scratch_bytes(self.max_scratch_bytes);
        let transform = if self.overwrite_input { transform.overwrite_input() } else { transform };
        match self.placement {
            Placement::TwoBuffers => transform,
            Placement::SharedBuffer => transform.shared_buffer(),
            Placement::InPlace => transform.in_place(),
        }
    }

    /// Returns the largest relative error that the case may have.
    pub fn tolerance(&self) -> f64 {
        let shape = self.extras.input_shape.as_ref().unwrap_or(&self.shape);
        // An axis with a stride of 0 repeats the same values.
        let distinct =
            shape.iter().zip(&self.strides[Side::Input]).filter(|(_, stride)| **stride > 0);
        let inputs: usize = distinct.map(|(length, _)| length).product();
        let outputs = self.extras.output_shape.iter().map(|shape| shape.iter().product());
        let is_small = outputs.chain([inputs]).any(|count: usize| count < 4096);
        let margin = if is_small { SMALL_SAMPLE_FACTOR } else { 1.0 };
        within_promise(self.precision, self.computation().tolerance() * margin)
    }

    /// Runs the case on noise. Fails if the plan changes any memory besides its outputs, or besides
    /// its inputs and outputs where it may overwrite the inputs.
    pub async fn measure(&self, gpu: &Context, route: Route) -> Result<Measurement, Failure> {
        let inputs = self.addresses(Side::Input);
        let outputs = self.addresses(Side::Output);
        let input_end = inputs[inputs.len() - 1] + 1;
        let output_end = outputs[outputs.len() - 1] + 1;
        let output_start =
            if self.placement == Placement::InPlace { 0 } else { input_end.next_multiple_of(2) };
        // The three extra numbers reveal a write beyond the end.
        let length = input_end.max(output_start + output_end) + 3;
        let before = noise_in(self.precision, length, input_end as u64);

        let plan = route.plan(gpu, &self.transform()).await?;
        let mut after = self.run(gpu, &plan, route, &before, output_start).await?;

        let expected = self.expected(inputs.iter().map(|&address| before[address]).collect());
        let actual = outputs.iter().map(|address| self.linear(after[output_start + address]));
        let error = relative_error(actual.zip(expected));

        let mut restore = |address: usize| after[address] = before[address];
        outputs.iter().for_each(|address| restore(output_start + address));
        if self.overwrite_input && self.kind == Kind::C2r && self.axes.len() > 1 {
            inputs.into_iter().for_each(restore);
        }
        if after != before {
            return Err(format!("a gap or an input was written by\n{plan}").into());
        }
        Ok(Measurement { plan, error })
    }

    /// Runs the plan with its scratch buffer full of NaN, and returns `memory` as it is afterwards.
    async fn run(
        &self,
        gpu: &Context,
        plan: &Plan,
        route: Route,
        memory: &[f64],
        output_start: usize,
    ) -> Result<Vec<f64>, Failure> {
        let mut plan = plan.clone();
        if gpu.can_compute() && plan.trips().is_none() {
            let scratch = gpu.upload(&vec![u8::MAX; plan.scratch_bytes() as usize])?;
            plan = plan.with_scratch(&scratch)?;
        }
        let (plan, tally) = self.computation().supply(gpu, &plan, self.on_the_host)?;
        let execution = Execution {
            plan: &plan,
            placement: self.placement,
            output_start,
            route,
            replaces_input: self.extras.replaces_input,
        };
        let after = match self.on_the_host {
            true => execution.on_slices(memory).await?,
            false => execution.on_buffers(gpu, memory).await?,
        };
        if let Some(tally) = tally {
            self.check_tally(gpu, &tally).await?;
        }
        Ok(after)
    }

    /// Converts an output in decibels to a magnitude, and returns any other output unchanged.
    fn linear(&self, output: f64) -> f64 {
        if self.extras.form == Form::Decibels { 10_f64.powf(output / 20.0) } else { output }
    }

    /// Fails unless the store callback was called exactly once for each output.
    async fn check_tally(&self, gpu: &Context, tally: &wgpu::Buffer) -> Result<(), Failure> {
        let actual = gpu.download_async::<u32>(tally).await?;
        let expected = expected_tally(self.shapes()[Side::Output].iter().product());
        if actual != expected {
            return Err(format!("the tally of stores is {actual:?}, not {expected:?}").into());
        }
        Ok(())
    }
}

/// These methods are for native tests. They block, and they panic on failure.
#[cfg(not(target_family = "wasm"))]
impl Case {
    pub fn plan(&self, gpu: &Context) -> Plan {
        self.or_panic(gpu.plan(&self.transform()))
    }

    /// Returns the case as the device can run it, which is on the host if the device has no compute
    /// shaders. Returns `None` if the device lacks the case's precision.
    pub fn suited_to(&self, gpu: &Context) -> Option<Self> {
        let on_the_host = self.on_the_host || !gpu.can_compute();
        is_available(gpu, self.precision).then(|| Self { on_the_host, ..self.clone() })
    }

    /// Asserts that the case passes [`Self::measure`] with an error within its tolerance.
    #[track_caller]
    pub fn assert_right(&self, gpu: &Context) {
        let Some(case) = self.suited_to(gpu) else { return };
        let Measurement { plan, error } = case.measure_directly(gpu);
        assert!(error <= case.tolerance(), "error {error:.2e} in {case:?}\n{plan}");
    }

    /// Returns the relative error that [`Self::measure`] finds.
    pub fn error(&self, gpu: &Context) -> f64 {
        self.measure_directly(gpu).error
    }

    /// Gives `plan` its filter and its callbacks' buffers. Returns the plan with those bindings, and
    /// the buffer for [`Self::assert_each_was_stored_once`] if the case has a store callback.
    pub fn supplied(&self, gpu: &Context, plan: &Plan) -> (Plan, Option<wgpu::Buffer>) {
        self.or_panic(self.computation().supply(gpu, plan, self.on_the_host))
    }

    pub fn assert_each_was_stored_once(&self, gpu: &Context, tally: &wgpu::Buffer) {
        self.or_panic(pollster::block_on(self.check_tally(gpu, tally)));
    }

    #[track_caller]
    fn measure_directly(&self, gpu: &Context) -> Measurement {
        self.or_panic(pollster::block_on(self.measure(gpu, Route::Direct)))
    }

    #[track_caller]
    fn or_panic<T>(&self, result: Result<T, impl std::fmt::Display>) -> T {
        match result {
            Ok(value) => value,
            Err(failure) => panic!("{failure}\nin {self:?}"),
        }
    }
}
