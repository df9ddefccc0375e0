// Rounds two floats to the nearest bf16, with ties to even. The first goes to the low half of the word.
fn pack_pair(values: vec2<f32>) -> u32 {
    let bits = bitcast<vec2<u32>>(values);
    let truncated = bits >> vec2(16u);
    let rounded = (bits + 0x7fffu + (truncated & vec2(1u))) >> vec2(16u);
    // Rounding could turn a NaN into an infinity or a zero.
    let is_nan = (bits & vec2(0x7fffffffu)) > vec2(0x7f800000u);
    let halves = select(rounded, truncated | vec2(0x40u), is_nan);
    return halves.x | (halves.y << 16u);
}
