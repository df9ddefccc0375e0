//! What a case computes, independently of where its data lies in memory.

use std::f64::consts::TAU;

use wgfft::{
    Basis, Complex, Context, Element, Form, Norm, Plan, Precision, Transform, Window, wgpu,
};

use super::callbacks::{callbacks, gain, generated_sample};
use super::execution::to_f32;
use crate::convolution::Filter;
use crate::cosine;
use crate::extras::Extras;
use crate::indexing::index_of;
use crate::oracle::{Kind, noise_in, tolerance};
use crate::side::Side;

/// The part of a case that decides its result. It describes the computation to wgfft, and repeats
/// it on the CPU.
pub struct Computation<'a> {
    pub kind: Kind,
    pub precision: Precision,
    pub shape: &'a [usize],
    pub axes: &'a [usize],
    pub extras: &'a Extras,
}

impl Computation<'_> {
    /// Returns the shapes of the input and the output.
    pub fn shapes(&self) -> [Vec<usize>; 2] {
        let [input, output] = self.padded_shapes();
        let Extras { input_shape, output_shape, .. } = self.extras;
        [input_shape.clone().unwrap_or(input), output_shape.clone().unwrap_or(output)]
    }

    /// Returns the shapes of the input after padding, and of the output before cropping.
    fn padded_shapes(&self) -> [Vec<usize>; 2] {
        match &self.extras.filter {
            Some(filter) => [self.shape.to_vec(), filter.output_shape(self.shape, self.axes)],
            None => self.kind.shapes(self.shape, self.axes),
        }
    }

    /// Returns the widths of an input element and an output element.
    pub fn widths(&self) -> [usize; 2] {
        let [input, result] = self.widths_before_form();
        [input, if self.extras.form == Form::Value { result } else { 1 }]
    }

    fn widths_before_form(&self) -> [usize; 2] {
        match &self.extras.filter {
            Some(filter) => [filter.width(); 2],
            None if self.extras.bases.is_empty() => self.kind.widths(),
            None => [1; 2],
        }
    }

    /// Returns wgfft's description of the computation, without its axes and precision.
    pub fn transform(&self) -> Transform {
        let Self { shape, extras, .. } = self;
        let mut transform = match &extras.filter {
            Some(filter) if extras.filter_as_spectrum => {
                filter.transform(shape).filter_as_spectrum()
            }
            Some(filter) => filter.transform(shape),
            None if extras.bases.is_empty() => self.kind.transform(shape),
            None if extras.is_ortho => Transform::r2r(shape, &extras.bases).normalize(Norm::Ortho),
            None => Transform::r2r(shape, &extras.bases),
        };
        if extras.is_centered {
            transform = transform.centered();
        }
        if extras.conjugates_spectrum {
            transform = transform.conjugate_spectrum();
        }
        if let Some(input_shape) = &extras.input_shape {
            transform = transform.input_shape(input_shape);
        }
        if let Some(output_shape) = &extras.output_shape {
            transform = transform.output_shape(output_shape);
        }
        for &axis in &extras.windows {
            let window = match extras.has_hann_windows {
                true => Window::HANN,
                false => Window::table(&self.window_weights(axis)),
            };
            transform = transform.window(axis, window);
        }
        if extras.loads || extras.replaces_input || extras.stores {
            transform = transform.callbacks(callbacks(extras, &self.shapes(), self.widths()));
        }
        transform.output_form(extras.form)
    }

    /// Gives `plan` its filter and its callbacks' buffers. Returns the plan with those bindings, and
    /// the buffer in which the store callback counts its calls, if there is one.
    pub fn supply(
        &self,
        gpu: &Context,
        plan: &Plan,
        is_on_the_host: bool,
    ) -> wgfft::Result<(Plan, Option<wgpu::Buffer>)> {
        let mut plan = plan.clone();
        if let Some(filter) = &self.extras.filter {
            self.set_filter(gpu, &plan, filter, is_on_the_host)?;
        }
        if self.extras.has_gain_buffer {
            let gains = Vec::from_iter((0..self.shapes()[Side::Input].iter().product()).map(gain));
            plan = plan.with_binding("gains", &self.upload(gpu, &gains)?)?;
        }
        if !self.extras.stores {
            return Ok((plan, None));
        }
        let tally = gpu.buffer::<u32>(2)?;
        Ok((plan.with_binding("tally", &tally)?, Some(tally)))
    }

    /// A host case in f32 sets its filter from a slice, and so does a partitioned plan. Any other case sets it
    /// from a buffer.
    fn set_filter(
        &self,
        gpu: &Context,
        plan: &Plan,
        filter: &Filter,
        is_on_the_host: bool,
    ) -> wgfft::Result<()> {
        let mut numbers = self.taps(filter);
        if self.extras.filter_as_spectrum {
            let kind = if filter.is_real { Kind::R2c } else { Kind::C2c };
            numbers = kind.of_array(&filter.shape, self.axes, &numbers);
        }
        let is_real = filter.is_real && !self.extras.filter_as_spectrum;
        if is_on_the_host && self.precision == Precision::Single {
            return set_filter_from_slice(plan, &to_f32(&numbers), is_real);
        } else if plan.trips().is_some() {
            return set_filter_from_slice(plan, &numbers, is_real);
        }
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        plan.encode_filter(&mut encoder, &self.upload(gpu, &numbers)?)?;
        gpu.queue().submit([encoder.finish()]);
        Ok(())
    }

    fn upload(&self, gpu: &Context, numbers: &[f64]) -> wgfft::Result<wgpu::Buffer> {
        match self.precision {
            Precision::Single => gpu.upload(&to_f32(numbers)),
            _ => gpu.upload(numbers),
        }
    }

    /// Returns the packed output for a packed input. It has magnitudes in place of decibels,
    /// because the smallest bins would dominate an error that was measured in decibels.
    pub fn expected(&self, mut input: Vec<f64>) -> Vec<f64> {
        self.apply_load_callback(&mut input);
        self.apply_windows(&mut input);
        let results = match &self.extras.filter {
            Some(filter) => filter.direct_sum(self.shape, self.axes, &input, &self.taps(filter)),
            None => self.apply_transform(&input),
        };
        let mut output = self.apply_form(results);
        if self.extras.stores {
            apply_gains(&mut output, self.widths()[Side::Output]);
        }
        output
    }

    fn apply_load_callback(&self, input: &mut [f64]) {
        if self.extras.replaces_input {
            input.iter_mut().enumerate().for_each(|(i, x)| *x = generated_sample(i));
        } else if self.extras.loads {
            apply_gains(input, self.widths()[Side::Input]);
        }
    }

    fn apply_windows(&self, input: &mut [f64]) {
        let [shape, _] = self.shapes();
        for &axis in &self.extras.windows {
            let weights = self.window_weights(axis);
            for (position, element) in input.chunks_mut(self.widths()[Side::Input]).enumerate() {
                let weight = weights[index_of(position, &shape)[axis]];
                element.iter_mut().for_each(|x| *x *= weight);
            }
        }
    }

    /// Pads the input, transforms it and crops the result, with the shifts that a centred spectrum needs.
    fn apply_transform(&self, input: &[f64]) -> Vec<f64> {
        let [input_shape, output_shape] = self.shapes();
        let [padded_shape, result_shape] = self.padded_shapes();
        let [input_width, output_width] = self.widths_before_form();
        let is_inverse = self.kind.is_inverse();

        let input_origin = self.origin(&input_shape, is_inverse);
        let shifts = Vec::from_iter(padded_shape.iter().zip(input_origin).map(|(n, i)| n - i));
        let mut array = pad_and_roll(input, input_width, &input_shape, &padded_shape, &shifts);
        if self.extras.bases.is_empty() {
            conjugate_if(self.extras.conjugates_spectrum && is_inverse, &mut array);
            array = self.kind.of_array(self.shape, self.axes, &array);
            conjugate_if(self.extras.conjugates_spectrum && !is_inverse, &mut array);
        }
        for (&basis, &axis) in self.extras.bases.iter().zip(self.axes) {
            cosine::along(basis, self.extras.is_ortho, self.shape, axis, &mut array);
        }
        let output_origin = self.origin(&output_shape, !is_inverse);
        let rolled =
            pad_and_roll(&array, output_width, &result_shape, &result_shape, &output_origin);
        crop(rolled, output_width, &result_shape, &output_shape)
    }

    /// Returns the index of sample 0 or bin 0 in an array of this shape. Centring moves bin 0 to the
    /// middle of each transformed axis, except the axis along which a real transform is halved.
    fn origin(&self, shape: &[usize], is_spectrum: bool) -> Vec<usize> {
        let mut origin = vec![0; shape.len()];
        if is_spectrum && self.extras.is_centered {
            let [input_width, output_width] = self.widths_before_form();
            let halved_axes = usize::from(input_width != output_width);
            for &axis in &self.axes[..self.axes.len() - halved_axes] {
                origin[axis] = shape[axis] / 2;
            }
        }
        origin
    }

    fn apply_form(&self, results: Vec<f64>) -> Vec<f64> {
        let elements = results.chunks(self.widths_before_form()[Side::Output]);
        let powers = elements.map(|element| element.iter().map(|x| x * x).sum::<f64>());
        match self.extras.form {
            Form::Value => results,
            Form::Power => powers.collect(),
            _ => powers.map(f64::sqrt).collect(),
        }
    }

    /// Returns the largest relative error that is allowed for at least 4096 random inputs.
    pub fn tolerance(&self) -> f64 {
        // Squaring doubles a relative error. Rounding a level near 30 dB to f32 adds as much error
        // as the whole transform has.
        let form_factor = match self.extras.form {
            Form::Power | Form::Decibels => 2.0,
            _ => 1.0,
        };
        // A convolution takes three transforms, or four from a spectrum, with independent errors.
        // If its mode keeps only a few results, they may be small compared with the discarded ones.
        let filter_factor = match self.extras.filter {
            Some(_) if self.shapes()[Side::Output].iter().product::<usize>() < 16 => 8.0,
            Some(_) => 2.0,
            None => 1.0,
        };
        tolerance(self.precision, &self.fourier_lengths()) * form_factor * filter_factor
    }

    /// Returns the length of the Fourier transform that each axis needs.
    fn fourier_lengths(&self) -> Vec<usize> {
        let length = |(i, &axis): (usize, &usize)| match self.extras.bases.get(i) {
            Some(&basis @ (Basis::Dct1 | Basis::Dst1)) => cosine::period(basis, self.shape[axis]),
            _ => self.shape[axis],
        };
        self.axes.iter().enumerate().map(length).collect()
    }

    fn window_weights(&self, axis: usize) -> Vec<f64> {
        let n = self.shapes()[Side::Input][axis];
        match self.extras.has_hann_windows {
            true => (0..n).map(|j| 0.5 - 0.5 * (TAU * j as f64 / n as f64).cos()).collect(),
            false => noise_in(Precision::Single, n, axis as u64 + 77),
        }
    }

    fn taps(&self, filter: &Filter) -> Vec<f64> {
        noise_in(self.precision, filter.shape.iter().product::<usize>() * filter.width(), 78)
    }
}

fn apply_gains(array: &mut [f64], width: usize) {
    array.iter_mut().enumerate().for_each(|(i, x)| *x *= gain(i / width));
}

/// Keeps the elements of a packed array whose indices are within `new_shape`.
fn crop(array: Vec<f64>, width: usize, shape: &[usize], new_shape: &[usize]) -> Vec<f64> {
    if shape == new_shape {
        return array;
    }
    let is_kept = |position| index_of(position, shape).iter().zip(new_shape).all(|(i, n)| i < n);
    let kept = array.chunks(width).enumerate().filter(|&(position, _)| is_kept(position));
    kept.flat_map(|(_, element)| element).copied().collect()
}

/// Pads a packed array with zeros to `new_shape`, and shifts it cyclically along each axis.
fn pad_and_roll(
    array: &[f64],
    width: usize,
    shape: &[usize],
    new_shape: &[usize],
    shifts: &[usize],
) -> Vec<f64> {
    if shape == new_shape && shifts.iter().zip(shape).all(|(shift, n)| shift % n == 0) {
        return array.to_vec();
    }
    let mut result = vec![0.0; new_shape.iter().product::<usize>() * width];
    for (position, element) in array.chunks(width).enumerate() {
        let mut new_position = 0;
        for (axis, i) in index_of(position, shape).into_iter().enumerate() {
            new_position = new_position * new_shape[axis] + (i + shifts[axis]) % new_shape[axis];
        }
        result[new_position * width..][..width].copy_from_slice(element);
    }
    result
}

/// Conjugates an array of interleaved complex numbers, if the condition holds.
fn conjugate_if(condition: bool, array: &mut [f64]) {
    if condition {
        array.iter_mut().skip(1).step_by(2).for_each(|imaginary| *imaginary = -*imaginary);
    }
}

fn set_filter_from_slice<T: Element>(plan: &Plan, numbers: &[T], is_real: bool) -> wgfft::Result<()>
where
    Complex<T>: Element,
{
    match is_real {
        true => plan.set_filter(numbers),
        false => plan.set_filter::<Complex<T>>(bytemuck::cast_slice(numbers)),
    }
}
