//! Decides where a convolution divides by its number of points, which normalises its inverse transform.

use super::config::ConvolutionConfig;
use crate::problem::Problem;

/// The factors of the filter's spectrum and of the result.
pub struct Scales {
    pub filter: f64,
    pub result: f64,
}

impl Scales {
    /// Dividing the filter's spectrum keeps the intermediate results as small as the final ones. But
    /// that spectrum can then underflow. Emulated f64 promises no finite wrong result, so it divides last.
    pub fn new(problem: &Problem, config: &ConvolutionConfig) -> Self {
        let points: f64 = config.axes.iter().map(|padded| padded.length() as f64).product();
        let divided = problem.scale / points;
        if problem.precision.is_emulated() && divided.is_normal() {
            Self { filter: 1.0, result: divided }
        } else {
            Self { filter: 1.0 / points, result: problem.scale }
        }
    }
}
