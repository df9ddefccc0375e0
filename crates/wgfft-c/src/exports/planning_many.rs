//! The functions that plan with cuFFT's advanced data layout.

use std::ffi::c_int;

use super::arguments::{Out, PerAxis};
use super::descriptions::{Layout, fourier_type, many, xt_type};
use super::planning::{create_and_make, estimate, get_size, make};
use crate::fft::Io;

/// Defines a function with the arguments of `cufftPlanMany`, in which sizes have the type `$int`. It
/// passes `$plan`, the description and `$work_bytes` to `$action`.
macro_rules! with_many_arguments {
    ($name:ident, $int:ty, $action:ident($($plan:ident: $plan_type:ty,)? .. $(, $work_bytes:ident)?)) => {
        #[unsafe(no_mangle)]
        extern "C" fn $name(
            $($plan: $plan_type,)?
            rank: c_int,
            lengths: PerAxis<$int>,
            inembed: PerAxis<$int>,
            istride: $int,
            idist: $int,
            onembed: PerAxis<$int>,
            ostride: $int,
            odist: $int,
            kind: c_int,
            batch: $int,
            $($work_bytes: Out<usize>,)?
        ) -> c_int {
            let layouts = Io::new(Layout(inembed, istride, idist), Layout(onembed, ostride, odist));
            let describe = || many(rank, lengths, layouts, fourier_type(kind)?, batch);
            $action($($plan,)? describe $(, $work_bytes)?)
        }
    };
}

/// Defines a function with the arguments of `cufftXtMakePlanMany`.
macro_rules! with_xt_arguments {
    ($name:ident, $action:ident) => {
        #[unsafe(no_mangle)]
        extern "C" fn $name(
            plan: c_int,
            rank: c_int,
            lengths: PerAxis<i64>,
            inembed: PerAxis<i64>,
            istride: i64,
            idist: i64,
            input_type: c_int,
            onembed: PerAxis<i64>,
            ostride: i64,
            odist: i64,
            output_type: c_int,
            batch: i64,
            work_bytes: Out<usize>,
            execution_type: c_int,
        ) -> c_int {
            let layouts = Io::new(Layout(inembed, istride, idist), Layout(onembed, ostride, odist));
            let kind = || xt_type(input_type, output_type, execution_type);
            $action(plan, || many(rank, lengths, layouts, kind()?, batch), work_bytes)
        }
    };
}

with_many_arguments!(wgfft_cufftPlanMany, c_int, create_and_make(plan: Out<c_int>, ..));
with_many_arguments!(wgfft_cufftMakePlanMany, c_int, make(plan: c_int, .., work_bytes));
with_many_arguments!(wgfft_cufftMakePlanMany64, i64, make(plan: c_int, .., work_bytes));
with_many_arguments!(wgfft_cufftGetSizeMany, c_int, get_size(plan: c_int, .., work_bytes));
with_many_arguments!(wgfft_cufftGetSizeMany64, i64, get_size(plan: c_int, .., work_bytes));
with_many_arguments!(wgfft_cufftEstimateMany, c_int, estimate(.., work_bytes));
with_xt_arguments!(wgfft_cufftXtMakePlanMany, make);
with_xt_arguments!(wgfft_cufftXtGetSizeMany, get_size);
