//! The functions of wgfft.h, which cuFFT does not have.

use std::ffi::{c_char, c_int, c_uint};

use wgfft::{Basis, Callbacks, Mode, Norm};

use super::arguments::{Out, PerAxis, Rank, Text};
use super::boundary::cufft_call;
use super::descriptions::{DataType, Layout, describe, embeddings, shape};
use super::planning::create_and_make;
use crate::error::{Result, ensure, error};
use crate::fft::{Convolution, Description, Io, Operation, allow_emulated_f64, set_memory_limit};
use crate::handles::plans;

/// These are in the order of the header's enumerations.
const BASES: [Basis; 8] = {
    use Basis::*;
    [Dct1, Dct2, Dct3, Dct4, Dst1, Dst2, Dst3, Dst4]
};
const MODES: [Mode; 4] = [Mode::Full, Mode::Same, Mode::Valid, Mode::Circular];
const NORMS: [Norm; 4] = [Norm::None, Norm::Backward, Norm::Ortho, Norm::Forward];

/// The flags of a convolution.
const CORRELATE: c_uint = 1;
const FILTER_IS_SPECTRUM: c_uint = 2;
const FILTER_PER_SIGNAL: c_uint = 4;

#[unsafe(no_mangle)]
extern "C" fn wgfftAllowEmulatedDouble(allows: c_int) {
    allow_emulated_f64(allows != 0);
}

#[unsafe(no_mangle)]
extern "C" fn wgfftPlanR2R(
    plan: Out<c_int>,
    rank: c_int,
    lengths: PerAxis<c_int>,
    bases: PerAxis<c_int>,
    data_type: c_int,
    batch: c_int,
) -> c_int {
    create_and_make(plan, || {
        let (rank, DataType { scalar, is_complex }) = (Rank::new(rank)?, DataType::new(data_type)?);
        ensure!(!is_complex, InvalidType, "a DCT or a DST needs a real type, such as CUDA_R_32F");
        let bases = bases
            .required("bases", rank)?
            .into_iter()
            .map(|basis| choose("wgfftBasis", &BASES, basis));
        let operation = Operation::Trig(bases.collect::<Result<_>>()?);
        describe(&lengths.required("n", rank)?, (operation, scalar), batch.into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfftPlanConvolution(
    plan: Out<c_int>,
    rank: c_int,
    lengths: PerAxis<c_int>,
    filter_lengths: PerAxis<c_int>,
    mode: c_int,
    flags: c_uint,
    data_type: c_int,
    batch: c_int,
) -> c_int {
    create_and_make(plan, || {
        let (rank, DataType { scalar, is_complex }) = (Rank::new(rank)?, DataType::new(data_type)?);
        let is_valid = flags & !(CORRELATE | FILTER_IS_SPECTRUM | FILTER_PER_SIGNAL) == 0;
        ensure!(is_valid, InvalidValue, "{flags:#x} is not a valid set of convolution flags");
        let operation = Operation::Convolution(Convolution {
            filter_shape: shape("filterN", &filter_lengths.required("filterN", rank)?)?,
            mode: choose("wgfftMode", &MODES, mode.into())?,
            is_complex,
            correlates: flags & CORRELATE != 0,
            takes_spectrum: flags & FILTER_IS_SPECTRUM != 0,
            has_filter_per_signal: flags & FILTER_PER_SIGNAL != 0,
        });
        describe(&lengths.required("n", rank)?, (operation, scalar), batch.into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfftSetFilter(plan: c_int, address: usize, bytes: usize) -> c_int {
    cufft_call(|| plans::with(plan, |plan| plan.set_filter(address, bytes)))
}

#[unsafe(no_mangle)]
extern "C" fn wgfftSetLayout(
    plan: c_int,
    inembed: PerAxis<c_int>,
    istride: c_int,
    idist: c_int,
    onembed: PerAxis<c_int>,
    ostride: c_int,
    odist: c_int,
) -> c_int {
    let layouts = Io::new(Layout(inembed, istride, idist), Layout(onembed, ostride, odist));
    change(plan, |old| {
        Ok(Description { embeddings: embeddings(Rank::new(old.shape.len())?, layouts)?, ..old })
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfftSetNormalization(plan: c_int, norm: c_int) -> c_int {
    change(plan, |old| {
        let is_convolution = matches!(old.operation, Operation::Convolution(_));
        ensure!(
            !is_convolution,
            InvalidValue,
            "a convolution has no normalisation: scale its filter"
        );
        Ok(Description { norm: choose("wgfftNormalization", &NORMS, norm.into())?, ..old })
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfftSetCallbacks(plan: c_int, wgsl: Text, load: Text, store: Text) -> c_int {
    change(plan, |old| {
        let (load, store) = (load.optional(), store.optional());
        if load.is_none() && store.is_none() {
            return Ok(Description { callbacks: None, ..old });
        }
        let callbacks = Callbacks::new(&wgsl.required("wgsl")?);
        let callbacks = load.iter().fold(callbacks, |callbacks, name| callbacks.load(name));
        let callbacks = store.iter().fold(callbacks, |callbacks, name| callbacks.store(name));
        Ok(Description { callbacks: Some(callbacks), ..old })
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfftBindBuffer(plan: c_int, name: Text, address: usize, bytes: usize) -> c_int {
    cufft_call(|| {
        plans::with(plan, |plan| plan.bind_buffer(&name.required("name")?, address, bytes))
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfftGetPlanText(plan: c_int, text: Out<*const c_char>) -> c_int {
    cufft_call(|| plans::with(plan, |plan| text.set("text", || Ok(plan.text()?.as_ptr()))))
}

fn change(plan: c_int, change: impl FnOnce(Description) -> Result<Description>) -> c_int {
    cufft_call(|| plans::with(plan, |plan| plan.remake(change(plan.made()?.description.clone())?)))
}

fn choose<T: Copy>(type_name: &str, values: &[T], index: i64) -> Result<T> {
    let value = usize::try_from(index).ok().and_then(|index| values.get(index));
    value.copied().ok_or_else(|| error!(InvalidValue, "{index} is not a {type_name}"))
}

#[unsafe(no_mangle)]
extern "C" fn wgfftSetMemoryLimit(bytes: usize) -> c_int {
    cufft_call(|| {
        set_memory_limit((bytes > 0).then_some(bytes as u64));
        Ok(())
    })
}
