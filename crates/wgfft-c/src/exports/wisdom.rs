//! The functions of wgfft.h that measure kernels, and that store the results.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int};
use std::time::Duration;

use super::arguments::{Out, Text};
use super::boundary::cufft_call;
use crate::error::error;
use crate::fft::set_measuring_budget;
use crate::handles::devices;

thread_local! {
    static LAST_EXPORT: RefCell<CString> = RefCell::default();
}

#[unsafe(no_mangle)]
extern "C" fn wgfftSetMeasuringTime(seconds: f64) -> c_int {
    let budget = Duration::try_from_secs_f64(seconds);
    let invalid =
        |_| error!(InvalidValue, "`seconds` is {seconds}, but must be finite and at least 0");
    cufft_call(|| budget.map(set_measuring_budget).map_err(invalid))
}

#[unsafe(no_mangle)]
extern "C" fn wgfftExportWisdom(text: Out<*const c_char>) -> c_int {
    let export = || {
        let wisdom = devices::current()?.gpu.context().export_wisdom();
        LAST_EXPORT.set(CString::new(wisdom).unwrap_or_default());
        Ok(LAST_EXPORT.with_borrow(|last| last.as_ptr()))
    };
    cufft_call(|| text.set("text", export))
}

#[unsafe(no_mangle)]
extern "C" fn wgfftImportWisdom(text: Text, count: Out<c_int>) -> c_int {
    cufft_call(|| {
        let imported = devices::current()?.gpu.context().import_wisdom(&text.required("text")?)?;
        count.set_if_given(imported as c_int);
        Ok(())
    })
}
