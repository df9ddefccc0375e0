//! Makes arbitrary calls on arbitrary plans, on no-op devices, where wgpu validates everything but
//! runs nothing.

use std::ops::Range;
use std::time::Duration;

use fastrand::Rng;
use wgfft::wgpu::{self, BufferUsages, TextureUsages};
use wgfft::{Complex, Complex32, Complex64, Context, Element, Operand, Plan, Stream, f16};
use wgfft_testkit::devices::{noop_device, tiny};

use super::descriptions::{FORMATS, any_number, any_transform};
use super::{accepted, any_size, try_seeds};

/// The most bytes that these tests allocate for an array. Larger transforms are still planned.
const MAX_BYTES: u64 = 1 << 20;

pub fn check(seeds: Range<u64>) {
    let small = |limits| wgpu::Limits { max_buffer_size: 4 * MAX_BYTES, ..limits };
    let binding = |bytes, limits| wgpu::Limits { max_storage_buffer_binding_size: bytes, ..limits };
    let devices = [
        binding(MAX_BYTES, wgpu::Limits::default()),
        binding(MAX_BYTES, tiny()),
        binding(4096, wgpu::Limits { max_compute_workgroups_per_dimension: 30, ..tiny() }),
        wgpu::Limits::downlevel_webgl2_defaults(),
    ];
    let devices = devices.map(small).map(noop_device);
    try_seeds(seeds, 10, |random| {
        let gpu = random.choice(&devices).unwrap();
        let gpu = &match random.u8(..40) {
            0 => gpu.measuring(Duration::from_millis(random.u64(..20))),
            1 => gpu.spinning(),
            _ => gpu.clone(),
        };
        use_without_a_plan(random, gpu);
        let Some(transform) = any_transform(random) else { return false };
        if let Some(stream) = accepted(gpu.stream(&transform)) {
            use_stream(random, gpu, stream);
        }
        let Some(plan) = accepted(gpu.plan(&transform)) else { return false };
        // A plan with very many dispatches is used only once, because even counting them is slow.
        let uses = if plan.dispatch_count() < 5000 { 6 } else { 1 };
        drop((0..uses).fold(plan, |plan, _| use_once(random, gpu, plan)));
        true
    });
}

fn use_without_a_plan(random: &mut Rng, gpu: &Context) {
    let (buffer, n) = (any_buffer(random, gpu, 40), any_size(random));
    let (slice, mut data) = (any_slice(random, &buffer), vec![0_u8; random.usize(..50)]);
    accepted(gpu.write(slice, &data));
    accepted(gpu.read(slice, &mut data));
    accepted(gpu.download::<[u8; 3]>(slice));
    accepted(gpu.download::<()>(slice));
    accepted(gpu.upload(&data));
    accepted(gpu.buffer::<f64>(n));
    accepted(gpu.mappable_buffer::<f32>(n, wgpu::MapMode::Read));
    assert!(wgfft::next_fast_len(n) >= n);
    if !(1 << 16..=1 << 30).contains(&n) {
        accepted(wgfft::fftfreq(n, any_number(random)));
        accepted(wgfft::rfftfreq(n, any_number(random)));
    }
}

fn use_stream(random: &mut Rng, gpu: &Context, mut stream: Stream) {
    let buffers = [(); 2].map(|()| any_buffer(random, gpu, MAX_BYTES));
    accepted(stream.submit_filter(any_slice(random, &buffers[0])));
    accepted(stream.set_binding("gain", any_slice(random, &buffers[0])));
    for _ in 0..4 {
        let [block, output] = buffers.each_ref().map(|buffer| any_slice(random, buffer));
        // A block of very many steps is slow, because each has its own dispatches.
        let length = Some(any_size(random)).filter(|length| !(100..1 << 20).contains(length));
        accepted(match length {
            Some(length) => stream.submit(block, length, output),
            None => stream.submit_finish(output),
        });
    }
}

/// Makes one random call on a plan. Returns the plan that the call derived, or else the same plan.
fn use_once(random: &mut Rng, gpu: &Context, plan: Plan) -> Plan {
    assert!(plan.to_string().contains(&format!("dispatches: {}", plan.dispatch_count())));
    let is_quick = plan.dispatch_count() < 500 && plan.host_run_bytes() < 64 * MAX_BYTES;
    let derived = match random.u8(..10) {
        0 => accepted(plan.inverse()),
        1 => accepted(plan.with_batch(any_size(random))),
        2 => accepted(plan.with_scratch(&any_buffer(random, gpu, plan.scratch_bytes()))),
        3 => {
            let buffer = any_buffer(random, gpu, 8);
            accepted(plan.with_binding("gain", any_slice(random, &buffer)))
        }
        _ if !is_quick => None,
        4 => accepted(plan.profile()).and(None),
        5 | 6 => use_on_the_device(random, gpu, &plan).and(None),
        _ => use_on_the_host(random, &plan).and(None),
    };
    derived.unwrap_or(plan)
}

fn use_on_the_device(random: &mut Rng, gpu: &Context, plan: &Plan) -> Option<()> {
    let bytes = plan.input().span_bytes().max(plan.output().span_bytes());
    let buffers = [bytes, bytes, 2 * bytes].map(|bytes| any_buffer(random, gpu, bytes));
    let textures = [(); 2].map(|()| any_texture(random, gpu));
    let slice = |random: &mut Rng| {
        let buffer = random.choice(&buffers).unwrap();
        any_slice(random, buffer)
    };
    let operand = |random: &mut Rng| match random.u8(..10) {
        0 => Operand::from(()),
        1 => (slice(random), slice(random)).into(),
        2 | 3 => Operand::mip_level(random.choice(&textures).unwrap(), random.u32(..3)),
        _ => slice(random).into(),
    };
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    accepted(plan.encode_filter(&mut encoder, slice(random)));
    for _ in 0..8 {
        accepted(plan.submit(operand(random), operand(random)));
        accepted(plan.submit_in_place(operand(random)));
        accepted(plan.encode(&mut encoder, operand(random), operand(random)));
        accepted(plan.encode_in_place(&mut encoder, operand(random)));
        if let Some(bound) = accepted(plan.bind(operand(random), operand(random))) {
            bound.dispatch(&mut encoder.begin_compute_pass(&Default::default()));
            accepted(bound.submit());
        }
        accepted(plan.bind_in_place(operand(random)).and_then(|bound| bound.profile()));
    }
    gpu.queue().submit([encoder.finish()]);
    accepted(gpu.wait())
}

fn use_on_the_host(random: &mut Rng, plan: &Plan) -> Option<()> {
    macro_rules! with_types {
        ([$($input:ty),*], $outputs:tt) => { $(with_types!($input, $outputs);)* };
        ($input:ty, [$($output:ty),*]) => { $(use_with::<$input, $output>(random, plan);)* };
    }
    with_types!([f32, Complex32, f16, u8, Complex<i16>], [f32, Complex32, f16]);
    with_types!([f64, Complex64], [f64, Complex64]);
    Some(())
}

fn use_with<I: Element, O: Element>(random: &mut Rng, plan: &Plan) {
    let mut length = |needed: usize| size_near(random, needed as u64 * 16) as usize / 16;
    let types_match = (I::TYPE, O::TYPE) == (plan.input().element(), plan.output().element());
    let spans = [
        plan.input().span(),
        plan.output().span(),
        plan.filter().map_or(0, |layout| layout.span()),
    ];
    let [inputs, outputs, taps] =
        spans.map(|span| if types_match { length(span.min(1 << 40)) } else { 1 });
    let (mut input, mut output) = (vec![I::zeroed(); inputs], vec![O::zeroed(); outputs]);
    accepted(plan.set_filter(&vec![I::zeroed(); taps]));
    accepted(plan.run_into(&input, &mut output));
    accepted(plan.run_in_place(&mut input));
    // The remaining calls allocate their results, and the tests' allocator would write every zero
    // of a huge one.
    if plan.output().span_bytes() > MAX_BYTES {
        return;
    }
    accepted(plan.run::<I, O>(&input));
    #[cfg(feature = "ndarray")]
    use_with_an_array::<I, O>(random, plan);
    if let Some(mut feed) = accepted(plan.feed::<I, O>(any_size(random))) {
        (0..3).for_each(|_| _ = accepted(feed.push(any_size(random), &input)));
        accepted(feed.try_pop());
        accepted(feed.pop());
    }
}

#[cfg(feature = "ndarray")]
fn use_with_an_array<I: Element, O: Element>(random: &mut Rng, plan: &Plan) {
    use wgfft::ndarray::{ArrayD, IxDyn};
    if plan.input().span_bytes() <= MAX_BYTES {
        let shape = Vec::from_iter(plan.input().shape().iter().map(|&n| n.min(12)));
        let shape = &shape[..shape.len().min(4)];
        let array = ArrayD::from_elem(shape, I::zeroed());
        let view = if random.u8(..4) == 0 { array.t() } else { array.view() };
        accepted(plan.run_array::<I, O, IxDyn, IxDyn>(&view));
    }
}

/// Returns a size near `bytes`, which is usually large enough.
fn size_near(random: &mut Rng, bytes: u64) -> u64 {
    let bytes = bytes.min(MAX_BYTES);
    match random.u8(..6) {
        0 => random.u64(..=bytes),
        1 => bytes.saturating_sub(1),
        2 => bytes + random.u64(..600),
        _ => bytes,
    }
}

fn any_buffer(random: &mut Rng, gpu: &Context, bytes: u64) -> wgpu::Buffer {
    let (copies, storage) =
        (BufferUsages::COPY_SRC | BufferUsages::COPY_DST, BufferUsages::STORAGE);
    let unusual =
        [copies, storage, BufferUsages::UNIFORM, BufferUsages::MAP_READ, BufferUsages::MAP_WRITE];
    let usage = random.choice(unusual).filter(|_| random.u8(..4) == 0);
    let usage = usage.unwrap_or(copies | storage | BufferUsages::UNIFORM);
    let size = size_near(random, bytes);
    gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

pub fn any_slice<'a>(random: &mut Rng, buffer: &'a wgpu::Buffer) -> wgpu::BufferSlice<'a> {
    let start = match random.u8(..6) {
        0 => random.u64(..=buffer.size()),
        1 => random.u64(..=buffer.size()) / 16 * 16,
        _ => 0,
    };
    buffer.slice(
        start..if random.u8(..6) == 0 { random.u64(start..=buffer.size()) } else { buffer.size() },
    )
}

fn any_texture(random: &mut Rng, gpu: &Context) -> wgpu::Texture {
    let is_written = gpu.can_compute() && random.u8(..4) > 0;
    let usage = if is_written { TextureUsages::STORAGE_BINDING } else { TextureUsages::empty() };
    let [width, height, depth_or_array_layers] =
        [2..40, 2..40, 1..13].map(|range| random.u32(range));
    gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers },
        mip_level_count: random.u32(1..=2),
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMATS[random.usize(..4)],
        usage: usage | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        #[cfg(not(feature = "wgpu-30"))]
        texture_binding_view_dimension: None,
    })
}
