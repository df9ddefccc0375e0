//! Tests of callbacks, which are the caller's own WGSL functions. The `random` module checks their
//! results in every kind of plan.

use wgfft::ErrorKind::{InvalidArgument, InvalidTransform, Unsupported};
use wgfft::{Callbacks, Complex32, Plan, Transform, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::case::Case;
use wgfft_testkit::devices::{buffer_with, gpu, limited, noop_device, tiny};
use wgfft_testkit::extras::Extras;
use wgfft_testkit::oracle::{Kind, relative_error};

/// Callbacks that replace both the input and the output. They reuse names from the generated
/// kernels, to check that the two do not collide.
const NO_BUFFERS: &str = "
    struct Arguments { slope: Real }
    @group(1) @binding(0) var<uniform> arguments: Arguments;
    @group(1) @binding(7) var<storage, read_write> sink: array<vec2<Real>>;

    fn source(index: array<u32, 2>) -> Real {
        return arguments.slope * Real((index[0] + index[1] * index[1]) % 11u) - 2.5;
    }

    fn main(bin: vec2<Real>, index: array<u32, 2>) {
        sink[index[1] * 3u + index[0]] += bin;
    }";

fn without_buffers(n: usize) -> Transform {
    let callbacks = Callbacks::new(NO_BUFFERS).replace_input("source").replace_output("main");
    Transform::r2c(&[n]).batch(3).callbacks(callbacks)
}

#[test]
fn callbacks_can_replace_both_buffers() {
    let gpu = limited(tiny());
    for n in [16, 300, 67] {
        let sink = gpu.buffer::<Complex32>(3 * (n / 2 + 1)).unwrap();
        let plan = gpu.plan(&without_buffers(n)).unwrap().with_binding("sink", &sink).unwrap();
        let plan = plan.with_binding("arguments", &gpu.upload(&[0.5_f32]).unwrap()).unwrap();
        plan.submit((), ()).unwrap();
        assert_eq!(plan.run::<f32, Complex32>(&[]).unwrap(), []);

        // The plan has run twice and `main` accumulates, so the sink holds the transform of twice
        // the input. The batch is its innermost axis.
        let columns =
            Vec::from_iter((0..3 * n).map(|i| ((i % 3 + (i / 3).pow(2)) % 11) as f64 - 5.0));
        let expected = Kind::R2c.of_array(&[n, 3], &[0], &columns);
        let error = relative_error(gpu.download::<f32>(&sink).unwrap().into_iter().zip(expected));
        assert!(error <= 6e-7, "error {error:.2e} in\n{plan}");
    }
}

#[test]
fn a_store_callback_is_called_once_for_each_bin_of_an_r2c() {
    let five_buffers = limited(wgpu::Limits { max_storage_buffers_per_shader_stage: 5, ..tiny() });
    for (gpu, lengths) in
        [(gpu(), &[2, 4, 6, 7, 64, 148][..]), (&five_buffers, &[256, 270, 135, 134])]
    {
        for &n in lengths {
            let extras = Extras { stores: true, ..Extras::default() };
            Case { extras, ..Case::packed(Kind::R2c, &[5, n], &[1]) }.assert_right(gpu);
        }
    }
}

/// Plans a transform whose load callback is the function `f` in `wgsl`.
fn plan_with_load(wgsl: &str) -> wgfft::Result<Plan> {
    gpu().plan(&Transform::r2c(&[8]).callbacks(Callbacks::new(wgsl).load("f")))
}

#[test]
fn a_mistake_is_an_error_that_points_at_the_callers_line() {
    let head = "\nfn f(x: Real, i: array<u32, 1>) -> Real {\n";
    let after = |declaration: &str| format!("{head}return x; }}\n{declaration}");
    let cases: [(String, &[&str]); 15] = [
        (format!("{head}  return x * gain;\n}}"), &["callbacks:3:14", "return x * gain;"]),
        (format!("{head}  return i[0];\n}}"), &["3 │", "return i[0];"]),
        (format!("{head}  return x;"), &["after the end of callbacks:3"]),
        (
            "\n\nfn f(x: vec2f) -> vec2f { return x; }".into(),
            &["callbacks:3", "(value: Real, index: array<u32, 1>) -> Real"],
        ),
        ("fn g() {}".into(), &["no function `f`"]),
        (after("@group(0) @binding(0) var<uniform> u: f32;"), &["`u`", "callbacks:4", "@group(1)"]),
        (after("fn sqrt(x: Real) -> Real { return x; }"), &["`sqrt`", "callbacks:4"]),
        (after("const min = 0.001;"), &["`min`", "callbacks:4"]),
        (after("const max: f32 = 3;"), &["`max`", "callbacks:4"]),
        (after("alias vec2 = vec3f;"), &["`vec2`", "callbacks:4"]),
        (after("fn wgfft_main() {}"), &["`wgfft_main`", "callbacks:4"]),
        (after("override k: f32;"), &["no value", "callbacks:4"]),
        (format!("{head}return dpdx(x); }}"), &["compute shader", "callbacks:2"]),
        (
            after(
                &["a", "b"]
                    .map(|name| format!("@group(1) @binding(0) var<uniform> {name}: f32;"))
                    .join("\n"),
            ),
            &["@binding", "callbacks:5"],
        ),
        (format!("var<workgroup> w: f32;{head}return x; }}"), &["`w`", "callbacks:1"]),
    ];
    for (wgsl, phrases) in cases {
        assert_error(plan_with_load(&wgsl), InvalidTransform, phrases);
    }
    let halves = plan_with_load(&format!("enable f16;{head}return Real(f16(x)); }}"));
    assert_error(halves, Unsupported, &["cannot compile the callbacks", "enable f16;"]);
    let far = Callbacks::new(&after("@group(1) @binding(5000) var<uniform> far: f32;")).load("f");
    let far = noop_device(wgpu::Limits::default()).plan(&Transform::r2c(&[8]).callbacks(far));
    assert_error(far, Unsupported, &["`far`", "callbacks:4"]);
}

#[test]
fn bindings_that_do_not_match_the_callbacks_are_refused() {
    let plan = gpu().plan(&without_buffers(8)).unwrap();
    let (storage, slope) = (gpu().buffer::<f32>(256).unwrap(), gpu().upload(&[1.0_f32]).unwrap());
    assert_error(plan.submit((), ()), InvalidArgument, &["`arguments`", "with_binding"]);
    assert_error(plan.with_binding("gains", &storage), InvalidArgument, &["`gains`", "\"sink\""]);
    let only_storage = buffer_with(wgpu::BufferUsages::STORAGE);
    assert_error(plan.with_binding("arguments", &only_storage), InvalidArgument, &["UNIFORM"]);
    assert_error(plan.with_binding("sink", storage.slice(4..)), InvalidArgument, &["byte 4"]);
    assert_error(
        plan.with_binding("sink", storage.slice(..4)),
        InvalidArgument,
        &["holds 4", "from 8"],
    );
    let plan =
        plan.with_binding("sink", &storage).unwrap().with_binding("arguments", &slope).unwrap();
    assert_error(plan.submit(&storage, ()), InvalidArgument, &["`source` replaces", "`()`"]);

    let only_output = Callbacks::new(NO_BUFFERS).replace_output("main");
    let plan = gpu().plan(&Transform::r2c(&[8]).batch(3).callbacks(only_output)).unwrap();
    let plan =
        plan.with_binding("sink", &storage).unwrap().with_binding("arguments", &slope).unwrap();
    assert_error(plan.submit((), ()), InvalidArgument, &["input", "has to be a buffer"]);
    assert_error(plan.submit(&storage, ()), InvalidArgument, &["`sink`", "of its own"]);
}

#[test]
fn transforms_that_cannot_use_their_callbacks_are_refused() {
    assert_error(
        gpu().plan(&without_buffers(8).in_place()),
        InvalidTransform,
        &["`source`", "in_place"],
    );
    assert_error(gpu().plan(&without_buffers(8).batch(1 << 29)), Unsupported, &["2³²"]);
    let unnamed = Transform::c2c(&[8]).callbacks(Callbacks::new(NO_BUFFERS));
    assert_error(gpu().plan(&unnamed), InvalidTransform, &["name no function"]);

    let buffers: String =
        (0..4).map(|i| format!("@group(1) @binding({i}) var<storage> b{i}: f32;")).collect();
    let four_buffers =
        Callbacks::new(&(buffers + "fn f(x: f32, i: array<u32, 1>) -> f32 { return x; }"));
    let plan = limited(tiny()).plan(&Transform::r2c(&[8]).callbacks(four_buffers.load("f")));
    assert_error(plan, Unsupported, &["4 storage buffers", "binds 4"]);
}

#[test]
fn an_input_slice_is_refused_if_a_callback_replaces_the_input() {
    let ones = Callbacks::new("fn one(index: array<u32, 1>) -> Real { return 1; }");
    let transform = Transform::r2c(&[2]).callbacks(ones.replace_input("one"));
    let plan = noop_device(Default::default()).plan(&transform).unwrap();
    let unused = plan.run::<f32, wgfft::Complex32>(&[0.0; 2]);
    assert_error(unused, InvalidArgument, &["`one` replaces", "empty"]);
}

/// The buffer holds the floats 0, 1, 2 and so on, so each value that is read shows its own offset.
#[test]
fn a_buffers_layout_follows_wgsl_or_planning_refuses_it() {
    let is_opengl = gpu().device().adapter_info().backend == wgpu::Backend::Gl;
    let floats = gpu().upload(&Vec::from_iter((0..32).map(|i| i as f32))).unwrap();
    // Each case is an address space, a struct's members, an expression and its value. The last
    // entry is a phrase of the error on OpenGL, if OpenGL would lay the struct out differently.
    let cases = [
        ("storage", "a: f32, b: mat3x2f, c: array<vec3f, 2>", "p.b[1].x + p.c[1].x", 16, None),
        ("storage", "a: f32, b: array<vec3f>", "p.b[1].x", 8, None),
        ("storage", "@size(16) a: f32, b: f32", "p.b", 4, Some("`b` at byte 4, and not 16")),
        ("storage", "a: f32, @align(16) b: f32", "p.b", 4, Some("`b` at byte 4, and not 16")),
        ("storage", "a: array<Wide>", "p.a[1].x", 2, Some("4 bytes apart, and not 8")),
        ("uniform", "a: f32, b: vec3f, c: f32, d: array<vec4f, 2>", "p.d[1].x + p.c", 19, None),
        ("uniform", "a: mat2x3f, @align(16) b: f32", "p.a[1].y + p.b", 13, None),
        ("uniform", "@size(16) a: f32, b: f32", "p.b", 4, Some("`b` at byte 4, and not 16")),
        ("uniform", "a: mat2x2f", "p.a[1].x", 2, Some("mat2x2")),
    ];
    for (space, members, value, expected, refusal) in cases {
        let wgsl = format!(
            "struct Wide {{ @size(8) x: f32 }} struct P {{ {members} }}
            @group(1) @binding(0) var<{space}> p: P;
            fn fetch(index: array<u32, 1>) -> Real {{ return {value}; }}"
        );
        let callbacks = Callbacks::new(&wgsl).replace_input("fetch");
        let plan = gpu().plan(&Transform::r2c(&[1]).callbacks(callbacks));
        if let Some(phrase) = refusal.filter(|_| is_opengl) {
            assert_error(plan, Unsupported, &["`p`", "callbacks:2", "OpenGL", phrase]);
            continue;
        }
        let plan = plan.unwrap().with_binding("p", &floats).unwrap();
        assert_eq!(plan.run::<f32, Complex32>(&[]).unwrap()[0].re, expected as f32, "{members}");
    }
}

#[test]
fn a_plan_lists_its_bindings_with_the_type_of_their_numbers() {
    let source = "
        struct Counts { total: atomic<u32>, each: array<vec2u> }
        struct Mixed { a: f32, b: i32, c: f32 }
        @group(1) @binding(0) var<storage> gains: array<Real>;
        @group(1) @binding(1) var<storage, read_write> counts: Counts;
        @group(1) @binding(2) var<storage> mixed: Mixed;
        fn load(x: Real, index: array<u32, 1>) -> Real { return x; }";
    let transform = Transform::r2c(&[4]).callbacks(Callbacks::new(source).load("load"));
    let plan = noop_device(wgpu::Limits::default()).plan(&transform).unwrap();
    let expected = [("gains", Some("f32")), ("counts", Some("u32")), ("mixed", None)];
    assert_eq!(Vec::from_iter(plan.bindings()), expected);
}
