//! The boxes into which an array is cut.

use wgfft::Region;

use crate::error::ensure;
use crate::{LocalBox, Result};

/// The box of each rank.
#[derive(Clone, Debug)]
pub struct Distribution {
    pub shape: Vec<usize>,
    pub boxes: Vec<LocalBox>,
}

impl Distribution {
    pub fn checked(name: &str, shape: Vec<usize>, boxes: &[LocalBox]) -> Result<Self> {
        boxes.iter().try_for_each(|it| it.check(name, &shape))?;
        for (rank, own) in boxes.iter().enumerate() {
            for (other_rank, other) in boxes[..rank].iter().enumerate() {
                // This runs for every pair of ranks, so it avoids the allocations of `intersection`.
                let mut axes = own.region().ranges().iter().zip(other.region().ranges());
                ensure!(
                    axes.any(|(a, b)| a.start.max(b.start) >= a.end.min(b.end)),
                    InvalidArgument,
                    "ranks {other_rank} and {rank} both have {:?} of the {name}: give each element to one rank",
                    own.region().intersection(other.region())
                );
            }
        }
        let (covered, all) =
            (boxes.iter().map(LocalBox::len).sum::<usize>(), Region::whole(&shape).len());
        ensure!(
            covered == all,
            InvalidArgument,
            "the boxes leave gaps in the {name}: they have {covered} elements, but its shape {shape:?} has {all}"
        );
        Ok(Self { shape, boxes: boxes.to_vec() })
    }

    /// Cuts an array evenly along the first `cut_count` axes that are not `whole`. Pencils form the grid of
    /// ranks that is nearest to a square, so each exchange is within its rows or its columns.
    pub fn even(shape: &[usize], whole: &[usize], cut_count: usize, ranks: usize) -> Self {
        let columns = (1..=ranks.isqrt())
            .rfind(|&it| cut_count == 2 && ranks.is_multiple_of(it))
            .unwrap_or(1);
        let of_rank = |rank: usize| {
            let mut ranges = Region::whole(shape).ranges().to_vec();
            let places = [(rank / columns, ranks / columns), (rank % columns, columns)];
            for (axis, (place, count)) in
                (0..shape.len()).filter(|axis| !whole.contains(axis)).zip(places)
            {
                let start =
                    |place: usize| (shape[axis] as u128 * place as u128 / count as u128) as usize;
                ranges[axis] = start(place)..start(place + 1);
            }
            LocalBox::new(&ranges)
        };
        Self { shape: shape.to_vec(), boxes: (0..ranks).map(of_rank).collect() }
    }

    /// Returns row-major boxes that cut an array of this shape as these do. Returns `None` if they cut one of
    /// the `whole` axes, or an axis that has another length in that shape.
    pub fn adapted(&self, whole: &[usize], shape: &[usize]) -> Option<Self> {
        let adapt = |own: &LocalBox| {
            let mut ranges = own.region().ranges().to_vec();
            for axis in (0..shape.len())
                .filter(|&axis| whole.contains(&axis) || shape[axis] != self.shape[axis])
            {
                if own.is_empty() {
                    return Some(LocalBox::new(&vec![0..0; shape.len()]));
                }
                ranges[axis] =
                    (ranges[axis].len() == self.shape[axis]).then_some(0..shape[axis])?;
            }
            Some(LocalBox::new(&ranges))
        };
        Some(Self {
            shape: shape.to_vec(),
            boxes: self.boxes.iter().map(adapt).collect::<Option<_>>()?,
        })
    }

    pub fn has_regions_of(&self, other: &Self) -> bool {
        self.boxes
            .iter()
            .zip(&other.boxes)
            .all(|(a, b)| a.region() == b.region() || a.is_empty() && b.is_empty())
    }

    pub fn largest(&self) -> &LocalBox {
        self.boxes.iter().max_by_key(|it| it.len()).expect("the boxes cover at least one element")
    }
}
