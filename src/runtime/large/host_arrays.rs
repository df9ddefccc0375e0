//! The host memory of a partitioned run.

use crate::Result;
use crate::host_memory::{check_has_room, zeros};
use crate::problem::Problem;
use crate::problem::partition::{Partition, Place};
use crate::runtime::transfer::host::{HostData, HostInput, HostOutput};
use crate::runtime::transfer::memcpy;
use crate::side::Io;

/// The memory behind each [`Place`].
pub struct HostArrays<'a> {
    caller: HostData<'a>,
    /// This replaces the caller's input, if the run could overwrite that too early.
    input_copy: Option<Vec<u8>>,
    temporaries: Vec<Vec<u8>>,
    /// The temporary that lies in the caller's output.
    in_output: Option<Place>,
    filter: Option<&'a [u8]>,
    one: Vec<u8>,
}

/// The memory of one step.
pub struct StepArrays<'a> {
    pub sides: HostData<'a>,
    /// Whether the step writes to the caller's memory.
    pub writes_output: bool,
    /// The temporaries that the step does not write. The others are empty.
    pub temporaries: Vec<&'a [u8]>,
}

impl<'a> HostArrays<'a> {
    /// Allocates all that the run needs, so that it cannot run out of host memory after it has begun.
    pub fn new(
        problem: &Problem,
        partition: &Partition,
        mut caller: HostData<'a>,
        filter: Option<&'a [u8]>,
    ) -> Result<Self> {
        // A source and a sink may be one storage if they have the same layout, or if the plan is in place.
        let may_share_memory = match caller {
            HostData::InPlace(_) => problem.sides_overlap(),
            HostData::Separate { output: HostOutput::Sink(_), .. } => {
                problem.input == problem.output || problem.sides_overlap()
            }
            HostData::Separate { .. } => false,
        };
        let collides = may_share_memory && partition.overwrites_unread_input;
        let is_readable = caller.output().into_input().is_some();
        let in_output = partition.temporary_in_output.filter(|_| is_readable && !collides);
        let mut sizes = partition.temporary_bytes(problem);
        if let Some(number) = in_output {
            sizes[number] = 0;
        }
        let purpose = format!("the intermediate results of this {problem}");
        check_has_room(sizes.iter().copied().map(u128::from).sum(), &purpose)?;
        let allocate = |&bytes| zeros(usize::try_from(bytes).unwrap_or(usize::MAX), &purpose);
        let temporaries = sizes.iter().map(allocate).collect::<Result<_>>()?;
        // Only a single trip has no temporary between the input and the output.
        let copy = || memcpy::to_vec(caller.input(), problem.input.span_bytes() as usize);
        let input_copy = (collides && partition.trips.len() == 1).then(copy).transpose()?;
        let one = problem.precision.encode(1.0).collect();
        Ok(Self {
            caller,
            input_copy,
            temporaries,
            in_output: in_output.map(Place::Temporary),
            filter,
            one,
        })
    }

    pub fn of_step(&mut self, places: Io<Place>) -> StepArrays<'_> {
        let is_input_in_output =
            matches!(self.caller, HostData::InPlace(_)) && self.input_copy.is_none();
        let Io { input: source, output: target } = places.map(|place| match place {
            Place::Input if is_input_in_output => Place::Output,
            _ if Some(place) == self.in_output => Place::Output,
            _ => place,
        });
        let (mut temporaries, mut written) = (Vec::new(), None);
        for (number, temporary) in self.temporaries.iter_mut().enumerate() {
            if target == Place::Temporary(number) {
                written = Some(HostOutput::Slice(temporary));
                temporaries.push(&[][..]);
            } else {
                temporaries.push(temporary);
            }
        }
        let (input, output) = match self.caller.reborrow() {
            HostData::Separate { input, output } => (Some(input), output),
            HostData::InPlace(data) => (None, HostOutput::Slice(data)),
        };
        let input = match source {
            Place::Input => self.input_copy.as_deref().map(HostInput::Slice).or(input),
            Place::Filter => self.filter.map(HostInput::Slice),
            Place::One => Some(HostInput::Slice(&self.one)),
            Place::Temporary(number) => Some(HostInput::Slice(temporaries[number])),
            Place::Output => None,
        };
        let separate =
            |input: Option<_>, output| Some(HostData::Separate { input: input?, output });
        let sides = match written {
            _ if source == target => written.unwrap_or(output).into_both_sides(),
            Some(temporary) => separate(input.or_else(|| output.into_input()), temporary),
            None => separate(input, output),
        };
        let sides = sides.expect("every place that is read has readable memory");
        StepArrays { sides, writes_output: target == Place::Output, temporaries }
    }
}
