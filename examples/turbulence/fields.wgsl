// Supplies the modes of the four fields that the nonlinear term needs: u, v, ∂ω/∂x and ∂ω/∂y.

@group(1) @binding(0) var<storage> state: array<Mode>;

fn field_mode(index: array<u32, 3>) -> vec2<Real> {
    let k = wavevector(index[1], index[2]);
    // The stream function is ψ = ω / k², and the velocity is (∂ψ/∂y, -∂ψ/∂x).
    let factors = vec4(vec2(k.y, -k.x) / max(dot(k, k), 1.0), k);
    let vorticity = state[index[1] * input_shape[2] + index[2]].stage;
    return complex_times_i(vorticity) * factors[index[0]];
}
