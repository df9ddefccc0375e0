//! Tests of the `turbulence` example.

use crate::shell::{GPU, Shell, pixels};

fn numbers(line: &str) -> Vec<f64> {
    line.split([' ', ',', ')']).filter_map(|word| word.parse().ok()).collect()
}

/// Returns the numbers on the line that starts with `label`.
fn numbers_after(output: &str, label: &str) -> Vec<f64> {
    numbers(output.lines().find_map(|line| line.strip_prefix(label)).expect(output))
}

/// Returns the time, the number of steps, the energy and the enstrophy in each row of the table.
fn table(output: &str) -> Vec<[f64; 4]> {
    let rows = output.lines().skip_while(|line| !line.ends_with(" enstrophy"));
    rows.filter_map(|line| numbers(line).try_into().ok()).collect()
}

#[test]
fn the_checks_pass_and_viscosity_dissipates_the_right_energy() {
    let shell = Shell::new();
    if !GPU.can_compute() {
        return shell.refuse("turbulence", "compute shaders", "turbulence.png");
    }
    let output = shell.succeed("turbulence --size 32 --time 0.5 --viscosity 0.01");
    let vortex = numbers_after(&output, "Taylor-Green vortex");
    assert!((vortex[0] - f64::exp(-1.0)).abs() < 2e-6 && vortex[2] < 2e-6, "{output}");
    assert!(numbers_after(&output, "nonlinear term")[0] < 1e-6, "{output}");
    let drifts = numbers_after(&output, "without viscosity");
    assert!(drifts[0] < 1e-6 && drifts[1] < 1e-6, "{output}");

    // The energy falls at a rate of twice the viscosity times the enstrophy.
    let rows = table(&output);
    assert_eq!((rows.len(), rows[0][2], rows[5][0]), (6, 0.5, 0.5), "{output}");
    for (&[start, _, energy, enstrophy], &[end, _, next_energy, next_enstrophy]) in
        rows.iter().zip(&rows[1..])
    {
        let dissipated = 0.01 * (enstrophy + next_enstrophy) * (end - start);
        assert!(((energy - next_energy) / dissipated - 1.0).abs() < 0.01, "{output}");
    }

    // The mean vorticity is 0, so both signs cover much of the picture.
    let pixels = pixels(&shell.read("turbulence.png"));
    let count = |more: usize, less: usize| pixels.chunks(3).filter(|p| p[more] > p[less]).count();
    assert!(count(0, 2) > 150_000 && count(2, 0) > 150_000, "{:?}", [count(0, 2), count(2, 0)]);
}

#[test]
fn an_inviscid_flow_keeps_its_energy_when_the_fine_grid_is_odd() {
    if GPU.can_compute() {
        let output =
            Shell::new().succeed("turbulence --size 18 --time 0.2 --viscosity 0 --explain");
        assert!(output.contains("R2C of 27 × 27 points"), "{output}");
        assert!((table(&output)[5][2] - 0.5).abs() < 1e-4, "{output}");
    }
}

#[test]
fn bad_input_is_refused() {
    for (arguments, cause) in [
        ("--size 33", "--size is 33"),
        ("--size 8", "--size is 8"),
        ("--size 100000", "--size is 100000"),
        ("--time -1", "--time is -1"),
        ("--time nan", "--time is NaN"),
        ("--viscosity -0.1", "--viscosity is -0.1"),
        ("missing/flow.png", "missing/flow.png"),
    ] {
        Shell::new().refuse(&format!("turbulence {arguments}"), cause, "turbulence.png");
    }
}
