//! Runs a transform with random layouts on a device with random limits, and compares it with a [`Grid`].

use fastrand::Rng;
use wgfft::{Complex64, Context, ElementType, Layout, Plan, Precision, Transform};
use wgfft_testkit::case::{SMALL_SAMPLE_FACTOR, run_on_slices};
use wgfft_testkit::devices::{gpu, is_available, limited, narrow, tiny, with_least_memory};
use wgfft_testkit::oracle::{relative_error, tolerance, within_promise};
use wgfft_testkit::sampling::affordable;

use super::grid::Grid;

/// The gaps in an output have to keep this value.
const UNTOUCHED: f64 = 77.0;

pub const SMALL_BUFFER_BYTES: u64 = 4096;

/// A transform with its input and the expected output.
pub struct Job {
    pub transform: Transform,
    pub input: Grid,
    pub expected: Grid,
    pub taps: Option<Grid>,
    pub may_run_in_place: bool,
    /// How many times the error of one FFT is allowed.
    pub error_factor: f64,
}

/// What a random job may depend on.
pub struct Draw {
    pub random: Rng,
    pub precision: Precision,
    /// The lengths that are worth trying on this device. The last ones take several passes on a small device.
    lengths: &'static [usize],
    /// Whether the job runs with so little device memory that it has to be partitioned.
    is_partitioned: bool,
}

impl Draw {
    /// Returns a draw in single precision, for a job whose lengths are fixed.
    pub fn single(seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            precision: Precision::Single,
            lengths: &[],
            is_partitioned: false,
        }
    }

    /// Returns a draw for a job that gets too little device memory.
    pub fn partitioned(seed: u64, precision: Precision) -> Self {
        Self {
            random: Rng::with_seed(seed),
            precision,
            lengths: &[8, 37, 45, 96, 256, 315],
            is_partitioned: true,
        }
    }

    /// Returns a draw whose lines exceed a buffer of [`SMALL_BUFFER_BYTES`].
    pub fn long_lines(seed: u64, precision: Precision) -> Self {
        Self { precision, lengths: &[1089, 1152, 1153, 1155], ..Self::single(seed) }
    }

    /// Returns whether a window of this length suits the device. It has to fit in one binding of the narrow one,
    /// unless the line is so long that the host uploads its weights.
    pub fn allows_window(&self, length: usize) -> bool {
        !(200..=1024).contains(&length)
    }

    pub fn length(&mut self) -> usize {
        *self.random.choice(self.lengths).unwrap()
    }

    /// Returns a shape with a batch axis and one or two transformed axes, which are returned too.
    pub fn shape_and_axes(&mut self) -> (Vec<usize>, Vec<usize>) {
        let mut shape = vec![self.length()];
        if self.one_in(2) {
            shape.insert(self.random.usize(..=1), self.random.choice([1, 4, 5, 6, 12]).unwrap());
        }
        let batch_axis = self.random.usize(..=shape.len());
        shape.insert(batch_axis, self.random.usize(1..=5));
        let mut axes = Vec::from_iter((0..shape.len()).filter(|&axis| axis != batch_axis));
        self.random.shuffle(&mut axes);
        (shape, axes)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    pub fn noise(&mut self, shape: &[usize], is_complex: bool) -> Grid {
        Grid::noise(shape, is_complex, self.precision, self.random.u64(..1 << 30))
    }
}

/// Calls `check` with `count` draws, of which a software driver gets a sample. They are spread over the
/// default device, one with tiny workgroups, and one that also has tiny bindings.
pub fn for_each_draw(
    seed: u64,
    count: usize,
    precisions: &[Precision],
    check: impl Fn(&Context, &mut Draw),
) {
    let devices: [(_, &[usize]); 3] = [
        (gpu().device().limits(), &[1, 2, 3, 8, 15, 16, 37, 45, 64, 74, 96, 256]),
        (tiny(), &[7, 12, 33, 40, 97, 135, 200, 256]),
        (narrow(), &[6, 21, 64, 101, 315, 600]),
    ];
    for (number, (limits, lengths)) in (0..).zip(devices) {
        let gpu = limited(limits);
        for case in affordable(2, 0..count as u64 / 3, |_| ()) {
            let mut random = Rng::with_seed(seed << 32 | number << 24 | case);
            let precision = *random.choice(precisions).unwrap();
            if is_available(&gpu, precision) {
                check(&gpu, &mut Draw { random, precision, lengths, is_partitioned: false });
            }
        }
    }
}

pub const NATIVE: &[Precision] =
    &[Precision::Single, Precision::Single, Precision::Single, Precision::Double];
pub const ANY: &[Precision] = &[
    Precision::Single,
    Precision::Single,
    Precision::Single,
    Precision::Single,
    Precision::Double,
    Precision::EmulatedDouble,
];

impl Job {
    pub fn new(transform: Transform, input: Grid, expected: Grid) -> Self {
        Self { transform, input, expected, taps: None, may_run_in_place: true, error_factor: 1.0 }
    }

    pub fn assert_right(&self, gpu: &Context, draw: &mut Draw) {
        let mut transform = self.transform.clone().precision(draw.precision);
        if draw.one_in(2) {
            transform = transform.input_strides(&random_strides(&self.input.shape, draw));
            transform = transform.output_strides(&random_strides(&self.expected.shape, draw));
            transform = transform
                .input_offset(draw.random.usize(..3))
                .output_offset(draw.random.usize(..3));
        }
        let is_in_place = self.may_run_in_place && draw.one_in(4);
        if is_in_place {
            transform = transform.in_place();
        }
        let gpu = match draw.is_partitioned {
            true => &with_least_memory(gpu, &transform, 1024 << draw.random.u8(..5)),
            false => gpu,
        };
        let plan = gpu.plan(&transform).unwrap_or_else(|error| panic!("{error}\n{transform:?}"));
        if let Some(taps) = &self.taps {
            set_filter(taps, &plan);
        }
        assert_eq!(plan.output().shape(), self.expected.shape, "{transform:?}");
        let error = relative_error(self.run(&plan, is_in_place));
        let bound = self.error_factor * SMALL_SAMPLE_FACTOR * tolerance(draw.precision, &[37]);
        assert!(
            error <= within_promise(draw.precision, bound),
            "error {error:.2e} in {transform:?}\n{plan}"
        );
    }

    /// Returns each number of the output with its expected value.
    fn run(&self, plan: &Plan, is_in_place: bool) -> Vec<(f64, f64)> {
        let [input, output] = [plan.input(), plan.output()];
        let [input_numbers, output_numbers] =
            [input, output].map(|layout| layout.span() * width(layout.element()));
        let start = if is_in_place { 0 } else { input_numbers.next_multiple_of(2) };
        let mut memory =
            vec![UNTOUCHED; (start + output_numbers).max(input_numbers).next_multiple_of(2)];
        numbers(&self.input, input).for_each(|(address, number)| memory[address] = number);
        let mut results =
            run_on_slices(plan, &memory, (!is_in_place).then_some(start)).split_off(start);
        let take =
            |(address, expected)| (std::mem::replace(&mut results[address], UNTOUCHED), expected);
        let pairs = numbers(&self.expected, output).map(take).collect();
        assert!(
            is_in_place || results.iter().all(|&x| x == UNTOUCHED),
            "a gap was written by {plan}"
        );
        pairs
    }
}

pub fn set_filter(taps: &Grid, plan: &Plan) {
    let reals = taps.values.iter().map(|tap| tap.re);
    match plan.filter().unwrap().element() {
        ElementType::F32 => plan.set_filter(&Vec::from_iter(reals.map(|x| x as f32))),
        ElementType::F64 => plan.set_filter(&Vec::from_iter(reals)),
        ElementType::Complex32 => {
            plan.set_filter(&Vec::from_iter(taps.values.iter().map(|&z| to_f32(z))))
        }
        _ => plan.set_filter(&taps.values),
    }
    .unwrap();
}

pub fn to_f32(z: Complex64) -> wgfft::Complex32 {
    wgfft::Complex32::new(z.re as f32, z.im as f32)
}

/// Returns strides with the axes in any order, and sometimes with gaps.
fn random_strides(shape: &[usize], draw: &mut Draw) -> Vec<usize> {
    let mut order = Vec::from_iter(0..shape.len());
    draw.random.shuffle(&mut order);
    let (mut strides, mut stride) = (vec![0; shape.len()], 1 + usize::from(draw.one_in(4)));
    for axis in order {
        strides[axis] = stride;
        stride = stride * shape[axis] + usize::from(draw.one_in(3));
    }
    strides
}

fn width(element: ElementType) -> usize {
    if matches!(element, ElementType::F32 | ElementType::F64) { 1 } else { 2 }
}

/// Returns the address and the value of each number of an array in this layout.
fn numbers(grid: &Grid, layout: &Layout) -> impl Iterator<Item = (usize, f64)> {
    let width = width(layout.element());
    grid.indexed().flat_map(move |(index, value)| {
        let element = layout.offset()
            + index.iter().zip(layout.strides()).map(|(i, stride)| i * stride).sum::<usize>();
        (element * width..).zip([value.re, value.im]).take(width)
    })
}
