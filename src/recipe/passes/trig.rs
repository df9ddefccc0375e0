//! Makes a sweep of an R2R compute its bases.

use crate::kernel::{Map, Reduction, Trig};
use crate::recipe::draft::Draft;
use crate::recipe::job::{Core, Job};
use crate::transform::Kind;

impl Draft<'_> {
    /// Any other problem's sweep stays as it is. Only short axes can share a pass.
    pub fn with_bases(&self, sweep: Job) -> Job {
        let is_orthogonal = self.problem.is_orthogonal;
        let trig = |axis| Some(Trig { basis: self.problem.basis(axis)?, is_orthogonal });
        let Some(first) = trig(sweep.axis()) else { return sweep };
        let trigs = [0, 1, 2].map(|i| sweep.own_axes().nth(i).and_then(trig).unwrap_or(first));
        let maps = [Vec::new(), vec![Map::Scale]];
        let short = Job { core: Core::ShortTrig(trigs), maps, ..sweep.clone() };
        if !sweep.outer.is_empty() || self.planner.fit(self.line(&short)).is_some() {
            return short;
        }
        self.reduced(sweep, first)
    }

    /// The Fourier transform that stands for a sweep along one axis.
    fn reduced(&self, sweep: Job, trig: Trig) -> Job {
        let (axis, inputs) = (sweep.axis(), sweep.memory_shape(0)[sweep.axis()]);
        let Reduction { length, real_side, courses: [input, output] } =
            trig.reduction(sweep.length());
        let mut input = input.cropped(inputs);
        input.window = self.problem.window(axis).cloned();

        let Job { precision, mut shape, mut arrays, scale, .. } = sweep;
        for (side, course) in [input, output].into_iter().enumerate() {
            arrays[side].element = precision.element(real_side != Some(side));
            arrays[side].courses = vec![(axis, course)];
        }
        shape[axis] = length;
        let kind =
            real_side.map_or(Kind::C2c { inverse: false }, |side| [Kind::R2c, Kind::C2r][side]);
        Job { scale, ..Job::transform(kind, precision, shape, axis, arrays) }
    }
}
