//! A result depends on its own row of the input, and on nothing else.

use wgfft::{Complex32, Context, Plan, Transform};

use crate::case::{Case, KINDS, Placement};
use crate::devices::gpu;
use crate::oracle::{Kind, noise};

fn execute(plan: &Plan, input: &[f32]) -> Vec<u32> {
    let output = gpu().buffer::<u8>(plan.output().span_bytes() as usize).unwrap();
    plan.submit(&gpu().upload(input).unwrap(), &output).unwrap();
    gpu().download(&output).unwrap()
}

#[test]
fn a_nan_or_a_huge_value_stays_in_its_row() {
    for (kind, n) in KINDS.into_iter().flat_map(|kind| [(kind, 15), (kind, 64)]) {
        for case in [Case::rows(kind, n), Case::columns(kind, n)] {
            let plan = gpu().plan(&case.transform()).unwrap();
            let mut input = noise(plan.input().span_bytes() as usize / 4, 10);
            let clean = execute(&plan, &input);

            // Threads with no line of their own repeat the last one.
            let spoilt = [(1, f32::NAN), (4, 1e20), (case.shape[0] - 1, f32::INFINITY)];
            let [inputs, outputs] = [0, 1].map(|side| case.lines(side));
            spoilt
                .iter()
                .for_each(|&(row, value)| inputs[row].iter().for_each(|&at| input[at] = value));
            let dirty = execute(&plan, &input);
            for (row, line) in outputs.iter().enumerate() {
                let unchanged = line.iter().all(|&at| dirty[at] == clean[at]);
                assert_eq!(
                    unchanged,
                    spoilt.iter().all(|spoilt| spoilt.0 != row),
                    "row {row} of {case:?}"
                );
            }
        }
    }
}

/// A plan that goes through scratch, and has gaps in its output.
fn plan_with_scratch() -> Plan {
    let strides = [vec![1, 50], vec![70, 1]];
    let case = Case {
        shape: vec![50, 64],
        strides,
        placement: Placement::InPlace,
        ..Case::rows(Kind::C2c, 64)
    };
    let plan = gpu().plan(&case.transform()).unwrap();
    assert!(plan.scratch_bytes() > 0);
    plan
}

fn run_on_noise(plan: &Plan, seed: u64) -> Vec<Complex32> {
    plan.run::<Complex32, _>(&bytemuck::pod_collect_to_vec(&noise(2 * plan.input().span(), seed)))
        .unwrap()
}

#[test]
fn nothing_is_left_over_in_scratch_or_pooled_buffers() {
    let plan = plan_with_scratch();
    let first = run_on_noise(&plan, 1);
    let poison = vec![Complex32::new(f32::NAN, f32::NAN); 50 * 70];
    for dirtying in [plan.inverse().unwrap(), gpu().plan(&Transform::c2c(&[70]).batch(50)).unwrap()]
    {
        dirtying.run::<_, Complex32>(&poison).unwrap();
        assert_eq!(run_on_noise(&plan, 1), first);
    }
}

#[test]
fn threads_can_share_a_plan_and_its_scratch() {
    let plan = plan_with_scratch();
    let alone: Vec<_> = (0..8).map(|seed| run_on_noise(&plan, seed)).collect();
    std::thread::scope(|scope| {
        for (seed, expected) in (0..).zip(&alone) {
            let plan = &plan;
            scope.spawn(move || {
                (0..20).for_each(|_| assert!(run_on_noise(plan, seed) == *expected))
            });
        }
    });
}

#[test]
fn contexts_plans_and_their_futures_can_cross_threads() {
    fn shareable<T: Send + Sync>() {}
    fn on_another_thread<T: Send>(future: impl Future<Output = wgfft::Result<T>> + Send) -> T {
        std::thread::scope(|scope| scope.spawn(|| pollster::block_on(future)).join().unwrap())
            .unwrap()
    }
    shareable::<(Context, Plan, wgfft::BoundPlan, wgfft::Error)>();

    let gpu = on_another_thread(Context::new_async());
    let plan = on_another_thread(gpu.plan_async(&Transform::c2r(&[2])));
    let plan = on_another_thread(plan.inverse_async());
    on_another_thread(gpu.wait_async());
    let bins: Vec<Complex32> = on_another_thread(plan.run_async(&[3.0_f32, 1.0]));
    assert_eq!(bins, [Complex32::new(4.0, 0.0), Complex32::new(2.0, 0.0)]);
}
