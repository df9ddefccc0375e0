// Real arithmetic in a type that the device has. The generator declares `Real` as f32 or f64.

alias Stored = Real;
alias StoredPair = vec2<Real>;

fn from_stored(x: Stored) -> Real { return x; }
fn to_stored(x: Real) -> Stored { return x; }
fn from_f32(x: f32) -> Real { return Real(x); }
fn to_f32(x: Real) -> f32 { return f32(x); }

fn negate(x: Real) -> Real { return -x; }
fn absolute(x: Real) -> Real { return abs(x); }
fn add(a: Real, b: Real) -> Real { return a + b; }
fn multiply(a: Real, b: Real) -> Real { return a * b; }
fn divide(a: Real, b: Real) -> Real { return a / b; }
fn square_root(x: Real) -> Real { return sqrt(x); }
fn has_smaller_magnitude(a: Real, b: Real) -> bool { return abs(a) < abs(b); }
fn has_same_magnitude(a: Real, b: Real) -> bool { return abs(a) == abs(b); }
