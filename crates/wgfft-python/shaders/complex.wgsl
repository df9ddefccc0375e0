// Complex arithmetic on any `Real`. A real operand has an imaginary part of 0, and the compiler
// removes the imaginary part of a real result.

struct Complex {
    re: Real,
    im: Real,
}

fn conjugate(x: Complex) -> Complex {
    return Complex(x.re, negate(x.im));
}

fn complex_negate(x: Complex) -> Complex {
    return Complex(negate(x.re), negate(x.im));
}

fn complex_add(a: Complex, b: Complex) -> Complex {
    return Complex(add(a.re, b.re), add(a.im, b.im));
}

fn complex_subtract(a: Complex, b: Complex) -> Complex {
    return complex_add(a, complex_negate(b));
}

fn complex_multiply(a: Complex, b: Complex) -> Complex {
    let re = add(multiply(a.re, b.re), negate(multiply(a.im, b.im)));
    return Complex(re, add(multiply(a.re, b.im), multiply(a.im, b.re)));
}

fn divide_by_real_part(a: Complex, b: Complex) -> Complex {
    return Complex(divide(a.re, b.re), divide(a.im, b.re));
}

// This is Smith's algorithm, which does not square the divisor and so does not overflow.
fn complex_divide(dividend: Complex, divisor: Complex) -> Complex {
    var a = dividend;
    var b = divisor;
    if has_smaller_magnitude(b.re, b.im) {
        // Multiplying both by -i makes the divisor's real part the larger one.
        a = Complex(dividend.im, negate(dividend.re));
        b = Complex(divisor.im, negate(divisor.re));
    }
    let ratio = divide(b.im, b.re);
    let denominator = add(b.re, multiply(b.im, ratio));
    let re = add(a.re, multiply(a.im, ratio));
    let im = add(a.im, negate(multiply(a.re, ratio)));
    return Complex(divide(re, denominator), divide(im, denominator));
}

fn absolute_real_part(x: Complex) -> Complex {
    return Complex(absolute(x.re), from_f32(0.0));
}

// The parts are not squared, because that would overflow or underflow for half of the range.
fn magnitude(x: Complex) -> Complex {
    var larger = x.re;
    var smaller = x.im;
    if has_smaller_magnitude(x.re, x.im) {
        larger = x.im;
        smaller = x.re;
    }
    let one = from_f32(1.0);
    var ratio = one;
    // Two zeros have no ratio, and neither do two infinities.
    if !has_same_magnitude(smaller, larger) {
        ratio = divide(smaller, larger);
    }
    let factor = square_root(add(one, multiply(ratio, ratio)));
    return Complex(multiply(absolute(larger), factor), from_f32(0.0));
}
