// The functions that a callback may use. Each is added to the user's source if that names it without
// declaring it. So none calls another, and none contains an empty line.

fn complex_multiply(a: vec2<Real>, b: vec2<Real>) -> vec2<Real> {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

fn complex_divide(a: vec2<Real>, b: vec2<Real>) -> vec2<Real> {
    // The divisor is scaled first, because its square can overflow or underflow.
    let scaled = b / max(abs(b.x), abs(b.y));
    return vec2(a.x * scaled.x + a.y * scaled.y, a.y * scaled.x - a.x * scaled.y) / dot(b, scaled);
}

fn complex_conjugate(z: vec2<Real>) -> vec2<Real> {
    return vec2(z.x, -z.y);
}

fn complex_times_i(z: vec2<Real>) -> vec2<Real> {
    return vec2(-z.y, z.x);
}

fn complex_norm_squared(z: vec2<Real>) -> Real {
    return z.x * z.x + z.y * z.y;
}

fn complex_from_turns(turns: Real) -> vec2<Real> {
    let quarters = round(4.0 * turns);
    let x = (4.0 * turns - quarters) * 1.5707963267948966;
    // These are the Taylor series of the cosine and the sine, which converge quickly within an eighth of a turn.
    let square = x * x;
    var z = 1.0 - square * vec2<Real>(1.0 / 240.0, 1.0 / 272.0);
    z = 1.0 - square * vec2<Real>(1.0 / 182.0, 1.0 / 210.0) * z;
    z = 1.0 - square * vec2<Real>(1.0 / 132.0, 1.0 / 156.0) * z;
    z = 1.0 - square * vec2<Real>(1.0 / 90.0, 1.0 / 110.0) * z;
    z = 1.0 - square * vec2<Real>(1.0 / 56.0, 1.0 / 72.0) * z;
    z = 1.0 - square * vec2<Real>(1.0 / 30.0, 1.0 / 42.0) * z;
    z = 1.0 - square * vec2<Real>(1.0 / 12.0, 1.0 / 20.0) * z;
    z = 1.0 - square * vec2<Real>(1.0 / 2.0, 1.0 / 6.0) * z;
    z.y *= x;
    let quadrant = quarters - 4.0 * floor(0.25 * quarters);
    z = select(z, vec2(-z.y, z.x), quadrant == 1.0 || quadrant == 3.0);
    return select(z, -z, quadrant >= 2.0);
}

fn signed_frequency(k: u32, n: u32) -> Real {
    return Real(i32(k) - select(0, i32(n), 2u * k >= n));
}
