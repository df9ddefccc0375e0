//! Says which bins go where when a spectrum is padded or cropped at its highest frequencies.
//!
//! Both spectra have the bins that the shorter signal has. If that signal's length is even, its Nyquist
//! bin stands for two bins of the longer one. Padding gives each of them half, and cropping adds them.

/// The order of the bins along one axis.
#[derive(Clone, Copy)]
pub struct Spectrum {
    /// The length of the signal.
    pub length: usize,
    pub is_centered: bool,
    /// Whether the negative frequencies are left out, because they are the conjugates of the others.
    pub is_halved: bool,
}

/// Consecutive bins that go from one spectrum to another.
#[derive(Clone, Copy)]
pub struct BinRun {
    /// The index of the first bin in the source.
    pub from: usize,
    /// The index of the first bin in the target.
    pub to: usize,
    pub count: usize,
    pub weight: f64,
}

/// Makes one spectrum from another. The target's other bins are 0.
pub struct Resizing {
    /// These are in the order of the target's bins.
    pub runs: Vec<BinRun>,
    /// A single bin that is added to one of those.
    pub added: Option<BinRun>,
}

impl Spectrum {
    pub fn bins(self) -> usize {
        if self.is_halved { self.length / 2 + 1 } else { self.length }
    }

    pub fn index_of(self, frequency: isize) -> usize {
        let zero = if self.is_centered { self.length / 2 } else { 0 };
        (zero as isize + frequency).rem_euclid(self.length as isize) as usize
    }

    /// Returns the Nyquist frequency of the shorter of two spectra, if it has a bin there.
    pub fn shorter_nyquist(self, other: Self) -> Option<isize> {
        let shorter = self.length.min(other.length);
        shorter.is_multiple_of(2).then_some(shorter as isize / 2)
    }

    /// Returns how to make this spectrum from `source`. If a halved spectrum is cropped, only the real part
    /// of its Nyquist bin is meaningful.
    pub fn resized_from(self, source: Self) -> Resizing {
        let (mut runs, mut added) = (self.shared_bins(source), None);
        let bin = |to, from, weight| BinRun { weight, ..self.run_from(source, [to, from], 1) };
        match (self.shorter_nyquist(source), self.length > source.length, self.is_halved) {
            (None, ..) => {}
            (Some(f), true, true) => runs.push(bin(f, f, 0.5)),
            (Some(f), true, false) => runs.extend([bin(f, f, 0.5), bin(-f, f, 0.5)]),
            (Some(f), false, true) => runs.push(bin(f, f, 2.0)),
            (Some(f), false, false) => {
                runs.push(bin(f, -f, 1.0));
                added = Some(bin(f, f, 1.0));
            }
        }
        runs.sort_by_key(|run| run.to);
        Resizing { runs, added }
    }

    /// Returns the runs of the frequencies below the shorter spectrum's Nyquist frequency.
    pub fn shared_bins(self, source: Self) -> Vec<BinRun> {
        let highest = (self.length.min(source.length) - 1) / 2;
        let mut runs = vec![self.run_from(source, [0; 2], highest + 1)];
        if !self.is_halved {
            runs.push(self.run_from(source, [-(highest as isize); 2], highest));
        }
        runs
    }

    /// Returns a run that starts at these frequencies in this spectrum and in the source.
    pub fn run_from(self, source: Self, [to, from]: [isize; 2], count: usize) -> BinRun {
        BinRun { from: source.index_of(from), to: self.index_of(to), count, weight: 1.0 }
    }
}
