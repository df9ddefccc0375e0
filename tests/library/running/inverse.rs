//! Tests that `Plan::inverse` either undoes the plan or returns an error.

use bytemuck::{cast_slice, pod_collect_to_vec};
use fastrand::Rng;
use wgfft::ErrorKind::{InvalidArgument, InvalidTransform, Unsupported};
use wgfft::wgpu::{self, TextureUsages};
use wgfft::{
    Basis, Complex32, Context, ElementType, Form, Layout, Norm, Operand, Plan, Planes, Precision,
    Stft, Storage, Transform, f16,
};
use wgfft_testkit::Side::{self, Input, Output};
use wgfft_testkit::assert_error;
use wgfft_testkit::calls::{Call, Description};
use wgfft_testkit::devices::{gpu, is_available, noop_device};
use wgfft_testkit::oracle::{noise, relative_error};
use wgfft_testkit::sampling::affordable;

use crate::host_texture::HostTexture;

#[track_caller]
fn assert_close(after: &[f32], before: &[f32]) {
    assert_eq!(after.len(), before.len());
    let error = relative_error(after.iter().zip(before).map(|(&a, &b)| (a, b.into())));
    assert!(error <= 6e-7, "error {error:.2e}: {after:?}");
}

fn plan(transform: Transform) -> Plan {
    gpu().plan(&transform.normalize(Norm::Backward)).unwrap()
}

#[test]
fn the_inverse_undoes_the_layout_and_the_scale_of_a_complex_plan() {
    let transforms = [
        Transform::c2c(&[360]).batch(12),
        Transform::c2c(&[2, 3]).output_strides(&[1, 2]),
        Transform::c2c(&[4]).output_offset(2),
        Transform::c2c(&[4]).scale(2.0),
    ];
    for plan in transforms.map(plan) {
        let input = noise(2 * plan.input().span(), 11);
        let spectrum: Vec<Complex32> = plan.run::<Complex32, _>(cast_slice(&input)).unwrap();
        let restored: Vec<Complex32> = plan.inverse().unwrap().run(&spectrum).unwrap();
        assert_close(cast_slice(&restored), &input);
    }
}

#[test]
fn the_inverse_undoes_the_layout_and_the_scale_of_a_cosine_or_sine_plan() {
    let transposing = Transform::r2r(&[2, 3], &[Basis::Dct2, Basis::Dst1]).output_strides(&[1, 2]);
    let (plan, input) = (plan(transposing.scale(-4.0)), noise(6, 13));
    let spectrum: Vec<f32> = plan.run(&input).unwrap();
    assert_close(&plan.inverse().unwrap().run(&spectrum).unwrap(), &input);
}

#[test]
fn the_inverse_undoes_the_layout_and_the_scale_of_a_real_plan() {
    for n in [4, 360, 375, 74, 32768] {
        let transposing = Transform::r2c(&[n]).batch(12).output_strides(&[1, 13]).output_offset(5);
        let plan = plan(transposing.scale(2.0)).with_batch(11).unwrap();
        let inverse = plan.inverse().unwrap();
        assert_eq!((inverse.input(), inverse.output()), (plan.output(), plan.input()));

        let input = noise(n * 11, 12);
        let spectrum: Vec<Complex32> = plan.run(&input).unwrap();
        assert_close(&inverse.run(&spectrum).unwrap(), &input);
    }
}

#[test]
fn a_transforms_inverse_keeps_the_layouts_and_the_scale_of_a_c2c() {
    let transform = Transform::c2c(&[2]).output_offset(1).scale(2.0);
    let result: Vec<Complex32> =
        gpu().plan(&transform.inverse()).unwrap().run(&[Complex32::ONE; 2]).unwrap();
    assert_eq!(result, [0.0, 4.0, 0.0].map(Complex32::from));
}

#[test]
fn options_that_apply_to_only_one_side_have_no_inverse() {
    let noop = noop_device(Default::default());
    let refusal = |outcome: wgfft::Result<Plan>| outcome.unwrap_err().to_string();
    for transform in [
        Transform::r2c(&[8]).input_shape(&[3]),
        Transform::c2r(&[8]).input_shape(&[3]),
        Transform::r2c(&[8]).input_conversion(2.0, 0.0),
        Transform::stft_complex(Stft::new(16, 4)).output_form(Form::Power),
    ] {
        let plan_error = refusal(noop.plan(&transform).unwrap().inverse());
        assert!(plan_error.contains("no inverse"), "{plan_error}");
        assert_eq!(refusal(noop.plan(&transform.inverse())), plan_error);
    }
}

#[test]
fn a_plan_that_loses_information_has_no_inverse() {
    let noop = noop_device(Default::default());
    let cases: [(_, &[&str]); 3] = [
        (Transform::c2c(&[8]).scale(0.0), &["scale factor of 0"]),
        (Transform::c2c(&[8]).batch(3).input_strides(&[2, 1]), &["overlap", "[2, 1]"]),
        (Transform::c2c(&[8]).input_storage(Storage::I8), &["integers"]),
    ];
    for (transform, phrases) in cases {
        assert_error(noop.plan(&transform).unwrap().inverse(), InvalidTransform, phrases);
    }
}

#[test]
fn with_any_options_the_inverse_restores_the_input_or_is_an_error() {
    let (noop, mut random) = (noop_device(Default::default()), Rng::with_seed(17));
    let descriptions = (0..600).map(|_| Description::random(&mut random, &noop));
    let (mut tried, mut restored) = (0, 0);
    for description in affordable(3, descriptions, |description| {
        (description.swaps_sides, description.has_redundant_input)
    }) {
        let is_double = description.has(|call| matches!(call, Call::Double));
        if is_double && !is_available(gpu(), Precision::Double) {
            continue;
        }
        let Ok(plan) = gpu().plan(&description.transform()) else { continue };
        match plan.inverse() {
            Ok(inverse) => {
                assert_restores(&description, &plan, &inverse);
                restored += 1;
            }
            Err(error) => {
                let kinds = [InvalidTransform, InvalidArgument, Unsupported];
                assert!(kinds.contains(&error.kind()), "{error} in {description:?}");
            }
        }
        tried += 1;
    }
    assert!(tried >= 80 && restored >= tried / 2, "{restored} of {tried} were restored");
}

fn assert_restores(description: &Description, plan: &Plan, inverse: &Plan) {
    let (gpu, memory) = (gpu(), Memory::new(gpu(), description, plan));
    let numbers = |side: Side| noise(memory.places[side].len(), 5).into_iter().map(f64::from);
    if description.has_redundant_input {
        memory.write(gpu, Output, numbers(Output).collect());
        memory.submit(inverse, [Output, Input]);
    } else {
        memory.write(gpu, Input, numbers(Input).collect());
    }
    let before = memory.read(gpu, Input);
    memory.submit(plan, [Input, Output]);
    if !memory.is_in_place {
        memory.write(gpu, Input, vec![0.0; before.len()]);
    }
    memory.submit(inverse, [Output, Input]);

    let expected = before.into_iter().map(|x| x * description.gain);
    let error = relative_error(memory.read(gpu, Input).into_iter().zip(expected));
    // An STFT's inverse magnifies rounding errors where its window is small.
    let bound = if description.has(|call| matches!(call, Call::Storage(..))) { 1e-2 } else { 1e-5 };
    assert!(error <= bound, "error {error:.2e} in {description:?}\n{plan}\n{inverse}");
}

/// The input and the output of a plan on the device. A `Side` indexes each outer pair.
struct Memory {
    /// For each side, the buffers of the real and of the imaginary plane. The sides may share them.
    buffers: [[wgpu::Buffer; 2]; 2],
    /// The byte offset of each side's slice in those buffers.
    starts: [u64; 2],
    textures: [Option<(HostTexture, wgpu::Texture)>; 2],
    layouts: [Layout; 2],
    /// For each scalar of a side, its plane and its index in that plane.
    places: [Vec<(usize, usize)>; 2],
    is_in_place: bool,
}

/// An upper bound on the bytes in one side of a random description.
const SIDE_BYTES: u64 = 1 << 18;

impl Memory {
    fn new(gpu: &Context, description: &Description, plan: &Plan) -> Self {
        let is_in_place = description.has(|call| matches!(call, Call::InPlace));
        let is_shared = description.has(|call| matches!(call, Call::SharedBuffer));
        let planes = || [(); 2].map(|()| gpu.buffer::<u8>(2 * SIDE_BYTES as usize).unwrap());
        let input = planes();
        let output = if is_in_place || is_shared { input.clone() } else { planes() };
        let layouts = [plan.input().clone(), plan.output().clone()];
        let textures = Side::BOTH.map(|side| {
            let format = description.calls.iter().find_map(|call| match *call {
                Call::Texture(own, format) if own == side => Some(format),
                _ => None,
            })?;
            let picture = HostTexture::around(layouts[side].shape(), format, width(&layouts[side]));
            let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING;
            let texture = picture.upload(gpu, usage | TextureUsages::COPY_SRC);
            Some((picture, texture))
        });
        let places = Side::BOTH.map(|side| match &textures[side] {
            Some((picture, _)) => {
                let places = picture.places(layouts[side].shape(), width(&layouts[side]));
                places.into_iter().map(|place| (0, place)).collect()
            }
            None => places(&layouts[side]),
        });
        let starts = [0, if is_shared { SIDE_BYTES } else { 0 }];
        Self { buffers: [input, output], starts, textures, layouts, places, is_in_place }
    }

    fn submit(&self, plan: &Plan, [from, to]: [Side; 2]) {
        match self.is_in_place {
            true => plan.submit_in_place(self.operand(Input)),
            false => plan.submit(self.operand(from), self.operand(to)),
        }
        .unwrap();
    }

    fn operand(&self, side: Side) -> Operand<'_> {
        let has_two = |side: Side| self.layouts[side].planes() == Some(Planes::Buffers);
        let [re, im] = [0, 1].map(|plane| self.slice(side, plane));
        match &self.textures[side] {
            Some((_, texture)) => texture.into(),
            None if has_two(side) || self.is_in_place && has_two(side.opposite()) => {
                (re, im).into()
            }
            None => re.into(),
        }
    }

    fn slice(&self, side: Side, plane: usize) -> wgpu::BufferSlice<'_> {
        self.buffers[side][plane].slice(self.starts[side]..self.starts[side] + SIDE_BYTES)
    }

    fn write(&self, gpu: &Context, side: Side, numbers: Vec<f64>) {
        let mut planes = self.planes(gpu, side);
        self.places[side].iter().zip(numbers).for_each(|(&(plane, at), x)| planes[plane][at] = x);
        if let Some((picture, texture)) = &self.textures[side] {
            return HostTexture { numbers: planes.remove(0), ..picture.clone() }
                .write(gpu, texture);
        }
        for (plane, numbers) in planes.into_iter().enumerate() {
            let bytes: Vec<u8> = match part_bytes(&self.layouts[side]) {
                2 => numbers.into_iter().flat_map(|x| f16::from_f64(x).to_le_bytes()).collect(),
                4 => numbers.into_iter().flat_map(|x| (x as f32).to_le_bytes()).collect(),
                _ => pod_collect_to_vec(&numbers),
            };
            gpu.write(self.slice(side, plane), &bytes).unwrap();
        }
    }

    fn read(&self, gpu: &Context, side: Side) -> Vec<f64> {
        let planes = self.planes(gpu, side);
        self.places[side].iter().map(|&(plane, at)| planes[plane][at]).collect()
    }

    fn planes(&self, gpu: &Context, side: Side) -> Vec<Vec<f64>> {
        if let Some((picture, texture)) = &self.textures[side] {
            return vec![picture.download(gpu, texture)];
        }
        let download = |plane| {
            let slice = self.slice(side, plane);
            match part_bytes(&self.layouts[side]) {
                2 => gpu.download::<f16>(slice).unwrap().into_iter().map(f64::from).collect(),
                4 => gpu.download::<f32>(slice).unwrap().into_iter().map(f64::from).collect(),
                _ => gpu.download::<f64>(slice).unwrap(),
            }
        };
        (0..2).map(download).collect()
    }
}

/// Returns the number of scalars in one element of a layout.
fn width(layout: &Layout) -> usize {
    use ElementType::{F16, F32, F64};
    if matches!(layout.element(), F16 | F32 | F64) { 1 } else { 2 }
}

fn part_bytes(layout: &Layout) -> usize {
    layout.element().bytes() / width(layout)
}

/// Returns the plane and the index of each scalar of a layout, in row-major order.
fn places(layout: &Layout) -> Vec<(usize, usize)> {
    let axes = layout.shape().iter().zip(layout.strides());
    let elements = axes.fold(vec![layout.offset()], |starts, (&n, stride)| {
        starts.iter().flat_map(|start| (0..n).map(move |i| start + i * stride)).collect()
    });
    let parts = |at: usize| match layout.planes() {
        None => Vec::from_iter((0..width(layout)).map(|part| (0, at * width(layout) + part))),
        Some(Planes::Offset(distance)) => vec![(0, at), (0, at + distance)],
        Some(_) => vec![(0, at), (1, at)],
    };
    elements.into_iter().flat_map(parts).collect()
}
