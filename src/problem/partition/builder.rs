//! The [`Partition`] type, and the state in which the algorithms add its trips and its temporaries.

use super::coefficients::Coefficients;
use super::groups::GroupRule;
use super::host_array::{HostArray, Place};
use super::step::Step;
use crate::Result;
use crate::callbacks::Callback;
use crate::problem::description::Placement;
use crate::problem::layout::Layout;
use crate::problem::validated::Problem;
use crate::side::Side;

/// The trips that compute a problem, in order. The steps of one trip each take a part of the data.
#[derive(Clone, Debug)]
pub struct Partition {
    pub trips: Vec<Vec<Step>>,
    temporaries: Vec<Layout>,
    /// The temporary that has the strides of the output, and can therefore lie in it.
    pub temporary_in_output: Option<usize>,
    /// Whether a chunk may overwrite the input of a later one, if the input and the output are the same memory.
    pub overwrites_unread_input: bool,
}

pub struct Builder<'a> {
    /// The problem that is partitioned.
    pub whole: &'a Problem,
    pub group_rule: GroupRule<'a>,
    trips: Vec<Vec<Step>>,
    temporaries: Vec<Layout>,
    /// The temporaries that need memory of their own.
    outside_output: Vec<Place>,
    temporary_in_output: Option<usize>,
}

/// What happens to the result of a transform.
#[derive(Clone)]
pub struct Ending {
    /// Whether the result goes to the output. Otherwise it goes to a temporary.
    pub is_output: bool,
    pub scale: f64,
    /// The result is multiplied by these arrays.
    pub coefficients: Vec<Coefficients>,
    /// The callback of a round trip's spectrum.
    pub callback: Option<Callback>,
    /// Whether a temporary gets the conjugate of the result.
    pub conjugates: bool,
}

impl Partition {
    /// Returns the trips that `algorithm` adds.
    pub(super) fn new(
        whole: &Problem,
        group_rule: GroupRule<'_>,
        algorithm: impl Fn(&mut Builder<'_>) -> Result<()>,
    ) -> Result<Self> {
        let build = |temporary_in_output| {
            let (trips, temporaries, outside_output) = Default::default();
            let mut builder = Builder {
                whole,
                group_rule,
                trips,
                temporaries,
                outside_output,
                temporary_in_output,
            };
            algorithm(&mut builder).map(|()| builder)
        };
        // The shape of the last temporary is known only at the end, and its strides are part of the steps.
        let mut builder = build(None)?;
        if let Some(number) = builder.last_temporary_if_output_can_hold_it() {
            builder = build(Some(number))?;
        }
        Ok(Self {
            overwrites_unread_input: builder.overwrites_unread_input(),
            trips: builder.trips,
            temporaries: builder.temporaries,
            temporary_in_output: builder.temporary_in_output,
        })
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> + Clone {
        self.trips.iter().flatten()
    }

    /// Returns the output in place of the temporary that lies in it, and any other place unchanged.
    pub fn storage_of(&self, place: Place) -> Place {
        if Some(place) == self.temporary_in_output.map(Place::Temporary) {
            Place::Output
        } else {
            place
        }
    }

    /// Returns the size of each temporary. `whole` is the problem that was planned, or the same with a smaller batch.
    pub fn temporary_bytes(&self, whole: &Problem) -> Vec<u64> {
        let used_bytes = |layout: &Layout| {
            let mut shape = layout.shape().to_vec();
            whole
                .dynamic_axes
                .iter()
                .for_each(|&axis| shape[axis] = shape[axis].min(whole.shape[axis]));
            layout.part(&[], &shape).span_bytes()
        };
        self.temporaries.iter().map(used_bytes).collect()
    }

    /// Returns the host memory that a run on slices allocates.
    pub fn host_scratch_bytes(&self, whole: &Problem) -> u64 {
        let sizes = self.temporary_bytes(whole);
        let all: u64 = sizes.iter().sum();
        match (self.overwrites_unread_input && whole.sides_overlap(), self.temporary_in_output) {
            (true, None) => all + whole.input.span_bytes(),
            (false, Some(number)) => all - sizes[number],
            _ => all,
        }
    }
}

impl Ending {
    /// Stores the result unchanged in a temporary.
    pub const TEMPORARY: Self = Self {
        is_output: false,
        scale: 1.0,
        coefficients: Vec::new(),
        callback: None,
        conjugates: false,
    };

    pub fn output(scale: f64) -> Self {
        Self { is_output: true, scale, ..Self::TEMPORARY }
    }

    fn applied_to(&self, mut temporary: HostArray) -> HostArray {
        temporary.format = temporary.format.with_callback(self.callback.clone());
        temporary.format.is_conjugated = self.conjugates;
        temporary
    }
}

impl Builder<'_> {
    pub fn input(&self) -> HostArray {
        HostArray::of_side(self.whole, Side::Input)
    }

    /// Returns the most bytes that one transform of a step should have on a side.
    pub fn capacity(&self) -> u64 {
        if let GroupRule::WithinCapacity(bytes) = self.group_rule { bytes } else { u64::MAX }
    }

    pub fn add_trip(&mut self, steps: impl IntoIterator<Item = Step>) {
        self.trips.push(steps.into_iter().collect());
    }

    /// Adds a temporary whose axes are in the same order as the output's.
    pub fn add_temporary(&mut self, shape: &[usize], is_complex: bool) -> Result<HostArray> {
        let (number, output) = (self.temporaries.len(), &self.whole.output);
        let layout = match Some(number) == self.temporary_in_output {
            true => output.part(&[], shape),
            false => output.packed_like(self.whole.precision.element(is_complex), shape)?,
        };
        self.temporaries.push(layout.clone());
        Ok(HostArray::plain(Place::Temporary(number), layout))
    }

    /// Gives a temporary memory of its own. It needs that if a trip relies on the zeros with which it starts, or
    /// moves its elements to other positions in the output.
    pub fn keep_out_of_output(&mut self, temporary: &HostArray) {
        self.outside_output.push(temporary.place);
    }

    /// Returns the array for the result of a trip whose chunks each replace their own part of `source`. That
    /// is the source itself, if it is a temporary that can hold the result.
    pub fn target(
        &mut self,
        source: &HostArray,
        shape: &[usize],
        is_complex: bool,
        ending: &Ending,
    ) -> Result<HostArray> {
        match source.place {
            Place::Temporary(number)
                if !ending.is_output
                    && source.format.is_complex == is_complex
                    && holds(&self.temporaries[number], shape) =>
            {
                let layout = self.temporaries[number].part(&[], shape);
                Ok(ending.applied_to(HostArray::plain(source.place, layout)))
            }
            _ => self.separate_target(shape, is_complex, ending),
        }
    }

    /// Returns the output or a new temporary, for the result of a trip.
    pub fn separate_target(
        &mut self,
        shape: &[usize],
        is_complex: bool,
        ending: &Ending,
    ) -> Result<HostArray> {
        match ending.is_output {
            true => Ok(HostArray::of_side(self.whole, Side::Output)),
            false => Ok(ending.applied_to(self.add_temporary(shape, is_complex)?)),
        }
    }

    fn last_temporary_if_output_can_hold_it(&self) -> Option<usize> {
        let (number, last) = self.temporaries.iter().enumerate().next_back()?;
        let output = &self.whole.output;
        let can_hold = output.span() > 0
            && output.element() == last.element()
            && output.planes().is_none()
            && self.whole.reduction.is_none()
            && holds(output, last.shape())
            && !self.outside_output.contains(&Place::Temporary(number));
        can_hold.then_some(number)
    }

    fn overwrites_unread_input(&self) -> bool {
        let in_output = [Some(Place::Output), self.temporary_in_output.map(Place::Temporary)];
        let collides = |trip: &Vec<Step>| {
            let reads_input = trip.iter().any(|step| step.places.input == Place::Input);
            let writes_output =
                trip.iter().any(|step| in_output.contains(&Some(step.places.output)));
            let ends = Problem {
                input: trip[0].links[0].problem.input.clone(),
                placement: Placement::InPlace,
                ..trip[0].batch().clone()
            };
            let is_one_batch = trip.len() == 1 && trip[0].repeat_count() == 1;
            reads_input && writes_output && (!is_one_batch || ends.transforms_collide())
        };
        self.trips.iter().any(collides)
    }
}

fn holds(layout: &Layout, shape: &[usize]) -> bool {
    layout.shape().iter().zip(shape).all(|(available, needed)| available >= needed)
}
