//! What plans share. The `noop` back end validates everything and runs nothing.

use crate::{Context, Plan, Transform};

fn context() -> Context {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    Context::from_device(device, queue).unwrap()
}

#[test]
fn another_batch_or_stride_compiles_nothing() {
    let gpu = context();
    let rows = Transform::r2c(&[96]);
    let [a, b] =
        [rows.clone(), rows.batch(9).output_strides(&[50, 1])].map(|rows| gpu.plan(&rows).unwrap());
    assert_eq!(a.resources, b.resources);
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
    assert_eq!((&inverse.resources, scratch(&inverse)), (&plan.resources, scratch(&plan)));

    let (inverse, plan) = transposing(Transform::r2c);
    assert_eq!(
        (&inverse.resources[0].tables, scratch(&inverse)),
        (&plan.resources[0].tables, scratch(&plan))
    );
    assert!(plan.resources[0].tables.is_some() && plan.scratch_bytes() > 0);
}
