//! Tests of the `report` example.

use crate::shell::{GPU, Shell, assert_refusal, has_f64};

/// Returns the words after `label` on the line that starts with it.
fn words_after<'a>(output: &'a str, label: &str) -> Vec<&'a str> {
    let line = output.lines().find_map(|line| line.strip_prefix(label));
    line.expect(output).split_whitespace().collect()
}

#[test]
fn describes_the_device_and_gives_each_cases_error_and_times() {
    let output = Shell::new().succeed("report r2c:f32:16 c2c:f64:4");
    assert_eq!(words_after(&output, "wgfft:")[0], concat!(env!("CARGO_PKG_VERSION"), ","));
    assert!(output.contains(&GPU.to_string()), "{output}");
    assert!(output.contains(&GPU.device().adapter_info().driver_info), "{output}");
    assert_eq!(output.contains("say nothing"), GPU.to_string().contains("software"), "{output}");

    let row = words_after(&output, "r2c:f32:16");
    let [error, limit, time, over_copy] = [1, 2, 3, 4].map(|i| row[i].parse::<f64>().unwrap());
    assert!(error > 0.0 && error <= limit && limit == 3e-7 && row[7] == "ok", "{output}");
    assert!(time > 0.0 && over_copy.is_finite(), "{output}");
    let skipped = usize::from(!(has_f64() && GPU.can_compute()));
    let summary = format!("{} right, 0 wrong, 0 failed, {skipped} skipped\n", 2 - skipped);
    assert!(output.ends_with(&summary), "{output}");
}

#[test]
fn an_environment_variable_forces_a_profile_or_is_refused() {
    let shell = Shell::new();
    let with_profile = |name| {
        let mut command = shell.command("report r2c:f32:16");
        command.env("WGFFT_PROFILE", name).output().unwrap()
    };
    let report = String::from_utf8(with_profile("Mali").stdout).unwrap();
    assert_eq!(words_after(&report, "profile:"), ["mali"]);
    assert_refusal(&with_profile("voodoo"), "WGFFT_PROFILE");
}

#[test]
fn goes_on_after_a_case_fails_and_then_exits_with_1() {
    // A DCT-I needs two points.
    let output = Shell::new().command("report dct1:f32:1 r2c:f32:16").output().unwrap();
    assert_refusal(&output, "1 of 2 cases");
    assert_eq!(output.status.code(), Some(1));
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(words_after(&report, "dct1:f32:1")[0], "FAILED:");
    assert!(report.ends_with("1 right, 0 wrong, 1 failed, 0 skipped\n"), "{report}");
}

#[test]
fn the_kinds_with_columns_take_any_rank() {
    let output = Shell::new().succeed("report c2c-strided:f32:4x3 c2c-columns:f32:4x3");
    assert!(output.ends_with("2 right, 0 wrong, 0 failed, 0 skipped\n"), "{output}");
}

#[test]
fn malformed_cases_are_refused() {
    for (case, cause) in [
        ("c2c:1024", "KIND:PRECISION:SHAPE"),
        ("c2c:f8:1024", "no c2c in f8. The kinds are"),
        ("c2c:f32:8,8", "joined by x"),
        ("c2c:f32:8x0", "no points"),
    ] {
        Shell::new().refuse(&format!("report {case}"), cause, "file");
    }
}
