//! Seeded problems of any kind, shape, axes, strides, offsets and placement match the oracle.

use fastrand::Rng;
use wgfft::{Context, Precision, wgpu};

use crate::case::{Case, KINDS, Placement};
use crate::devices::{gpu, limited, tiny};

/// A software driver spends its time compiling, so its cases come from few lengths. These have
/// odd and even halves, large primes, and squares.
const LENGTHS: [usize; 14] = [1, 2, 3, 4, 6, 7, 12, 16, 35, 37, 48, 74, 100, 135];

impl Case {
    /// Up to three transformed axes and three batch axes, with at most about `most_points`.
    pub fn random(
        random: &mut Rng,
        length: impl Fn(&mut Rng) -> usize,
        most_points: usize,
    ) -> Self {
        let (shape, axes) = loop {
            let (rank, batch_axes) = (random.choice([1, 1, 2, 2, 3]).unwrap(), random.usize(..=3));
            let mut axes: Vec<_> = (0..rank + batch_axes).collect();
            random.shuffle(&mut axes);
            axes.truncate(rank);
            let draw =
                |axis| if axes.contains(&axis) { length(random) } else { random.usize(1..=6) };
            let shape: Vec<_> = (0..rank + batch_axes).map(draw).collect();
            if shape.iter().map(|&n| n as f64).product::<f64>() <= most_points as f64 {
                break (shape, axes);
            }
        };
        let mut case = Self::packed(random.choice(KINDS).unwrap(), &shape, &axes);
        case.precision = if random.u8(..4) == 0 { Precision::Double } else { Precision::Single };
        case.overwrite_input = random.u8(..4) == 0;
        case.laid_out_at_random(random)
    }

    fn laid_out_at_random(mut self, random: &mut Rng) -> Self {
        if random.u8(..4) > 0 {
            let shapes = self.kind.shapes(&self.shape, &self.axes);
            self.strides = shapes.map(|shape| nested_strides(random, &shape));
            self.offsets = [random.usize(..4), random.usize(..4)];
        }
        let is_in_rows = self.strides.iter().all(|side| side[self.axes[self.axes.len() - 1]] == 1);
        match random.u8(..6) {
            // Inputs that overlap or repeat.
            0 => self.strides[0][random.usize(..self.shape.len())] = random.usize(..3),
            // Both sides alike.
            1 if self.kind.widths() == [2, 2] => self.strides[0] = self.strides[1].clone(),
            1 | 2 if is_in_rows => return Self { offsets: [0; 2], ..self }.in_place(),
            _ => {}
        }
        let placements = [Placement::TwoBuffers, Placement::SharedBuffer, Placement::InPlace];
        Self { placement: random.choice(placements).unwrap(), ..self }
    }
}

/// The axes nest in a random order, some with gaps.
fn nested_strides(random: &mut Rng, shape: &[usize]) -> Vec<usize> {
    let mut order: Vec<_> = (0..shape.len()).collect();
    random.shuffle(&mut order);
    let mut strides = vec![0; shape.len()];
    let mut next = 1;
    for axis in order {
        strides[axis] = next + random.choice([0, 0, 1, 2]).unwrap();
        next = strides[axis] * shape[axis];
    }
    strides
}

fn cases(seed: u64, count: usize) -> impl Iterator<Item = Case> {
    let (mut random, length) =
        (Rng::with_seed(seed), |random: &mut Rng| random.choice(LENGTHS).unwrap());
    (0..count).map(move |_| Case::random(&mut random, length, 6000))
}

fn assert_all_right(gpu: &Context, cases: impl Iterator<Item = Case>) {
    cases.for_each(|case| case.assert_right(gpu));
}

#[test]
fn on_the_adapters_own_limits() {
    assert_all_right(gpu(), cases(5, 200));
}

#[test]
fn in_extra_passes() {
    assert_all_right(&limited(tiny()), cases(6, 120));
}

#[test]
fn in_windows() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 4096, ..Default::default() };
    assert_all_right(&limited(limits), cases(7, 120));
}

#[test]
fn in_extra_passes_and_windows_and_few_workgroups() {
    let gpu = limited(wgpu::Limits {
        max_storage_buffer_binding_size: 2048,
        max_compute_workgroups_per_dimension: 3,
        ..tiny()
    });
    assert_all_right(&gpu, cases(8, 120));
}

#[test]
fn under_a_cap_on_scratch() {
    let (gpu, mut capped) = (limited(tiny()), 0);
    for (case, divisor) in cases(9, 160).zip([2, 3, 10].into_iter().cycle()) {
        let uncapped = case.plan(&gpu).scratch_bytes();
        let case = Case { max_scratch_bytes: uncapped / divisor, ..case };
        match gpu.plan(&case.transform()) {
            Ok(plan) => {
                assert!(plan.scratch_bytes() <= case.max_scratch_bytes, "{case:?}");
                case.assert_right(&gpu);
                capped += usize::from(uncapped > 0);
            }
            Err(error) => assert!(error.to_string().contains("needs at least"), "{error}"),
        }
    }
    assert!(capped >= 20, "only {capped} cases went in pieces");
}
