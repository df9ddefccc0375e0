//! Checks the arguments that describe a transform, with cuFFT's return codes.

use std::ffi::c_int;

use super::arguments::{PerAxis, Rank};
use crate::error::{Result, ensure, error};
use crate::fft::{Description, Embedding, Io, Operation, Scalar};

/// The values of `cufftType`.
pub const R2C: c_int = 0x2a;
pub const C2R: c_int = 0x2c;
pub const C2C: c_int = 0x29;
pub const D2Z: c_int = 0x6a;
pub const Z2D: c_int = 0x6c;
pub const Z2Z: c_int = 0x69;

/// One side's embed, stride and distance. `I` is `int` or `long long`.
pub struct Layout<I>(pub PerAxis<I>, pub I, pub I);

/// A `cudaDataType`.
#[derive(Clone, Copy)]
pub struct DataType {
    pub scalar: Scalar,
    pub is_complex: bool,
}

/// Describes packed arrays.
pub fn basic(lengths: &[c_int], kind: c_int, batch: c_int) -> Result<Description> {
    let lengths = Vec::from_iter(lengths.iter().map(|&length| length.into()));
    describe(&lengths, fourier_type(kind)?, batch.into())
}

pub fn many<I: Copy + Into<i64>>(
    rank: c_int,
    lengths: PerAxis<I>,
    layouts: Io<Layout<I>>,
    kind: (Operation, Scalar),
    batch: I,
) -> Result<Description> {
    let rank = Rank::new(rank)?;
    let description = describe(&lengths.required("n", rank)?, kind, batch.into())?;
    Ok(Description { embeddings: embeddings(rank, layouts)?, ..description })
}

pub fn describe(
    lengths: &[i64],
    (operation, scalar): (Operation, Scalar),
    batch: i64,
) -> Result<Description> {
    Ok(Description::new(operation, scalar, shape("n", lengths)?, size("batch", batch)?))
}

pub fn shape(name: &str, lengths: &[i64]) -> Result<Vec<usize>> {
    lengths.iter().enumerate().map(|(i, &length)| size(&format!("{name}[{i}]"), length)).collect()
}

/// Returns `None` if both embeds are null. The strides and the distances are then ignored.
pub fn embeddings<I: Copy + Into<i64>>(
    rank: Rank,
    layouts: Io<Layout<I>>,
) -> Result<Option<Io<Embedding>>> {
    match (layouts.input.embedding(rank, "input")?, layouts.output.embedding(rank, "output")?) {
        (Some(input), Some(output)) => Ok(Some(Io { input, output })),
        (None, None) => Ok(None),
        _ => Err(error!(
            InvalidValue,
            "only one of `inembed` and `onembed` is null: give both or neither"
        )),
    }
}

pub fn fourier_type(kind: c_int) -> Result<(Operation, Scalar)> {
    Ok(match kind {
        C2C => (Operation::C2c, Scalar::F32),
        R2C => (Operation::R2c, Scalar::F32),
        C2R => (Operation::C2r, Scalar::F32),
        Z2Z => (Operation::C2c, Scalar::F64),
        D2Z => (Operation::R2c, Scalar::F64),
        Z2D => (Operation::C2r, Scalar::F64),
        _ => return Err(error!(InvalidType, "{kind:#x} is not a cufftType")),
    })
}

/// Checks the three types of `cufftXtMakePlanMany`.
pub fn xt_type(input: c_int, output: c_int, execution: c_int) -> Result<(Operation, Scalar)> {
    let (input, output, execution) =
        (DataType::new(input)?, DataType::new(output)?, DataType::new(execution)?);
    let have_one_precision = input.scalar == output.scalar && input.scalar == execution.scalar;
    ensure!(
        have_one_precision,
        InvalidType,
        "the input, output and execution types have different precisions"
    );
    let operation = match (input.is_complex, output.is_complex) {
        (true, true) => Operation::C2c,
        (false, true) => Operation::R2c,
        (true, false) => Operation::C2r,
        (false, false) => {
            return Err(error!(
                InvalidType,
                "both sides are real: for a DCT or a DST, use wgfftPlanR2R"
            ));
        }
    };
    Ok((operation, input.scalar))
}

impl DataType {
    pub fn new(value: c_int) -> Result<Self> {
        let scalar = match value {
            0 | 4 => Scalar::F32,
            1 | 5 => Scalar::F64,
            2 | 6 => Scalar::F16,
            14 | 15 => return Err(error!(NotSupported, "bf16 is not supported: use f16 or f32")),
            _ => {
                return Err(error!(InvalidType, "the cudaDataType {value} is not f16, f32 or f64"));
            }
        };
        Ok(Self { scalar, is_complex: value >= 4 })
    }
}

impl<I: Copy + Into<i64>> Layout<I> {
    fn embedding(&self, rank: Rank, side: &str) -> Result<Option<Embedding>> {
        let Self(embed, stride, distance) = self;
        let Some(embed) = embed.optional(rank) else { return Ok(None) };
        let check = |name, value: i64| {
            positive(value).ok_or_else(|| {
                error!(InvalidValue, "the {side}'s {name} is {value}, but must be at least 1")
            })
        };
        Ok(Some(Embedding {
            inner_lengths: embed[1..]
                .iter()
                .map(|&length| check("embed", length))
                .collect::<Result<_>>()?,
            stride: check("stride", (*stride).into())?,
            distance: check("distance", (*distance).into())?,
        }))
    }
}

fn size(name: &str, value: i64) -> Result<usize> {
    positive(value)
        .ok_or_else(|| error!(InvalidSize, "`{name}` is {value}, but must be at least 1"))
}

/// Planning rejects a number that saturates.
fn positive(value: i64) -> Option<usize> {
    (value > 0).then(|| value.try_into().unwrap_or(usize::MAX))
}
