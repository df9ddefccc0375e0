//! Turns a [`Transform`] into a [`Problem`], or says what is wrong with it.

use super::layout::packed_strides;
use super::overlap::{self, Overlap};
use super::{Addressing, Kind, Layout, Placement, Problem, Transform};
use crate::error::{ensure, error};
use crate::{Precision, Result};

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Input,
    Output,
}

impl Transform {
    pub(crate) fn check(&self) -> Result<Problem> {
        let shape: Vec<_> = self.batch.iter().chain(&self.shape).copied().collect();
        let axes = self.checked_axes()?;
        self.check_both_sides_are_given()?;
        let convolution = self.checked_convolution(&shape, &axes)?;
        let mut results = shape.clone();
        if let Some(convolution) = &convolution {
            axes.iter().for_each(|&axis| results[axis] = convolution.kept(axis, shape[axis]).len());
        }
        let halved = axes[axes.len() - 1];
        let input = self.layout(Side::Input, &shape, halved)?;
        let output = self.layout(Side::Output, &results, halved)?;
        self.check_outputs_are_distinct(&output)?;
        let callbacks = [self.checked_callback(0, &input)?, self.checked_callback(1, &output)?];
        let in_memory = |layout: Layout, side: usize| match &callbacks[side] {
            Some(callback) if callback.replaces_buffer => layout.without_memory(),
            _ => layout,
        };

        Ok(Problem {
            kind: self.kind,
            precision: self.precision,
            placement: self.placement,
            overwrite_input: self.overwrite_input,
            max_scratch_bytes: self.max_scratch_bytes,
            scale: self.checked_scale(axes.iter().map(|&axis| shape[axis] as f64).product())?,
            input: in_memory(input, 0),
            output: in_memory(output, 1),
            windows: self.checked_windows(&axes)?,
            form: self.form,
            callbacks,
            convolution,
            elastic: (0..shape.len()).filter(|axis| !axes.contains(axis)).take(1).collect(),
            corner: Vec::new(),
            axes,
        })
    }

    fn checked_scale(&self, points: f64) -> Result<f64> {
        let scale = self.scale * self.norm.factor(self.kind.is_inverse(), points);
        let is_normal = match self.precision {
            Precision::Single => (scale as f32).is_normal(),
            Precision::Double => scale.is_normal(),
        };
        ensure!(
            is_normal || scale == 0.0,
            InvalidTransform,
            "the scale factor, {scale:e} with the normalisation, is not a finite number in {}'s range",
            self.precision.real()
        );
        Ok(scale)
    }

    /// The transformed axes, numbered as in the layouts.
    fn checked_axes(&self) -> Result<Vec<usize>> {
        let shape = &self.shape;
        let axes = self.axes.clone().unwrap_or_else(|| (0..shape.len()).collect());
        ensure!(
            !shape.is_empty(),
            InvalidTransform,
            "the shape is empty: give at least one length"
        );
        ensure!(!axes.is_empty(), InvalidTransform, "`axes` is empty: name an axis to transform");
        for (i, &axis) in axes.iter().enumerate() {
            ensure!(
                axis < shape.len(),
                InvalidTransform,
                "`axes` names axis {axis}, but the shape {shape:?} has only axes 0 to {}",
                shape.len() - 1
            );
            ensure!(!axes[..i].contains(&axis), InvalidTransform, "`axes` names axis {axis} twice");
            ensure!(
                shape[axis] > 0,
                InvalidTransform,
                "axis {axis} of the shape {shape:?} has length 0: a transform needs at least one point"
            );
        }
        Ok(axes.iter().map(|axis| axis + usize::from(self.batch.is_some())).collect())
    }

    /// In place, one side's layout could mean "the same" or "packed" for the other. Either guess
    /// would silently overwrite the wrong elements for some caller.
    fn check_both_sides_are_given(&self) -> Result<()> {
        let (input, output) = (&self.input, &self.output);
        let strides = ("strides", input.strides.is_some() == output.strides.is_some());
        let offset = ("offset", input.offset.is_some() == output.offset.is_some());
        for (what, both_or_neither) in [strides, offset] {
            ensure!(
                both_or_neither || self.placement != Placement::InPlace,
                InvalidTransform,
                "in place, give both `input_{what}` and `output_{what}`, or neither"
            );
        }
        Ok(())
    }

    fn layout(&self, side: Side, shape: &[usize], halved: usize) -> Result<Layout> {
        let (name, Addressing { strides, offset }) = match side {
            Side::Input => ("input", &self.input),
            Side::Output => ("output", &self.output),
        };
        let too_large = || {
            error!(
                InvalidTransform,
                "the {name} of shape {shape:?} spans more bytes than can be addressed: check its lengths, strides and offset"
            )
        };
        let mut shape = shape.to_vec();
        let mut room = shape.clone();
        let bins = shape[halved] / 2 + 1;
        let element = match (self.kind, side) {
            (Kind::C2c { .. }, _) => self.precision.complex(),
            (Kind::Convolution { real, .. }, _) => self.precision.element(!real),
            (Kind::R2c, Side::Output) | (Kind::C2r, Side::Input) => {
                (shape[halved], room[halved]) = (bins, bins);
                self.precision.complex()
            }
            (Kind::R2c, Side::Input) | (Kind::C2r, Side::Output) => {
                if self.placement == Placement::InPlace {
                    room[halved] = bins.saturating_mul(2);
                }
                self.precision.real()
            }
        };
        let element = if side == Side::Output { self.form.stored(element) } else { element };
        let strides = strides.clone().or_else(|| packed_strides(&room)).ok_or_else(too_large)?;
        ensure!(
            strides.len() == shape.len(),
            InvalidTransform,
            "`{name}_strides` is {strides:?}, but the array has shape {shape:?}: give one stride for each axis{}",
            if self.batch.is_some() { ", the batch's first" } else { "" }
        );
        Layout::new(element, shape, strides, offset.unwrap_or(0)).ok_or_else(too_large)
    }

    fn check_outputs_are_distinct(&self, output: &Layout) -> Result<()> {
        let (verdict, axes) = match overlap::find(output.shape(), output.strides()) {
            Overlap::None => return Ok(()),
            Overlap::Along(axes) => ("outputs overlap", axes),
            Overlap::Undecided(axes) => ("an overlap of outputs could not be ruled out", axes),
        };
        let describe = |&axis: &usize| {
            let name = match axis.checked_sub(usize::from(self.batch.is_some())) {
                Some(axis) => format!("axis {axis}"),
                None => "the batch".into(),
            };
            format!("{name} (length {}, stride {})", output.shape()[axis], output.strides()[axis])
        };
        let axes = axes.iter().map(describe).collect::<Vec<_>>().join(" and ");
        Err(error!(
            InvalidTransform,
            "{verdict} along {axes}: choose output strides that each step over all the smaller ones' elements"
        ))
    }
}
