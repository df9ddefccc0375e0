//! Finds room for a convolution's ladder, and for the making of its filter's spectrum.

use super::ladder::Ladder;
use super::scheme::{Padded, Scheme};
use crate::Result;
use crate::recipe::draft::{Claim, Draft, packed_bytes};
use crate::recipe::job::Job;
use crate::recipe::job::array::{Array, Role};
use crate::recipe::schedule::Schedule;
use crate::transform::{Convolution, Problem};

impl Draft<'_> {
    pub fn convolve(&mut self, filter: &Convolution, scheme: &Scheme) -> Result<Schedule> {
        let Problem { precision, scale, .. } = *self.problem;
        let (problem, Padded { axis, hop, .. }) = (self.problem, &scheme.axes[0]);
        let ([input, output], complex) = (self.sides(), precision.complex());
        let spectrum = scheme.spectrum(Role::Filter, precision, filter.taps.shape());
        let blocks = hop.map_or(1, |hop| problem.output.shape()[*axis].div_ceil(hop));
        let shape = [problem.shape(), &[blocks]].concat();
        let jobs = |piece: &[usize], work: &Array| {
            let shapes = [piece.to_vec(), results(problem, piece)];
            let ladder = Ladder { scheme, precision, ends: [&input, &output], shapes, work };
            ladder.there_and_back(&spectrum, scale)
        };

        if scheme.is_never_stored(0) {
            return self.in_one_kernel(jobs(&shape, &output).remove(0));
        }
        let fits_output = work_shape(problem, scheme, &shape)
            == [problem.output.shape(), &[1]].concat()
            && (!problem.sides_meet() || problem.input == problem.output);
        if let Some(work) = output.as_work(complex).filter(|_| fits_output && hop.is_none()) {
            return self.jobs(jobs(&shape, &work));
        }

        // The blocks follow one another along their axis, just outside it.
        let mut nesting = input.with_digits(*axis, &[problem.shape()[*axis]]);
        nesting
            .address
            .strides
            .iter_mut()
            .filter(|stride| **stride == 0)
            .for_each(|stride| *stride = usize::MAX);
        let mut batch = problem.separable_axes();
        batch.extend((!problem.sides_meet()).then_some(shape.len() - 1));
        batch.sort_by_key(|&axis| nesting.stride(axis));
        let bytes = |piece: &[usize]| packed_bytes(&work_shape(problem, scheme, piece), complex);
        let claim = Claim { shape: &shape, axes: &batch, bytes: &bytes, room: u64::MAX };
        self.through_scratch(claim, |draft, piece, role| {
            draft.jobs(jobs(
                piece,
                &nesting.packed(role, complex, &work_shape(problem, scheme, piece)),
            ))
        })
    }

    /// From this problem's input, which is taps, to their spectrum in its output's buffer.
    pub fn filter_spectrum(&mut self, scheme: &Scheme, correlates: bool) -> Result<Schedule> {
        let (problem, precision) = (self.problem, self.problem.precision);
        let unshifted = |padded: &Padded| Padded { leads: [0; 2], hop: None, ..padded.clone() };
        let scheme = &Scheme { axes: scheme.axes.iter().map(unshifted).collect(), ..*scheme };
        let ([taps, _], shape) = (self.sides(), [problem.shape(), &[1]].concat());
        let work = &scheme.spectrum(Role::Output, precision, problem.shape());
        let ladder =
            Ladder { scheme, precision, ends: [&taps; 2], shapes: [shape.clone(), shape], work };
        self.jobs(ladder.there(correlates))
    }

    /// Copies the input to the start of the output, and again a period on along each axis with one.
    pub fn repeat_taps(&mut self, scheme: &Scheme) -> Result<Schedule> {
        let [mut input, mut output] = self.sides();
        let mut shape = self.problem.shape().to_vec();
        for (axis, period) in scheme.periods() {
            (input, output) = (input.with_digits(axis, &[0]), output.with_digits(axis, &[period]));
            shape.push(2);
        }
        self.job(Job::copy(self.problem.precision, shape, [input, output]))
    }
}

/// The output's shape for a piece of the input's.
fn results(problem: &Problem, piece: &[usize]) -> Vec<usize> {
    let mut shape = piece.to_vec();
    problem.axes.iter().for_each(|&axis| shape[axis] = problem.output.shape()[axis]);
    shape
}

fn work_shape(problem: &Problem, scheme: &Scheme, piece: &[usize]) -> Vec<usize> {
    let (mut shape, last) = (scheme.spectrum_shape(piece), scheme.axes.len() - 1);
    if scheme.is_never_stored(last) {
        let axis = scheme.axes[last].axis;
        shape[axis] = problem.shape()[axis].max(problem.output.shape()[axis]);
    }
    shape
}
