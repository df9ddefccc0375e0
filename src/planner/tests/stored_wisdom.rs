//! Tests that wisdom survives as text, and that no text can do harm.

use std::time::Duration;

use super::*;
use crate::planner::saved::{self, Entries, Entry};
use crate::{Basis, ErrorKind, Mode, Stft, Storage};

/// This file was written by version 1 of the format. It must never be regenerated.
const VERSION_1: &str = include_str!("../../../tests/data/wisdom-1.txt");
const DEVICE: &str = "A simulated GPU | vulkan | none 0 | h100";

/// The file has an entry for each of these.
fn transforms() -> [Transform; 14] {
    [
        Transform::c2c(&[1024]).batch(64),
        Transform::c2c(&[1024]).batch(64).input_strides(&[1, 64]),
        Transform::c2c(&[127]).batch(500).in_place(),
        Transform::c2c(&[509]).batch(100).precision(Precision::Double),
        Transform::c2c(&[1 << 16]),
        Transform::c2c(&[65537]).batch(2),
        Transform::c2c(&[128, 128, 128]).batch(2),
        Transform::c2c(&[256, 256])
            .batch(8)
            .input_storage(Storage::F16)
            .output_storage(Storage::F16),
        Transform::r2c(&[32, 32]).batch(100),
        Transform::c2r(&[1080, 1920]),
        Transform::r2r(&[8, 8], &[Basis::Dct2, Basis::Dst4]).batch(1000),
        Transform::convolve_real(&[100_000], &[31], Mode::Same),
        Transform::convolve_complex(&[64, 2000], &[64, 2000], Mode::Circular),
        Transform::stft_real(Stft::new(48000, 512)).inverse(),
    ]
}

/// Returns the best plan after a few rounds with random times.
fn random_winner(
    transform: &Transform,
    cost_model: &CostModel,
    random: &mut fastrand::Rng,
) -> ExecPlan {
    let problem = transform.check().unwrap();
    let mut search = Search::new(&problem, cost_model, Wisdom::default()).unwrap();
    for _ in 0..3 {
        let candidates = search.next_round(12).into_iter();
        let times =
            candidates.map(|candidate| (candidate, Duration::from_micros(random.u64(1..1000))));
        search.record_times(Duration::from_secs(1), times.collect());
    }
    search.best
}

fn restored(transform: &Transform, cost_model: &CostModel, names: &[String]) -> ExecPlan {
    let problem = transform.check().unwrap();
    let wisdom = saved::restore(&problem, cost_model, names).unwrap();
    PlanSet::new(&problem, cost_model, &wisdom.overrides).unwrap().into_main()
}

fn name(transform: &Transform) -> String {
    saved::problem_name(&transform.check().unwrap()).unwrap()
}

#[test]
fn any_winner_comes_back_from_its_text() {
    let (cost_model, mut random) = (cost_model_for(NVIDIA), fastrand::Rng::with_seed(22));
    let mut unlike_the_model = 0;
    for transform in transforms() {
        let winner = random_winner(&transform, &cost_model, &mut random);
        unlike_the_model += usize::from(winner.passes != exec_plan(&transform, NVIDIA).passes);
        let entry = Entry { budget: Duration::MAX, choices: saved::choice_names(&winner) };
        let entries = Entries::from([(name(&transform), entry.clone())]);
        assert_eq!(saved::read(DEVICE, &saved::write(DEVICE, &entries)).unwrap(), entries);
        assert_eq!(restored(&transform, &cost_model, &entry.choices).passes, winner.passes);
    }
    assert!(unlike_the_model >= 10);
}

#[test]
fn a_file_of_version_1_gives_all_of_its_choices() {
    let (entries, cost_model) = (saved::read(DEVICE, VERSION_1).unwrap(), cost_model_for(NVIDIA));
    assert_eq!(entries.len(), transforms().len());
    for transform in transforms() {
        let Entry { budget, choices } = &entries[&name(&transform)];
        assert_eq!(*budget, Duration::from_millis(1500));
        // A later release may make more choices than the file has.
        let names = saved::choice_names(&restored(&transform, &cost_model, choices));
        assert!(choices.iter().all(|choice| names.contains(choice)), "{names:?}");
    }
}

#[test]
fn a_convolution_keeps_a_stored_padding_only_if_it_is_long_enough() {
    let (transform, cost_model) =
        (Transform::convolve_real(&[5000], &[300], Mode::Full), cost_model_for(NVIDIA));
    let is_kept = |value: &str| {
        let names = [format!("padding 1: {value}")];
        saved::choice_names(&restored(&transform, &cost_model, &names)).contains(&names[0])
    };
    let values = ["segments 512", "segments 2048", "whole 5400", "segments 256", "whole 5120"];
    assert_eq!(values.map(is_kept), [true, true, true, false, false]);
}

#[test]
fn a_stored_grouping_applies_with_any_batch_axes() {
    let (names, cost_model) = (["axes: 1 then 0".to_owned()], cost_model_for(NVIDIA));
    let plane = Transform::c2c(&[16, 16]);
    let planes = Transform::c2c(&[20, 30, 16, 16]).axes(&[2, 3]);
    for transform in [plane.clone(), plane.batch(8).batch_invariant(), planes] {
        assert_eq!(exec_plan(&transform, NVIDIA).passes.len(), 1);
        assert_eq!(restored(&transform, &cost_model, &names).passes.len(), 2);
    }
}

#[test]
fn similar_problems_share_a_name_and_others_do_not() {
    let rows = Transform::r2c(&[60]).batch(100);
    let similar = [
        Transform::c2r(&[60]).batch(101),
        rows.clone().input_strides(&[64, 1]).scale(2.0).shared_buffer(),
        Transform::r2c(&[10, 10, 60]).axes(&[2]),
    ];
    similar.iter().for_each(|other| assert_eq!(name(other), name(&rows)));
    let others = [
        Transform::c2c(&[60]).batch(100),
        rows.clone().batch(1000),
        rows.clone().in_place(),
        rows.clone().input_strides(&[1, 100]),
        rows.clone().precision(Precision::Double),
    ];
    others.iter().for_each(|other| assert_ne!(name(other), name(&rows)));
    let [for_latency, for_throughput] = [32, 33].map(|batch| Transform::c2c(&[16384]).batch(batch));
    assert_ne!(name(&for_latency), name(&for_throughput));
    assert_eq!(name(&rows.clone().batch_invariant()), name(&rows.batch(1)));
}

#[test]
fn another_devices_sections_are_skipped_and_line_endings_do_not_matter() {
    let expected = saved::read(DEVICE, VERSION_1).unwrap();
    assert!(saved::read("another", VERSION_1).unwrap().is_empty());
    let other = saved::write("another", &Entries::from([("other".into(), Entry::default())]));
    let from_windows =
        format!("\u{feff}{}", VERSION_1.replace('\n', " \r\n").replace("    ", "\t"));
    assert_eq!(saved::read(DEVICE, &format!("{other}{from_windows}{other}")).unwrap(), expected);
}

#[test]
fn damaged_text_is_an_error() {
    let message = |text: &str| {
        let error = saved::read(DEVICE, text).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        error.to_string()
    };
    assert!(message("").contains("empty"));
    assert!(message("(fftw-3.3.10 fftw_wisdom").contains("not wgfft's"));
    assert!(message(&VERSION_1.replace("wisdom 1", "wisdom 2")).contains("update wgfft"));
    assert!(message(&VERSION_1.replace("threads", "thread")).contains("checksum"));
    let (text, mut random) = (VERSION_1.trim_end(), fastrand::Rng::with_seed(1));
    for _ in 0..300 {
        let at = random.usize(..text.len());
        message(&text[..at]);
        message(&format!(
            "{}{}{}",
            &text[..at],
            random.choice(['7', 'é', '\0']).unwrap(),
            &text[at..]
        ));
    }
}

/// Someone who edits the text can also correct its checksum.
#[test]
fn any_names_give_valid_kernels_on_a_smaller_device() {
    let (cost_model, mut random) = (cost_model_for(WEBGPU), fastrand::Rng::with_seed(2));
    let entries = saved::read(DEVICE, VERSION_1).unwrap();
    let mut names = Vec::from_iter(entries.into_values().flat_map(|entry| entry.choices));
    names.extend(
        names.clone().iter().map(|name| name.replace("lines ", "lines 9").replace('x', "x0x")),
    );
    for transform in transforms() {
        random.shuffle(&mut names);
        restored(&transform, &cost_model, &names)
            .kernels()
            .for_each(|kernel| assert_valid(&kernel, WEBGPU));
    }
}
