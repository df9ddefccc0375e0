//! Tests how much of its buffers a pass binds, and which copies are added for it.

use super::*;
use crate::ir::{Imaginary, IndexMap, IndexMapKind, StridedRange};
use crate::planner::subproblem::{Subproblem, byte_range, reordering_copies, widest_byte_range};
use crate::side::{Io, Side};
use crate::{Basis, ElementType, Planes};

const SMALL_BINDINGS: Limits = Limits { binding_bytes: 1 << 20, ..WEBGPU };

#[test]
fn planes_share_a_binding_up_to_a_quarter_of_it_apart() {
    let imaginary = |distance| {
        let split = Transform::c2c(&[8]).input_planes(Planes::Offset(distance));
        kernel(&split, WEBGPU).input.storage_format.imaginary
    };
    assert_eq!(
        [1 << 23, (1 << 23) + 1].map(imaginary),
        [Imaginary::SameBinding, Imaginary::OwnBinding]
    );
}

#[test]
fn the_binding_ranges_of_distant_planes_leave_room_for_an_alignment_and_a_word() {
    let rows = Transform::c2c(&[64]).batch(1 << 17);
    let split = |gap: usize| rows.clone().output_planes(Planes::Offset((1 << 23) + gap));
    assert_eq!([64, 65].map(|gap| dispatches(&split(gap), WEBGPU)), [2, 1]);
}

#[test]
fn interleaved_parts_have_as_many_origins_as_their_spacing() {
    let first = exec_plan(&Transform::c2c(&[65537]), NVIDIA).passes.remove(0).kernel.input.sub_line;
    assert!(first.spacing > 1 && first.origins == first.spacing, "{first:?}");
}

#[test]
fn an_empty_component_is_loaded_as_zeros_and_never_stored() {
    let subproblem = exec_plan(&Transform::c2c(&[8]), NVIDIA).passes.remove(0).subproblem;
    let reals =
        IndexMap::new(8, IndexMapKind::Parts([vec![StridedRange::new(0..8, 0, 1)], Vec::new()]));
    let ranges_of_copies = |side: Side| {
        let copies =
            reordering_copies(&subproblem, side, &reals, &subproblem.arrays[side.opposite()]);
        Vec::from_iter(
            copies.iter().map(|copy| copy.arrays[side].index_maps[0].1.components()[0].len()),
        )
    };
    assert_eq!([Side::Input, Side::Output].map(ranges_of_copies), [vec![1, 0], vec![1]]);
}

#[test]
fn gathered_reals_stay_real_except_for_bluesteins_algorithm() {
    let gathered = |transform| {
        exec_plan(&transform, SMALL_BINDINGS).passes[0].subproblem.arrays.output.point_type
    };
    assert_eq!(gathered(Transform::r2r(&[1 << 19], &[Basis::Dct2])), ElementType::F32);
    assert_eq!(gathered(Transform::r2c(&[200_003])), ElementType::Complex32);
}

#[test]
fn the_binding_range_of_an_index_map_is_no_wider_than_its_points_need() {
    let every_other = Transform::r2r(&[1 << 19], &[Basis::Dct2]);
    let subproblem = exec_plan(&every_other, SMALL_BINDINGS).passes.remove(0).subproblem;
    let widest = |node: &Subproblem| Io::from_fn(|side| widest_byte_range(node, side.into()));
    let exact = Io::from_fn(|side| byte_range(&subproblem, side.into()));
    assert_eq!(widest(&subproblem), exact);

    // Further on, the index map reverses, and takes the odd elements with the same stride.
    let mut later = subproblem.clone();
    later.origin.offset += 1 << 18;
    later.arrays.input.address.offset += 1 << 18;
    assert_eq!(widest(&later), exact);
}
