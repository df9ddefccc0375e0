//! Applies a [`Renumbering`] to the positions of point groups.

use std::rc::Rc;

use super::point_group::TileIndices;
use crate::codegen::expressions::Index;
use crate::codegen::hermitian;
use crate::integers::generator_powers;
use crate::ir::{Renumbering, Table, Tables};

/// Changes the positions of the groups. It writes no code and moves no data.
pub fn renumber<'a>(
    renumbering: Renumbering,
    tables: &Tables,
    groups: impl Iterator<Item = &'a mut TileIndices>,
) {
    match renumbering {
        Renumbering::Rows { from, to } => by_rows(groups, from, |row, k| row * to + k % to),
        Renumbering::Folded { length } => by_rows(groups, length, |row, k| {
            row * (length / 2 + 1) + hermitian::stored(&k, length).min(length / 2)
        }),
        Renumbering::Paired => by_rows(groups, 2, |pair, _| pair),
        Renumbering::Rader { rader, row_stride, column_stride } => {
            let natural_row = rader_order(rader.prime, tables);
            by_rows(groups, rader.columns, |row, column| {
                natural_row(row) * row_stride + column * column_stride
            });
        }
    }
}

/// Splits each position into a row and a column, and replaces it by a function of the two.
fn by_rows<'a>(
    groups: impl Iterator<Item = &'a mut TileIndices>,
    row_length: usize,
    new_position: impl Fn(Index, Index) -> Index,
) {
    for position in groups.flat_map(|group| &mut group.positions) {
        *position = new_position(position.clone() / row_length, position.clone() % row_length);
    }
}

/// Returns the function from row `j` of Rader's convolution to row `g^j mod prime` of the line. The
/// row after the convolution's last is row 0 of the line.
fn rader_order(prime: usize, tables: &Tables) -> impl Fn(Index) -> Index {
    let powers: Rc<[usize]> = generator_powers(prime).into();
    let start = tables.start(&Table::GeneratorPowers { prime });
    move |j| match powers.get(j.least()) {
        // A group's rows differ by constants, and g^(a + b) = g^a * g^b, so they share one look-up.
        Some(&factor) => j.minus_least().look_up(powers.clone(), start) * factor % prime,
        None => Index::from(0),
    }
}
