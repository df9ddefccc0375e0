//! The planner's entry point, which makes all the execution plans that one public plan needs.

use super::algorithms::convolution::{
    ConvolutionConfig, Scales, add_convolution, add_filter_spectrum, add_repeated_taps,
    choose_config,
};
use super::algorithms::{
    add_chirp_z, add_copy, add_multi_axis_transform, add_product, add_round_trip, add_stft,
    add_sum, add_with_combined_results,
};
use super::choice::Choice;
use super::chunking::host_chunk;
use super::device_checks::{check_buffer_size, check_precision};
use super::exec_plan::{ExecPlan, table_bytes};
use super::graph::{GraphBuilder, PlanContext};
use super::make_plan::make_exec_plan;
use super::model::{CostModel, Objective};
use super::subproblem::{Array, packed_bytes};
use crate::error::ensure;
use crate::problem::chunks::{self, MAX_CHUNKS};
use crate::problem::{
    Convolution, Operation, Problem, check_is_indexable, filter_arrays, spectrum_to_taps,
};
use crate::side::Io;
use crate::target::DeviceProfile;
use crate::{Error, ErrorKind, Result};

/// The execution plans behind one public plan. At least one of `whole` and `chunk` exists.
pub struct PlanSet {
    /// The plan for data in device buffers. It is an error if the data is too large for them.
    pub whole: Result<ExecPlan>,
    /// The plan for one chunk of host data, unless all of the data makes one chunk.
    pub chunk: Option<ExecPlan>,
    /// The plans that turn a convolution's filter into its spectrum, in order. Each comes with the
    /// size of the buffer that it writes.
    pub filter: Vec<(ExecPlan, u64)>,
}

/// Whether a problem that is larger than one transfer gets a second plan, for its chunks.
#[derive(Clone, Copy, PartialEq)]
enum Chunks {
    Planned,
    None,
}

impl PlanSet {
    /// Plans with the given overrides, and uses the cost model for all other choices.
    ///
    /// All overrides are ignored if planning with them fails, or changes whether `whole` or `chunk` exists.
    pub fn new(problem: &Problem, cost_model: &CostModel, overrides: &[Choice]) -> Result<Self> {
        let can_run_from_host = problem.device_only_operand().is_none() && !problem.is_streamed;
        let chunks = if can_run_from_host { Chunks::Planned } else { Chunks::None };
        Self::with_best_support(problem, cost_model, overrides, chunks)
    }

    /// Plans a problem that is itself a chunk, so the result has only `whole`.
    pub fn of_template(template: &Problem, cost_model: &CostModel) -> Result<Self> {
        Self::with_best_support(template, cost_model, &[], Chunks::None)
    }

    fn with_best_support(
        problem: &Problem,
        cost_model: &CostModel,
        overrides: &[Choice],
        chunks: Chunks,
    ) -> Result<Self> {
        let profile = cost_model.profile;
        let default = Self::with_overrides(problem, cost_model, &[], chunks);
        // Avoiding spills can take more passes or more padding, for which the buffers may be too small.
        if profile.register_need.is_some() && support(&default) < Support::Full {
            let with_spills = CostModel::new(DeviceProfile { register_need: None, ..profile });
            let other = Self::with_best_support(problem, &with_spills, overrides, chunks);
            if support(&other) > support(&default) {
                return other;
            }
        }
        let default = default?;
        if overrides.is_empty() {
            return Ok(default);
        }
        let existing = |plan_set: &Self| (plan_set.whole.is_ok(), plan_set.chunk.is_some());
        let overridden = Self::with_overrides(problem, cost_model, overrides, chunks).ok();
        Ok(overridden
            .filter(|plan_set| existing(plan_set) == existing(&default))
            .unwrap_or(default))
    }

    fn with_overrides(
        problem: &Problem,
        cost_model: &CostModel,
        overrides: &[Choice],
        chunks: Chunks,
    ) -> Result<Self> {
        let limits = cost_model.profile.limits;
        check_precision(limits, problem)?;
        check_is_indexable(problem)?;
        let (mut config, mut filter) = (None, Vec::new());
        if let Some(convolution) = problem.operation.convolution().filter(|_| !problem.is_empty()) {
            check_buffer_size(limits, "filter", convolution.filter_layout().span_bytes(), problem)?;
            let config = config.insert(choose_config(problem, convolution, cost_model, overrides)?);
            filter = filter_plans(problem, convolution, config, cost_model)?;
        }
        // A chunk has the objective of the whole problem, so that the two share their kernels.
        let objective = Objective::of(problem, &cost_model.profile);
        let plan = |problem: &Problem| {
            let context = PlanContext { problem, cost_model, overrides, objective };
            make_exec_plan(context, |graph| {
                add_with_combined_results(graph, |graph, sides| {
                    add_operation(graph, sides, config.as_ref())
                })
            })
        };

        let chunk =
            (chunks == Chunks::Planned).then(|| host_chunk(limits, problem, |_| true)).flatten();
        let chunk =
            chunk.map(|chunk| check_chunk_count(problem, &chunk).and_then(|()| plan(&chunk)));
        match (plan(problem), chunk) {
            (Err(error), _) if error.kind() != ErrorKind::Unsupported => Err(error),
            (Err(_), Some(Err(error))) if !problem.is_single() => Err(chunk_error(problem, &error)),
            (Err(error), None | Some(Err(_))) => Err(error),
            (whole, chunk) => Ok(Self { whole, chunk: chunk.and_then(Result::ok), filter }),
        }
    }

    /// Returns the plan for device buffers if there is one, and otherwise that for a chunk.
    pub fn into_main(self) -> ExecPlan {
        self.whole.ok().or(self.chunk).expect("a plan set has one or the other")
    }

    /// Returns the plan that a run on host data uses.
    pub fn for_host_data(&self) -> &ExecPlan {
        self.chunk.as_ref().or(self.whole.as_ref().ok()).expect("a plan set has one or the other")
    }

    /// Returns the device memory that a plan holds whether or not it runs: its tables, and the arrays that
    /// its filter goes through.
    pub fn fixed_bytes(&self) -> u64 {
        let taps = self.filter.first().map(|(exec_plan, _)| exec_plan.problem.input.span_bytes());
        let filter = self.filter.iter().map(|(exec_plan, bytes)| exec_plan.scratch_bytes() + bytes);
        table_bytes(&self.exec_plans()) + filter.chain(taps).sum::<u64>()
    }

    pub fn exec_plans(&self) -> Vec<&ExecPlan> {
        let filter = self.filter.iter().map(|(exec_plan, _)| exec_plan);
        self.whole.iter().chain(&self.chunk).chain(filter).collect()
    }
}

/// The ways in which a problem can run, from fewest to most.
#[derive(PartialEq, PartialOrd)]
enum Support {
    None,
    HostDataOnly,
    Full,
}

fn support(plan_set: &Result<PlanSet>) -> Support {
    match plan_set {
        Err(_) => Support::None,
        Ok(PlanSet { whole: Err(_), .. }) => Support::HostDataOnly,
        Ok(_) => Support::Full,
    }
}

/// Calls the algorithm for the problem's kind of operation.
fn add_operation(
    graph: &mut GraphBuilder<'_>,
    sides: Io<Array>,
    config: Option<&ConvolutionConfig>,
) -> Result<()> {
    let problem = graph.context.problem;
    match &problem.operation {
        Operation::Fourier { .. } | Operation::Trig { .. } => {
            add_multi_axis_transform(graph, sides)
        }
        Operation::Stft { kind, frames, .. } => add_stft(graph, sides, *kind, frames),
        Operation::RoundTrip(round_trip) => add_round_trip(graph, sides, round_trip),
        Operation::ChirpZ { contour, .. } => add_chirp_z(graph, sides, contour.0),
        Operation::Convolution(convolution) => {
            add_convolution(
                graph,
                sides,
                convolution,
                config.expect("a convolution has a configuration"),
            );
            Ok(())
        }
        Operation::Copy { .. } => {
            add_copy(graph, sides);
            Ok(())
        }
        Operation::Product { strides } => {
            add_product(graph, sides, strides);
            Ok(())
        }
        Operation::Sum { strides } => {
            add_sum(graph, sides, strides);
            Ok(())
        }
    }
}

/// Returns the plans that turn the caller's filter into the spectrum that the convolution reads.
fn filter_plans(
    problem: &Problem,
    convolution: &Convolution,
    config: &ConvolutionConfig,
    cost_model: &CostModel,
) -> Result<Vec<(ExecPlan, u64)>> {
    let (precision, taps) = (problem.precision, convolution.taps.shape());
    let spectrum_bytes = packed_bytes(&config.spectrum_shape(taps), precision.complex());
    check_buffer_size(cost_model.profile.limits, "filter's spectrum", spectrum_bytes, problem)?;
    let base =
        PlanContext { problem, cost_model, overrides: &[], objective: Objective::Throughput };
    let mut plans = Vec::new();

    // A spectrum from the caller has another length and order than ours, so it becomes taps first.
    if let Some(to_taps) = &spectrum_to_taps(problem) {
        let context = PlanContext { problem: to_taps, ..base };
        let plan =
            make_exec_plan(context, |graph| add_multi_axis_transform(graph, context.sides()))?;
        plans.push((plan, convolution.taps.span_bytes()));
    }
    let mut repeated = taps.to_vec();
    config.periods().for_each(|(axis, period)| repeated[axis] += period);
    if repeated != taps {
        let copy = filter_arrays(convolution, Io::new(taps, &repeated), precision)?;
        let plan = make_exec_plan(PlanContext { problem: &copy, ..base }, |graph| {
            add_repeated_taps(graph, config);
            Ok(())
        })?;
        plans.push((plan, copy.output.span_bytes()));
    }
    let forward = filter_arrays(convolution, Io::splat(&repeated), precision)?;
    let plan = make_exec_plan(PlanContext { problem: &forward, ..base }, |graph| {
        add_filter_spectrum(
            graph,
            config,
            convolution.correlates,
            Scales::new(problem, config).filter,
        );
        Ok(())
    })?;
    plans.push((plan, spectrum_bytes));
    Ok(plans)
}

fn check_chunk_count(problem: &Problem, chunk: &Problem) -> Result<()> {
    let count = chunks::split(problem, chunk).len();
    ensure!(
        count <= MAX_CHUNKS,
        Unsupported,
        "there would be {count} chunks, and a plan has at most {MAX_CHUNKS} dispatches: plan a smaller batch"
    );
    Ok(())
}

/// A batch that is too large for the device could still run from the host, so the reason to report is
/// the one that rules out its chunks.
fn chunk_error(problem: &Problem, cause: &Error) -> Error {
    let message = format!("this {problem} could only run from host memory, in chunks: {cause}");
    Error::new(cause.kind(), message)
}
