//! Chooses the stages of a distributed transform, and the box that each rank has in each. This needs neither
//! MPI nor a GPU.

use std::fmt;

use crate::distribution::Distribution;
use crate::error::ensure;
use crate::transform::Kind;
use crate::{Decomposition, LocalBox, Result, Transform};

/// An exchange packs, sends and unpacks each element, whereas a stage only uploads and downloads it.
const EXCHANGE_COST_IN_STAGES: f64 = 1.5;

/// The transforms and the exchanges of a [`Plan`](crate::Plan), for all ranks.
///
/// You can make and print one for any number of ranks, without MPI or a GPU:
///
/// ```
/// use wgfft_mpi::{LocalBox, Schedule, Transform};
///
/// let slabs = Vec::from_iter((0..64).map(|rank| LocalBox::new(&[64 * rank..64 * (rank + 1), 0..4096, 0..4096])));
/// let schedule = Schedule::new(&Transform::c2c(&[4096; 3]), &slabs, &slabs)?;
/// assert_eq!(schedule.exchanges(), 2);
/// println!("{schedule}");
/// # Ok::<(), wgfft_mpi::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Schedule {
    pub(crate) transform: Transform,
    pub(crate) steps: Vec<Step>,
}

/// Takes each rank's box of `from` to its box of `to`.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// The axes that each rank transforms by itself, in ascending order. An exchange has none.
    pub axes: Vec<usize>,
    pub from: Distribution,
    pub to: Distribution,
}

impl Schedule {
    /// Takes the box of the input and the box of the output of each rank. On each side, they must cover the
    /// array without overlapping.
    pub fn new(transform: &Transform, inputs: &[LocalBox], outputs: &[LocalBox]) -> Result<Self> {
        transform.check()?;
        ensure!(
            inputs.len() == outputs.len(),
            InvalidArgument,
            "there are {} boxes of the input and {} of the output: give one of each for every rank",
            inputs.len(),
            outputs.len()
        );
        let input = Distribution::checked("input", transform.input_shape(), inputs)?;
        let output = Distribution::checked("output", transform.output_shape(), outputs)?;
        let candidates = axis_groups(transform, inputs.len())
            .into_iter()
            .flat_map(|groups| all_steps(transform, &groups, &input, &output));
        let steps = candidates
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))
            .expect("every transform has a candidate");
        Ok(Self { transform: transform.clone(), steps })
    }

    /// Returns how many times the data is exchanged between the ranks.
    pub fn exchanges(&self) -> usize {
        self.steps.iter().filter(|step| step.axes.is_empty()).count()
    }

    /// Returns how many times the data goes through the GPUs.
    pub fn stages(&self) -> usize {
        self.steps.len() - self.exchanges()
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\nranks: {}", self.transform, self.steps[0].from.boxes.len())?;
        for (number, Step { axes, to, .. }) in (1..).zip(&self.steps) {
            let largest = to.largest().region().shape();
            match &axes[..] {
                [] => write!(f, "\n  {number}. exchange, to boxes of up to {largest:?}")?,
                _ => write!(
                    f,
                    "\n  {number}. transform along {axes:?}, to boxes of up to {largest:?}"
                )?,
            }
        }
        Ok(())
    }
}

/// Returns each order in which the axes can be transformed, as the groups that share a stage.
fn axis_groups(transform: &Transform, ranks: usize) -> Vec<Vec<Vec<usize>>> {
    let rank = transform.shape.len();
    let orders: &[&[usize]] = match rank {
        2 => &[&[1, 0], &[0, 1]],
        _ => &[&[2, 1, 0], &[2, 0, 1], &[1, 0, 2], &[1, 2, 0], &[0, 1, 2], &[0, 2, 1]],
    };
    let sizes: &[&[usize]] = match (rank, transform.decomposition) {
        _ if ranks == 1 => &[&[rank]],
        (2, _) => &[&[1, 1]],
        (_, Decomposition::Slabs) => &[&[2, 1], &[1, 2]],
        (_, Decomposition::Pencils) => &[&[1, 1, 1]],
        (_, Decomposition::Automatic) => &[&[2, 1], &[1, 2], &[1, 1, 1]],
    };
    // The data is real only before the halved axis of an R2C, and after that of a C2R.
    let is_possible = |order: &&&[usize]| match transform.kind {
        Kind::R2c => order[0] == rank - 1,
        Kind::C2r => order[rank - 1] == rank - 1,
        Kind::C2c | Kind::InverseC2c => true,
    };
    let grouped = |mut order: &[usize], sizes: &[usize]| {
        let mut next_group =
            |size| order.split_off(..size).expect("the sizes add up to the rank").to_vec();
        let mut groups = Vec::from_iter(sizes.iter().map(|&size| next_group(size)));
        groups.iter_mut().for_each(|group| group.sort());
        groups
    };
    sizes
        .iter()
        .flat_map(|sizes| orders.iter().filter(is_possible).map(move |order| grouped(order, sizes)))
        .collect()
}

/// Returns the steps for each choice of the stages' distributions. A stage can keep the boxes that the data
/// is in, take those of the output, or cut the array evenly.
fn all_steps(
    transform: &Transform,
    groups: &[Vec<usize>],
    input: &Distribution,
    output: &Distribution,
) -> Vec<Vec<Step>> {
    let cut_count = transform.shape.len() - groups.iter().map(Vec::len).max().unwrap_or(0);
    let mut sequences = vec![Vec::<Step>::new()];
    for (index, axes) in groups.iter().enumerate() {
        let extend = |steps: &Vec<Step>| {
            let current = steps.last().map_or(input, |step| &step.to);
            let mut shape = current.shape.clone();
            axes.iter().for_each(|&axis| shape[axis] = output.shape[axis]);
            let even = Distribution::even(&current.shape, axes, cut_count, input.boxes.len());
            let choices = [current, output, &even]
                .map(|it| it.adapted(axes, &current.shape).zip(it.adapted(axes, &shape)));
            let with_stage = |(from, to): (Distribution, Distribution)| {
                let mut steps = steps.clone();
                let from = move_to(&mut steps, current, from);
                let is_final = index + 1 == groups.len() && to.has_regions_of(output);
                steps.push(Step {
                    axes: axes.clone(),
                    from,
                    to: if is_final { output.clone() } else { to },
                });
                steps
            };
            Vec::from_iter(choices.into_iter().flatten().map(with_stage))
        };
        sequences = sequences.iter().flat_map(extend).collect();
    }
    for steps in &mut sequences {
        let current = steps[steps.len() - 1].to.clone();
        move_to(steps, &current, output.clone());
    }
    sequences
}

/// Adds an exchange unless each rank already has its elements. Returns the distribution that the data then has.
fn move_to(steps: &mut Vec<Step>, current: &Distribution, wanted: Distribution) -> Distribution {
    if current.has_regions_of(&wanted) {
        return current.clone();
    }
    steps.push(Step { axes: Vec::new(), from: current.clone(), to: wanted.clone() });
    wanted
}

/// Every step takes as long as its busiest rank.
fn cost(steps: &[Step]) -> f64 {
    let of_step = |Step { axes, from, to }: &Step| {
        let elements = from.largest().len().max(to.largest().len()) as f64;
        if axes.is_empty() { EXCHANGE_COST_IN_STAGES * elements } else { elements }
    };
    steps.iter().map(of_step).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CUBE: [usize; 3] = [4096; 3];

    fn boxes(whole: &[usize], cut_count: usize, ranks: usize) -> Vec<LocalBox> {
        Distribution::even(&CUBE, whole, cut_count, ranks).boxes
    }

    fn counts(transform: Transform, inputs: &[LocalBox], outputs: &[LocalBox]) -> [usize; 2] {
        let schedule = Schedule::new(&transform, inputs, outputs).unwrap();
        [schedule.stages(), schedule.exchanges()]
    }

    #[test]
    fn a_transposed_output_saves_an_exchange() {
        let (slabs, transposed) = (boxes(&[1, 2], 1, 1024), boxes(&[0, 2], 1, 1024));
        assert_eq!(counts(Transform::c2c(&CUBE), &slabs, &slabs), [2, 2]);
        assert_eq!(counts(Transform::c2c(&CUBE), &slabs, &transposed), [2, 1]);
        assert_eq!(counts(Transform::c2c(&CUBE).inverse(), &transposed, &slabs), [2, 1]);
    }

    #[test]
    fn pencils_are_chosen_where_slabs_would_leave_ranks_idle() {
        let (first, last) = (boxes(&[2], 2, 1024), boxes(&[0], 2, 1024));
        assert_eq!(
            counts(Transform::c2c(&CUBE).decomposition(Decomposition::Pencils), &first, &last),
            [3, 2]
        );
        let small = Distribution::even(&[8; 3], &[2], 2, 64).boxes;
        assert_eq!(counts(Transform::c2c(&[8; 3]), &small, &small), [3, 3]);
    }
}
