// What a store can make of a result. real_f32.wgsl or real_f64.wgsl has TINY and octaves.

fn power(z: vec2<Real>) -> Real {
    return z.x * z.x + z.y * z.y;
}

// Scaled, because the power of a finite number can overflow or vanish.
fn magnitude(z: vec2<Real>) -> Real {
    let larger = clamp(max(abs(z.x), abs(z.y)), TINY, 1.0 / TINY);
    return larger * sqrt(power(z / larger));
}

fn decibels(z: vec2<Real>) -> Real {
    let size = magnitude(z);
    // `max` would drop a NaN, and drivers turn a choice between `size` and TINY into one.
    return 6.020599913279624 * select(octaves(size), octaves(TINY), size < TINY);
}
