//! The step that lets `2n` reals ride on a complex transform of `n` points.
//!
//! With `z[j] = x[2j] + i x[2j + 1]`, the spectra of the even and of the odd samples are the
//! Hermitian and anti-Hermitian parts of `Z`. One last radix-2 butterfly joins them into `X`.

use super::deal::Held;
use super::tables::{Table, Tables};
use super::writer::Writer;

/// Turns `Z[k]` and `Z[length - k]` into twice `X[k]` and `X[length - k]`.
pub fn mirror(code: &mut Writer, tables: &Tables, length: usize, held: &mut Held) {
    let (bin, opposite) = (held.values[0], held.values[1].conj());
    let k = held.place.positions[0].clone() % (length + 1);
    let twiddle = tables.look_up(code, &Table::Mirror { length }, k);

    let even = code.add(bin, opposite);
    let odd = code.subtract(bin, opposite).times_minus_i();
    let odd = code.multiply(odd, twiddle);
    held.values = vec![code.add(even, odd), code.subtract(even, odd).conj()];
}
