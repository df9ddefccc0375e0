//! Descriptions and what is worked out from them, without a GPU.

mod descriptions;
mod layouts;
mod pieces;

use super::*;

fn checked(transform: Transform) -> Problem {
    transform.check().unwrap_or_else(|error| panic!("{error}"))
}

fn texels(channels: usize) -> TexelFormat {
    TexelFormat { name: format!("{channels} channels"), channels, suits: [true; 2] }
}
