//! `fft`, `rfft`, `dct` and `dst`, and their inverses.

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use wgfft::Basis::{Dct1, Dct2, Dct3, Dct4, Dst1, Dst2, Dst3, Dst4};
use wgfft::{Norm, Transform};

use crate::common::npy::Array;
use crate::{Args, Function, Normalisation};

impl Args {
    pub fn fourier(&self, array: &Array) -> Result<Transform> {
        let (mut shape, axes) = (array.shape.clone(), self.axes(array.shape.len())?);
        let number = usize::from(self.number.unwrap_or(2)) - 1;
        let (cosine, sine) = ([Dct1, Dct2, Dct3, Dct4][number], [Dst1, Dst2, Dst3, Dst4][number]);
        ensure!(
            self.kernel.is_none() && self.mode.is_none(),
            "--kernel and --mode are for convolve and correlate only"
        );
        let transform = match self.function {
            Function::Ifft => Transform::c2c(&shape).inverse(),
            Function::Rfft => {
                ensure!(
                    !array.is_complex,
                    "{} is complex, but rfft takes reals: use fft",
                    self.input.display()
                );
                Transform::r2c(&shape)
            }
            Function::Irfft => {
                let (halved, bins) = (axes[axes.len() - 1], shape[axes[axes.len() - 1]]);
                ensure!(bins > 0, "axis {halved} of the shape {shape:?} has no bins");
                ensure!(
                    bins > 1 || self.last.is_some(),
                    "axis {halved} has a single bin: give its real length with --last"
                );
                shape[halved] = self.last.map_or(2 * (bins - 1), NonZeroUsize::get);
                Transform::c2r(&shape).input_shape(&array.shape)
            }
            Function::Dct => Transform::r2r(&shape, &[cosine]),
            Function::Idct => Transform::r2r(&shape, &[cosine]).inverse(),
            Function::Dst => Transform::r2r(&shape, &[sine]),
            Function::Idst => Transform::r2r(&shape, &[sine]).inverse(),
            _ => Transform::c2c(&shape),
        };
        // Fortran order is only a matter of strides.
        let transform = transform.input_strides(&array.strides());
        Ok(transform.axes(&axes).normalize(match self.norm {
            None | Some(Normalisation::Backward) => Norm::Backward,
            Some(Normalisation::Ortho) => Norm::Ortho,
            Some(Normalisation::Forward) => Norm::Forward,
        }))
    }
}
