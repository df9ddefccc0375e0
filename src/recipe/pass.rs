//! A kernel, and the job that it was made for.

use super::array::{Array, Role};
use super::lines::Lines;
use super::windows::Meeting;
use crate::kernel::{Kernel, Port, Sharing, Step, Tables, Tile, View, Word, Workspace};

#[derive(Clone, Debug, PartialEq)]
pub struct Pass {
    pub kernel: Kernel,
    /// The first and largest of the pieces that it runs on.
    pub(super) lines: Lines,
    pub(super) shrinking: Vec<usize>,
    meeting: Meeting,
}

/// An algorithm's share of a kernel. The rest follows from where the data lies.
pub struct Design {
    pub tile: Tile,
    pub steps: Vec<Step>,
    pub views: [View; 2],
    /// The points of a line on each side, where the tile is padded.
    pub extents: Option<[usize; 2]>,
    pub workspace: Workspace,
    /// The factor by which the steps overshoot, for the scale to take back.
    pub gain: f64,
}

impl Pass {
    pub(super) fn new(
        mut lines: Lines,
        design: Design,
        meeting: Meeting,
        shrinking: &[usize],
    ) -> Self {
        let Design { tile, steps, views, extents, workspace, gain } = design;
        let [mut input, mut output] = [0, 1].map(|side| {
            let extent = extents.map(|extents| extents[side]);
            port(&lines, &lines.arrays[side], views[side], extent)
        });
        let sharing = match meeting {
            Meeting::TwoBuffers => Sharing::TwoBuffers,
            Meeting::Apart | Meeting::InPlace => Sharing::OneBinding,
        };
        // One binding has one type of word.
        if sharing == Sharing::OneBinding && input.word != output.word {
            (input.word, output.word) = (Word::Scalar, Word::Scalar);
        }
        let kernel = Kernel {
            precision: lines.precision,
            tile,
            steps,
            input,
            output,
            filter: lines
                .filter
                .as_ref()
                .map(|(_, array)| port(&lines, array, View::Complex, None)),
            sharing,
            batch_axes: lines.axes(shrinking).1.len(),
            workspace,
        };
        lines.scale /= gain;
        Self { kernel, lines, shrinking: shrinking.to_vec(), meeting }
    }

    /// The buffer behind each port: the input, the output, and the filter if there is one.
    pub fn roles(&self) -> Vec<Role> {
        self.lines.ports().map(|array| array.role).collect()
    }

    /// The contents of the filter's buffer.
    pub fn filter(&self) -> Tables {
        let table = self.lines.filter.iter().map(|(table, _)| table.clone());
        Tables::new(self.lines.precision, table.collect())
    }

    /// The kernel for sides that lie too far apart in their buffer for one binding, if they can.
    pub(super) fn kernel_for_distant_sides(&self) -> Option<Kernel> {
        let distant = || Kernel { sharing: Sharing::TwoBindings, ..self.kernel.clone() };
        (self.meeting == Meeting::Apart).then(distant)
    }
}

fn port(lines: &Lines, array: &Array, view: View, extent: Option<usize>) -> Port {
    if let Some(whole) = array.whole {
        return Port {
            view: whole.view,
            word: if array.element.is_complex() { Word::Pair } else { Word::Scalar },
            contiguous: whole.stride == 1,
            extent: Some(whole.extent),
            spacing: Some(lines.along.map_or(whole.padded, |axis| lines.origin.stride(axis))),
        };
    }
    let contiguous = lines.along.is_none_or(|axis| array.stride(axis) == 1 || lines.length() == 1);
    // A whole point moves in one access where the alignment allows.
    let mut starts =
        lines.batch_axes().map(|axis| array.stride(axis)).chain([array.address.offset]);
    let is_pair = array.element.is_complex()
        || view == View::PairedReals && contiguous && starts.all(|start| start % 2 == 0);
    Port {
        view,
        word: if is_pair { Word::Pair } else { Word::Scalar },
        contiguous,
        extent,
        spacing: None,
    }
}
