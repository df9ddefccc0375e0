//! Draws a grid of powers in decibels, with axes and a colour bar.

use std::ops::Range;

use anyhow::Result;
use plotters::prelude::*;

use super::chart::{self, Area, BAR_WIDTH};

const SIZE: (u32, u32) = (960, 540);

pub struct HeatMap<'a> {
    pub title: &'a str,
    /// The power in each cell, stored column by column with the bottom row first.
    pub power: &'a [f64],
    pub rows: usize,
    /// The label of the x axis, and its values at the left and right edges of the grid.
    pub x: (&'a str, Range<f64>),
    /// The label of the y axis, and its values at the bottom and top edges of the grid.
    pub y: (&'a str, Range<f64>),
    /// The range of the colour scale, in decibels below the strongest cell.
    pub decibels: f64,
    /// The points to circle, in the units of the axes.
    pub marks: &'a [(f64, f64)],
}

impl HeatMap<'_> {
    /// Returns the contents of a PNG file.
    pub fn png(&self) -> Result<Vec<u8>> {
        chart::png(SIZE, |canvas| self.draw(canvas))
    }

    /// Draws the map and its colour bar into a part of a picture.
    pub fn draw(&self, area: &Area<'_>) -> Result<()> {
        let (map, bar) = area.split_horizontally(area.dim_in_pixel().0 - BAR_WIDTH);
        self.draw_map(&map)?;
        chart::colour_bar(&bar, ("Power (dB)", -self.decibels..0.0), colour)
    }

    fn draw_map(&self, area: &Area<'_>) -> Result<()> {
        let mut chart = chart::axes(area, self.title, self.x.clone(), self.y.clone())?;
        let peak = self.power.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        chart::paint(&chart.plotting_area().strip_coord_spec(), |x_range, y_range| {
            colour(1.0 + 10.0 * (self.max_power(x_range, y_range) / peak).log10() / self.decibels)
        })?;
        chart.draw_series(self.marks.iter().map(|&mark| Circle::new(mark, 13, WHITE)))?;
        Ok(())
    }

    /// Returns the power of the strongest cell that a pixel covers. Taking the maximum keeps a
    /// narrow peak visible when the grid has more cells than the picture has pixels.
    fn max_power(&self, x_range: Range<f64>, y_range: Range<f64>) -> f64 {
        let cells = |fraction: Range<f64>, count: usize| {
            let first = (fraction.start * count as f64) as usize;
            first..((fraction.end * count as f64) as usize).max(first + 1)
        };
        let rows = cells(y_range, self.rows);
        let columns = cells(x_range, self.power.len() / self.rows);
        columns
            .flat_map(|column| &self.power[column * self.rows..][rows.clone()])
            .copied()
            .fold(0.0, f64::max)
    }
}

/// Returns the colour of a level from 0 to 1.
fn colour(level: f64) -> RGBColor {
    ViridisRGB.get_color(level.clamp(0.0, 1.0))
}
