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
    // Unlike `max`, this lets a NaN through.
    return 6.020599913279624 * octaves(select(size, TINY, size < TINY));
}
