// The smallest normal number.
const TINY: Real = 0x1p-1022;

// f64 has no `log2`. Exact steps bring x near 1, where ln x = 2 atanh((x - 1) / (x + 1)).
fn octaves(x: Real) -> Real {
    var near = nearer_one(vec2(x, 0.0), 0x1p512, 512.0);
    near = nearer_one(near, 0x1p256, 256.0);
    near = nearer_one(near, 0x1p128, 128.0);
    near = nearer_one(near, 0x1p64, 64.0);
    let whole = round(log2(f32(near.x)));
    let rest = near.x * Real(ldexp(1.0f, -i32(whole)));

    let s = (rest - 1.0) / (rest + 1.0);
    let t = s * s;
    let tail = 1.0 / 11 + t * (1.0 / 13 + t * (1.0 / 15 + t * (1.0 / 17 + t / 19)));
    let arc = s * (1.0 + t * (1.0 / 3 + t * (1.0 / 5 + t * (1.0 / 7 + t * (1.0 / 9 + t * tail)))));
    let is_infinite = x > 0x1.fffffffffffffp1023;
    return select(near.y + Real(whole) + 2.8853900817779268 * arc, x, is_infinite);
}

// `near` is a number, and the octaves that have been taken out of it. `factor` is 2 to the `count`.
fn nearer_one(near: vec2<Real>, factor: Real, count: Real) -> vec2<Real> {
    let raised = select(near, vec2(near.x * factor, near.y - count), near.x < 1.0 / factor);
    return select(raised, vec2(near.x * (1.0 / factor), near.y + count), near.x > factor);
}
