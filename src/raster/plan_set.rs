//! Makes all raster plans for one problem, and checks them against the device's limits.

use super::plan::RasterPlan;
use super::texture_limits::TextureLimits;
use crate::Result;
use crate::error::ensure;
use crate::planner::{check_precision, host_chunk};
use crate::problem::{Problem, check_is_indexable, chunks};
use crate::target::Limits;

/// The most frames that may overlap in an inverse STFT. A fragment has straight-line code for each
/// frame that covers its sample.
const MAX_OVERLAPPING_FRAMES: usize = 256;

/// The textures of a chunk take at most this many times the size of a host transfer. The arrays
/// between passes can be far larger than the input and the output, as when input lines overlap.
const MAX_SCRATCH_IN_TRANSFERS: u64 = 8;

/// The raster engine's counterpart of a [`PlanSet`](crate::planner::PlanSet).
pub struct RasterPlanSet {
    /// The plan for the whole problem. It is an error if the problem can run only in chunks.
    pub whole: Result<RasterPlan>,
    /// The plan for one chunk of host data, or `None` if the whole problem is a single chunk.
    pub chunk: Option<RasterPlan>,
    /// The plan from a convolution's filter to its spectrum.
    pub filter: Option<RasterPlan>,
}

impl RasterPlanSet {
    pub fn new(problem: &Problem, limits: Limits, texture_limits: TextureLimits) -> Result<Self> {
        check_precision(limits, problem)?;
        check_is_indexable(problem)?;
        check_overlapping_frames(problem)?;
        let filter = plan_filter(problem, limits, texture_limits)?;
        let spectrum_strides = filter.as_ref().map_or(Vec::new(), RasterPlan::spectrum_strides);
        let plan = |template: &Problem| -> Result<RasterPlan> {
            let plan = RasterPlan::new(template, &spectrum_strides);
            check_texture_size(&plan, texture_limits, "this")?;
            check_scratch_limit(&plan)?;
            Ok(plan)
        };

        let max_scratch = MAX_SCRATCH_IN_TRANSFERS * limits.transfer_bytes();
        let is_small_enough =
            |chunk: &Problem| plan(chunk).is_ok_and(|plan| plan.scratch_bytes() <= max_scratch);
        let chunk = host_chunk(limits, problem, is_small_enough).as_ref().map(plan).transpose()?;
        match plan(&chunks::template(problem, problem.shape(), limits.buffer_bytes)) {
            Err(error) if chunk.is_none() => Err(error),
            whole => Ok(Self { whole, chunk, filter }),
        }
    }
}

/// Plans the filter's spectrum, if the problem is a convolution that has any data.
fn plan_filter(
    problem: &Problem,
    limits: Limits,
    texture_limits: TextureLimits,
) -> Result<Option<RasterPlan>> {
    let Some(convolution) = problem.operation.convolution().filter(|_| !problem.is_empty()) else {
        return Ok(None);
    };
    let plan = RasterPlan::for_filter(problem, convolution);
    check_texture_size(&plan, texture_limits, "the filter of this")?;
    let (bytes, largest) = (plan.spectrum().bytes(), limits.buffer_bytes);
    ensure!(
        bytes <= largest,
        Unsupported,
        "the filter's spectrum of this {problem} spans {bytes} bytes, but the device's largest buffer has {largest}: use a smaller filter"
    );
    Ok(Some(plan))
}

fn check_overlapping_frames(problem: &Problem) -> Result<()> {
    let summed = problem.operation.frames().filter(|_| problem.operation.is_inverse());
    let overlapping = summed.map_or(0, |frames| frames.segment.div_ceil(frames.hop));
    ensure!(
        overlapping <= MAX_OVERLAPPING_FRAMES,
        Unsupported,
        "{overlapping} frames overlap in this {problem}, but a device without compute shaders adds up at most {MAX_OVERLAPPING_FRAMES}: use a longer hop"
    );
    Ok(())
}

/// `subject` has the words that precede the problem in the error message.
fn check_texture_size(plan: &RasterPlan, limits: TextureLimits, subject: &str) -> Result<()> {
    let needed = plan.texture_texels().into_iter().max().unwrap_or(0);
    ensure!(
        needed <= limits.texels(),
        Unsupported,
        "{subject} {} needs {needed} texels for an array and its tables, but the device has no compute shaders, and its largest texture holds {}: plan a smaller one",
        plan.problem,
        limits.texels()
    );
    Ok(())
}

fn check_scratch_limit(plan: &RasterPlan) -> Result<()> {
    let needed = plan.scratch_bytes();
    let limit = plan.problem.max_scratch_bytes.unwrap_or(u64::MAX);
    ensure!(
        needed <= limit,
        InvalidArgument,
        "`max_scratch_bytes` is {limit}, but this {} needs at least {needed} bytes of textures on a device without compute shaders",
        plan.problem
    );
    Ok(())
}
