//! Tests of the `npy` example.

use wgfft_testkit::oracle::{Kind, noise, relative_error};
use wgfft_testkit::skip::report_f64_skipped;

use crate::shell::{GPU, Shell, has_f64};

/// Returns the contents of a file as `numpy.save` would write it.
fn npy(descr: &str, fortran: bool, shape: &[usize], data: &[u8]) -> Vec<u8> {
    let shape: String = shape.iter().map(|length| format!("{length}, ")).collect();
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape}), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

/// Runs a function on a file, and returns the result's type, shape and numbers.
fn run(function: &str, file: &[u8], options: &str) -> (String, Vec<u64>, Vec<f64>) {
    run_with(&Shell::new(), function, file, options)
}

fn run_with(
    shell: &Shell,
    function: &str,
    file: &[u8],
    options: &str,
) -> (String, Vec<u64>, Vec<f64>) {
    shell.write("in.npy", file);
    let mut line = format!("npy {function} in.npy out.npy {options}");
    if !has_f64() && !options.contains("--single") && !options.contains("--emulated") {
        line += " --single";
    }
    shell.succeed(&line);
    let result: Vec<u8> = shell.read("out.npy");
    let file = npyz::NpyFile::new(&result[..]).unwrap();
    assert_eq!(file.order(), npyz::Order::C);
    let (descr, shape) = (file.dtype().descr().replace('\'', ""), file.shape().to_vec());
    let numbers = match descr.as_str() {
        "<f4" | "<c8" => bytemuck::pod_collect_to_vec::<_, f32>(file.into_inner())
            .into_iter()
            .map(f64::from)
            .collect(),
        _ => bytemuck::pod_collect_to_vec(file.into_inner()),
    };
    (descr, shape, numbers)
}

/// Asserts that a result of [`run`] has the given type and shape, and equals `expected / divisor`.
#[track_caller]
fn assert_result(
    actual: (String, Vec<u64>, Vec<f64>),
    descr: &str,
    shape: &[u64],
    expected: &[f64],
    divisor: f64,
) {
    if matches!(descr, "<f8" | "<c16") && !has_f64() {
        return report_f64_skipped();
    }
    assert_eq!((actual.0.as_str(), &actual.1[..], actual.2.len()), (descr, shape, expected.len()));
    let error = relative_error(actual.2.into_iter().zip(expected.iter().map(|x| x / divisor)));
    assert!(
        error <= if matches!(descr, "<f4" | "<c8") { 6e-7 } else { 2e-15 },
        "error {error:.2e}"
    );
}

#[test]
fn each_function_has_numpys_axes_and_norms() {
    let data = noise(2 * 3 * 37 * 6, 1);
    let complex = npy("<c8", false, &[3, 37, 6], bytemuck::cast_slice(&data));
    let expected = Kind::C2c.of_array(&[3, 37, 6], &[0, 1, 2], &data);
    assert_result(run("fft", &complex, ""), "<c8", &[3, 37, 6], &expected, 1.0);
    let expected = Kind::InverseC2c.of_array(&[3, 37, 6], &[1], &data);
    assert_result(run("ifft", &complex, "--axes -2"), "<c8", &[3, 37, 6], &expected, 37.0);
    let expected = Kind::C2r.of_array(&[3, 37, 10], &[0, 2], &data);
    assert_result(
        run("irfft", &complex, "--axes -3,-1 --norm forward"),
        "<f4",
        &[3, 37, 10],
        &expected,
        1.0,
    );

    let real = npy("<f4", false, &[6, 37, 6], bytemuck::cast_slice(&data));
    let expected = Kind::R2c.of_array(&[6, 37, 6], &[2, 0], &data);
    assert_result(
        run("rfft", &real, "--axes 2,0 --norm ortho"),
        "<c8",
        &[4, 37, 6],
        &expected,
        6.0,
    );
}

#[test]
fn a_file_may_exceed_the_limit_on_device_memory() {
    let data = noise(2 * 512 * 512, 3);
    let file = npy("<c8", false, &[512, 512], bytemuck::cast_slice(&data));
    let expected = Kind::C2c.of_array(&[512, 512], &[0, 1], &data);
    assert_result(run("fft", &file, "--memory-limit 1"), "<c8", &[512, 512], &expected, 1.0);
}

#[test]
fn irfft_crops_or_pads_the_bins_to_the_last_length() {
    let data = noise(2 * 2 * 4, 2);
    let file = npy("<c8", false, &[2, 4], bytemuck::cast_slice(&data));
    for n in [3, 7, 12] {
        let row = |row: &[f32]| [row, &[0.0; 8]].concat()[..2 * (n / 2 + 1)].to_vec();
        let bins: Vec<_> = data.chunks(8).flat_map(row).collect();
        let expected = Kind::C2r.of_array(&[2, n], &[0, 1], &bins);
        let result = run("irfft", &file, &format!("--last {n}"));
        assert_result(result, "<f4", &[2, n as u64], &expected, 2.0 * n as f64);
    }
}

#[test]
fn types_orders_and_byte_orders_are_read_as_numpy_reads_them() {
    let (rows, columns) = ([1, 2, 3, 40, 5, 6], [1, 40, 2, 5, 3, 6]);
    let expected = Kind::R2c.of_array(&[2, 3], &[0, 1], &rows.map(|x: u8| f64::from(x)));
    type Encode = fn(u8) -> Vec<u8>;
    let types: [(&str, Encode, &str); 6] = [
        ("|u1", |x| vec![x], "<c16"),
        (">i2", |x| i16::from(x).to_be_bytes().into(), "<c16"),
        ("<i8", |x| i64::from(x).to_le_bytes().into(), "<c16"),
        ("<f2", |x| npyz::half::f16::from(x).to_le_bytes().into(), "<c8"),
        (">f4", |x| f32::from(x).to_be_bytes().into(), "<c8"),
        (">f8", |x| f64::from(x).to_be_bytes().into(), "<c16"),
    ];
    for (descr, encode, result) in types {
        for (fortran, values) in [(false, rows), (true, columns)] {
            let file = npy(descr, fortran, &[2, 3], &values.map(encode).concat());
            assert_result(run("rfft", &file, ""), result, &[2, 2], &expected, 1.0);
        }
    }
    let bytes = npy("|u1", false, &[2, 3], &rows);
    assert_result(run("rfft", &bytes, "--single"), "<c8", &[2, 2], &expected, 1.0);
}

#[test]
fn f64_data_is_narrowed_only_with_the_single_flag() {
    let file = npy("<f8", false, &[1], &0.1_f64.to_le_bytes());
    if has_f64() {
        assert_eq!(run("rfft", &file, "").2, [0.1, 0.0]);
    } else {
        let shell = Shell::new();
        shell.write("in.npy", &file);
        shell.refuse("npy rfft in.npy out.npy", "add --single", "out.npy");
        report_f64_skipped();
    }
}

#[test]
fn the_emulated_flag_keeps_f64_data_without_the_feature() {
    let file = npy("<f8", false, &[1], &0.1_f64.to_le_bytes());
    let shell = Shell::new();
    shell.write("in.npy", &file);
    if !GPU.can_compute() {
        shell.refuse("npy rfft in.npy out.npy --emulated", "compute shaders", "out.npy");
        return report_f64_skipped();
    }
    let (descr, _, numbers) = run("rfft", &file, "--emulated");
    assert!(descr == "<c16" && (numbers[0] - 0.1).abs() < 1e-15, "{descr} {numbers:?}");
}

/// The expected values come from SciPy.
#[test]
fn convolve_and_correlate_have_scipys_modes_types_and_broadcasting() {
    let shell = Shell::new();
    let signal =
        npy("<f4", false, &[2, 3], bytemuck::cast_slice(&[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0]));
    // The kernels are [[1, 10], [100, 0]] and [[i, 1]].
    shell.write("real", &npy("|u1", true, &[2, 2], &[1, 100, 10, 0]));
    shell.write(
        "complex",
        &npy("<c8", false, &[1, 2], bytemuck::cast_slice(&[0.0_f32, 1.0, 1.0, 0.0])),
    );
    let check = |function, options, descr, shape: &[u64], expected: &[i32]| {
        let expected = Vec::from_iter(expected.iter().map(|&x| f64::from(x)));
        assert_result(run_with(&shell, function, &signal, options), descr, shape, &expected, 1.0);
    };
    check(
        "convolve",
        "--kernel real",
        "<f8",
        &[3, 4],
        &[1, 12, 23, 30, 104, 245, 356, 60, 400, 500, 600, 0],
    );
    check(
        "convolve",
        "--kernel real --mode same --axes 1",
        "<f8",
        &[2, 3],
        &[1, 12, 23, 400, 500, 600],
    );
    check("correlate", "--kernel real --mode valid", "<f8", &[1, 2], &[421, 532]);
    check(
        "correlate",
        "--kernel complex --mode valid",
        "<c8",
        &[2, 2],
        &[2, -1, 3, -2, 5, -4, 6, -5],
    );
}

/// Reported in SciPy #21876 and CuPy #10292.
#[test]
fn one_signal_is_filtered_by_a_bank_of_kernels_in_every_mode() {
    let shell = Shell::new();
    let signal = npy("<f4", false, &[1, 3], bytemuck::cast_slice(&[1.0_f32, 2.0, 3.0]));
    let bank = [1.0_f32, 0.0, 0.0, 10.0];
    shell.write("bank", &npy("<f4", false, &[2, 2], bytemuck::cast_slice(&bank)));
    let cases: [(_, _, &[f64]); 4] = [
        ("convolve", "full", &[1.0, 2.0, 3.0, 0.0, 0.0, 10.0, 20.0, 30.0]),
        ("convolve", "same", &[1.0, 2.0, 3.0, 0.0, 10.0, 20.0]),
        ("convolve", "valid", &[2.0, 3.0, 10.0, 20.0]),
        ("correlate", "same", &[0.0, 1.0, 2.0, 10.0, 20.0, 30.0]),
    ];
    for (function, mode, expected) in cases {
        let options = format!("--kernel bank --axes 1 --mode {mode}");
        let result = run_with(&shell, function, &signal, &options);
        assert_result(result, "<f4", &[2, expected.len() as u64 / 2], expected, 1.0);
    }
}

#[test]
fn any_nonzero_byte_is_true_as_in_pillows_one_bit_images() {
    let expected = Kind::R2c.of_rows(4, &[1.0, 0.0, 1.0, 1.0]);
    let file = npy("|b1", false, &[4], &[255, 0, 1, 128]);
    assert_result(run("rfft", &file, "--single"), "<c8", &[3], &expected, 1.0);
    let shell = Shell::new();
    shell.write("cut", &file[..file.len() - 1]);
    shell.refuse("npy rfft cut out.npy", "truncated", "out.npy");
}

#[test]
fn data_outside_the_range_of_f32_is_refused() {
    let shell = Shell::new();
    let doubles = |numbers: [f64; 4]| npy("<f8", false, &[2, 2], bytemuck::cast_slice(&numbers));
    shell.write("tiny", &doubles([1e-50; 4]));
    shell.write("row", &doubles([1.0, 2.0, 1e-50, 1e-50]));
    shell.write("small", &doubles([1e-25; 4]));
    shell.write("huge", &doubles([1e50; 4]));
    shell.write("large", &doubles([2e38; 4]));
    for arguments in
        ["fft tiny", "fft row --axes 1", "convolve small --kernel small", "fft huge", "fft large"]
    {
        shell.refuse(&format!("npy {arguments} out.npy --single"), "1.2e-38 to 3.4e38", "out.npy");
    }
    // Tiny numbers are accepted when the same transform also has much larger ones.
    let mixed = run("rfft", &shell.read::<u8>("row"), "--axes 0 --single");
    assert_result(mixed, "<c8", &[2, 2], &[1.0, 0.0, 2.0, 0.0, 1.0, 0.0, 2.0, 0.0], 1.0);
}

#[test]
fn an_empty_batch_gives_an_empty_array() {
    assert_result(
        run("rfft", &npy("<f4", false, &[0, 8], &[]), "--axes 1"),
        "<c8",
        &[0, 5],
        &[],
        1.0,
    );
}

#[test]
fn bad_input_is_refused() {
    let shell = Shell::new();
    for (name, descr, shape, bytes) in [
        ("good", "<c8", &[2, 1][..], 16),
        ("cut", "<f4", &[1000], 16),
        ("scalar", "<f4", &[], 4),
        ("text", "<U1", &[4], 16),
        ("none", "<f4", &[3, 0], 0),
        ("wide", "<f4", &[1, 2], 8),
        ("vast", "<f4", &[1 << 32, 1 << 32], 16),
    ] {
        shell.write(name, &npy(descr, false, shape, &vec![0; bytes]));
    }
    shell.write("empty", b"");
    shell.write("archive", b"PK\x03\x04");
    for (function, arguments, cause) in [
        ("fft", "missing", "cannot read missing"),
        ("fft", "empty", "header"),
        ("fft", "archive", ".npz"),
        ("fft", "cut", "truncated"),
        ("fft", "scalar", "no axis"),
        ("fft", "text", "<U1"),
        ("fft", "none", "length 0"),
        ("fft", "good --axes -3", "names -3"),
        ("fft", "good --axes 1,-1", "axis 1 twice"),
        ("fft", "good --last 4", "irfft only"),
        ("rfft", "good", "complex"),
        ("irfft", "good", "--last"),
        ("irfft", "good --last 999999999999", "the most that a plan takes"),
        ("fft", "vast", "truncated"),
        ("fft", "good --kernel good", "convolve and correlate only"),
        ("convolve", "good", "--kernel"),
        ("convolve", "good --kernel scalar", "as many axes"),
        ("correlate", "good --kernel wide --mode valid", "within the other"),
    ] {
        shell.refuse(&format!("npy {function} {arguments} out.npy"), cause, "out.npy");
    }
}

/// The expected values come from SciPy.
#[test]
fn cosine_and_sine_transforms_have_scipys_types_and_norms() {
    let file = npy("<i2", true, &[2, 3], bytemuck::cast_slice(&[1_i16, 4, -2, 5, 3, 9]));
    let cases = [
        (
            "dct",
            "",
            [
                80.0,
                -24.24871130596428,
                21.999999999999996,
                -45.25483399593904,
                7.3484692283495345,
                7.071067811865474,
            ],
        ),
        (
            "idct",
            "--type 1 --norm ortho",
            [
                7.510407640085656,
                -3.5,
                4.510407640085655,
                -6.681980515339465,
                1.5000000000000002,
                0.31801948466053614,
            ],
        ),
        (
            "dst",
            "--type 3 --axes -1 --norm ortho",
            [
                0.7260855356596455,
                -0.9155542266411512,
                3.554512660405835,
                10.36467949049482,
                -1.9301660989957288,
                3.293611678629347,
            ],
        ),
        (
            "idst",
            "--type 4 --axes 0",
            [
                2.0391007812051183,
                1.927015398913127,
                4.731483044848425,
                -0.30342709847453603,
                -1.880588113424011,
                -0.3362561468759737,
            ],
        ),
        (
            "dst",
            "--type 1 --norm forward",
            [
                1.0840339681818185,
                -0.5051814855409226,
                0.6510212662895993,
                -0.9644608123127683,
                0.2165063509461096,
                0.04590215876907666,
            ],
        ),
    ];
    for (function, options, expected) in cases {
        assert_result(run(function, &file, options), "<f8", &[2, 3], &expected, 1.0);
    }

    let complex = npy("<c8", false, &[2], bytemuck::cast_slice(&[1.0_f32, 5.0, 2.0, -1.0]));
    assert_result(run("dct", &complex, "--type 1"), "<c8", &[2], &[3.0, 4.0, -1.0, 6.0], 1.0);
    let shell = Shell::new();
    shell.write("in.npy", &complex);
    shell.refuse("npy fft in.npy out.npy --type 2", "--type is for dct", "out.npy");
    shell.refuse("npy dct in.npy out.npy --type 5", "1..=4", "out.npy");
}
