//! The planner and the generator, without a GPU.

mod search;
mod sizes;
mod translation;

use super::*;
use crate::integers::prime_factors;
use crate::kernel::{Deal, Order, Step, Word};
use crate::{Form, Precision, Transform};

const fn card(workgroup_bytes: usize, workgroup_threads: usize, binding_bytes: u64) -> Limits {
    Limits {
        workgroup_bytes,
        workgroup_threads,
        workgroups: 65535,
        binding_bytes,
        binding_alignment: if workgroup_threads > 256 { 32 } else { 256 },
        buffer_bytes: 2 * binding_bytes,
        storage_buffers: if workgroup_bytes < 16384 { 4 } else { 8 },
        has_f64: true,
    }
}

const WEBGPU: Limits = card(16384, 256, 128 << 20);
const DOWNLEVEL: Limits = card(16352, 256, 128 << 20);
const LAVAPIPE: Limits = card(32768, 1024, 128 << 20);
const NVIDIA: Limits = card(49152, 1024, (1 << 31) - 4);
const CARDS: [Limits; 4] = [WEBGPU, DOWNLEVEL, LAVAPIPE, NVIDIA];

const METAL: Limits = Limits { has_f64: false, ..card(32768, 1024, (1 << 32) - 4) };
const DX12: Limits =
    Limits { has_f64: false, buffer_bytes: (1 << 31) - 1, ..card(32768, 1024, (1 << 31) - 4) };

const KINDS: [fn(&[usize]) -> Transform; 3] = [Transform::c2c, Transform::r2c, Transform::c2r];

fn recipe(transform: &Transform, limits: Limits) -> Recipe {
    planned(transform, &Planner::new(limits)).unwrap_or_else(|error| panic!("{error}"))
}

fn planned(transform: &Transform, planner: &Planner) -> Result<Recipe> {
    Menu::new(&transform.check()?, planner, &[])?.whole
}

fn dispatches(transform: &Transform) -> usize {
    let recipe = recipe(transform, NVIDIA);
    recipe.dispatches(&recipe.problem)
}

fn kernel(transform: &Transform, limits: Limits) -> Kernel {
    let [pass] = recipe(transform, limits).passes.try_into().unwrap();
    pass.kernel
}

fn assert_valid(kernel: &Kernel, limits: Limits) {
    use naga_31::valid::{Capabilities, ValidationFlags, Validator};
    let directive = if kernel.precision == Precision::Double { "enable wgpu_f64;" } else { "" };
    let wgsl = directive.to_owned() + &kernel.wgsl();
    assert!(!wgsl.contains("sin(") && !wgsl.contains("cos("), "{wgsl}");
    assert!(!kernel.has_a_race(), "{wgsl}");

    let module =
        naga_31::front::wgsl::parse_str(&wgsl).unwrap_or_else(|error| panic!("{error}\n{wgsl}"));
    let capabilities = match kernel.precision {
        Precision::Single => Capabilities::empty(),
        Precision::Double => Capabilities::FLOAT64,
    };
    let verdict = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
    verdict.unwrap_or_else(|error| panic!("{error:?}\n{wgsl}"));

    let variables = module.global_variables.iter().map(|(_, variable)| variable);
    let shared = variables.filter(|variable| variable.space == naga_31::AddressSpace::WorkGroup);
    let bytes: u32 =
        shared.map(|variable| module.types[variable.ty].inner.size(module.to_ctx())).sum();
    assert!(bytes.next_multiple_of(16) as usize <= limits.workgroup_bytes, "{wgsl}");
}

fn smooth_lengths(most: usize) -> impl Iterator<Item = usize> {
    (1..=most).filter(|&n| prime_factors(n).iter().all(|&prime| prime <= 31))
}

/// Rows, columns, and each turned into the other.
fn layouts(rows: Transform) -> [Transform; 4] {
    let (rows, columns) = (rows.batch(96), [1, 96]);
    let from_columns = rows.clone().input_strides(&columns);
    [
        rows.clone(),
        rows.output_strides(&columns),
        from_columns.clone(),
        from_columns.output_strides(&columns),
    ]
}

#[test]
fn every_smooth_length_that_fits_a_workgroup_is_one_dispatch() {
    for limits in CARDS {
        let longest = limits.workgroup_bytes / 4;
        for n in smooth_lengths(longest) {
            for transform in [Transform::c2c(&[n]), Transform::r2c(&[n]), Transform::c2r(&[2 * n])]
            {
                let Kernel { tile, workspace, .. } = kernel(&transform, limits);
                assert!(tile.threads <= limits.workgroup_threads, "{transform:?}");
                assert!(
                    workspace.capacity * workspace.word.bytes(Precision::Single)
                        <= limits.workgroup_bytes,
                    "{transform:?}"
                );
            }
        }
    }
}

#[test]
fn a_sample_of_kernels_is_valid_wgsl_within_the_limits_and_calls_no_sine() {
    let mut random = fastrand::Rng::with_seed(14);
    let lengths: Vec<_> = smooth_lengths(4080).collect();
    for i in 0..400 {
        let n = *random.choice(&lengths[..lengths.len() >> (i % 6)]).unwrap();
        let transform = random.choice(layouts(KINDS[i % 3](&[n]))).unwrap();
        let transform = if random.bool() { transform.shared_buffer() } else { transform };
        let limits = random.choice(CARDS).unwrap();
        assert_valid(&kernel(&transform.input_offset(random.usize(..2)), limits), limits);
    }
}

#[test]
fn exchanges_of_powers_of_two_meet_no_bank_conflict_even_with_no_room_to_pad() {
    for limits in [WEBGPU, LAVAPIPE, NVIDIA] {
        for n in (1..).map(|power| 1 << power).take_while(|n| 4 * n <= limits.workgroup_bytes) {
            for transform in layouts(Transform::c2c(&[n])) {
                assert_eq!(kernel(&transform, limits).turns_per_access(), 1.0, "{transform:?}");
            }
        }
    }
}

#[test]
fn other_exchanges_meet_few() {
    let lengths = fastrand::Rng::with_seed(15).choose_multiple(smooth_lengths(4096), 150);
    let transforms = lengths.iter().zip(KINDS.iter().cycle()).map(|(&n, kind)| kind(&[n]));
    let turns: Vec<_> = transforms.map(|rows| kernel(&rows, NVIDIA).turns_per_access()).collect();
    let (mean, worst) =
        (turns.iter().sum::<f64>() / 150.0, turns.iter().copied().fold(0.0, f64::max));
    assert!(mean <= 1.1 && worst <= 1.75, "mean {mean}, worst {worst}");
}

#[test]
fn a_strided_side_goes_across_at_least_eight_lines() {
    use Order::{Across, Along};
    let expected = [[Along, Along], [Along, Across], [Across, Along], [Across, Across]];
    for (transform, expected) in layouts(Transform::c2c(&[256])).iter().zip(expected) {
        let Kernel { steps, tile, .. } = kernel(transform, NVIDIA);
        let order = |step: &Step| match *step {
            Step::Load(Deal { order, .. }) | Step::Exchange(Deal { order, .. }) => Some(order),
            _ => None,
        };
        assert_eq!(
            [steps.iter().find_map(order), steps.iter().rev().find_map(order)],
            expected.map(Some)
        );
        assert!(tile.lines >= 8 || !expected.contains(&Across), "{transform:?}");
    }
}

#[test]
fn a_tile_runs_across_the_batch_axis_that_is_adjacent_in_memory() {
    let cube = Transform::c2c(&[1024, 96, 256]).axes(&[0]);
    let doppler = cube.input_strides(&[49152, 512, 1]).output_strides(&[1, 1024, 98304]);
    let (_, batch) = recipe(&doppler, NVIDIA).passes[0].lines.axes(&[]);
    assert_eq!((batch[0].strides, batch[0].length), ([1, 98304, 0, 0, 0, 0], 256));
}

#[test]
fn batch_counts_offsets_strides_scale_and_direction_are_no_part_of_a_kernel() {
    let rows = Transform::c2c(&[240]);
    let others = [
        rows.clone().batch(1000),
        rows.clone().batch(7).input_strides(&[300, 1]).output_strides(&[241, 1]),
        rows.clone().input_offset(3).output_offset(8),
        rows.clone().inverse().scale(0.5),
        Transform::c2c(&[3, 5, 240]).axes(&[2]),
    ];
    others
        .iter()
        .for_each(|other| assert_eq!(kernel(other, NVIDIA), kernel(&rows, NVIDIA), "{other:?}"));
    let columns = |count| rows.clone().batch(count).input_strides(&[1, count]);
    assert_eq!(kernel(&columns(64), NVIDIA), kernel(&columns(1001), NVIDIA));
}

#[test]
fn reals_move_in_pairs_only_where_every_pair_is_aligned() {
    let rows = Transform::r2c(&[64]).batch(4);
    let word = |transform: Transform| kernel(&transform, NVIDIA).input.word;
    assert_eq!(word(rows.clone()), Word::Pair);
    assert_eq!(word(rows.clone().input_offset(2)), Word::Pair);
    assert_eq!(word(rows.clone().input_offset(1)), Word::Scalar);
    assert_eq!(word(rows.clone().input_strides(&[65, 1])), Word::Scalar);
    assert_eq!(word(rows.input_strides(&[128, 2])), Word::Scalar);
}

#[test]
fn a_real_transform_and_its_inverse_need_the_same_tables() {
    for transform in smooth_lengths(300).flat_map(|n| layouts(Transform::r2c(&[n]))) {
        assert_eq!(
            kernel(&transform, NVIDIA).tables(),
            kernel(&transform.inverse(), NVIDIA).tables()
        );
    }
}

#[test]
fn in_place_takes_scratch_only_where_lines_could_meet() {
    let scratch = |from: [usize; 2], to: [usize; 2], offset| {
        let rows = Transform::c2c(&[8]).batch(4).in_place().input_offset(0).output_offset(offset);
        recipe(&rows.input_strides(&from).output_strides(&to), NVIDIA).scratch_bytes()
    };
    assert_eq!(scratch([1, 4], [1, 4], 0), 0);
    assert_eq!(scratch([16, 2], [16, 1], 3), 0);
    assert_eq!(scratch([1, 4], [8, 1], 32), 0);
    assert_eq!(scratch([1, 4], [8, 1], 31), 256);
    assert_eq!(scratch([8, 1], [8, 1], 1), 256);
    assert_eq!(scratch([8, 1], [100, 1], 0), 256);
    assert_eq!(scratch([0, 1], [8, 1], 0), 256);
}

#[test]
fn axes_share_a_pass_only_if_it_coalesces_and_one_pass_takes_no_scratch() {
    let planes = |n| Transform::c2c(&[n, n]).batch(100);
    assert_eq!(dispatches(&planes(128)), 1);
    assert_eq!(dispatches(&planes(128).input_strides(&[1, 12800, 100])), 2);
    for n in [8, 32, 64, 96, 128] {
        let power = planes(n).output_strides(&[1, 100 * n, 100]).output_form(Form::Power);
        let recipe = recipe(&power, NVIDIA);
        assert_eq!(recipe.passes.len() == 1, recipe.scratch_bytes() == 0, "{recipe}");
    }
}

/// The snapshot is there to be read: docs/architecture.md walks through it.
#[test]
fn the_generated_wgsl_matches_its_snapshot() {
    let wgsl = kernel(&Transform::c2c(&[16]).batch(1000), NVIDIA).wgsl();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/c2c-16.wgsl");
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(path, &wgsl).unwrap();
    }
    let snapshot = std::fs::read_to_string(path).unwrap();
    assert!(wgsl == snapshot, "to accept this, run with UPDATE_SNAPSHOTS=1:\n{wgsl}");
}
