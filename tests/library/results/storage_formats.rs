//! Tests that small element types and planar data give the same results as `f32`, in as many
//! passes.

use wgfft::ErrorKind::{InvalidArgument, InvalidTransform, Unsupported};
use wgfft::Storage::{F16, Full, I8, I16, U8};
use wgfft::{Basis, Complex, Complex32, Norm, Planes, Precision, Transform, f16, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::case::{Case, KINDS};
use wgfft_testkit::devices::{gpu, limited, noop_device};
use wgfft_testkit::generate::{RandomCase, on_ever_smaller_devices};
use wgfft_testkit::oracle::Kind;
use wgfft_testkit::storage_case::StorageCase;

pub fn check_storage_formats(seed: u64, count: usize) {
    on_ever_smaller_devices(seed, count, |case, random, gpu| {
        let case = if random.bool() { case.with_random_extras(random) } else { case };
        // Planar data may use up the binding in which the store callback counts its calls.
        let mut stored = StorageCase::random(case, random);
        stored.case.extras.stores &= stored.planes == [None; 2];
        stored.assert_right(gpu);
    });
}

#[test]
fn random_problems_are_accurate_in_any_storage_format() {
    check_storage_formats(22, 60);
}

#[test]
fn every_small_type_works_as_real_and_as_complex_input() {
    for (storage, n) in [(F16, 1), (I16, 2), (I8, 9), (U8, 37), (I16, 64)] {
        for kind in [Kind::C2c, Kind::R2c] {
            StorageCase::new(Case::rows(kind, n), [storage, Full]).assert_right(gpu());
        }
    }
}

#[test]
fn writing_an_f16_leaves_the_other_half_of_its_word_unchanged() {
    let every_other = Case {
        strides: [vec![5, 1], vec![19, 2]],
        offsets: [0, 1],
        ..Case::packed(Kind::C2r, &[33, 9], &[1])
    };
    for case in [
        every_other,
        Case::rows(Kind::C2r, 9),
        Case::columns(Kind::C2r, 8),
        Case::rows(Kind::C2r, 16),
    ] {
        StorageCase::new(case.clone(), [F16; 2]).assert_right(gpu());
        StorageCase::new(Case { on_the_host: true, ..case }, [F16; 2]).assert_right(gpu());
    }
}

#[test]
fn long_lines_keep_their_intermediate_results_in_f32() {
    let mut planar = StorageCase::new(Case::whole(Kind::C2c, &[1 << 15]), [I16, F16]);
    planar.planes = [Some(Planes::Buffers), Some(Planes::Offset(1 << 15))];
    planar.assert_right(gpu());
}

/// Reported in PyTorch #33485. The sums along two of the axes already exceed 65504, the largest
/// f16.
#[test]
fn a_cube_of_f16_does_not_overflow_where_its_normalised_result_fits() {
    let cube =
        Transform::c2c(&[64; 3]).input_storage(F16).output_storage(F16).normalize(Norm::Forward);
    let level = Complex::new(f16::from_f32(1000.0), f16::from_f32(-60000.0));
    let bins: Vec<Complex<f16>> = gpu().plan(&cube).unwrap().run(&vec![level; 1 << 18]).unwrap();
    assert_eq!(bins[0], level);
    assert!(bins[1..].iter().all(|bin| bin.re == f16::ZERO && bin.im == f16::ZERO));
}

#[test]
fn an_inverse_reads_the_type_that_its_plan_wrote() {
    let (gpu, line) = (gpu(), Transform::r2r(&[3], &[Basis::Dct2]).normalize(Norm::Backward));
    let (plan, bins) =
        (gpu.plan(&line.output_storage(F16)).unwrap(), gpu.buffer::<f16>(3).unwrap());
    plan.submit(&gpu.upload(&[2.0_f32; 3]).unwrap(), &bins).unwrap();
    let mut three = [f16::ONE; 3];
    gpu.read(&bins, &mut three).unwrap();
    assert_eq!(three.map(|x| f32::from(x).round()), [12.0, 0.0, 0.0]);
    let restored: Vec<f32> = plan.inverse().unwrap().run(&three).unwrap();
    assert!(restored.iter().all(|x| (x - 2.0).abs() < 1e-6), "{restored:?}");
}

#[test]
fn only_a_plans_inverse_swaps_the_types_of_a_c2c_and_its_layouts() {
    let (noop, narrowing) =
        (noop_device(Default::default()), Transform::c2c(&[4, 8]).output_storage(F16));
    let output = |plan: wgfft::Result<wgfft::Plan>| plan.unwrap().output().element().to_string();
    assert_eq!(output(noop.plan(&narrowing.clone().inverse())), "Complex<f16>");
    assert_eq!(output(noop.plan(&narrowing).unwrap().inverse()), "Complex32");
    let transposing = noop.plan(&narrowing.output_strides(&[1, 4])).unwrap();
    let restored = transposing.inverse().unwrap();
    assert_eq!((restored.input(), restored.output()), (transposing.output(), transposing.input()));
}

#[test]
fn planes_may_interleave_by_rows() {
    let rows =
        Case { strides: [vec![32, 1], vec![33, 1]], ..Case::packed(Kind::C2c, &[300, 16], &[1]) };
    let stored =
        StorageCase { planes: [Some(Planes::Offset(16)); 2], ..StorageCase::new(rows, [Full; 2]) };
    stored.assert_right(&limited(wgpu::Limits {
        max_storage_buffer_binding_size: 4096,
        ..Default::default()
    }));
    StorageCase { case: Case { on_the_host: true, ..stored.case }, ..stored }.assert_right(gpu());
}

#[test]
fn four_planes_work_where_a_kernel_binds_only_four_buffers() {
    let stored = StorageCase {
        planes: [Some(Planes::Buffers); 2],
        ..StorageCase::new(Case::rows(Kind::C2c, 64), [Full; 2])
    };
    stored.assert_right(&limited(wgpu::Limits::downlevel_defaults()));
}

#[test]
fn small_types_and_planes_add_no_pass() {
    let noop = noop_device(wgpu::Limits::default());
    for shape in [&[1024][..], &[37], &[1 << 18], &[20_011], &[256, 512], &[8, 8]] {
        for kind in KINDS {
            let plain = kind.transform(shape).batch(3);
            let planar = match kind {
                Kind::C2r => plain.clone().input_planes(Planes::Buffers),
                _ => plain.clone().output_planes(Planes::Buffers),
            };
            let narrow = plain.clone().input_storage(I8).output_storage(F16);
            let [plain, planar, narrow] =
                [plain, planar, narrow].map(|transform| noop.plan(&transform).unwrap());
            assert_eq!(
                [planar.dispatch_count(), narrow.dispatch_count()],
                [plain.dispatch_count(); 2],
                "{narrow}"
            );
        }
    }
}

#[test]
fn invalid_storage_formats_and_planes_are_refused() {
    let (gpu, line) = (gpu(), Transform::c2c(&[8]));
    let refused = |transform: Transform, words: &[&str]| {
        assert_error(gpu.plan(&transform), InvalidTransform, words)
    };
    refused(line.clone().output_storage(I8), &["only an input"]);
    refused(line.clone().input_storage(F16).precision(Precision::Double), &["F16", "f32"]);
    refused(line.clone().input_conversion(1e300, 0.0), &["input_conversion", "finite"]);
    refused(line.clone().output_planes(Planes::Offset(7)), &["overlap", "the planes"]);
    refused(line.clone().input_planes(Planes::Buffers).shared_buffer(), &["Planes::Offset"]);
    refused(Transform::r2c(&[8]).input_planes(Planes::Buffers), &["input is real"]);

    let plan = gpu.plan(&line.clone().output_planes(Planes::Buffers)).unwrap();
    let [input, both] = [(); 2].map(|()| gpu.buffer::<f32>(128).unwrap());
    assert_error(plan.submit(&input, &both), InvalidArgument, &["output", "(re, im)"]);
    assert_error(
        plan.submit(&input, (both.slice(..256), both.slice(256..))),
        InvalidArgument,
        &["Planes::Offset"],
    );
    assert_error(plan.submit(&input, (&both, &input)), InvalidArgument, &["one buffer"]);
    assert_error(
        plan.submit(&input, (&both, &gpu.buffer::<f32>(7).unwrap())),
        InvalidArgument,
        &["28 bytes"],
    );
    assert_error(
        plan.run::<Complex32, f32>(&[Complex32::ONE; 8]),
        InvalidArgument,
        &["two buffers"],
    );

    let bytes = gpu.plan(&line.input_storage(U8)).unwrap();
    assert_error(bytes.run::<Complex32, Complex32>(&[]), InvalidArgument, &["takes Complex<u8>"]);
}

#[test]
fn a_device_without_compute_shaders_refuses_small_types() {
    let raster = limited(wgpu::Limits::downlevel_webgl2_defaults());
    assert_error(
        raster.plan(&Transform::r2c(&[8]).input_storage(I16)),
        Unsupported,
        &["small type", "host"],
    );
}
