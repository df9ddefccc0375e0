//! Draws the parts that all charts have: the canvas, labelled axes and a colour bar.

use std::ops::Range;

use anyhow::{Result, anyhow};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

pub const FONT: &str = "sans-serif";

/// The width in pixels of a colour bar with its labels.
pub const BAR_WIDTH: u32 = 100;

pub type Area<'a> = DrawingArea<BitMapBackend<'a>, plotters::coord::Shift>;
pub type Chart<'a, 'b> =
    ChartContext<'a, BitMapBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// The label of an axis, and its values at the left and right, or at the bottom and top.
pub type Axis<'a> = (&'a str, Range<f64>);

/// Lets `draw` fill a white canvas of this size, and returns the contents of a PNG file.
pub fn png(size: (u32, u32), draw: impl FnOnce(&Area<'_>) -> Result<()>) -> Result<Vec<u8>> {
    plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| anyhow!("the built-in font is invalid"))?;
    let mut pixels = vec![255; (3 * size.0 * size.1) as usize];
    draw(&BitMapBackend::with_buffer(&mut pixels, size).into_drawing_area())?;
    super::png(size, &pixels)
}

/// Draws a title and two axes, and returns the empty chart between them.
pub fn axes<'a, 'b>(
    area: &'a Area<'b>,
    title: &str,
    x: Axis<'_>,
    y: Axis<'_>,
) -> Result<Chart<'a, 'b>> {
    area.draw_text(title, &(FONT, 22).into(), (85, 12))?;
    let mut chart = builder(area).y_label_area_size(75).build_cartesian_2d(x.1, y.1)?;
    (chart.configure_mesh().disable_mesh().label_style((FONT, 16)))
        .x_label_formatter(&format_tick)
        .y_label_formatter(&format_tick)
        .x_desc(x.0)
        .y_desc(y.0)
        .draw()?;
    Ok(chart)
}

/// Draws a colour bar. The argument of `colour` runs from 0 at the bottom to 1 at the top.
pub fn colour_bar(area: &Area<'_>, axis: Axis<'_>, colour: fn(f64) -> RGBColor) -> Result<()> {
    let mut chart = builder(area).right_y_label_area_size(62).build_cartesian_2d(0..1, axis.1)?;
    (chart.configure_mesh().disable_mesh().disable_x_axis().label_style((FONT, 16)))
        .y_label_formatter(&format_tick)
        .y_desc(axis.0)
        .draw()?;
    paint(&chart.plotting_area().strip_coord_spec(), |_, y_range| colour(y_range.start))
}

/// Gives each pixel its `colour`. The arguments of `colour` are the ranges of x and y that the pixel
/// covers, as fractions of the area's width and height.
pub fn paint(area: &Area<'_>, colour: impl Fn(Range<f64>, Range<f64>) -> RGBColor) -> Result<()> {
    let (width, height) = area.dim_in_pixel();
    let fraction = |pixel: u32, total: u32| {
        f64::from(pixel) / f64::from(total)..f64::from(pixel + 1) / f64::from(total)
    };
    for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
        let colour = colour(fraction(x, width), fraction(y, height));
        area.draw_pixel((x as i32, (height - 1 - y) as i32), &colour)?;
    }
    Ok(())
}

fn builder<'a, 'b, 'c>(area: &'a Area<'c>) -> ChartBuilder<'a, 'b, BitMapBackend<'c>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(10).margin_top(45).x_label_area_size(45);
    builder
}

fn format_tick(value: &f64) -> String {
    // Adding zero turns -0 into 0.
    format!("{}", (value * 1e6).round() / 1e6 + 0.0)
}
