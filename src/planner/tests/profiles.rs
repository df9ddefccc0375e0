//! Tests of the plans for each family of GPUs. The `stub-gpus` rig checks their spills with real
//! compilers.

use std::time::Duration;

use rayon::prelude::*;

use super::sizes::assert_within;
use super::*;
use crate::{Basis, Mode};

fn cost_model_of(family: GpuFamily) -> CostModel {
    CostModel::new(DeviceProfile::new(family, NVIDIA))
}

fn plan_for(family: GpuFamily, transform: &Transform) -> ExecPlan {
    planned(transform, &cost_model_of(family)).unwrap()
}

fn largest_radix(exec_plan: &ExecPlan) -> usize {
    let steps = exec_plan.passes.iter().flat_map(|pass| &pass.kernel.steps);
    let radices = steps.filter_map(|step| match step {
        Step::Stage(stage) => Some(stage.radix),
        _ => None,
    });
    radices.max().unwrap()
}

fn random_transform(random: &mut fastrand::Rng) -> Transform {
    let rank = random.usize(1..=3);
    let mut length = || (1.0 + 15.0 / rank as f64 * random.f64()).exp2() as usize;
    let shape = Vec::from_iter((0..rank).map(|_| length()));
    let transform = match random.usize(..5) {
        3 => Transform::r2r(&shape, &[Basis::Dct2]),
        4 => Transform::convolve_real(&shape, &shape, Mode::Circular),
        kind => KINDS[kind](&shape),
    };
    let precision = if random.usize(..4) == 0 { Precision::Double } else { Precision::Single };
    transform.batch(random.usize(1..=3)).precision(precision)
}

#[test]
fn every_family_plans_random_problems_within_the_devices_limits() {
    GpuFamily::ALL.par_iter().enumerate().for_each(|(number, &family)| {
        let mut random = fastrand::Rng::with_seed(number as u64);
        for limits in [DOWNLEVEL, NVIDIA] {
            let cost_model = CostModel::new(DeviceProfile::new(family, limits));
            for index in 0..20 {
                let exec_plan = planned(&random_transform(&mut random), &cost_model).unwrap();
                assert_within(&exec_plan, limits);
                assert!(exec_plan.to_string().ends_with(&format!("profile: {family}")));
                if index == 0 {
                    exec_plan.passes.iter().for_each(|pass| assert_valid(&pass.kernel, limits));
                }
            }
        }
    });
}

#[test]
fn a_gpu_with_few_registers_gets_small_radices_even_for_a_prime() {
    for length in [31, 29 * 31, 8192] {
        let rows = Transform::c2c(&[length]).batch(1000);
        assert!(largest_radix(&plan_for(GpuFamily::H100, &rows)) > 16, "{length}");
        for family in [GpuFamily::Kepler, GpuFamily::Mali, GpuFamily::Unknown] {
            assert!(largest_radix(&plan_for(family, &rows)) <= 16, "{length} on {family}");
        }
    }
}

/// With a small prime, Rader's product can come before the exchange that changes the order of the threads.
#[test]
fn raders_product_has_the_thread_order_of_its_phase() {
    let cost_model = cost_model_of(GpuFamily::Turing);
    let mut products_before_an_exchange = 0;
    for length in [17, 19, 23, 29, 31].into_iter().flat_map(|prime| [2 * prime, 4 * prime]) {
        for kind in KINDS {
            let columns = kind(&[length]).batch(1000).input_strides(&[1, 1000]);
            let exec_plan = planned(&columns.precision(Precision::Double), &cost_model).unwrap();
            let mut orders = Vec::new();
            for step in &exec_plan.passes[0].kernel.steps {
                match step {
                    Step::Load(layout) | Step::Exchange(layout) => orders.push(layout.order),
                    Step::RaderMultiply(rader) => {
                        assert_eq!(orders.last(), Some(&rader.order), "{exec_plan}");
                        products_before_an_exchange += usize::from(orders.len() == 1);
                    }
                    _ => {}
                }
            }
        }
    }
    assert!(products_before_an_exchange > 0);
}

#[test]
fn a_convolution_isolates_its_stages_only_if_their_twiddles_do_not_fit_the_registers() {
    let isolates = |family, length| {
        let rows = Transform::convolve_complex(&[length], &[length], Mode::Circular).batch(100);
        let [pass] = plan_for(family, &rows).passes.try_into().unwrap();
        assert_valid(&pass.kernel, NVIDIA);
        pass.kernel.isolates_stages
    };
    assert!(isolates(GpuFamily::Kepler, 512));
    assert!(!isolates(GpuFamily::Turing, 64) && !isolates(GpuFamily::H100, 4096));
}

#[test]
fn a_kernel_that_spills_is_used_if_another_pass_would_exceed_the_limit_on_scratch() {
    let rows = Transform::c2c(&[16384]).batch(4).in_place();
    let unlimited = plan_for(GpuFamily::Kepler, &rows);
    assert!(unlimited.passes.len() > 1 && unlimited.scratch_bytes() > 0);
    for max_bytes in [0, 1024] {
        let limited = plan_for(GpuFamily::Kepler, &rows.clone().max_scratch_bytes(max_bytes));
        assert_eq!((limited.passes.len(), limited.scratch_bytes()), (1, 0));
    }
}

#[test]
fn a_circular_convolution_is_padded_against_spills_only_if_it_has_one_axis_and_fits() {
    let cost_model = CostModel::new(DeviceProfile::new(GpuFamily::Kepler, DOWNLEVEL));
    let is_padded = |shape: &[usize]| {
        let problem = Transform::convolve_complex(shape, shape, Mode::Circular).check().unwrap();
        let plan_set = PlanSet::new(&problem, &cost_model, &[]).unwrap();
        assert!(plan_set.whole.is_ok());
        let &(_, spectrum_bytes) = plan_set.filter.last().unwrap();
        spectrum_bytes >= 16 * shape.iter().product::<usize>() as u64
    };
    assert!(is_padded(&[31 * 8]));
    assert!(!is_padded(&[176; 3]) && !is_padded(&[31 << 20]));
}

#[test]
fn slow_f64_takes_longer_than_its_bytes_suggest() {
    let time_over_traffic = |family, precision| {
        let exec_plan = plan_for(family, &Transform::c2c(&[509]).batch(9000).precision(precision));
        let traffic =
            exec_plan.profile.hardware.traffic_time(exec_plan.bytes_moved(&exec_plan.problem));
        exec_plan.estimated_time().div_duration_f64(traffic)
    };
    assert!(time_over_traffic(GpuFamily::H100, Precision::Double) < 3.0);
    assert!(time_over_traffic(GpuFamily::Kepler, Precision::Single) < 4.0);
    assert!(time_over_traffic(GpuFamily::Kepler, Precision::Double) > 8.0);
}

#[test]
fn a_dispatch_that_could_cause_a_timeout_is_split() {
    let rows = Transform::c2c(&[509]).batch(200_000).precision(Precision::Double);
    let times = |family| {
        let (exec_plan, mut times) = (plan_for(family, &rows), Vec::new());
        exec_plan.for_each_dispatch(&exec_plan.problem, |each| times.push(each.estimated_time()));
        times
    };
    assert_eq!(times(GpuFamily::H100).len(), 1);
    let on_kepler = times(GpuFamily::Kepler);
    assert!(on_kepler.len() > 1);
    assert!(on_kepler.iter().all(|&time| time <= Duration::from_millis(400)), "{on_kepler:?}");
}

#[test]
fn a_slow_compiler_gets_shorter_shaders_in_as_many_passes() {
    let shapes: [&[usize]; 5] = [&[1024], &[3000], &[4096], &[1 << 20], &[1080, 1920]];
    let totals = |has_slow_compiler| {
        let profile = DeviceProfile::new(GpuFamily::Turing, Limits { has_slow_compiler, ..DX12 });
        let cost_model = CostModel::new(profile);
        let plan = |shape| planned(&Transform::c2c(shape).batch(4), &cost_model).unwrap();
        let passes = Vec::from_iter(shapes.into_iter().flat_map(|shape| plan(shape).passes));
        let lines = passes
            .iter()
            .map(|pass| codegen::wgsl_for_any_device(&pass.kernel.clone().into()).lines().count());
        (passes.len(), lines.sum::<usize>())
    };
    let [(passes, lines), (slow_passes, slow_lines)] = [false, true].map(totals);
    assert_eq!(slow_passes, passes);
    assert!(slow_lines < lines.min(4400), "{slow_lines} lines against {lines}");
}
