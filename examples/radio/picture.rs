//! Draws the averaged spectrum above the waterfall, on the same frequency axis.

use anyhow::Result;
use plotters::prelude::*;

use super::band::Band;
use super::peaks::Peak;
use super::waterfall::Spectra;
use crate::common::chart::{self, Area, Axis, BAR_WIDTH};
use crate::common::heat_map::HeatMap;

const SIZE: (u32, u32) = (1040, 820);
const SPECTRUM_HEIGHT: u32 = 320;

/// The range of levels that both charts show, in decibels.
const DECIBELS: f64 = 90.0;

pub struct Picture<'a> {
    pub title: &'a str,
    pub spectra: &'a Spectra,
    pub band: &'a Band,
    pub peaks: &'a [Peak],
    pub seconds: f64,
}

impl Picture<'_> {
    /// Returns the contents of a PNG file.
    pub fn png(&self) -> Result<Vec<u8>> {
        chart::png(SIZE, |canvas| {
            let (top, bottom) = canvas.split_vertically(SPECTRUM_HEIGHT);
            self.draw_spectrum(&top.margin(0, 0, 0, BAR_WIDTH))?;
            self.draw_waterfall(&bottom)
        })
    }

    fn draw_spectrum(&self, area: &Area<'_>) -> Result<()> {
        let level = |bin: usize| 10.0 * self.spectra.mean[bin].log10();
        let strongest = self.band.usable_bins().map(level).reduce(f64::max);
        let top = strongest.filter(|level| level.is_finite()).unwrap_or(0.0) + 5.0;
        let y = ("Mean power (dBFS)", top - DECIBELS..top);
        let mut chart = chart::axes(area, self.title, self.frequency_axis(), y)?;

        let point = |hertz: f64, level: f64| (hertz / self.unit().1, level.max(top - DECIBELS));
        let line =
            self.band.usable_bins().map(|bin| point(self.band.hertz(bin as f64), level(bin)));
        chart.draw_series([PathElement::new(Vec::from_iter(line), BLUE)])?;
        let mark = |peak: &Peak| Circle::new(point(peak.hertz, peak.level), 5, RED);
        chart.draw_series(self.peaks.iter().map(mark))?;
        Ok(())
    }

    /// Time runs downwards, so the last row is at the bottom.
    fn draw_waterfall(&self, area: &Area<'_>) -> Result<()> {
        let rows = &self.spectra.rows;
        let column = |bin: usize| rows.iter().rev().map(move |row| row[bin]);
        let waterfall = HeatMap {
            title: "Waterfall, relative to its strongest cell",
            power: &Vec::from_iter(self.band.usable_bins().flat_map(column)),
            rows: rows.len(),
            x: self.frequency_axis(),
            y: ("Time (s)", self.seconds..0.0),
            decibels: DECIBELS,
            marks: &[],
        };
        waterfall.draw(area)
    }

    fn frequency_axis(&self) -> Axis<'static> {
        let ((label, hertz), edges) = (self.unit(), self.band.edges());
        (label, edges.start / hertz..edges.end / hertz)
    }

    /// Returns the label of the frequency axis, and its unit in hertz.
    fn unit(&self) -> (&'static str, f64) {
        let edges = self.band.edges();
        match edges.start.abs().max(edges.end.abs()) {
            ..1e3 => ("Frequency (Hz)", 1.0),
            1e3..1e6 => ("Frequency (kHz)", 1e3),
            _ => ("Frequency (MHz)", 1e6),
        }
    }
}
