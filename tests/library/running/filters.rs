//! Tests of which filter an execution uses when the filter changes.

use wgfft::ErrorKind::InvalidArgument;
use wgfft::{Context, Mode, Plan, Transform, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::{gpu, limited, with_buffers_of};

const SIGNAL: [f32; 3] = [1.0, 2.0, 3.0];

/// Returns a convolution whose filter has one tap, so that it only multiplies by a gain.
fn amplifier(gpu: &Context) -> Plan {
    gpu.plan(&Transform::convolve_real(&[3], &[1], Mode::Same).batch(1)).unwrap()
}

fn with_gain(gpu: &Context, gain: f32) -> Plan {
    let plan = amplifier(gpu);
    plan.set_filter(&[gain]).unwrap();
    plan
}

/// Asserts that the results are a multiple of [`SIGNAL`], and returns the factor.
#[track_caller]
fn gain_of(results: Vec<f32>) -> f32 {
    let gain = results[0].round();
    assert!(results.iter().zip(SIGNAL).all(|(y, x)| (y - gain * x).abs() < 1e-3), "{results:?}");
    gain
}

fn gain(plan: &Plan) -> f32 {
    gain_of(plan.run(&SIGNAL).unwrap())
}

fn encoder() -> wgpu::CommandEncoder {
    gpu().device().create_command_encoder(&Default::default())
}

/// Returns an encoder that sets the plan's filter to `gain`.
fn encoding_filter(plan: &Plan, gain: f32) -> wgpu::CommandEncoder {
    let mut encoder = encoder();
    plan.encode_filter(&mut encoder, &gpu().upload(&[gain]).unwrap()).unwrap();
    encoder
}

/// Returns an encoder that holds one execution, and the buffer for its results.
fn encoding_run(plan: &Plan) -> (wgpu::CommandEncoder, wgpu::Buffer) {
    let (mut encoder, output) = (encoder(), gpu().buffer::<f32>(3).unwrap());
    plan.encode(&mut encoder, &gpu().upload(&SIGNAL).unwrap(), &output).unwrap();
    (encoder, output)
}

#[test]
fn a_clone_starts_with_the_filter_and_then_has_its_own() {
    for gpu in [gpu(), &limited(wgpu::Limits::downlevel_webgl2_defaults())] {
        let plan = with_gain(gpu, 1.0);
        let clones = [plan.clone(), plan.with_batch(1).unwrap(), plan.with_progress(|_| ())];
        for clone in &clones {
            assert_eq!(gain(clone), 1.0);
            clone.set_filter(&[10.0_f32]).unwrap();
            assert_eq!([gain(&plan), gain(clone)], [1.0, 10.0]);
        }
        let untouched = plan.clone();
        plan.set_filter(&[7.0_f32]).unwrap();
        assert_eq!([gain(&plan), gain(&untouched)], [7.0, 1.0]);
    }
}

#[test]
fn a_bound_plan_and_a_feed_follow_their_own_plan() {
    let (plan, output) = (with_gain(gpu(), 1.0), gpu().buffer::<f32>(3).unwrap());
    let bound = plan.bind(&gpu().upload(&SIGNAL).unwrap(), &output).unwrap();
    let mut feed = plan.feed::<f32, f32>(1).unwrap();
    for gain in [2.0_f32, 3.0] {
        plan.set_filter(&[gain]).unwrap();
        plan.clone().set_filter(&[10.0_f32]).unwrap();
        bound.clone().submit().unwrap();
        feed.push(1, &SIGNAL).unwrap();
        assert_eq!(gain_of(gpu().download(&output).unwrap()), gain);
        assert_eq!(gain_of(feed.pop().unwrap().unwrap()), gain);
    }
}

#[test]
fn an_execution_uses_the_filter_that_was_set_when_it_was_recorded() {
    let plan = with_gain(gpu(), 1.0);
    let (first, first_output) = encoding_run(&plan);
    plan.set_filter(&[10.0_f32]).unwrap();

    let (mut second, second_output) = (encoder(), gpu().buffer::<f32>(3).unwrap());
    let bound = plan.bind(&gpu().upload(&SIGNAL).unwrap(), &second_output).unwrap();
    bound.dispatch(&mut second.begin_compute_pass(&Default::default()));
    let filter = encoding_filter(&plan, 100.0);
    let (third, third_output) = encoding_run(&plan);

    gpu().queue().submit([filter, third, second, first].map(wgpu::CommandEncoder::finish));
    let outputs = [first_output, second_output, third_output];
    assert_eq!(outputs.map(|output| gain_of(gpu().download(&output).unwrap())), [1.0, 10.0, 100.0]);
}

#[test]
fn a_host_run_uses_one_filter_for_all_its_chunks() {
    let small = with_buffers_of(1 << 16);
    let plan = small.plan(&Transform::convolve_real(&[3], &[1], Mode::Same).batch(4000)).unwrap();
    let running = std::sync::Arc::new_cyclic(|itself: &std::sync::Weak<Plan>| {
        let itself = itself.clone();
        plan.with_progress(move |_| itself.upgrade().unwrap().set_filter(&[10.0_f32]).unwrap())
    });
    running.set_filter(&[1.0_f32]).unwrap();
    for gain in [1.0, 10.0] {
        let results: Vec<f32> = running.run(&SIGNAL.repeat(4000)).unwrap();
        assert!(results.chunks(3).all(|row| gain_of(row.to_vec()) == gain));
    }
}

#[test]
fn an_encoded_filter_takes_effect_when_submitted_and_never_if_dropped() {
    let plan = amplifier(gpu());
    let waiting = encoding_filter(&plan, 5.0);
    assert_error(
        plan.run::<_, f32>(&SIGNAL),
        InvalidArgument,
        &["no filter", "submit the encoder"],
    );
    drop(waiting);
    assert_error(plan.run::<_, f32>(&SIGNAL), InvalidArgument, &["no filter", "`set_filter`"]);

    let (waiting, clone) = (encoding_filter(&plan, 2.0).finish(), plan.clone());
    gpu().queue().submit([waiting]);
    assert_eq!([gain(&plan), gain(&clone)], [2.0; 2]);

    let waiting = encoding_filter(&plan, 5.0).finish();
    assert_eq!(gain(&plan), 2.0);
    drop(waiting);
    let (run, output) = encoding_run(&plan);
    gpu().queue().submit([run.finish()]);
    assert_eq!([gain(&plan), gain_of(gpu().download(&output).unwrap())], [2.0; 2]);
}

#[test]
fn an_execution_that_was_recorded_with_a_dropped_filter_is_refused() {
    let plan = amplifier(gpu());
    let filter = encoding_filter(&plan, 5.0);
    let (run, output) = encoding_run(&plan);
    let bound = plan.bind(&gpu().upload(&SIGNAL).unwrap(), &output).unwrap();
    drop(filter);
    assert_error(bound.submit(), InvalidArgument, &["no filter"]);

    let scope = gpu().device().push_error_scope(wgpu::ErrorFilter::Validation);
    gpu().queue().submit([run.finish()]);
    assert!(pollster::block_on(scope.pop()).is_some());
}

#[test]
fn an_execution_that_is_submitted_before_its_filter_is_reported() {
    for is_one_submit in [false, true] {
        let plan = with_gain(gpu(), 1.0);
        let filter = encoding_filter(&plan, 5.0).finish();
        let run = encoding_run(&plan).0.finish();
        let scope = gpu().device().push_error_scope(wgpu::ErrorFilter::Validation);
        if is_one_submit {
            gpu().queue().submit([run, filter]);
        } else {
            gpu().queue().submit([run]);
            gpu().queue().submit([filter]);
        }
        let error = pollster::block_on(scope.pop()).unwrap().to_string();
        assert!(error.contains("submitted before its filter"), "{error}");
        assert_eq!(gain(&plan), 5.0);
    }
}

#[test]
fn a_filter_whose_encoder_wgpu_refuses_has_no_effect() {
    let (plan, unset) = (with_gain(gpu(), 1.0), amplifier(gpu()));
    for plan in [&plan, &unset] {
        let mut encoder = encoding_filter(plan, 5.0);
        let destroyed = gpu().buffer::<f32>(1).unwrap();
        encoder.clear_buffer(&destroyed, 0, None);
        destroyed.destroy();
        let scope = gpu().device().push_error_scope(wgpu::ErrorFilter::Validation);
        gpu().queue().submit([encoder.finish()]);
        assert!(pollster::block_on(scope.pop()).is_some());
    }
    assert_eq!(gain(&plan), 1.0);
    assert_error(unset.run::<_, f32>(&SIGNAL), InvalidArgument, &["no filter"]);
}

#[test]
fn a_submitted_filter_comes_from_a_buffer_and_leaves_clones_alone() {
    let plan = with_gain(gpu(), 2.0);
    let (clone, taps) = (plan.clone(), gpu().upload(&[3.0_f32, 0.0, 5.0]).unwrap());
    plan.submit_filter(taps.slice(8..)).unwrap();
    assert_eq!([gain(&plan), gain(&clone)], [5.0, 2.0]);
    assert_error(plan.submit_filter(taps.slice(4..)), InvalidArgument, &["multiple of 8"]);
}
