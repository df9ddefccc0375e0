// The arithmetic of f64 in 32-bit integers, for a device that has no f64.
//
// It has the functions of `native.wgsl`. No compiler may reorder integer arithmetic, so unlike pairs
// of f32 it needs no probe. A result is within one unit in the last place. An operation on an
// infinity gives NaN.

// A 64-bit integer, with its low word first.
alias U64 = vec2<u32>;
alias Stored = U64;
alias StoredPair = array<U64, 2>;

// The value is `mantissa * 2^(exponent - 63)`. The mantissa's top bit is set unless the value is 0.
struct Real {
    is_negative: bool,
    exponent: i32,
    mantissa: U64,
}

const ZERO_EXPONENT = -100000;
const NON_FINITE_EXPONENT = 100000;
const TOP_BIT = 0x80000000u;
const ONE = U64(1u, 0u);
const NOT_A_NUMBER = Real(false, NON_FINITE_EXPONENT, U64(0u, 0xc0000000u));

fn shift_left(x: U64, count: i32) -> U64 {
    let n = u32(count) & 31u;
    let shifted = U64(x.x << n, (x.y << n) | (x.x >> 1u >> (31u - n)));
    return select(select(U64(), U64(0u, shifted.x), count < 64), shifted, count < 32);
}

fn shift_right(x: U64, count: i32) -> U64 {
    let n = u32(count) & 31u;
    let shifted = U64((x.x >> n) | (x.y << 1u << (31u - n)), x.y >> n);
    return select(select(U64(), U64(shifted.y, 0u), count < 64), shifted, count < 32);
}

fn add_u64(a: U64, b: U64) -> U64 {
    let sum = a + b;
    return U64(sum.x, sum.y + u32(sum.x < a.x));
}

fn subtract_u64(a: U64, b: U64) -> U64 {
    return a - b - U64(0u, u32(a.x < b.x));
}

fn is_less_u64(a: U64, b: U64) -> bool {
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}

fn is_zero_u64(x: U64) -> bool {
    return (x.x | x.y) == 0u;
}

fn multiply_words(a: u32, b: u32) -> U64 {
    let x = vec2(a & 0xffffu, a >> 16u);
    let y = vec2(b & 0xffffu, b >> 16u);
    let middle = add_u64(U64(x.x * y.y, 0u), U64(x.y * y.x, 0u));
    return add_u64(x * y, shift_left(middle, 16));
}

fn normalize_real(is_negative: bool, exponent: i32, mantissa: U64) -> Real {
    let leading = countLeadingZeros(mantissa);
    let zeros = i32(select(leading.y, 32u + leading.x, mantissa.y == 0u));
    let shifted_exponent = select(exponent - zeros, ZERO_EXPONENT, is_zero_u64(mantissa));
    return Real(is_negative, shifted_exponent, shift_left(mantissa, zeros));
}

fn is_finite(x: Real) -> bool {
    return x.exponent != NON_FINITE_EXPONENT;
}

// Decodes an IEEE 754 number from its bits without the sign.
fn decode(is_negative: bool, bits: U64, fraction_bits: i32, bias: i32) -> Real {
    let biased = i32(shift_right(bits, fraction_bits).x);
    let fraction = shift_right(shift_left(bits, 64 - fraction_bits), 1);
    if biased == 0 {
        return normalize_real(is_negative, 1 - bias, fraction);
    }
    let exponent = select(biased - bias, NON_FINITE_EXPONENT, biased == 2 * bias + 1);
    return Real(is_negative, exponent, fraction | U64(0u, TOP_BIT));
}

// Rounds to the nearest IEEE 754 number, and returns its bits without the sign.
fn encode(x: Real, fraction_bits: i32, bias: i32) -> U64 {
    if x.exponent > bias {
        let is_nan = !is_finite(x) && !is_zero_u64(shift_left(x.mantissa, 1));
        return shift_left(U64(2u * u32(2 * bias + 1) + u32(is_nan), 0u), fraction_bits - 1);
    }
    let biased = x.exponent + bias;
    let dropped_bits = 63 - fraction_bits + max(1 - biased, 0);
    let kept = shift_right(x.mantissa, dropped_bits);
    let is_half_or_more = (shift_right(x.mantissa, dropped_bits - 1).x & 1u) == 1u;
    let is_tie = is_zero_u64(shift_left(x.mantissa, max(65 - dropped_bits, 0)));
    let rounds_up = is_half_or_more && (!is_tie || (kept.x & 1u) == 1u);
    // The mantissa's top bit, and any carry from the rounding, add to the exponent.
    let exponent_bits = shift_left(U64(u32(max(biased, 1) - 1), 0u), fraction_bits);
    return add_u64(add_u64(exponent_bits, kept), U64(u32(rounds_up), 0u));
}

fn from_stored(bits: Stored) -> Real {
    return decode(bits.y >= TOP_BIT, U64(bits.x, bits.y & ~TOP_BIT), 52, 1023);
}

fn to_stored(x: Real) -> Stored {
    return encode(x, 52, 1023) | U64(0u, select(0u, TOP_BIT, x.is_negative));
}

fn from_f32(x: f32) -> Real {
    let bits = bitcast<u32>(x);
    return decode(bits >= TOP_BIT, U64(bits & ~TOP_BIT, 0u), 23, 127);
}

fn to_f32(x: Real) -> f32 {
    return bitcast<f32>(encode(x, 23, 127).x | select(0u, TOP_BIT, x.is_negative));
}

fn negate(x: Real) -> Real {
    return Real(!x.is_negative, x.exponent, x.mantissa);
}

fn absolute(x: Real) -> Real {
    return Real(false, x.exponent, x.mantissa);
}

fn has_smaller_magnitude(a: Real, b: Real) -> bool {
    return a.exponent < b.exponent || (a.exponent == b.exponent && is_less_u64(a.mantissa, b.mantissa));
}

fn has_same_magnitude(a: Real, b: Real) -> bool {
    return a.exponent == b.exponent && all(a.mantissa == b.mantissa);
}

fn add(a: Real, b: Real) -> Real {
    var larger = a;
    var smaller = b;
    if has_smaller_magnitude(a, b) {
        larger = b;
        smaller = a;
    }
    if !is_finite(larger) {
        return NOT_A_NUMBER;
    }
    // Both move down by one more bit, which leaves room for a carry.
    let x = shift_right(larger.mantissa, 1);
    let y = shift_right(smaller.mantissa, 1 + larger.exponent - smaller.exponent);
    if a.is_negative == b.is_negative {
        return normalize_real(a.is_negative, larger.exponent + 1, add_u64(x, y));
    }
    let difference = subtract_u64(x, y);
    return normalize_real(larger.is_negative && !is_zero_u64(difference), larger.exponent + 1, difference);
}

fn multiply(a: Real, b: Real) -> Real {
    if !is_finite(a) || !is_finite(b) {
        return NOT_A_NUMBER;
    }
    // The low half of the 128-bit product is far below the bits that are stored.
    let x = a.mantissa;
    let y = b.mantissa;
    let middle = add_u64(U64(multiply_words(x.x, y.y).y, 0u), U64(multiply_words(x.y, y.x).y, 0u));
    let high_half = add_u64(multiply_words(x.y, y.y), middle);
    return normalize_real(a.is_negative != b.is_negative, a.exponent + b.exponent + 1, high_half);
}

fn divide(a: Real, b: Real) -> Real {
    let is_negative = a.is_negative != b.is_negative;
    if !is_finite(a) || !is_finite(b) || is_zero_u64(a.mantissa | b.mantissa) {
        return NOT_A_NUMBER;
    }
    if is_zero_u64(b.mantissa) {
        return Real(is_negative, NON_FINITE_EXPONENT, U64(0u, TOP_BIT));
    }
    // This long division finds one bit of the quotient in each step.
    let divisor = shift_right(b.mantissa, 1);
    var remainder = shift_right(a.mantissa, 1);
    var quotient = U64();
    for (var bit = 0; bit < 64; bit++) {
        let fits = !is_less_u64(remainder, divisor);
        remainder = shift_left(select(remainder, subtract_u64(remainder, divisor), fits), 1);
        quotient = shift_left(quotient, 1) | select(U64(), ONE, fits);
    }
    return normalize_real(is_negative, a.exponent - b.exponent, quotient);
}

// The argument must be NaN, or lie from 1 to 2.
fn square_root(x: Real) -> Real {
    if !is_finite(x) {
        return NOT_A_NUMBER;
    }
    // Each of Newton's steps doubles the number of correct bits.
    var root = from_f32(sqrt(to_f32(x)));
    for (var step = 0; step < 2; step++) {
        root = add(root, divide(x, root));
        root.exponent -= 1;
    }
    return root;
}
