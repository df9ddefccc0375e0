//! Tests that a stream gives the results of one call on the whole signal, however that is cut into blocks.

use bytemuck::{cast_slice, pod_collect_to_vec};
use fastrand::Rng;
use wgfft::ErrorKind::{InvalidArgument, InvalidTransform, Unsupported};
use wgfft::{
    Boundary, Callbacks, Complex, Complex32, Context, Element, Form, Mode, Planes, Precision,
    Reduction, Stft, Storage, Stream, Transform,
};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::gpu;
use wgfft_testkit::oracle::{noise, relative_error};

use super::frames::Framing;
use super::job::{Draw, for_each_draw};

/// An array, as rows along time. Each step in time has `unit` elements in every row.
#[derive(Clone, Copy)]
struct Rows {
    count: usize,
    unit: usize,
}

impl Rows {
    fn new(channels: usize, per_channel: usize, is_interleaved: bool) -> Self {
        if is_interleaved {
            Self { count: 1, unit: channels * per_channel }
        } else {
            Self { count: channels, unit: per_channel }
        }
    }
}

/// Cuts `signal` into random blocks, gives each to the stream on the host or on the device, and joins the results.
fn run_in_blocks<I: Element, O: Element>(
    gpu: &Context,
    stream: &mut Stream,
    signal: &[I],
    [input, output]: [Rows; 2],
    random: &mut Rng,
) -> Vec<O> {
    let (length, mut start) = (signal.len() / input.count / input.unit, 0);
    let mut joined = vec![Vec::new(); output.count];
    let mut append = |results: Vec<O>| {
        joined
            .iter_mut()
            .zip(results.chunks((results.len() / output.count).max(1)))
            .for_each(|(row, new)| row.extend_from_slice(new))
    };
    let buffer_for =
        |count: usize| gpu.buffer::<O>(count * output.count * output.unit + 4).unwrap();
    let read = |buffer, count: usize| {
        pod_collect_to_vec::<u8, O>(&gpu.download(&buffer).unwrap())
            [..count * output.count * output.unit]
            .to_vec()
    };
    while start < length {
        let longest = random.choice([1, 5, length / 3 + 1]).unwrap();
        let count = random.usize(..=longest.min(length - start));
        let block = Vec::from_iter(
            signal
                .chunks(length * input.unit)
                .flat_map(|row| &row[start * input.unit..][..count * input.unit])
                .copied(),
        );
        if random.bool() {
            append(stream.push(&block).unwrap());
        } else {
            let results = buffer_for(stream.output_length(count));
            let given = stream.submit(&gpu.upload(&block).unwrap(), count, &results).unwrap();
            append(read(results, given));
        }
        start += count;
    }
    if random.bool() {
        append(stream.finish().unwrap());
    } else {
        let results = buffer_for(stream.final_length());
        let given = stream.submit_finish(&results).unwrap();
        append(read(results, given));
    }
    joined.concat()
}

/// `describe` takes the length of the signal, and the two sides have these numbers of elements for each
/// channel and each step in time. The stream runs twice, to show that it starts afresh.
fn assert_matches_one_call<I: Element, O: Element>(
    gpu: &Context,
    describe: impl Fn(usize) -> Transform,
    lengths: [usize; 2],
    units: [usize; 2],
    taps: &[f32],
    draw: &mut Draw,
) {
    let (channels, is_interleaved) = (draw.random.choice([1, 2, 3, 9]).unwrap(), draw.one_in(2));
    // These channels come first in memory, and are left out. A single planned sample or frame takes no gaps.
    let planned = gpu.plan(&describe(lengths[1])).unwrap();
    let takes_gaps = planned.input().shape()[0] > 1 && planned.output().shape()[0] > 1;
    let skipped = usize::from(draw.one_in(3) && takes_gaps);
    let with_layout = |length: usize| {
        let transform = describe(length).batch(channels);
        let strides =
            |unit: usize, rank: usize| [unit, (skipped + channels) * unit, 1][..rank].to_vec();
        let plan = gpu.plan(&transform).unwrap();
        let layouts = [plan.input(), plan.output()];
        match is_interleaved {
            true => transform
                .input_strides(&strides(units[0], layouts[0].shape().len()))
                .output_strides(&strides(units[1], layouts[1].shape().len()))
                .input_offset(skipped * units[0])
                .output_offset(skipped * units[1]),
            false => transform
                .input_offset(skipped * layouts[0].span() / channels)
                .output_offset(skipped * layouts[1].span() / channels),
        }
    };
    let (plan, mut stream) = (
        gpu.plan(&with_layout(lengths[0])).unwrap(),
        gpu.stream(&with_layout(lengths[1])).unwrap(),
    );
    if !taps.is_empty() {
        plan.set_filter(taps).and(stream.set_filter(taps)).unwrap();
    }
    for seed in 0..2 {
        let signal: Vec<I> =
            pod_collect_to_vec(&noise(plan.input().span_bytes() as usize / 4, seed));
        let rows = units.map(|unit| Rows::new(skipped + channels, unit, is_interleaved));
        let streamed: Vec<O> = run_in_blocks(gpu, &mut stream, &signal, rows, &mut draw.random);
        let whole: Vec<O> = plan.run(&signal).unwrap();
        assert_eq!(streamed.len(), whole.len(), "{plan:?}");
        let pairs = cast_slice::<O, f32>(&streamed).iter().zip(cast_slice::<O, f32>(&whole));
        let error = relative_error(pairs.map(|(&x, &y)| (x, f64::from(y))));
        assert!(error < 1e-6, "error {error:.1e} in {plan:?}");
    }
}

fn check_filter(gpu: &Context, draw: &mut Draw) {
    let (m, factor) = (draw.length().min(135), draw.random.choice([1, 3, 8, 50]).unwrap());
    let (mode, taps) =
        (draw.random.choice([Mode::Full, Mode::Same, Mode::Valid]).unwrap(), noise(m, 3));
    let lengths = [m + draw.random.usize(200..1500), draw.random.usize(50..500)];
    match draw.random.u8(..3) {
        0 => assert_matches_one_call::<f32, f32>(
            gpu,
            |n| Transform::convolve_real(&[n], &[m], mode).decimate(factor),
            lengths,
            [1, 1],
            &taps,
            draw,
        ),
        1 => assert_matches_one_call::<f32, f32>(
            gpu,
            |n| Transform::correlate_real(&[n], &[m], mode).input_conversion(2.0, 0.0),
            lengths,
            [1, 1],
            &taps,
            draw,
        ),
        _ => assert_matches_one_call::<Complex32, Complex32>(
            gpu,
            |n| Transform::convolve_complex(&[n], &[m], mode).decimate(factor),
            lengths,
            [1, 1],
            &taps,
            draw,
        ),
    }
}

fn check_stft(gpu: &Context, draw: &mut Draw) {
    let framing = Framing::random(draw);
    let lengths = [8, 2].map(|segments| {
        framing.shortest_signal() + draw.random.usize(2..segments * framing.segment + 3)
    });
    let bins = gpu.plan(&framing.transform(lengths[0])).unwrap().output().shape()[1];
    let check = if framing.is_complex {
        assert_matches_one_call::<Complex32, Complex32>
    } else {
        assert_matches_one_call::<f32, Complex32>
    };
    check(gpu, |samples| framing.transform(samples), lengths, [1, bins], &[], draw);
}

fn check_inverse_stft(gpu: &Context, draw: &mut Draw) {
    let mut framing = Framing::random(draw);
    // The frames that cover a sample have to fit in one binding of the narrow device.
    framing.segment = framing.segment.min(24);
    let framing = framing.invertible();
    let ends =
        if framing.boundary == Boundary::None { framing.segment } else { framing.segment % 2 };
    let lengths = [30, 5].map(|hops| ends + framing.hop * draw.random.usize(4..hops));
    let bins = gpu.plan(&framing.transform(lengths[0])).unwrap().output().shape()[1];
    let check = if framing.is_complex {
        assert_matches_one_call::<Complex32, Complex32>
    } else {
        assert_matches_one_call::<Complex32, f32>
    };
    check(gpu, |samples| framing.transform(samples).inverse(), lengths, [bins, 1], &[], draw);
}

pub fn check_streams(seed: u64, count: usize) {
    for_each_draw(seed, count, &[Precision::Single], |gpu, draw| {
        draw.random.choice([check_filter, check_stft, check_inverse_stft]).unwrap()(gpu, draw);
    });
}

#[test]
fn random_streams_match_one_call() {
    check_streams(8, 18);
}

#[test]
fn a_stream_converts_its_input_and_gives_callbacks_the_position_in_the_signal() {
    let callbacks = Callbacks::new(
        "@group(1) @binding(0) var<uniform> turns: Real;
        fn mixed(z: vec2<Real>, index: array<u32, 1>) -> vec2<Real> {
            return complex_multiply(z, complex_from_turns(turns * Real(index[0] % 16u)));
        }
        fn counted(power: Real, index: array<u32, 1>) -> Real { return power + Real(index[0]); }",
    );
    let receiver = |samples| {
        let filter = Transform::convolve_complex(&[samples], &[9], Mode::Full)
            .decimate(4)
            .output_form(Form::Power);
        filter
            .input_storage(Storage::U8)
            .input_conversion(1.0 / 16.0, -8.0)
            .callbacks(callbacks.clone().load("mixed").store("counted"))
    };
    let (turns, taps, mut random) =
        (gpu().upload(&[3.0_f32 / 16.0]).unwrap(), noise(9, 1), Rng::with_seed(2));
    let signal = Vec::from_iter((0..701).map(|_| Complex::new(random.u8(..), random.u8(..))));
    let (plan, mut stream) = (
        gpu().plan(&receiver(701)).unwrap().with_binding("turns", &turns).unwrap(),
        gpu().stream(&receiver(63)).unwrap(),
    );
    plan.set_filter(&taps)
        .and(stream.set_filter(&taps))
        .and(stream.set_binding("turns", &turns))
        .unwrap();
    let streamed: Vec<f32> =
        run_in_blocks(gpu(), &mut stream, &signal, [Rows::new(1, 1, false); 2], &mut random);
    let whole = plan.run::<_, f32>(&signal).unwrap();
    assert_eq!(streamed.len(), whole.len());
    assert!(relative_error(streamed.into_iter().zip(whole.into_iter().map(f64::from))) < 1e-6);
}

/// Runs a stream whose sides are reals in these rows. `describe` takes the length of the signal.
fn assert_layout_matches_one_call(describe: impl Fn(usize) -> Transform, rows: [Rows; 2]) {
    let (plan, mut stream) =
        (gpu().plan(&describe(304)).unwrap(), gpu().stream(&describe(40)).unwrap());
    if let Some(filter) = plan.filter() {
        let taps = noise(filter.span(), 1);
        plan.set_filter(&taps).and(stream.set_filter(&taps)).unwrap();
    }
    let signal = noise(304 * rows[0].count * rows[0].unit, 2);
    let streamed: Vec<f32> =
        run_in_blocks(gpu(), &mut stream, &signal, rows, &mut Rng::with_seed(3));
    let mut whole: Vec<f32> = plan.run(&signal[..plan.input().span()]).unwrap();
    whole.resize(whole.len().next_multiple_of(rows[1].unit), 0.0);
    assert_eq!(streamed.len(), whole.len(), "{plan:?}");
    let error = relative_error(streamed.into_iter().zip(whole.into_iter().map(f64::from)));
    assert!(error < 1e-6, "error {error:.1e} in {plan:?}");
}

#[test]
fn blocks_may_have_gaps_and_offsets() {
    let (filter, rows) =
        (|n| Transform::convolve_real(&[n], &[5], Mode::Same), |count, unit| Rows { count, unit });
    let right_channel = |n| filter(n).input_strides(&[2]).input_offset(1);
    assert_layout_matches_one_call(right_channel, [rows(1, 2), rows(1, 1)]);
    let odd_rows = |n| filter(n).batch(2).input_strides(&[2 * n, 1]).input_offset(n);
    assert_layout_matches_one_call(
        |n| odd_rows(n).output_strides(&[2, 5]).output_offset(1),
        [rows(4, 1), rows(1, 5)],
    );
    assert_layout_matches_one_call(|n| filter(n).output_offset(n), [rows(1, 1), rows(2, 1)]);
    let padded_frames = |n| {
        Transform::stft_real(Stft::new(n, 16)).output_form(Form::Power).output_strides(&[12, 1])
    };
    assert_layout_matches_one_call(padded_frames, [rows(1, 1), rows(1, 12)]);
}

#[test]
fn blocks_may_be_planar() {
    let (filter, rows) = (
        |n| Transform::convolve_complex(&[n], &[5], Mode::Same),
        |count, unit| Rows { count, unit },
    );
    let planes = |n| {
        filter(n).decimate(2).input_planes(Planes::Offset(n)).output_planes(Planes::Offset(n / 2))
    };
    assert_layout_matches_one_call(planes, [rows(2, 1), rows(2, 1)]);
    let planes_in_each_frame = |n| {
        let stft = Transform::stft_complex(Stft::new(n, 16)).batch(3);
        let frames = n / 8 + 1;
        stft.input_planes(Planes::Offset(n))
            .input_strides(&[2 * n, 1])
            .output_planes(Planes::Offset(16))
            .output_strides(&[32 * frames, 32, 1])
    };
    assert_layout_matches_one_call(planes_in_each_frame, [rows(6, 1), rows(3, 32)]);
}

#[test]
fn a_refused_block_leaves_the_state_as_it_was() {
    let mut stream =
        gpu().stream(&Transform::convolve_real(&[64], &[2], Mode::Full).batch(2)).unwrap();
    assert_error(stream.push::<f32, f32>(&[9.0; 2]), InvalidArgument, &["`set_filter`"]);
    stream.set_filter(&[1.0_f32, 1.0]).unwrap();
    let rounded = |results: Vec<f32>| Vec::from_iter(results.iter().map(|x| x.round()));
    assert_eq!(rounded(stream.push(&[1.0_f32, 2.0, 10.0, 20.0]).unwrap()), [1.0, 3.0, 10.0, 30.0]);

    let (block, small) = (gpu().upload(&[9.0_f32; 8]).unwrap(), gpu().buffer::<f32>(7).unwrap());
    assert_error(stream.push::<f32, f32>(&[9.0; 3]), InvalidArgument, &["multiple of 2"]);
    assert_error(stream.push::<f64, f32>(&[9.0; 2]), InvalidArgument, &["f64", "f32"]);
    assert_error(stream.finish::<Complex32>(), InvalidArgument, &["Complex32"]);
    assert_error(stream.submit(&block, 4, &small), InvalidArgument, &["28 bytes", "32"]);
    assert_error(stream.submit(&block, usize::MAX, &small), InvalidArgument, &["input buffer"]);
    assert_error(stream.submit(&block, 1, &block), InvalidArgument, &["two buffers"]);
    small.destroy();
    assert!(stream.submit(&block, 2, &small).is_err());
    assert_eq!(rounded(stream.push(&[4.0_f32, 40.0]).unwrap()), [6.0, 60.0]);
    assert_eq!(rounded(stream.finish().unwrap()), [4.0, 40.0]);
}

#[test]
fn a_signal_that_is_too_short_to_end_can_go_on() {
    let mut stream =
        gpu().stream(&Transform::stft_real(Stft::new(64, 8).boundary(Boundary::Odd))).unwrap();
    assert_eq!(stream.finish::<Complex32>().unwrap(), []);
    assert_eq!(stream.push::<f32, Complex32>(&[1.0; 4]).unwrap(), []);
    assert_error(stream.finish::<Complex32>(), InvalidTransform, &["at least 5"]);
    assert_eq!(stream.push::<f32, Complex32>(&[1.0]).unwrap().len(), 5);
    stream.reset();
    assert_eq!(stream.final_length(), 0);
}

#[test]
fn a_transform_that_cannot_be_streamed_is_refused() {
    let refused = |transform: Transform, words: &[&str]| {
        assert_error(gpu().stream(&transform), InvalidTransform, words)
    };
    let (filter, stft) = (
        |mode| Transform::convolve_real(&[64], &[3], mode),
        || Transform::stft_real(Stft::new(64, 8)),
    );
    refused(Transform::c2c(&[8]), &["`Plan::feed`"]);
    refused(filter(Mode::Circular), &["not circular"]);
    refused(filter(Mode::Same).input_offset(1), &["other lengths", "64 × 1 elements"]);
    refused(filter(Mode::Same).input_strides(&[0]), &["not 0"]);
    let one_sample = || Transform::convolve_real(&[1], &[1], Mode::Full);
    refused(one_sample().batch(3).input_strides(&[0, 1]), &["at least two samples"]);
    refused(one_sample().input_strides(&[2]), &["at least two samples"]);
    let distant = filter(Mode::Same).input_offset(1 << 60);
    assert_error(gpu().stream(&distant), Unsupported, &["for each sample", "smaller gaps"]);
    refused(filter(Mode::Same).batch(2).output_strides(&[70, 1]), &["output's layout"]);
    refused(stft().output_planes(Planes::Buffers), &["`Planes::Buffers`"]);
    refused(filter(Mode::Same).in_place(), &["`in_place`"]);
    refused(filter(Mode::Same).batch(0), &["at least one channel"]);
    refused(stft().reduce_frames(Reduction::Sum), &["on each block"]);
}

#[test]
fn a_filter_of_one_tap_takes_blocks_of_one_sample_and_longer_ones() {
    for (channels, strides) in [(1, [8, 1]), (2, [8, 1]), (2, [1, 2])] {
        let filter = Transform::convolve_real(&[8], &[1], Mode::Full).decimate(3).batch(channels);
        let mut stream = gpu().stream(&filter.input_strides(&strides)).unwrap();
        stream.set_filter(&[2.0_f32]).unwrap();
        for (length, results) in [(1, 1), (32, 10), (1, 1)] {
            let doubled: Vec<f32> = stream.push(&vec![1.0_f32; channels * length]).unwrap();
            assert_eq!(doubled.len(), channels * results);
            assert!(doubled.iter().all(|x| (x - 2.0).abs() < 1e-5), "{doubled:?}");
        }
    }
}

#[test]
fn a_stream_of_long_frames_can_have_many_channels() {
    let frames = Stft::new(8192, 4096).hop(2048);
    let forward = Transform::stft_real(frames).batch(100);
    assert_eq!(gpu().stream(&forward).unwrap().output_length(4096), 2);
    assert_eq!(gpu().stream(&forward.inverse()).unwrap().output_length(3), 4096);
}

#[test]
fn a_cap_on_scratch_does_not_limit_the_length_of_a_block() {
    let inverse = Transform::stft_real(Stft::new(100, 16)).inverse().max_scratch_bytes(2000);
    let (spectra, samples) = (gpu().buffer::<Complex32>(9 * 300), gpu().buffer::<f32>(8 * 300));
    let mut stream = gpu().stream(&inverse).unwrap();
    assert_eq!(stream.submit(&spectra.unwrap(), 300, &samples.unwrap()).unwrap(), 8 * 299);
}
