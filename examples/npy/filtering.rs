//! Describes the transforms for `convolve` and `correlate`.

use anyhow::{Context as _, Result, ensure};
use wgfft::{Mode, Transform};

use crate::common::npy::{self, Array};
use crate::{Args, Function, ModeOption};

pub fn read_kernel(args: &Args) -> Result<Array> {
    let path = args.kernel.as_ref().context("give the array to filter with as --kernel K.npy")?;
    npy::read(path)
}

pub fn transform(args: &Args, signal: &Array, kernel: &Array) -> Result<Transform> {
    let shape = &signal.shape;
    let taps = &kernel.shape;
    let correlates = args.function == Function::Correlate;
    ensure!(args.norm.is_none(), "--norm is not for convolve or correlate");
    ensure!(
        shape.len() == taps.len(),
        "the array's shape is {shape:?} and the kernel's {taps:?}, but they need as many axes"
    );
    let axes = args.axes(shape.len())?;
    let mode = match args.mode {
        None | Some(ModeOption::Full) => Mode::Full,
        Some(ModeOption::Same) => Mode::Same,
        Some(ModeOption::Valid) => Mode::Valid,
    };
    // As in SciPy, a convolution compares only the axes on which both lengths exceed 1.
    let compared = axes.iter().map(|&axis| (shape[axis], taps[axis]));
    let compared: Vec<_> = compared.filter(|&(n, m)| correlates || n.min(m) > 1).collect();
    ensure!(
        mode != Mode::Valid
            || compared.iter().all(|(n, m)| n >= m)
            || compared.iter().all(|(n, m)| n <= m),
        "with --mode valid, one of {shape:?} and {taps:?} has to lie within the other"
    );
    let constructor = match (correlates, signal.is_complex || kernel.is_complex) {
        (false, false) => Transform::convolve_real,
        (false, true) => Transform::convolve_complex,
        (true, false) => Transform::correlate_real,
        (true, true) => Transform::correlate_complex,
    };
    Ok(constructor(shape, taps, mode).axes(&axes).input_strides(&signal.strides()))
}
