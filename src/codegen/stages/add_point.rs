//! Adds one point of each line to another point, which may be in another thread.

use crate::codegen::exchange::Exchanger;
use crate::codegen::expressions::{Guard, Index, Writer};
use crate::codegen::registers::{RegisterValues, TileIndices};
use crate::ir::Tile;

/// A point of a thread that may have the position that is looked for.
struct Candidate {
    group: usize,
    point: usize,
    /// It holds in the threads where the point does have that position.
    is_match: Option<Guard>,
}

pub fn add_point(
    code: &mut Writer,
    exchanger: &mut Exchanger,
    tile: Tile,
    [from, to]: [usize; 2],
    groups: &mut [RegisterValues],
) {
    let word_of_line = |group: &RegisterValues, active| TileIndices {
        line: group.indices.line.clone(),
        positions: vec![Index::from(0)],
        active,
        pair_sum: None,
    };
    let send = |Candidate { group, point, is_match }| RegisterValues {
        indices: word_of_line(&groups[group], is_match),
        values: vec![groups[group].values[point]],
    };
    let mut sent = Vec::from_iter(candidates(groups, from).into_iter().map(send));
    let receivers = candidates(groups, to);
    let reads =
        receivers.iter().map(|receiver| word_of_line(&groups[receiver.group], None)).collect();
    let received = exchanger.share(code, Tile { length: 1, ..tile }, &mut sent, reads);
    for (Candidate { group, point, is_match }, received) in receivers.into_iter().zip(received) {
        let value = &mut groups[group].values[point];
        let sum = code.add(*value, received.values[0]);
        *value = code.choose(is_match.as_ref(), sum, *value);
    }
}

fn candidates(groups: &[RegisterValues], wanted: usize) -> Vec<Candidate> {
    let mut found = Vec::new();
    for (group, RegisterValues { indices, .. }) in groups.iter().enumerate() {
        for (point, position) in indices.positions.iter().enumerate() {
            if (position.least()..=position.greatest()).contains(&wanted) {
                let is_match = (position.clone() ^ Index::from(wanted)).below(1);
                found.push(Candidate { group, point, is_match });
            }
        }
    }
    found
}
