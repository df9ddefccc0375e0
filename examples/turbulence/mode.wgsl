// The declarations that the callbacks of both plans use. The constant `size` is the grid's side.

// The values that a Runge-Kutta step keeps for one Fourier mode of the vorticity. Between two steps,
// all three are equal.
struct Mode {
    // The value at the start of the step.
    start: vec2<Real>,
    // The value at which the next stage evaluates the time derivative.
    stage: vec2<Real>,
    // The value at the start, plus the contributions of the stages so far.
    sum: vec2<Real>,
}

fn wavevector(row: u32, column: u32) -> vec2<Real> {
    return vec2(Real(column), signed_frequency(row, size));
}
