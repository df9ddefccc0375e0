//! A transform as a chain of steps, each of which makes one array from another.

use std::fmt;

use super::array::Array;
use crate::Form;
use crate::integers::{prime_factors, smooth_numbers};
use crate::kernel::{Chirp, Stage, Table};
use crate::transform::{Convolution, Kind, Mode, Problem};

/// A fragment runs a whole butterfly for one of its outputs, so large ones waste more than the
/// passes that they save.
const LARGEST_RADIX: usize = 8;

/// A line with a larger factor goes through Bluestein's algorithm.
const LARGEST_PRIME: usize = 31;

#[derive(Clone, Debug)]
pub enum Step {
    Stage {
        axis: usize,
        stage: Stage,
    },
    /// Zeros follow the first `from` points.
    Pad {
        axis: usize,
        from: usize,
    },
    /// Keeps points from `start` on, around a line of `from`.
    Crop {
        axis: usize,
        from: usize,
        start: usize,
    },
    /// From the lower half of a real line's spectrum to all of it.
    Unfold {
        axis: usize,
        length: usize,
    },
    Multiply {
        axis: usize,
        table: Table,
    },
    Window {
        axis: usize,
        table: Table,
    },
    /// Multiplies by so much of a filter's spectrum.
    Filter(Array),
    Conjugate,
    RealPart,
    Scale(f64),
    Form(Form),
}

/// Steps that one pass takes together, and the shape that they leave.
pub struct Link {
    pub steps: Vec<Step>,
    pub shape: Vec<usize>,
}

pub struct Chain {
    pub finished: Vec<Link>,
    pub last: Link,
}

impl Chain {
    /// `filter` are the strides of a convolution's spectrum.
    pub fn of_problem(problem: &Problem, filter: &[usize]) -> Self {
        let mut chain = Self::new(problem.input.shape());
        for (axis, window) in problem.windows.iter().cloned() {
            let table = Table::Window { window, length: problem.shape()[axis] };
            chain.push(Step::Window { axis, table });
        }
        match &problem.convolution {
            Some(convolution) => chain.convolve(problem, convolution, filter),
            None => chain.transform(problem),
        }
        chain.scale(problem.scale);
        if problem.form != Form::Value {
            chain.push(Step::Form(problem.form));
        }
        chain
    }

    /// From a filter as the caller gives it, to what the signal's spectrum is multiplied by.
    pub fn of_filter(problem: &Problem, convolution: &Convolution) -> Self {
        let mut chain = Self::new(convolution.given().shape());
        if let Some(inverse) = &convolution.from_spectrum {
            chain.transform(inverse);
            chain.scale(inverse.scale);
        }
        let periods = periods(problem, convolution);
        chain.forward(problem, &periods);
        if convolution.correlates {
            chain.push(Step::Conjugate);
        }
        chain.scale(problem.axes.iter().map(|&axis| 1.0 / periods[axis] as f64).product());
        chain
    }

    fn new(shape: &[usize]) -> Self {
        Self { finished: Vec::new(), last: Link { steps: Vec::new(), shape: shape.to_vec() } }
    }

    fn transform(&mut self, problem: &Problem) {
        match problem.kind {
            Kind::C2c { inverse: true } | Kind::C2r => {
                self.backward(problem, problem.shape(), |_| 0)
            }
            _ => self.forward(problem, problem.shape()),
        }
    }

    fn convolve(&mut self, problem: &Problem, convolution: &Convolution, filter: &[usize]) {
        let periods = periods(problem, convolution);
        self.forward(problem, &periods);
        let (shape, strides) = (self.last.shape.clone(), filter.to_vec());
        self.push(Step::Filter(Array { shape, strides, is_complex: true }));
        // A conjugated spectrum reverses the taps around the first, and not around their middle.
        let is_shifted = convolution.correlates && convolution.mode != Mode::Circular;
        self.backward(problem, &periods, |axis| {
            let shift = if is_shifted { convolution.taps.shape()[axis] - 1 } else { 0 };
            convolution.kept(axis, problem.shape()[axis]).start + periods[axis] - shift
        });
    }

    /// Pads each axis to its length and transforms it. Of reals it keeps half of the spectrum.
    fn forward(&mut self, problem: &Problem, lengths: &[usize]) {
        let [is_complex, _] = problem.kind.is_complex();
        for (i, &axis) in problem.axes.iter().rev().enumerate() {
            self.pad(axis, lengths[axis]);
            self.dft(axis);
            if i == 0 && !is_complex {
                self.crop(axis, 0, lengths[axis] / 2 + 1);
            }
        }
    }

    /// The opposite. Along each axis it keeps the output's points, from `start` on.
    fn backward(&mut self, problem: &Problem, lengths: &[usize], start: impl Fn(usize) -> usize) {
        let [_, is_complex] = problem.kind.is_complex();
        self.push(Step::Conjugate);
        for &axis in &problem.axes {
            let length = lengths[axis];
            if !is_complex && problem.axes.last() == Some(&axis) {
                self.resize(Step::Unfold { axis, length }, axis, length);
            }
            self.dft(axis);
            self.crop(axis, start(axis) % length, problem.output.shape()[axis]);
        }
        self.push(if is_complex { Step::Conjugate } else { Step::RealPart });
    }

    fn dft(&mut self, axis: usize) {
        let (length, mut span) = (self.last.shape[axis], 1);
        if prime_factors(length).last().is_some_and(|&prime| prime > LARGEST_PRIME) {
            return self.bluestein(axis, length);
        }
        for radix in radices(length) {
            let stage = Stage { radix, span, length, stride: 1, points: length, returns: false };
            self.push(Step::Stage { axis, stage });
            span *= radix;
        }
    }

    fn bluestein(&mut self, axis: usize, length: usize) {
        let chirp = Chirp { length, points: [length; 2] };
        let padded = fast_length(chirp.least_padding());
        let times = |table| Step::Multiply { axis, table };
        self.push(times(Table::Chirp { length, is_one_sided: false }));
        self.pad(axis, padded);
        self.dft(axis);
        self.push(times(Table::ChirpSpectrum { chirp, digits: vec![padded] }));
        self.push(Step::Conjugate);
        self.dft(axis);
        self.push(Step::Conjugate);
        self.crop(axis, 0, length);
        self.push(times(Table::Chirp { length, is_one_sided: false }));
    }

    fn pad(&mut self, axis: usize, length: usize) {
        let from = self.last.shape[axis];
        if length > from {
            self.resize(Step::Pad { axis, from }, axis, length);
        }
    }

    fn crop(&mut self, axis: usize, start: usize, length: usize) {
        let from = self.last.shape[axis];
        if (start, length) != (0, from) {
            self.resize(Step::Crop { axis, from, start }, axis, length);
        }
    }

    fn scale(&mut self, factor: f64) {
        if factor != 1.0 {
            self.push(Step::Scale(factor));
        }
    }

    fn resize(&mut self, step: Step, axis: usize, length: usize) {
        self.push(step);
        self.last.shape[axis] = length;
    }

    /// A step that enlarges the array waits for the next stage, so that no pass draws its copies.
    fn push(&mut self, step: Step) {
        let leads = matches!(step, Step::Stage { .. } | Step::Pad { .. } | Step::Unfold { .. });
        if leads && self.last.steps.iter().any(|step| step.radix().is_some()) {
            let next = Link { steps: Vec::new(), shape: self.last.shape.clone() };
            self.finished.push(std::mem::replace(&mut self.last, next));
        }
        self.last.steps.push(step);
    }
}

impl Step {
    pub fn radix(&self) -> Option<usize> {
        if let Self::Stage { stage, .. } = self { Some(stage.radix) } else { None }
    }

    pub fn table(&self) -> Option<Table> {
        match self {
            Self::Stage { stage, .. } => stage.table(),
            Self::Multiply { table, .. } | Self::Window { table, .. } => Some(table.clone()),
            _ => None,
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Stage { stage, .. } => return write!(f, "radix {}", stage.radix),
            Self::Form(form) => return f.write_str(form.function().unwrap_or("value")),
            Self::Pad { .. } => "pad",
            Self::Crop { .. } => "crop",
            Self::Unfold { .. } => "unfold",
            Self::Multiply { table: Table::Chirp { .. }, .. } => "chirp",
            Self::Multiply { .. } => "chirp's spectrum",
            Self::Window { .. } => "window",
            Self::Filter(_) => "filter",
            Self::Conjugate => "conjugate",
            Self::RealPart => "real part",
            Self::Scale(_) => "scale",
        })
    }
}

/// The signal's shape, with the length of the circular convolution along each of its axes.
fn periods(problem: &Problem, convolution: &Convolution) -> Vec<usize> {
    let mut periods = problem.shape().to_vec();
    for &axis in problem.axes.iter().filter(|_| convolution.mode != Mode::Circular) {
        periods[axis] = fast_length(periods[axis] + convolution.taps.shape()[axis] - 1);
    }
    periods
}

/// The length from `least` on whose stages draw the fewest points.
fn fast_length(least: usize) -> usize {
    let lengths = smooth_numbers(&[2, 3, 5, 7], least.saturating_mul(2)).into_iter();
    let drawn = |&length: &usize| length as u64 * radices(length).len() as u64;
    lengths.filter(|&length| length >= least).min_by_key(drawn).unwrap_or(least)
}

/// Each prime factor joins the first radix that has room for it.
fn radices(length: usize) -> Vec<usize> {
    let mut radices: Vec<usize> = Vec::new();
    for prime in prime_factors(length).into_iter().rev() {
        match radices.iter_mut().find(|radix| **radix * prime <= LARGEST_RADIX) {
            Some(radix) => *radix *= prime,
            None => radices.push(prime),
        }
    }
    radices
}
