// The arithmetic of a reduction in f32.

fn add_terms(a: f32, b: f32) -> f32 {
    return a + b;
}

fn weighted_total(total: f32) -> f32 {
    return total * terms.weight;
}

// Returns an integer that is in the same order as the floats, with NaN above all others. A comparison
// of floats would drop a NaN.
fn ordered_bits(x: f32) -> i32 {
    let size = bitcast<i32>(x) & 0x7fffffff;
    return select(size, -size, bitcast<i32>(x) < 0 && size <= 0x7f800000);
}

fn larger_term(a: f32, b: f32) -> f32 {
    return bitcast<f32>(select(bitcast<u32>(a), bitcast<u32>(b), ordered_bits(b) > ordered_bits(a)));
}
