// The arithmetic of a reduction in emulated f64. Between two terms, a total is kept as the bits of an f64.

fn add_terms(a: Real, b: Real) -> Real {
    return encode(add_scaled(decode(a), decode(b)));
}

fn weighted_total(total: Real) -> Real {
    return encode(multiply_scaled(decode(total), decode(terms.weight)));
}

// Returns the low and the high word of an integer that is in the same order as the numbers, with NaN
// above all others. `encode` gives every NaN the same exponent and significand.
fn ordered_bits(x: Real) -> vec2<u32> {
    let is_negative = x.y >= SIGN_BIT && (x.y & ~SIGN_BIT) <= 0x7ff00000u;
    return select(vec2(x.x, x.y | SIGN_BIT), ~x, is_negative);
}

fn larger_term(a: Real, b: Real) -> Real {
    let first = ordered_bits(a);
    let second = ordered_bits(b);
    return select(a, b, second.y > first.y || (second.y == first.y && second.x > first.x));
}
