//! The plan of a transform whose arrays are spread over the ranks of a cluster. It needs no GPU and no network.
//!
//! The crate `wgfft-mpi` runs a [`Schedule`] over MPI. Use this module to see what it will do on any number of
//! ranks, or to run the same stages over another network.

use std::fmt;

use super::transform::Transform;
use crate::error::ensure;
pub use crate::planner::{Decomposition, Distribution};
use crate::planner::{Stages, stages_for_ranks};
use crate::problem::{Description, Kind, Problem, exact_inverse, validate};
use crate::side::Io;
use crate::{Region, Result};

/// The stages of a distributed transform. In each, the ranks either transform their own parts or exchange them.
///
/// ```
/// use wgfft::distributed::{Decomposition, Schedule};
/// use wgfft::{Region, Transform};
///
/// let slabs = Region::whole(&[4096; 3]).split(0, 64);
/// let schedule = Schedule::new(&Transform::c2c(&[4096; 3]), &slabs, &slabs, Decomposition::Slabs)?;
/// assert_eq!((schedule.stage_count(), schedule.exchange_count()), (4, 2));
/// println!("{schedule}");
/// # Ok::<(), wgfft::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Schedule {
    description: Description,
    problem: Problem,
    decomposition: Decomposition,
    stages: Stages,
}

impl Schedule {
    /// Takes each rank's box of the input and of the output. On each side, they must cover the array without
    /// overlapping.
    ///
    /// The transform is a C2C, an R2C or a C2R along all of 2 or 3 axes. It may have a precision, a normalisation
    /// and a scale factor, but no other option.
    pub fn new(
        transform: &Transform,
        inputs: &[Region],
        outputs: &[Region],
        decomposition: Decomposition,
    ) -> Result<Self> {
        let (description, problem) =
            (transform.description.clone(), validate(&transform.description)?);
        let Description { kind, shape, precision, norm, scale, .. } = description.clone();
        let plain = Description { precision, norm, scale, ..Description::new(kind, &shape) };
        ensure!(
            matches!(plain.kind, Kind::Fourier(_))
                && description == plain
                && (2..=3).contains(&shape.len()),
            Unsupported,
            "this {problem} cannot be distributed: describe a C2C, an R2C or a C2R of 2 or 3 axes, with no option but `precision`, `normalize` and `scale`"
        );
        let stages = stages_for_ranks(&problem, Io::new(inputs, outputs), decomposition)?;
        Ok(Self { description, problem, decomposition, stages })
    }

    /// Returns the schedule that undoes this one, up to the normalisation, from its output boxes to its input boxes.
    pub fn inverse(&self) -> Result<Self> {
        let transform = Transform { description: exact_inverse(&self.description, &self.problem)? };
        let (inputs, outputs) = (&self.stages.output().parts, &self.stages.arrays[0].parts);
        Self::new(&transform, inputs, outputs, self.decomposition)
    }

    /// Returns the number of stages, including the exchanges.
    pub fn stage_count(&self) -> usize {
        self.stages.problems.len()
    }

    /// Returns how many of the stages are exchanges.
    pub fn exchange_count(&self) -> usize {
        (0..self.stage_count()).filter(|&stage| self.is_exchange(stage)).count()
    }

    /// Returns the array before the first stage, and the one after each stage.
    pub fn arrays(&self) -> &[Distribution] {
        &self.stages.arrays
    }

    /// Returns whether this stage only moves the elements to their ranks in the next array.
    pub fn is_exchange(&self, stage: usize) -> bool {
        self.stages.problems.get(stage).is_some_and(|problem| problem.axes.is_empty())
    }

    /// Returns the transform from a rank's part of the array before a stage to its part of the array after it. Its
    /// layouts are row-major unless you give it strides. It is `None` for an exchange, and if the rank has no elements.
    pub fn local_transform(&self, stage: usize, rank: usize) -> Option<Transform> {
        let (problem, ends) = self.stages.iter().nth(stage)?;
        let kind = problem.operation.fourier_kind()?;
        let signal = ends[problem.spectrum_side().opposite()].parts.get(rank)?;
        let transform =
            Transform { description: Description::new(Kind::Fourier(kind), &signal.shape()) };
        let transform = transform.axes(&problem.axes).precision(problem.precision);
        // In emulated f64, validation moves a part of a large scale factor to the input's conversion.
        let at_load = problem.formats.input.conversion.map_or(1.0, |conversion| conversion.scale);
        (!signal.is_empty()).then(|| transform.scale(at_load * problem.scale))
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\nranks: {}", self.problem, self.stages.output().parts.len())?;
        let name = |stage: &Problem| match &stage.axes[..] {
            [] => "exchange".into(),
            axes => format!("{stage}, along the axes {axes:?}"),
        };
        self.stages.explain(f, name, |_| "on the ranks".into())
    }
}
