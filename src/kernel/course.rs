//! Which elements of memory the points along an axis stand for, where that is not one for one.
//!
//! Padding, centring, a signal's boundaries and every cosine and sine transform are such courses.
//! Loads and stores follow them, so they combine with any algorithm, and cost no pass.

use super::overlap_add::OverlapAdd;
use super::run::Run;
use super::twiddle::Phases;
use crate::Window;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Course {
    /// How many memory has.
    pub elements: usize,
    pub strands: Strands,
    /// Point `k` is multiplied by phase `k`, after its load or before its store.
    pub phases: Option<Phases>,
    /// Weighs the elements as they are loaded.
    pub window: Option<Window>,
}

/// A strand is runs in the order of their points. What lies in none loads as 0, and is not stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Strands {
    /// A point is an element.
    Points(Vec<Run>),
    /// Its real and its imaginary part are each a real element.
    Parts([Vec<Run>; 2]),
    /// It is the sum of the frames that overlap there.
    Frames(OverlapAdd),
}

impl Course {
    /// It leaves empty runs out.
    pub fn new(elements: usize, strands: Strands) -> Self {
        Self { elements, strands, phases: None, window: None }.with_runs(|run| run)
    }

    pub fn of_points(elements: usize, runs: Vec<Run>) -> Self {
        Self::new(elements, Strands::Points(runs))
    }

    /// Memory has the first so many points.
    pub fn padded(elements: usize) -> Self {
        Self::of_points(elements, vec![Run::new(0..elements, 0, 1)])
    }

    /// Memory has so many of the `points` around point 0, which lies in its middle.
    pub fn centered(elements: usize, points: usize) -> Self {
        let half = elements / 2;
        let runs = [Run::new(0..elements - half, half, 1), Run::new(points - half..points, 0, 1)];
        Self::of_points(elements, runs.into())
    }

    /// The same where memory ends early.
    pub fn cropped(self, elements: usize) -> Self {
        Self { elements, ..self.with_runs(|run| run.below(elements)) }
    }

    /// With what `replace` makes of each run, less the empty ones.
    pub fn with_runs(mut self, replace: impl Fn(Run) -> Run) -> Self {
        let strands = match &mut self.strands {
            Strands::Points(runs) => std::slice::from_mut(runs),
            Strands::Parts(parts) => parts,
            Strands::Frames(_) => &mut [],
        };
        for runs in strands {
            *runs = runs.drain(..).map(&replace).filter(|run| !run.points.is_empty()).collect();
        }
        self
    }

    pub fn strands(&self) -> &[Vec<Run>] {
        match &self.strands {
            Strands::Points(runs) => std::slice::from_ref(runs),
            Strands::Parts(parts) => parts,
            Strands::Frames(_) => &[],
        }
    }

    pub fn has_parts(&self) -> bool {
        matches!(self.strands, Strands::Parts(_))
    }

    /// Whether memory has all of a line's `points`, each a multiple of `spacing` from its own place.
    pub fn moves_by(&self, spacing: usize, points: usize) -> bool {
        let moves = |run: &Run| run.step == 1 && run.first % spacing == run.points.start % spacing;
        self.elements == points && self.strands().iter().flatten().all(moves)
    }

    /// The element that a point's real part comes from.
    pub fn element(&self, point: usize) -> Option<usize> {
        let run = self.strands().first()?.iter().find(|run| run.points.contains(&point))?;
        Some(run.element(point))
    }

    /// The least and the greatest element of the points from `first` to `last`.
    pub fn reach(&self, [first, last]: [usize; 2]) -> [usize; 2] {
        if let Strands::Frames(frames) = &self.strands {
            return frames.reach([first, last]);
        }
        let runs = self.strands().iter().flatten().map(|run| run.within(first..last + 1));
        let ends = Vec::from_iter(runs.flat_map(|run| run.ends()).flatten());
        [ends.iter().min(), ends.iter().max()].map(|end| end.copied().unwrap_or(0))
    }

    /// The most elements that so many neighbouring points span, wherever they lie.
    pub fn widest(&self, points: usize) -> usize {
        let widest = match &self.strands {
            Strands::Frames(frames) => frames.widest(points),
            _ => self.longest_step().map_or(usize::MAX, |step| (points - 1) * step + 1),
        };
        widest.min(self.elements)
    }

    /// How far apart the elements of neighbouring points lie, unless the course jumps.
    pub fn longest_step(&self) -> Option<usize> {
        let mut strands = self.strands().iter().filter(|runs| !runs.is_empty());
        let (Some(runs), None) = (strands.next(), strands.next()) else {
            return self.strands().iter().all(Vec::is_empty).then_some(0);
        };
        let step = runs.iter().map(|run| run.step.unsigned_abs()).max()?;
        let joins = |pair: &[Run]| pair[0].element(pair[0].points.end - 1).abs_diff(pair[1].first);
        runs.windows(2).all(|pair| joins(pair) <= step).then_some(step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Basis;
    use crate::kernel::Trig;

    #[test]
    fn no_stretch_of_points_spans_more_than_the_widest() {
        let bases = [Basis::Dct1, Basis::Dct2, Basis::Dst1, Basis::Dst3, Basis::Dct4];
        for n in 2..14 {
            let trigs = bases.map(|basis| Trig { basis, is_orthogonal: true }.reduction(n));
            let courses =
                trigs.into_iter().flat_map(|it| it.courses).chain([Course::centered(n, n)]);
            for course in courses.flat_map(|it| [it.clone().cropped(n / 2), it]) {
                for (first, last) in (0..30).flat_map(|last| (0..=last).map(move |it| (it, last))) {
                    let [low, high] = course.reach([first, last]);
                    assert!(high - low < course.widest(last - first + 1), "{course:?}");
                }
            }
        }
    }
}
