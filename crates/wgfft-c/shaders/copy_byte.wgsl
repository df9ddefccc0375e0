// Other threads write the other bytes of the same word, so each changes its own byte atomically.
fn copy_unit(positions: vec2<u32>) {
    let words = positions / 4u;
    let shifts = positions % 4u * 8u;
    let byte = (atomicLoad(&source[words.x]) >> shifts.x) & 0xffu;
    atomicAnd(&destination[words.y], ~(0xffu << shifts.y));
    atomicOr(&destination[words.y], byte << shifts.y);
}
