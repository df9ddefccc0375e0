//! The little number theory that every layer needs.

pub fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

pub fn lcm(a: usize, b: usize) -> usize {
    a / gcd(a, b) * b
}

/// The prime factors of `n`, smallest first, each as often as it divides `n`.
pub fn prime_factors(mut n: usize) -> Vec<usize> {
    let mut factors = Vec::new();
    let mut candidate = 2;
    while candidate <= n / candidate {
        if n.is_multiple_of(candidate) {
            factors.push(candidate);
            n /= candidate;
        } else {
            candidate += 1;
        }
    }
    factors.extend((n > 1).then_some(n));
    factors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn factors_come_in_order_with_repeats() {
        assert_eq!(prime_factors(1), [0; 0]);
        assert_eq!(prime_factors(289), [17, 17]);
        assert_eq!(prime_factors(1680), [2, 2, 2, 2, 3, 5, 7]);
        assert_eq!(prime_factors(4099), [4099]);
    }
}
