//! The answer over two inputs in bands of shade, with the data on it and the unfamiliar part
//! greyed.

use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::text::Line;

use super::{Profiler, is_familiar};
use crate::math::stats::evenly;
use crate::model::explore::{Answer, AnswerMap};
use crate::show::tui::draw::{Canvas, Plot, grid_points, span};
use crate::show::tui::theme::{Shade, Theme};
use crate::show::view::{Axis, extent};
use crate::text::{clip, significant};

const MOST_COLUMNS: usize = 64;
const MOST_ROWS: usize = 40;
/// Each band's fill where there are no tints.
const BANDS: [char; 8] = ['1', '2', '3', '4', '5', '6', '7', '8'];
const MOST_DOTS: usize = 400;

impl Profiler {
    pub(super) fn draw_map(&mut self, canvas: &mut Canvas, area: Rect, up: usize) {
        let theme = canvas.theme;
        let Some(across) = self.input_across(up) else { return };
        let inputs = [across, up];
        let [x, y] = inputs.map(|at| &self.explorer.factors[at]);
        let [x_name, y_name] = [x, y].map(|factor| clip(&factor.name, usize::from(area.width / 3)));
        let inside = canvas.pane(area, &format!("{y_name} ↑  {x_name} →"), Vec::new());
        let (x_ticks, y_ticks) = Plot::ticks(inside);
        let x = Axis::linear((x.low, x.high), x_ticks.max(3));
        let y = Axis::linear((y.low, y.high), y_ticks);
        let plot = &mut Plot::new(canvas, inside, x, y);
        if plot.area.is_empty() {
            return;
        }
        let columns = usize::from(plot.area.width).min(MOST_COLUMNS);
        let rows = usize::from(2 * plot.area.height).min(MOST_ROWS);
        let sides = [columns, rows];
        self.cache.map.take_if(|map| map.inputs != inputs || map.sides != sides);
        let map =
            self.cache.map.get_or_insert_with(|| self.explorer.map(&self.point, inputs, sides));
        let Some(bands) = Bands::over(map, self.output) else { return };
        bands.paint(plot, map);

        let rows = &self.explorer.rows;
        for point in evenly(rows.len(), MOST_DOTS).map(|at| &rows[at].point) {
            plot.dot(point[across], point[up], Style::new());
        }
        plot.marker(self.point[across], self.point[up], '●', theme.fg(Shade::ORANGE).bold());
        canvas.footnote(area, bands.legend(theme));
    }

    /// The chosen input if it can run across, or else the one that did, or else the first that can.
    fn input_across(&self, up: usize) -> Option<usize> {
        let factors = &self.explorer.factors;
        let earlier = self.cache.map.as_ref().map(|map| map.inputs[0]);
        let mut candidates = [self.selected].into_iter().chain(earlier).chain(0..factors.len());
        candidates.find(|&at| at != up && factors[at].is_number())
    }
}

/// Equal parts of the range of one output.
struct Bands {
    output: usize,
    low: f64,
    high: f64,
}

impl Bands {
    /// Over the familiar answers, if there are any.
    fn over(map: &AnswerMap, output: usize) -> Option<Self> {
        let value = |answer: &Answer| answer.values[output];
        let familiar = extent(map.answers.iter().filter(|answer| is_familiar(answer)).map(value));
        let (low, high) = familiar.or_else(|| extent(map.answers.iter().map(value)))?;
        Some(Self { output, low, high })
    }

    fn band(&self, answer: &Answer) -> usize {
        let share = (answer.values[self.output] - self.low) / (self.high - self.low);
        ((share * BANDS.len() as f64) as usize).min(BANDS.len() - 1)
    }

    fn tint(&self, answer: &Answer, theme: &Theme) -> Color {
        let band = self.band(answer);
        if is_familiar(answer) {
            shade(band, theme)
        } else {
            theme.tint(Shade::GREY, 0.08 + 0.03 * band as f64)
        }
    }

    fn paint(&self, plot: &mut Plot, map: &AnswerMap) {
        let theme = plot.canvas.theme;
        for (cell, points) in grid_points(plot.area, map.sides) {
            let [upper, lower] = points.map(|point| &map.answers[point]);
            if theme.has_tints() {
                plot.canvas.halves(
                    cell.x,
                    cell.y,
                    self.tint(upper, theme),
                    self.tint(lower, theme),
                );
            } else if is_familiar(upper) {
                plot.canvas.put(cell.x, cell.y, BANDS[self.band(upper)], theme.fg(Shade::BLUE));
            }
        }
    }

    fn legend(&self, theme: &Theme) -> Line<'static> {
        let [low, high] = [self.low, self.high].map(|end| significant(end, 3));
        let mut legend = Line::from(span(low + " ", theme.quiet()));
        for (band, fill) in BANDS.into_iter().enumerate() {
            legend.push_span(if theme.has_tints() {
                span(" ", Style::new().bg(shade(band, theme)))
            } else {
                span(fill.to_string(), theme.fg(Shade::BLUE))
            });
        }
        let unfamiliar = if theme.has_tints() { "grey" } else { "blank" };
        legend.push_span(span(format!(" {high} · {unfamiliar}: unfamiliar"), theme.quiet()));
        legend
    }
}

fn shade(band: usize, theme: &Theme) -> Color {
    theme.tint(Shade::BLUE, 0.2 + 0.8 * band as f64 / (BANDS.len() - 1) as f64)
}
