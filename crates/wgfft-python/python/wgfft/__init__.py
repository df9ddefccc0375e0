"""Fast Fourier transforms on any GPU, with the interface of `scipy.fft`.

Call the functions directly, or make this module SciPy's back end:

    with scipy.fft.set_backend(wgfft):
        spectrum = scipy.fft.fft2(image)

`asarray` keeps an array on the GPU between transforms, and `wgfft.signal` has convolution, spectral
estimates, resampling and streams. Importing the package opens no device: the first call that needs one
does.
"""

from . import signal
from ._array import DeviceArray, asarray
from ._backend import Backend, FallbackWarning
from ._device import (
    Adapter,
    adapters,
    allow_emulated_f64,
    get_adapter,
    set_adapter,
    set_memory_limit,
    synchronize,
)
from ._fourier import (
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)
from ._helpers import fftfreq, fftshift, ifftshift, next_fast_len, prev_fast_len, rfftfreq
from ._native import VERSION as __version__
from ._native import DeviceError, UnsupportedError
from ._plan import Callbacks, Plan
from ._plan_cache import plan_cache
from ._trig import dct, dct2, dctn, dst, dst2, dstn, idct, idct2, idctn, idst, idst2, idstn
from ._wisdom import export_wisdom, import_wisdom

__ua_domain__ = Backend.__ua_domain__
__ua_function__ = Backend(min_size=0).__ua_function__

__all__ = [
    "Adapter",
    "Backend",
    "Callbacks",
    "DeviceArray",
    "DeviceError",
    "FallbackWarning",
    "Plan",
    "UnsupportedError",
    "__version__",
    "adapters",
    "allow_emulated_f64",
    "asarray",
    "dct",
    "dct2",
    "dctn",
    "dst",
    "dst2",
    "dstn",
    "export_wisdom",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "get_adapter",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idct2",
    "idctn",
    "idst",
    "idst2",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "import_wisdom",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "plan_cache",
    "prev_fast_len",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "set_adapter",
    "set_memory_limit",
    "signal",
    "synchronize",
]
