"""Signal processing on the GPU, with the arguments and the results of `scipy.signal`.

A device array gives a device array, and anything else a NumPy array. Frequencies and times are always
NumPy arrays. Single precision stays single.
"""

from ._analytic import hilbert
from ._chirp_z import czt, zoom_fft
from ._convolution import correlate, fftconvolve, oaconvolve
from ._estimates import csd, periodogram, welch
from ._resampling import resample
from ._short_time import istft, spectrogram, stft
from ._streams import FirStream, IstftStream, StftStream

__all__ = [
    "FirStream",
    "IstftStream",
    "StftStream",
    "correlate",
    "csd",
    "czt",
    "fftconvolve",
    "hilbert",
    "istft",
    "oaconvolve",
    "periodogram",
    "resample",
    "spectrogram",
    "stft",
    "welch",
    "zoom_fft",
]
