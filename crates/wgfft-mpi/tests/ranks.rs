//! The tests that run on several ranks. `scripts/test-mpi` starts them under `mpirun`.
//!
//! Each rank draws the same random numbers, computes the whole result on the CPU, and compares its own box.

use std::fmt::Debug;
use std::ops::Range;

use bytemuck::cast_slice;
use fastrand::Rng;
use wgfft::ErrorKind::{DeviceLost, InvalidArgument, Unsupported};
use wgfft::distributed::Decomposition;
use wgfft::{Complex, Complex32, Context, Element, ErrorKind, Norm, Precision, Region, Transform};
use wgfft_mpi::mpi::topology::{Color, SimpleCommunicator};
use wgfft_mpi::mpi::traits::Communicator;
use wgfft_mpi::{LocalBox, Plan, Result, mpi, open_gpu};
use wgfft_testkit::case::{KINDS, SMALL_SAMPLE_FACTOR};
use wgfft_testkit::devices::{is_available, limited};
use wgfft_testkit::oracle::{Kind, noise_in, relative_error, tolerance};

type World = SimpleCommunicator;
type Test = fn(&World, &Context);

const TESTS: [(&str, Test); 7] = [
    ("any_boxes_give_the_oracles_result", any_boxes_give_the_oracles_result),
    ("fftw_layouts_have_an_inverse", fftw_layouts_have_an_inverse),
    ("messages_and_boxes_may_take_many_parts", messages_and_boxes_may_take_many_parts),
    ("two_communicators_work_side_by_side", two_communicators_work_side_by_side),
    ("bad_boxes_fail_on_every_rank", bad_boxes_fail_on_every_rank),
    ("a_failure_on_one_rank_reaches_all", a_failure_on_one_rank_reaches_all),
    ("device_arrays_give_the_result_of_slices", device_arrays_give_the_result_of_slices),
];

/// These run only if they are named.
const SEPARATE_TESTS: [(&str, Test); 2] = [
    ("a_message_may_exceed_two_gibibytes", a_message_may_exceed_two_gibibytes),
    ("the_ranks_take_the_adapters_in_turn", the_ranks_take_the_adapters_in_turn),
];

fn main() {
    // A rank that unwound would wait for the others in `MPI_Finalize`.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(101);
    }));
    let universe = mpi::initialize().unwrap();
    let (world, wanted) = (universe.world(), std::env::args().nth(1));
    let gpu = open_gpu(&world).unwrap();
    let tests = match &wanted {
        None => TESTS.to_vec(),
        Some(wanted) => {
            vec![TESTS.into_iter().chain(SEPARATE_TESTS).find(|(name, _)| name == wanted).unwrap()]
        }
    };
    for (name, test) in tests {
        test(&world, &gpu);
        (world.rank() == 0).then(|| println!("test {name} on {} ranks ... ok", world.size()));
    }
}

fn transform_of(kind: Kind, shape: &[usize]) -> Transform {
    match kind {
        Kind::C2c => Transform::c2c(shape),
        Kind::InverseC2c => Transform::c2c(shape).inverse(),
        Kind::R2c => Transform::r2c(shape),
        Kind::C2r => Transform::c2r(shape),
    }
}

/// Returns the numbers of a box in its own order. Each element of the row-major `whole` has `width` numbers.
fn numbers_in(local: &LocalBox, shape: &[usize], width: usize, whole: &[f64]) -> Vec<f64> {
    let mut positions = vec![0];
    for &axis in local.order() {
        let stride = shape[axis + 1..].iter().product::<usize>() * width;
        let along_axis = |start: &usize| {
            Vec::from_iter(local.region().ranges()[axis].clone().map(|i| start + i * stride))
        };
        positions = positions.iter().flat_map(along_axis).collect();
    }
    positions.into_iter().flat_map(|position| whole[position..position + width].to_vec()).collect()
}

fn run_numbers<R: Element + Into<f64>>(
    plan: &mut Plan,
    widths: [usize; 2],
    input: Vec<R>,
) -> Vec<f64>
where
    Complex<R>: Element,
{
    let output: Vec<R> = match widths {
        [1, _] => cast_slice(&plan.run::<R, Complex<R>>(&input).unwrap()).to_vec(),
        [_, 1] => plan.run::<Complex<R>, R>(cast_slice(&input)).unwrap(),
        _ => cast_slice(&plan.run::<Complex<R>, Complex<R>>(cast_slice(&input)).unwrap()).to_vec(),
    };
    output.into_iter().map(Into::into).collect()
}

/// Runs the plan twice on noise, and compares with the oracle's result times `scale`.
#[track_caller]
fn assert_right(plan: &mut Plan, kind: Kind, shape: &[usize], precision: Precision, scale: f64) {
    let (axes, widths) = (Vec::from_iter(0..shape.len()), kind.widths());
    let shapes = kind.shapes(shape, &axes);
    for seed in [1, 2] {
        let whole = noise_in(precision, shapes[0].iter().product::<usize>() * widths[0], seed);
        let expected =
            numbers_in(plan.output(), &shapes[1], widths[1], &kind.of_array(shape, &axes, &whole));
        let input = numbers_in(plan.input(), &shapes[0], widths[0], &whole);
        let actual = match precision {
            Precision::Single => {
                run_numbers(plan, widths, input.into_iter().map(|x| x as f32).collect())
            }
            _ => run_numbers(plan, widths, input),
        };
        assert_eq!(actual.len(), expected.len());
        let margin = if actual.len() < 4096 { SMALL_SAMPLE_FACTOR } else { 1.0 };
        let error = relative_error(actual.into_iter().zip(expected.into_iter().map(|x| x * scale)));
        assert!(
            plan.output().is_empty() || error <= margin * tolerance(precision, shape),
            "error {error:.2e} in {plan:?}\n{plan}"
        );
    }
}

/// Cuts an array at random places into a box for each rank, and returns this rank's. Some may be empty.
fn random_box(shape: &[usize], world: &World, random: &mut Rng) -> LocalBox {
    let mut boxes = vec![Region::whole(shape).ranges().to_vec()];
    while boxes.len() < world.size() as usize {
        let (index, axis) = (random.usize(..boxes.len()), random.usize(..shape.len()));
        let (mut second, Range { start, end }) = (boxes[index].clone(), boxes[index][axis].clone());
        let cut = random.choice([start, start.midpoint(end), start + (end - start) / 3]).unwrap();
        (boxes[index][axis], second[axis]) = (start..cut, cut..end);
        boxes.push(second);
    }
    random.shuffle(&mut boxes);
    let mut random_order = |_| {
        let mut order = Vec::from_iter(0..shape.len());
        random.shuffle(&mut order);
        order
    };
    let orders = Vec::from_iter((0..boxes.len()).map(&mut random_order));
    LocalBox::new(&boxes[world.rank() as usize]).with_order(&orders[world.rank() as usize])
}

#[track_caller]
fn assert_fails<T: Debug>(outcome: Result<T>, kind: ErrorKind, phrase: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(phrase), "{error:?}");
}

fn any_boxes_give_the_oracles_result(world: &World, gpu: &Context) {
    let mut random = Rng::with_seed(world.size() as u64);
    let rounds =
        std::env::var("WGFFT_TEST_SAMPLE").is_ok_and(|it| it == "all").then_some(24).unwrap_or(2);
    for (round, kind) in (0..rounds).flat_map(|round| KINDS.map(|kind| (round, kind))) {
        let shapes: [&[usize]; 4] = [&[12, 7, 10], &[7, 3, 15], &[10, 12], &[3, 35]];
        let shape = shapes[2 * (round % 2) + random.usize(..2)];
        let precision =
            random.choice([Precision::Single, Precision::Single, Precision::Double]).unwrap();
        let decomposition =
            random.choice([Decomposition::Automatic, Decomposition::Slabs, Decomposition::Pencils]);
        let transform = transform_of(kind, shape).precision(precision).scale(-3.0);
        let [held, wanted] =
            kind.shapes(shape, &[shape.len() - 1]).map(|it| random_box(&it, world, &mut random));
        if is_available(gpu, precision) {
            let plan = Plan::with_decomposition(
                gpu,
                world,
                &transform,
                &held,
                &wanted,
                decomposition.unwrap(),
            );
            assert_right(&mut plan.unwrap(), kind, shape, precision, -3.0);
        }
    }
}

fn fftw_layouts_have_an_inverse(world: &World, gpu: &Context) {
    let shape = [7, 12, 10];
    let transform = Transform::r2c(&shape).normalize(Norm::Backward);
    let (held, wanted) =
        (LocalBox::slab(&shape, world), LocalBox::transposed_slab(&[7, 12, 6], world));
    let block = 7_usize.div_ceil(world.size() as usize);
    assert_eq!(held.region().start()[0], 7.min(block * world.rank() as usize));
    let mut plan = Plan::new(gpu, world, &transform, &held, &wanted).unwrap();
    let mut inverse = plan.inverse().unwrap();
    assert!(
        plan.schedule().exchange_count() <= 1 && inverse.schedule().exchange_count() <= 1,
        "{plan}\n{inverse}"
    );
    assert_right(&mut plan, Kind::R2c, &shape, Precision::Single, 1.0);
    assert_right(&mut inverse, Kind::C2r, &shape, Precision::Single, 1.0 / 840.0);
}

/// The device's buffers are smaller than a plane, and on two ranks each message has several pieces.
fn messages_and_boxes_may_take_many_parts(world: &World, _: &Context) {
    let small = limited(wgfft::wgpu::Limits { max_buffer_size: 1 << 18, ..Default::default() });
    let (shape, slab) = ([12, 256, 256], LocalBox::slab(&[12, 256, 256], world));
    let mut plan = Plan::new(&small, world, &Transform::c2c(&shape), &slab, &slab).unwrap();
    assert_right(&mut plan, Kind::C2c, &shape, Precision::Single, 1.0);
}

fn two_communicators_work_side_by_side(world: &World, gpu: &Context) {
    let (half, kind) = (
        world.split_by_color(Color::with_value(world.rank() % 2)).unwrap(),
        KINDS[world.rank() as usize % 2],
    );
    let slab = LocalBox::slab(&[10, 12], &half);
    let mut plan = Plan::new(gpu, &half, &transform_of(kind, &[10, 12]), &slab, &slab).unwrap();
    assert_right(&mut plan, kind, &[10, 12], Precision::Single, 1.0);
}

fn bad_boxes_fail_on_every_rank(world: &World, gpu: &Context) {
    let (transform, slab) = (Transform::c2c(&[12, 12]), LocalBox::slab(&[12, 12], world));
    let is_last = world.rank() == world.size() - 1;
    let with_last = |odd: LocalBox| {
        Plan::new(gpu, world, &transform, &slab, if is_last { &odd } else { &slab })
    };
    assert_fails(
        with_last(LocalBox::new(&[0..13, 0..12])),
        InvalidArgument,
        "not within the output",
    );
    assert_fails(
        with_last(LocalBox::new(&[0..1, 0..1, 0..1])),
        InvalidArgument,
        "not within the output",
    );
    assert_fails(
        with_last(slab.clone().with_order(&[1, 1])),
        InvalidArgument,
        "each of its 2 axes once",
    );
    let narrow = LocalBox::new(&[slab.region().ranges()[0].clone(), 0..11]);
    assert_fails(
        Plan::new(gpu, world, &transform, &narrow, &slab),
        InvalidArgument,
        "gaps in the input",
    );
    assert_fails(
        Plan::new(gpu, world, &Transform::c2c(&[12]), &slab, &slab),
        Unsupported,
        "2 or 3",
    );
    if world.size() > 1 {
        assert_fails(with_last(LocalBox::new(&[0..12, 0..12])), InvalidArgument, "both have");
        let other = if is_last { transform.clone().inverse() } else { transform.clone() };
        assert_fails(
            Plan::new(gpu, world, &other, &slab, &slab),
            InvalidArgument,
            "different transforms",
        );
    }
}

fn a_failure_on_one_rank_reaches_all(world: &World, _: &Context) {
    let (gpu, is_first) = (Context::new().unwrap(), world.rank() == 0);
    let (transform, slab) = (Transform::c2c(&[10, 12]), LocalBox::slab(&[10, 12], world));
    let mut plan = Plan::new(&gpu, world, &transform, &slab, &slab).unwrap();
    let input = vec![Complex32::ONE; slab.len()];
    let short = plan.run::<_, Complex32>(&input[usize::from(is_first)..]);
    assert_eq!(short.as_ref().unwrap_err().rank(), (world.size() > 1).then_some(0));
    assert_fails(short, InvalidArgument, "their boxes have");
    assert_fails(plan.run::<_, f32>(&input), InvalidArgument, "f32 out");
    assert_right(&mut plan, Kind::C2c, &[10, 12], Precision::Single, 1.0);

    is_first.then(|| gpu.device().destroy());
    assert_fails(plan.run::<_, Complex32>(&input), DeviceLost, "lost");
    assert_fails(plan.inverse(), DeviceLost, "lost");
}

fn device_arrays_give_the_result_of_slices(world: &World, gpu: &Context) {
    let (held, wanted) =
        (LocalBox::slab(&[10, 12], world), LocalBox::transposed_slab(&[10, 12], world));
    let mut plan = Plan::new(gpu, world, &Transform::c2c(&[10, 12]), &held, &wanted).unwrap();
    let [input, output] =
        [&held, &wanted].map(|it| gpu.array::<Complex32>(&it.memory_shape()).unwrap());
    let data =
        Vec::from_iter((0..held.len()).map(|i| Complex32::new(i as f32, world.rank() as f32)));
    input.write(&data).unwrap();
    plan.run_arrays(&input, &output).unwrap();
    assert!(output.download().unwrap() == plan.run::<_, Complex32>(&data).unwrap());

    // The ranks may each run the plan in another way.
    let mut bins = vec![Complex32::ZERO; wanted.len()];
    match world.rank() % 3 {
        0 => bins = plan.run(&data).unwrap(),
        1 => plan.run_into(&data, &mut bins).unwrap(),
        _ => plan.run_arrays(&input, &output).map(|()| output.read(&mut bins).unwrap()).unwrap(),
    }
    assert!(bins == output.download().unwrap());
    assert_fails(plan.run_arrays(&input, &input), InvalidArgument, "the boxes have");
}

/// The whole array goes from the first rank to the last. It needs about 10 GiB of host memory.
fn a_message_may_exceed_two_gibibytes(world: &World, gpu: &Context) {
    let shape = [1040, 512, 512];
    let only_on = |rank| {
        LocalBox::new(&shape.map(|length| if world.rank() == rank { 0..length } else { 0..0 }))
    };
    let (held, wanted) = (only_on(0), only_on(world.size() - 1));
    let mut plan = Plan::new(gpu, world, &Transform::c2c(&shape), &held, &wanted).unwrap();
    assert!(plan.to_string().contains("exchange, to one part of [1040, 512, 512]"), "{plan}");
    let mut input = vec![Complex32::ZERO; held.len()];
    input.iter_mut().take(1).for_each(|first| *first = Complex32::ONE);
    assert!(plan.run::<_, Complex32>(&input).unwrap().iter().all(|bin| (bin - 1.0).norm() < 1e-5));
}

/// This needs two adapters of the same type.
fn the_ranks_take_the_adapters_in_turn(world: &World, gpu: &Context) {
    let adapters = Context::adapters();
    assert_eq!(adapters.len(), 2);
    assert_eq!(gpu.device().adapter_info(), adapters[world.rank() as usize % 2].get_info());
    fftw_layouts_have_an_inverse(world, gpu);
}
