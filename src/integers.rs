//! Divisors, prime factors and other integer arithmetic that several layers use.

pub fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

pub fn lcm(a: usize, b: usize) -> usize {
    a / gcd(a, b) * b
}

/// Returns the prime factors of `n`, smallest first, each as often as it divides `n`.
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

/// Returns every divisor of `n`, smallest first.
pub fn divisors(n: usize) -> Vec<usize> {
    products(&prime_factors(n), n, |product| n.is_multiple_of(product))
}

/// Returns every number up to `limit` whose prime factors are all among `primes`, smallest first.
pub fn smooth_numbers(primes: &[usize], limit: usize) -> Vec<usize> {
    products(primes, limit, |_| true)
}

/// Returns the least number from `n` on whose prime factors are all 2, 3 or 5.
pub fn next_smooth(n: usize) -> usize {
    let candidates = smooth_numbers(&[2, 3, 5], n.next_power_of_two());
    candidates[candidates.partition_point(|&candidate| candidate < n)]
}

/// Returns `g^0, g^1, ...` modulo a prime, where `g` is its smallest primitive root. These powers take
/// every value except 0 once, which is the permutation that Rader's algorithm uses.
pub fn generator_powers(prime: usize) -> Vec<usize> {
    let cycle = |g: usize| {
        let next = |power: &usize| Some(power * g % prime).filter(|&next| next != 1);
        Vec::from_iter(std::iter::successors(Some(1), next))
    };
    (1..prime).map(cycle).find(|powers| powers.len() == prime - 1).expect("a prime has a generator")
}

/// Returns the products of `primes` up to `limit`, smallest first. `primes` must be sorted. A product
/// that is not `wanted` is left out, and is not multiplied further.
fn products(primes: &[usize], limit: usize, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut products = vec![1_usize];
    for equal_primes in primes.chunk_by(usize::eq) {
        // The list grows during this loop, so each product is multiplied by every power of the prime.
        let mut next = 0;
        while let Some(product) = products.get(next) {
            let larger = product.checked_mul(equal_primes[0]);
            products.extend(larger.filter(|&larger| larger <= limit && wanted(larger)));
            next += 1;
        }
    }
    products.sort();
    products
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

    #[test]
    fn a_generator_reaches_every_residue() {
        assert_eq!(generator_powers(2), [1]);
        assert_eq!(generator_powers(7), [1, 3, 2, 6, 4, 5]);
    }

    #[test]
    fn divisors_and_smooth_numbers_come_in_order_without_repeats() {
        assert_eq!(divisors(1), [1]);
        assert_eq!(divisors(36), [1, 2, 3, 4, 6, 9, 12, 18, 36]);
        assert_eq!(smooth_numbers(&[2, 5], 25), [1, 2, 4, 5, 8, 10, 16, 20, 25]);
    }
}
