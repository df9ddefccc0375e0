// The smallest normal number.
const TINY: Real = 0x1p-126;

fn octaves(x: Real) -> Real {
    return log2(x);
}
