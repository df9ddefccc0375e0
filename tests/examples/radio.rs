//! Tests of the `radio` example.

use std::f64::consts::TAU;

use wgfft::Complex64;

use crate::shell::{GPU, Shell, pixels};

const RATE: u32 = 256_000;

/// A frequency in hertz, and a level in dBFS.
type Tone = (f64, f64);

const TONES: [Tone; 2] = [(10_100.0, -6.0), (-17_300.0, -20.0)];

fn signal(tones: &[Tone], samples: usize) -> Vec<Complex64> {
    let wave = |&(hertz, level): &Tone, index: usize| {
        let phase = TAU * hertz * index as f64 / f64::from(RATE);
        Complex64::from_polar(10_f64.powf(level / 20.0), phase)
    };
    (0..samples).map(|index| tones.iter().map(|tone| wave(tone, index)).sum()).collect()
}

fn encode(format: &str, signal: &[Complex64]) -> Vec<u8> {
    let encode_part = |x: f64| match format {
        "cu8" => vec![(127.5 * (x + 1.0)).round() as u8],
        "cs8" => vec![(128.0 * x).round() as i8 as u8],
        "cs16" => ((32768.0 * x).round() as i16).to_le_bytes().to_vec(),
        _ => (x as f32).to_le_bytes().to_vec(),
    };
    signal.iter().flat_map(|z| [z.re, z.im]).flat_map(encode_part).collect()
}

/// Builds a WAV file of 16-bit samples, with another chunk after them.
fn wav(channels: u16, data: &[u8]) -> Vec<u8> {
    let chunk =
        |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
    let format = [
        [1, channels].map(u16::to_le_bytes).concat(),
        [RATE, RATE * 2 * u32::from(channels)].map(u32::to_le_bytes).concat(),
        [2 * channels, 16].map(u16::to_le_bytes).concat(),
    ];
    let chunks = [chunk(b"fmt ", &format.concat()), chunk(b"data", data), chunk(b"auxi", &[9; 64])];
    chunk(b"RIFF", &[b"WAVE", &chunks.concat()[..]].concat())
}

/// Runs the example on a file with frames of 128 samples, and returns its standard output.
fn run(name: &str, file: &[u8], options: &str) -> String {
    let shell = Shell::new();
    shell.write(name, file);
    shell.succeed(&format!("radio {name} --size 128 {options}"))
}

fn peaks(output: &str) -> Vec<Tone> {
    let tone = |line: &str| {
        let numbers: Vec<f64> = line.split(' ').filter_map(|word| word.parse().ok()).collect();
        (numbers[0], numbers[1])
    };
    output.lines().filter_map(|line| line.strip_prefix("peak:")).map(tone).collect()
}

/// Asserts that the strongest peaks are these tones, and that any other is below `floor` dBFS.
#[track_caller]
fn assert_peaks(output: &str, tones: &[Tone], floor: f64) {
    let peaks = peaks(output);
    let (strongest, others) = peaks.split_at_checked(tones.len()).expect(output);
    let is_close = |(a, b): (&Tone, &Tone)| (a.0 - b.0).abs() < 4.0 && (a.1 - b.1).abs() < 0.1;
    assert!(strongest.iter().zip(tones).all(is_close), "expected {tones:?} in {output}");
    assert!(others.iter().all(|peak| peak.1 < floor), "{output}");
}

#[test]
fn the_synthetic_tones_are_found_and_drawn() {
    let shell = Shell::new();
    if !GPU.can_compute() {
        return shell.refuse("radio", "needs compute shaders", "radio.png");
    }
    let output = shell.succeed("radio --size 256 --explain");
    assert!(output.contains("decimate") && output.contains("reduced to the sum"), "{output}");
    assert_peaks(&output, &[(25e3, -12.0), (-60e3, -20.0), (80.1e3, -40.0)], -42.0);

    // The waterfall spans 845 pixels from x = 85, and the band from -102.5 to 101.5 kHz.
    let pixels = pixels(&shell.read("radio.png"));
    let green = |kilohertz: f64, y: usize| {
        pixels[3 * (y * 1040 + 85 + (845.0 * (kilohertz + 102.5) / 204.0) as usize) + 1]
    };
    assert!([370, 560, 760].iter().all(|&y| green(25.0, y) > 220 && green(44.0, y) < 150));
    // The swinging carrier is at its lowest frequency after 0.25 s, and at its highest after 0.5 s.
    assert!(green(-38.5, 463) > 170 && green(-38.5, 560) < 150 && green(-1.5, 560) > 170);
}

#[test]
fn every_format_gives_the_tones_frequencies_and_levels() {
    if !GPU.can_compute() {
        return;
    }
    let signal = signal(&TONES, 9001);
    for (name, format, option) in [
        ("in.cu8", "cu8", ""),
        ("in.CS8", "cs8", ""),
        ("in.cu8", "cs16", "--format cs16"),
        ("in.cfile", "cf32", ""),
    ] {
        let output = run(name, &encode(format, &signal), &format!("--rate {RATE} {option}"));
        assert_peaks(&output, &TONES, -55.0);
    }
    let output = run("in.wav", &wav(2, &encode("cs16", &signal)), "");
    assert_peaks(&output, &TONES, -70.0);
    assert!(output.contains(" of 9001 samples"), "{output}");
}

/// The capture has several blocks. A jump in the mixer's phase between them would add other peaks.
#[test]
fn tuning_selects_a_band_and_the_filter_removes_the_rest() {
    if !GPU.can_compute() {
        return;
    }
    let tones = [(-70_123.0, -30.0), (-62_000.0, -50.0), (-91_000.0, -6.0), (100.0, -10.0)];
    let file = encode("cf32", &signal(&tones, 600_000));
    let output = run("in.cf32", &file, "--rate 256e3 --center 1e8 --tune -71234.5 --decimate 8");
    assert_peaks(&output, &[(1e8 - 70_123.0, -30.0), (1e8 - 62_000.0, -50.0)], -80.0);
}

#[test]
fn every_part_of_a_long_capture_has_the_same_weight() {
    if !GPU.can_compute() {
        return;
    }
    // Each tone lasts for a quarter of the capture, which lowers its mean power by 6.02 dB.
    let tones = [(100e3, -3.0), (-120e3, -6.0), (5e3, -9.0), (-40e3, -12.0)];
    let parts = tones.map(|tone| encode("cs16", &signal(&[tone], 70_001)));
    let output = run("in.cs16", &parts.concat(), "--rate 256e3 --decimate 1");
    assert_peaks(&output, &tones.map(|(hertz, level)| (hertz, level - 6.02)), -60.0);
}

#[test]
fn the_last_whole_sample_of_a_truncated_capture_reaches_the_average() {
    if !GPU.can_compute() {
        return;
    }
    let (shell, line) = (Shell::new(), "radio in.cf32 --rate 256e3 --decimate 1 --size 128");
    let mut samples = signal(&TONES, 128 + 32 + 5);
    shell.write("in.cf32", &[&encode("cf32", &samples)[..], &[0xff; 7]].concat());
    let output = shell.command(line).output().unwrap();
    let [output, errors] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(errors.contains("only 7 of its 8 bytes"), "{errors}");
    assert!(output.contains("averaged 3 frames of 165 samples"), "{output}");
    assert_peaks(&output, &TONES, -70.0);

    samples[164].im = f64::NAN;
    shell.write("in.cf32", &encode("cf32", &samples));
    shell.refuse(line, "NaN", "radio.png");
}

#[test]
fn silence_of_the_shortest_length_has_no_peaks() {
    if GPU.can_compute() {
        let output = run("in.cs8", &[0; 2 * 637], "--rate 256e3");
        assert!(output.contains(" 1 frames") && output.contains("no peak"), "{output}");
    }
}

#[test]
fn bad_input_is_refused() {
    let shell = Shell::new();
    shell.write("good.cu8", &[128_u8; 10_000]);
    shell.write("short.cu8", &[128_u8; 2 * 636]);
    shell.write("empty.cu8", &[0_u8; 0]);
    shell.write("capture.bin", &[128_u8; 10_000]);
    shell.write("mono.wav", &wav(1, &[0; 40_000]));
    shell.write("cut.wav", &wav(2, &[0; 40_000])[..30_000]);
    for (arguments, cause) in [
        ("missing.cu8 --rate 1e6", "cannot read missing.cu8"),
        (". --rate 1e6", "not a regular file"),
        ("empty.cu8 --rate 1e6", "it is empty"),
        ("short.cu8 --rate 1e6 --size 128", "636 samples, but one frame needs 637"),
        ("capture.bin --rate 1e6", "give --format"),
        ("capture.bin --format wav", "no valid WAV header"),
        ("mono.wav", "2 channels"),
        ("cut.wav", "truncated"),
        ("radio.png --format cu8 --rate 1e6", "named twice"),
        ("good.cu8", "give --rate"),
        ("good.cu8 --rate 0", "sample rate is 0"),
        ("good.cu8 --rate nan", "sample rate is NaN"),
        ("good.cu8 --rate 1e6 --center inf", "--center is inf"),
        ("good.cu8 --rate 1e6 --tune -400001", "beyond ±400000 Hz"),
        ("good.cu8 --rate 1e6 --decimate 0", "--decimate"),
        ("good.cu8 --rate 1e6 --size 1", "--size"),
        ("good.cu8 --rate 1e6 --png missing/radio.png", "missing/radio.png"),
    ] {
        shell.refuse(&format!("radio {arguments}"), cause, "radio.png");
    }
}
