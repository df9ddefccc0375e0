//! The Fourier coefficients of a vorticity field on the host, for initial conditions and diagnostics.

use std::f64::consts::TAU;

use wgfft::{Complex32, Complex64};

/// The wavenumbers along x and y. The domain is a periodic square with sides of 2π.
pub type Wavevector = [i32; 2];

pub struct Spectrum {
    /// The number of grid points along each side.
    pub size: usize,
    /// The output of an R2C with `Norm::Forward`: `size` rows along y, of `size / 2 + 1` modes along x.
    pub modes: Vec<Complex32>,
}

impl Spectrum {
    /// Returns the sum of the waves `Re(amplitude * exp(i k·x))`.
    pub fn of_waves(size: usize, waves: impl IntoIterator<Item = (Wavevector, Complex64)>) -> Self {
        let columns = size / 2 + 1;
        let mut modes = vec![Complex32::ZERO; size * columns];
        for ([x, y], amplitude) in waves {
            let half = Complex32::new(amplitude.re as f32, amplitude.im as f32) / 2.0;
            for (x, y, value) in [(x, y, half), (-x, -y, half.conj())] {
                if x >= 0 {
                    modes[y.rem_euclid(size as i32) as usize * columns + x as usize] += value;
                }
            }
        }
        Self { size, modes }
    }

    /// Returns a field with random phases and an RMS speed of 1. The amplitude of the vorticity's
    /// modes is proportional to `amplitude` of their wavenumber.
    pub fn random(size: usize, seed: u64, amplitude: impl Fn(f64) -> f64) -> Self {
        let (mut random, max) = (fastrand::Rng::with_seed(seed), max_wavenumber(size));
        let half_plane = (0..=max).flat_map(|x| (-max..=max).map(move |y| [x, y]));
        let waves = half_plane.filter(|&k| k > [0, 0]).map(|k| {
            (k, Complex64::from_polar(amplitude(norm_squared(k).sqrt()), TAU * random.f64()))
        });
        let mut field = Self::of_waves(size, waves);
        let speed = (2.0 * field.energy()).sqrt() as f32;
        field.modes.iter_mut().for_each(|mode| *mode /= speed);
        field
    }

    /// Returns half of the mean square of the velocity.
    pub fn energy(&self) -> f64 {
        self.half_mean_square(|k| 1.0 / norm_squared(k).max(1.0))
    }

    /// Returns half of the mean square of the vorticity.
    pub fn enstrophy(&self) -> f64 {
        self.half_mean_square(|_| 1.0)
    }

    /// Applies Parseval's theorem, with a `weight` for the power of each mode.
    fn half_mean_square(&self, weight: impl Fn(Wavevector) -> f64) -> f64 {
        let columns = self.size / 2 + 1;
        let term = |(index, mode): (usize, &Complex32)| {
            let (row, x) = (index / columns, index % columns);
            // A mode with x > 0 also stands for its conjugate, which is not stored.
            let share = if x == 0 { 0.5 } else { 1.0 };
            let k = [x as i32, row.min(self.size - row) as i32];
            share * weight(k) * f64::from(mode.norm_sqr())
        };
        self.modes.iter().enumerate().map(term).sum()
    }
}

/// Returns the highest wavenumber along an axis. The Nyquist modes have no derivative, and stay 0.
pub fn max_wavenumber(size: usize) -> i32 {
    size as i32 / 2 - 1
}

pub fn norm_squared([x, y]: Wavevector) -> f64 {
    f64::from(x * x + y * y)
}
