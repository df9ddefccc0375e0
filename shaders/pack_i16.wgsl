// Rounds two floats to the nearest i16, with ties to even. The first goes to the low half of the word.
// The limits are applied to the bits, because a compiler may assume that no float is NaN or infinite.
fn pack_pair(values: vec2<f32>) -> u32 {
    let bits = bitcast<vec2<u32>>(values);
    let size = bits & vec2(0x7fffffffu);
    // 0x47000000 is 32768.
    let limited = min(size, vec2(0x47000000u)) | (bits & vec2(0x80000000u));
    let finite = bitcast<vec2<f32>>(select(limited, vec2(0u), size > vec2(0x7f800000u)));
    let rounded = vec2(i32(round(finite.x)), i32(round(finite.y)));
    let halves = bitcast<vec2<u32>>(min(rounded, vec2(32767)));
    return (halves.x & 0xffffu) | (halves.y << 16u);
}
