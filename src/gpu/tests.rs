//! What plans share. The `noop` back end validates everything and runs nothing.

use super::compiled::Resources;
use super::context::CACHED_KERNELS;
use crate::{Context, Plan, Transform};

fn context() -> Context {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    Context::from_device(device, queue).unwrap()
}

fn resources(plan: &Plan) -> &[Resources] {
    &plan.for_buffers().unwrap().resources
}

#[test]
fn another_batch_or_stride_compiles_nothing() {
    let gpu = context();
    let rows = Transform::r2c(&[96]);
    let [a, b] =
        [rows.clone(), rows.batch(9).output_strides(&[50, 1])].map(|rows| gpu.plan(&rows).unwrap());
    assert_eq!(resources(&a), resources(&b));
}

#[test]
fn an_inverse_shares_with_its_plan_even_if_the_caches_have_forgotten() {
    let transposing = |kind: fn(&[usize]) -> Transform| {
        let transform =
            kind(&[96]).batch(9).input_strides(&[1, 9]).output_strides(&[96, 1]).in_place();
        let mut plan = context().plan(&transform).unwrap();
        plan.context =
            Context::from_device(plan.context.device().clone(), plan.context.queue().clone())
                .unwrap();
        (plan.inverse().unwrap(), plan)
    };
    let scratch = |plan: &Plan| plan.scratch.buffer(&plan.context, 8).unwrap();
    let (inverse, plan) = transposing(Transform::c2c);
    assert_eq!((&resources(&inverse), scratch(&inverse)), (&resources(&plan), scratch(&plan)));

    let (inverse, plan) = transposing(Transform::r2c);
    assert_eq!(
        (&resources(&inverse)[0].tables, scratch(&inverse)),
        (&resources(&plan)[0].tables, scratch(&plan))
    );
    assert!(resources(&plan)[0].tables.is_some() && plan.scratch_bytes() > 0);
}

/// AMDGPU.jl 1053.
#[test]
fn many_lengths_leave_the_caches_bounded() {
    let gpu = context();
    (1..=CACHED_KERNELS + 50).for_each(|n| drop(gpu.plan(&Transform::r2c(&[2 * n])).unwrap()));
    assert_eq!([gpu.shared.programs.len(), gpu.shared.tables.len()], [CACHED_KERNELS; 2]);
}
