//! Gauges, sparklines and histograms.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{Canvas, Plot, span};
use crate::show::tui::theme::{Shade, Theme};
use crate::show::view::{Axis, Histogram, extent};

const EIGHTHS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// A bar of `width` cells, `share` of it filled.
pub fn gauge(share: f64, width: usize, style: Style, theme: &Theme) -> [Span<'static>; 2] {
    let filled = ((share * width as f64).round() as usize).max((share > 0.0).into()).min(width);
    [span("━".repeat(filled), style), span("─".repeat(width - filled), theme.faint())]
}

/// A gauge between its name and its reading.
pub fn gauge_line(
    name: Span<'static>,
    [filled, empty]: [Span<'static>; 2],
    reading: Span<'static>,
) -> Line<'static> {
    Line::from(vec![name, filled, empty, reading])
}

/// The spread of values about zero, coloured by sign if no `colour` is given.
pub fn histogram(canvas: &mut Canvas, area: Rect, values: &[f64], colour: Option<Shade>) {
    // An odd number of bins gives zero one of its own.
    let bins = ((values.len() as f64).sqrt() as usize * 2).min(usize::from(area.width) * 2 / 3) | 1;
    let Some(Histogram { low, high, counts }) = Histogram::about_zero(values, bins) else { return };
    let tallest = counts.iter().copied().max().unwrap_or(0);
    let (across, down) = Plot::ticks(area);
    let x = Axis::linear((low, high), across.max(4));
    let y = Axis::counting(0, tallest as u64, down.min(4));
    let inside = Plot::new(canvas, area, x, y).area;
    for column in 0..inside.width {
        let bin = (usize::from(column) * 2 + 1) * bins / (usize::from(inside.width) * 2);
        let style = canvas.theme.fg(colour.unwrap_or(Shade::sign(bin as f64 - (bins / 2) as f64)));
        let height = (counts[bin] * usize::from(inside.height) * 8).div_ceil(tallest.max(1));
        for (level, y) in (inside.top()..inside.bottom()).rev().enumerate() {
            if let Some(eighths) = height.checked_sub(level * 8 + 1) {
                canvas.put(inside.x + column, y, EIGHTHS[eighths.min(7)], style);
            }
        }
    }
}

/// A curve of losses by epoch in `width` cells, with both on log scales.
pub fn sparkline(curve: &[(f64, f64)], width: usize) -> String {
    let Some(&(last, _)) = curve.last() else { return String::new() };
    let level = |cell: usize| {
        let epoch = last.powf(cell as f64 / (width - 1) as f64);
        let at = curve.partition_point(|point| point.0 < epoch).min(curve.len() - 1);
        curve[at].1.ln()
    };
    let levels: Vec<f64> = (0..width).map(level).collect();
    let (low, high) = extent(levels.iter().copied()).unwrap_or_default();
    // Full blocks would run into those of the line above.
    let glyph =
        |level: &f64| EIGHTHS[(((level - low) / (high - low) * 5.0).round() as usize).min(5)];
    levels.iter().map(glyph).collect()
}

/// Counts as one line of bars, with a gap for each count of 0.
pub fn small_histogram(counts: &[usize]) -> String {
    let tallest = counts.iter().copied().max().unwrap_or(0).max(1);
    let glyph = |count: &usize| {
        (6 * count).div_ceil(tallest).checked_sub(1).map_or(' ', |level| EIGHTHS[level])
    };
    counts.iter().map(glyph).collect()
}
