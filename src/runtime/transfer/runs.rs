//! Lists the copies that convert an array between its host layout and its device layout.

use std::ops::Range;

use crate::Layout;

/// The runs of an array. A run is a range of bytes that is contiguous both in the host's slice and
/// in the device's buffer.
#[derive(Clone)]
pub struct Runs {
    /// The position of the first run.
    start: Offsets,
    /// The length of each run.
    bytes: usize,
    /// The axes along which the runs repeat, innermost on the device first.
    axes: Vec<Axis>,
}

/// A position or a distance in bytes, in each of the two layouts.
#[derive(Clone, Copy, Default, PartialEq)]
struct Offsets {
    host: usize,
    device: usize,
}

#[derive(Clone, Copy)]
struct Axis {
    length: usize,
    stride: Offsets,
}

impl Runs {
    /// Returns a single run that starts at byte 0 in both layouts.
    pub fn contiguous(bytes: usize) -> Self {
        Self { start: Offsets::default(), bytes, axes: Vec::new() }
    }

    /// Returns runs that cover the elements, and none of the gaps between them.
    pub fn without_gaps(host: &Layout, device: &Layout) -> Self {
        let size = host.element().bytes();
        let shape = device.memory_shape();
        let (host_strides, device_strides) = (host.memory_strides(), device.memory_strides());
        let axis = |i: usize| Axis {
            length: shape[i],
            stride: Offsets { host: host_strides[i] * size, device: device_strides[i] * size },
        };
        let long_axes = (0..shape.len()).filter(|&i| shape[i] > 1).map(axis);
        let mut axes = Vec::from_iter(long_axes.filter(|axis| axis.stride != Offsets::default()));
        axes.sort_by_key(|axis| axis.stride.device);
        // An axis that continues the run in both layouts becomes part of the run.
        let mut bytes = if device.span() == 0 { 0 } else { size };
        axes.retain(|axis| {
            let continues_run = axis.stride == Offsets { host: bytes, device: bytes };
            if continues_run {
                bytes *= axis.length;
            }
            !continues_run
        });
        let start = Offsets { host: host.offset() * size, device: device.offset() * size };
        Self { start, bytes, axes }
    }

    /// Like [`without_gaps`](Self::without_gaps), but returns one run that includes the gaps if
    /// both layouts have the same gaps.
    pub fn allowing_gaps(host: &Layout, device: &Layout) -> Self {
        let runs = Self::without_gaps(host, device);
        if (host.strides(), host.planes()) != (device.strides(), device.planes()) {
            return runs;
        }
        let all = device.byte_range();
        Self { bytes: (all.end - all.start) as usize, axes: Vec::new(), ..runs }
    }

    /// Returns the length of each run.
    pub fn run_bytes(&self) -> usize {
        self.bytes
    }

    /// Clips each run to the device bytes `within`. Calls `visit` with the host bytes of what is
    /// left, and with its offset on the device from the start of `within`.
    pub fn for_each(&self, within: &Range<u64>, mut visit: impl FnMut(Range<usize>, usize)) {
        let within = within.start as usize..within.end as usize;
        self.walk(&self.axes, self.start, &within, &mut visit);
    }

    /// Returns whether the runs are disjoint, and in the same order on the host as on the device.
    pub fn have_same_order(&self) -> bool {
        let mut inner = Offsets { host: self.bytes, device: self.bytes };
        for Axis { length, stride } in &self.axes {
            if stride.host < inner.host || stride.device < inner.device {
                return false;
            }
            inner.host += (length - 1) * stride.host;
            inner.device += (length - 1) * stride.device;
        }
        true
    }

    /// Returns the host offset that splits the runs at the same place as this device offset. The
    /// runs must [have the same order](Self::have_same_order).
    pub fn host_offset(&self, device_offset: u64) -> usize {
        let mut host = self.start.host;
        let mut rest = (device_offset as usize).saturating_sub(self.start.device);
        for Axis { length, stride } in self.axes.iter().rev() {
            let index = (rest / stride.device).min(length - 1);
            host += index * stride.host;
            rest -= index * stride.device;
        }
        host + rest.min(self.bytes)
    }

    fn walk(
        &self,
        axes: &[Axis],
        Offsets { host, device }: Offsets,
        within: &Range<usize>,
        visit: &mut impl FnMut(Range<usize>, usize),
    ) {
        let Some((Axis { length, stride }, inner)) = axes.split_last() else {
            let from = device.max(within.start);
            let to = (device + self.bytes).min(within.end);
            if from < to {
                visit(host + (from - device)..host + (to - device), from - within.start);
            }
            return;
        };
        // The loop skips the indices whose runs are all outside `within`.
        let last_run: usize = inner.iter().map(|axis| (axis.length - 1) * axis.stride.device).sum();
        let first = within.start.saturating_sub(device + last_run + self.bytes) / stride.device;
        let end = within.end.saturating_sub(device).div_ceil(stride.device).min(*length);
        for i in first..end {
            let start =
                Offsets { host: host + i * stride.host, device: device + i * stride.device };
            self.walk(inner, start, within, visit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Transform;

    #[test]
    fn runs_cover_exactly_the_addressed_elements() {
        let runs = |strides: &[usize]| {
            let transform = Transform::c2c(&[2, 3]).output_strides(strides).output_offset(1);
            let mut runs = Vec::new();
            let output = transform.check().unwrap().output;
            let list = |run: Range<usize>, _| runs.push((run.start / 8, run.len() / 8));
            Runs::without_gaps(&output, &output).for_each(&output.byte_range(), list);
            runs
        };
        assert_eq!(runs(&[1, 2]), [(1, 6)]);
        assert_eq!(runs(&[4, 1]), [(1, 3), (5, 3)]);
        assert_eq!(runs(&[3, 2]), [(1, 1), (3, 1), (5, 1), (4, 1), (6, 1), (8, 1)]);
    }

    #[test]
    fn a_split_on_the_device_splits_the_runs_on_the_host_too() {
        let layout = |strides: &[usize], offset| {
            let transform =
                Transform::c2c(&[3, 4, 2]).output_strides(strides).output_offset(offset);
            transform.check().unwrap().output
        };
        let device = layout(&[13, 3, 1], 1);
        let runs = Runs::without_gaps(&layout(&[50, 7, 1], 9), &device);
        let all = device.byte_range();
        assert!(runs.have_same_order());
        for split in all.clone() {
            let on_host = runs.host_offset(split);
            runs.for_each(&(all.start..split), |run, _| assert!(run.end <= on_host));
            runs.for_each(&(split..all.end), |run, _| assert!(run.start >= on_host));
        }
        assert!(!Runs::without_gaps(&layout(&[2, 6, 1], 0), &device).have_same_order());
    }
}
