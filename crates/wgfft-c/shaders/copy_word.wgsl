fn copy_unit(positions: vec2<u32>) {
    destination[positions.y] = source[positions.x];
}
