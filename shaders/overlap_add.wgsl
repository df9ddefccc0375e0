// Returns one sample of the signal whose frames are stored end to end from `start` on. Dividing by
// the sum of the squared weights undoes the window. Planning has checked that this sum is not near 0.
fn overlap_add(start: u32, point: u32) -> Sample {
    var sum = Sample();
    var squares = Real();
    let first = (max(point + HOP, SEGMENT) - SEGMENT) / HOP;
    let last = min(point / HOP, arguments.signal_lengths.x - 1u);
    // The loop has a constant length and no branch, so the compiler can unroll it and issue all its
    // loads together. A sample that has fewer frames loads its last one again, and ignores that.
    for (var i = 0u; i < (SEGMENT + HOP - 1u) / HOP; i++) {
        let frame = min(first + i, last);
        let j = point - frame * HOP;
        let weights = tables[WINDOW + j / 2u];
        let weight = select(weights.x, weights.y, j % 2u == 1u);
        let is_new = first + i <= last;
        sum = select(sum, sum + weight * read_sample(start, frame * SEGMENT + j), is_new);
        squares = select(squares, squares + weight * weight, is_new);
    }
    return sum / squares;
}
