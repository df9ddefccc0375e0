// The arithmetic of a reduction in f64, which only Vulkan has.

fn add_terms(a: f64, b: f64) -> f64 {
    return a + b;
}

fn weighted_total(total: f64) -> f64 {
    return total * terms.weight;
}

// A driver may assume that no float is NaN when it compares two. So the test for NaN is on the bits of
// their absolute values' sum, converted to f32.
fn larger_term(a: f64, b: f64) -> f64 {
    let sum = abs(a) + abs(b);
    return select(max(a, b), sum, (bitcast<u32>(f32(sum)) & 0x7fffffffu) > 0x7f800000u);
}
