// The equivalent of ../overlap_add.wgsl in emulated f64.

// A running sum. Its mantissa has a third part, so that its error does not grow with the number of terms.
struct Total {
    mantissa: vec3<f32>,
    exponent: i32,
}

fn accumulate(total: Total, term: Scaled) -> Total {
    let exponent = max(total.exponent, term.exponent);
    let a = total.mantissa * power_of_two(total.exponent - exponent);
    let b = term.mantissa * power_of_two(term.exponent - exponent);
    let high = exact_sum(a.x, b.x);
    let carried = exact_sum(high.y, b.y);
    let middle = exact_sum(a.y, carried.x);
    return Total(vec3(high.x, middle.x, a.z + middle.y + carried.y), exponent);
}

fn rounded(total: Total) -> Scaled {
    let sum = exact_sum(total.mantissa.x, total.mantissa.y);
    return Scaled(vec2(sum.x, sum.y + total.mantissa.z), total.exponent);
}

// Returns the real part of a sample if `part` is 0, and its imaginary part if `part` is 1.
fn overlap_add(start: u32, point: u32, part: u32) -> Scaled {
    var sum = Total(vec3<f32>(), ZERO_EXPONENT);
    var squares = sum;
    let last = min(point / HOP, arguments.signal_lengths.x - 1u);
    for (var frame = (max(point + HOP, SEGMENT) - SEGMENT) / HOP; frame <= last; frame++) {
        let j = point - frame * HOP;
        let weights = tables[WINDOW + j / 2u];
        let weight = decode(select(weights.xy, weights.zw, j % 2u == 1u));
        let element: Sample = read_sample(start, frame * SEGMENT + j);
        let value = decode(vec2(element[2u * part], element[2u * part + 1u]));
        sum = accumulate(sum, multiply_scaled(weight, value));
        squares = accumulate(squares, multiply_scaled(weight, weight));
    }
    return divide_scaled(rounded(sum), rounded(squares));
}
