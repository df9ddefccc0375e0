// Supplies the nonlinear term on the fine grid, and uses its modes to advance the state by one stage.

struct Stage {
    viscosity: Real,
    // The time by which this stage's derivative advances the sum.
    sum_time: Real,
    // The time by which it advances the start, to give the next stage. It is 0 in the last stage.
    next_time: Real,
    padding: Real,
}

@group(1) @binding(0) var<storage, read_write> state: array<Mode>;
@group(1) @binding(1) var<storage> fields: array<Real>;
@group(1) @binding(2) var<uniform> stage: Stage;

// Returns u ∂ω/∂x + v ∂ω/∂y at one point.
fn advection(index: array<u32, 2>) -> Real {
    let points = input_shape[0] * input_shape[1];
    let point = index[0] * input_shape[1] + index[1];
    let velocity = vec2(fields[point], fields[point + points]);
    let gradient = vec2(fields[point + 2 * points], fields[point + 3 * points]);
    return dot(velocity, gradient);
}

fn advance(advected: vec2<Real>, index: array<u32, 2>) {
    let k = wavevector(index[0], index[1]);
    // The mean and the Nyquist modes stay 0.
    if all(k == vec2(0.0)) || any(abs(k) == vec2(Real(size / 2))) {
        return;
    }
    let position = index[0] * output_shape[1] + index[1];
    let mode = state[position];
    let derivative = -advected - stage.viscosity * dot(k, k) * mode.stage;
    let sum = mode.sum + stage.sum_time * derivative;
    let start = select(mode.start, sum, stage.next_time == 0.0);
    state[position] = Mode(start, start + stage.next_time * derivative, sum);
}
