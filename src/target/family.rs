//! The families of GPUs for which the planner has a profile.

use std::fmt;
use std::str::FromStr;

use crate::error::error;
use crate::{Error, Result};

/// A family of GPUs, which names the profile that plans are made for.
///
/// A profile tells the planner what wgpu does not report, such as how many registers a thread has.
/// Every profile gives right results on every device, but only the matching one is likely to be
/// fast. A [`Context`](crate::Context) selects its own, and
/// [`with_gpu_family`](crate::Context::with_gpu_family) forces another.
///
/// ```
/// use wgfft::GpuFamily;
///
/// assert_eq!("kepler".parse::<GpuFamily>()?, GpuFamily::Kepler);
/// assert_eq!(GpuFamily::IntelXe.to_string(), "intel-xe");
/// # Ok::<(), wgfft::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GpuFamily {
    /// `kepler`: NVIDIA's Kepler and older GPUs, such as the GT 640.
    Kepler,
    /// `maxwell`: NVIDIA's Maxwell and Pascal GPUs, from the GTX 750 to the GTX 1080.
    Maxwell,
    /// `turing`: NVIDIA's Turing and later GPUs, which are the GTX 16 series and all RTX cards.
    Turing,
    /// `v100`: NVIDIA's data-centre GPUs with fast f64 other than Hopper, such as the V100 and the A100.
    V100,
    /// `h100`: NVIDIA's Hopper GPUs, such as the H100 and the H200.
    H100,
    /// `gcn`: AMD's GCN GPUs, such as Polaris and Vega.
    Gcn,
    /// `rdna`: AMD's RDNA GPUs, from the RX 5000 series on.
    Rdna,
    /// `intel-gen9`: Intel's HD, UHD and Iris graphics before Xe.
    IntelGen9,
    /// `intel-xe`: Intel's Gen12 and later GPUs, such as Iris Xe and Arc.
    IntelXe,
    /// `apple`: Apple's own GPUs.
    Apple,
    /// `adreno-600`: Qualcomm's Adreno 600 series and older.
    Adreno600,
    /// `adreno-700`: Qualcomm's Adreno 700 series and later.
    Adreno700,
    /// `mali`: Arm's Mali and Immortalis GPUs.
    Mali,
    /// `software`: a driver that runs on the CPU, such as lavapipe.
    Software,
    /// `unknown`: any other GPU. It gets small kernels and short submits.
    Unknown,
}

impl GpuFamily {
    /// Every family.
    pub const ALL: &[Self] = &[
        Self::Kepler,
        Self::Maxwell,
        Self::Turing,
        Self::V100,
        Self::H100,
        Self::Gcn,
        Self::Rdna,
        Self::IntelGen9,
        Self::IntelXe,
        Self::Apple,
        Self::Adreno600,
        Self::Adreno700,
        Self::Mali,
        Self::Software,
        Self::Unknown,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Kepler => "kepler",
            Self::Maxwell => "maxwell",
            Self::Turing => "turing",
            Self::V100 => "v100",
            Self::H100 => "h100",
            Self::Gcn => "gcn",
            Self::Rdna => "rdna",
            Self::IntelGen9 => "intel-gen9",
            Self::IntelXe => "intel-xe",
            Self::Apple => "apple",
            Self::Adreno600 => "adreno-600",
            Self::Adreno700 => "adreno-700",
            Self::Mali => "mali",
            Self::Software => "software",
            Self::Unknown => "unknown",
        }
    }
}

impl fmt::Display for GpuFamily {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Reads the name that [`Display`](fmt::Display) prints, in upper or lower case.
impl FromStr for GpuFamily {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let families = Self::ALL.iter().copied();
        families.clone().find(|family| family.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = Vec::from_iter(families.map(Self::name)).join(", ");
            error!(InvalidArgument, "there is no profile named {name:?}: use one of {names}")
        })
    }
}
