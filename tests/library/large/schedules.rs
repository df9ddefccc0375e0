//! Tests the schedules of distributed transforms. They need no GPU, and `crates/wgfft-mpi` tests their results.

use wgfft::ErrorKind::{InvalidArgument, Unsupported};
use wgfft::distributed::{Decomposition, Schedule};
use wgfft::{Basis, Precision, Region, Transform};
use wgfft_testkit::assert_error;

const CUBE: [usize; 3] = [4096; 3];

/// Cuts an array along each of the axes into parts of this length.
fn boxes(shape: &[usize], axes: &[usize], length: usize) -> Vec<Region> {
    axes.iter().fold(vec![Region::whole(shape)], |parts, &axis| {
        parts.iter().flat_map(|part| part.split(axis, length)).collect()
    })
}

/// Returns the number of transforms and the number of exchanges.
fn counts(schedule: wgfft::Result<Schedule>) -> [usize; 2] {
    let schedule = schedule.unwrap();
    [schedule.stage_count() - schedule.exchange_count(), schedule.exchange_count()]
}

#[test]
fn a_transposed_output_saves_an_exchange() {
    let (slabs, transposed) = (boxes(&CUBE, &[0], 4), boxes(&CUBE, &[1], 4));
    let to =
        |outputs| Schedule::new(&Transform::c2c(&CUBE), &slabs, outputs, Decomposition::Automatic);
    assert_eq!(counts(to(&slabs)), [2, 2]);
    assert_eq!(counts(to(&transposed)), [2, 1]);
    assert_eq!(counts(to(&transposed).unwrap().inverse()), [2, 1]);
}

#[test]
fn pencils_are_chosen_where_slabs_would_leave_ranks_idle() {
    let (first, last) = (boxes(&CUBE, &[0, 1], 128), boxes(&CUBE, &[1, 2], 128));
    assert_eq!(
        counts(Schedule::new(&Transform::c2c(&CUBE), &first, &last, Decomposition::Pencils)),
        [3, 2]
    );
    let small = boxes(&[8; 3], &[0, 1], 1);
    let automatic =
        Schedule::new(&Transform::c2c(&[8; 3]), &small, &small, Decomposition::Automatic);
    assert_eq!(counts(automatic), [3, 3]);
}

#[test]
fn a_schedule_prints_each_stage() {
    let (inputs, outputs) = (boxes(&[6, 8, 10], &[0], 3), boxes(&[6, 8, 6], &[1], 4));
    let schedule =
        Schedule::new(&Transform::r2c(&[6, 8, 10]), &inputs, &outputs, Decomposition::Slabs);
    assert_eq!(
        schedule.unwrap().to_string(),
        "R2C of 6 × 8 × 10 points
ranks: 2
stages: 3, from 2 parts of up to [3, 8, 10] on the ranks
  1. R2C of 8 × 10 points in a batch of 6, along the axes [1, 2], to 2 parts of up to [3, 8, 6] on the ranks
  2. exchange, to 2 parts of up to [6, 4, 6] on the ranks
  3. C2C of 6 points in a batch of 8 × 6, along the axes [0], to 2 parts of up to [6, 4, 6] on the ranks"
    );
}

#[test]
fn the_local_transforms_share_a_large_scale_factor() {
    let transform = Transform::c2c(&[4, 6]).precision(Precision::EmulatedDouble).scale(12.0);
    let (rows, columns) = (boxes(&[4, 6], &[0], 2), boxes(&[4, 6], &[1], 3));
    let schedule = Schedule::new(&transform, &rows, &columns, Decomposition::Slabs).unwrap();
    let local = |shape: &[usize], axis, scale| {
        Some(Transform::c2c(shape).axes(&[axis]).precision(Precision::EmulatedDouble).scale(scale))
    };
    assert_eq!(
        [0, 1, 2, 3].map(|stage| schedule.local_transform(stage, 1)),
        [local(&[2, 6], 1, 8.0), None, local(&[4, 3], 0, 1.5), None]
    );
}

#[test]
fn what_cannot_be_distributed_is_refused() {
    let (plane, rows) = (Transform::c2c(&[4, 6]), boxes(&[4, 6], &[0], 2));
    let schedule = |transform: &Transform, outputs: &[Region]| {
        Schedule::new(transform, &rows, outputs, Decomposition::Automatic)
    };
    for transform in [
        Transform::c2c(&[24]),
        plane.clone().batch(1),
        plane.clone().centered(),
        Transform::r2r(&[4, 6], &[Basis::Dct2]),
    ] {
        assert_error(schedule(&transform, &rows), Unsupported, &["2 or 3 axes", "no option"]);
    }
    let with_second = |ranges| schedule(&plane, &[rows[0].clone(), Region::new(ranges)]);
    assert_error(
        with_second(&[1..4, 0..6]),
        InvalidArgument,
        &["ranks 0 and 1 both have [1..2, 0..6]"],
    );
    assert_error(with_second(&[2..4, 0..5]), InvalidArgument, &["gaps in the output"]);
    assert_error(with_second(&[2..5, 0..6]), InvalidArgument, &["rank 1 is not within the output"]);
    assert_error(schedule(&plane, &rows[..1]), InvalidArgument, &["one of each for every rank"]);
}
