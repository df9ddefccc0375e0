//! Runs the example programs from the command line, as a user would.

mod npy;
mod ocean;
mod plan_many;
mod radar;
mod radio;
mod report;
mod self_checking;
mod shell;
mod spectrogram;
mod turbulence;

use shell::Shell;

#[test]
fn quickstart_finds_its_tone() {
    assert_eq!(Shell::new().succeed("quickstart"), "bin 50 of 1025: 1024.0\n");
    shell::assert_plans_of_one_dispatch(&Shell::new().succeed("quickstart --explain"), 1);
}

#[test]
fn an_unknown_adapter_is_an_error_that_lists_the_available_ones() {
    for example in ["quickstart", "radar", "ocean"] {
        let output =
            Shell::new().command(example).env("WGPU_ADAPTER_NAME", "abacus").output().unwrap();
        shell::assert_refusal(&output, "WGPU_ADAPTER_NAME is \"abacus\", but the adapters are [\"");
    }
}

#[test]
fn with_no_adapter_the_error_says_what_to_install_or_to_unset() {
    let mut quickstart = Shell::new().command("quickstart");
    let output = quickstart.current_dir(".").env("WGPU_BACKEND", "vulcan").output().unwrap();
    shell::assert_refusal(&output, "no GPU adapter was found: WGPU_BACKEND is \"vulcan\"");
    if cfg!(target_os = "linux") {
        let drivers = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"];
        quickstart.env_remove("WGPU_BACKEND").envs(drivers.map(|variable| (variable, "none.json")));
        shell::assert_refusal(&quickstart.output().unwrap(), "install the card's driver");
    }
}

/// The examples are debug builds here, in which wgpu would turn both flags on.
#[test]
fn wgpus_debug_flags_are_off_unless_the_environment_asks_for_them() {
    let (shell, variables) = (Shell::new(), ["WGPU_DEBUG", "WGPU_VALIDATION"]);
    let flags_with = |requested: &[&str]| {
        let mut command = shell.command("convolution");
        for variable in variables {
            command.env_remove(variable);
        }
        command.envs(requested.iter().map(|variable| (variable, "1")));
        let log = command.env("RUST_LOG", "wgfft=debug").output().unwrap().stderr;
        let log = String::from_utf8(log).unwrap();
        let (_, flags) = log.lines().find_map(|line| line.split_once("flags are")).expect(&log);
        ["DEBUG", "VALIDATION"].map(|flag| flags.split(['(', ' ', ')']).any(|word| word == flag))
    };
    assert_eq!(flags_with(&[]), [false, false]);
    assert_eq!(flags_with(&variables), [true, true]);
}

#[test]
fn every_example_refuses_an_unknown_option() {
    let names = "quickstart radar spectrogram plan_many npy convolution seismic latency transfers ocean report radio turbulence";
    for name in names.split(' ') {
        let cause = if name == "quickstart" { "only option" } else { "--abacus" };
        Shell::new().refuse(&format!("{name} --abacus"), cause, "file");
    }
}

#[test]
fn a_closed_output_pipe_is_not_an_error() {
    let (shell, (reader, writer)) = (Shell::new(), std::io::pipe().unwrap());
    drop(reader);
    let output = shell.command("convolution --explain").stdout(writer).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
