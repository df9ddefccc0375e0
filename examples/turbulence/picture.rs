//! Draws a vorticity field, with axes and a colour bar.

use std::f64::consts::TAU;

use anyhow::Result;
use plotters::prelude::*;

use crate::common::chart::{self, BAR_WIDTH};

/// The number of pixels along each side of the field.
pub const SIDE: usize = 640;

/// The size of the picture, which leaves `SIDE` pixels between the margins of the chart.
const SIZE: (u32, u32) = (SIDE as u32 + 95 + BAR_WIDTH, SIDE as u32 + 100);

/// The colours from the most negative vorticity to the most positive.
const COLOURS: [RGBColor; 5] = [
    RGBColor(5, 48, 97),
    RGBColor(67, 147, 195),
    RGBColor(247, 247, 247),
    RGBColor(214, 96, 77),
    RGBColor(103, 0, 31),
];

/// Returns the contents of a PNG file. The field has `SIDE` rows of `SIDE` points, from y = 0 upwards.
pub fn png(title: &str, vorticity: &[f32]) -> Result<Vec<u8>> {
    // The floor keeps the colour bar's labels apart if the flow has decayed to nothing.
    let peak = f64::from(vorticity.iter().fold(1e-5, |peak, value| value.abs().max(peak)));
    let point = |fraction: f64| ((fraction * SIDE as f64).round() as usize).min(SIDE - 1);
    chart::png(SIZE, |canvas| {
        let (map, bar) = canvas.split_horizontally(SIZE.0 - BAR_WIDTH);
        let chart = chart::axes(&map, title, ("x", 0.0..TAU), ("y", 0.0..TAU))?;
        chart::paint(&chart.plotting_area().strip_coord_spec(), |x, y| {
            colour(0.5 + 0.5 * f64::from(vorticity[point(y.start) * SIDE + point(x.start)]) / peak)
        })?;
        chart::colour_bar(&bar, ("Vorticity", -peak..peak), colour)
    })
}

/// Returns the colour of a level from 0 to 1.
fn colour(level: f64) -> RGBColor {
    DerivedColorMap::new(&COLOURS).get_color(level.clamp(0.0, 1.0))
}
