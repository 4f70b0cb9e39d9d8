//! A trace for each input through the present point, with its interval and the data's density.

use std::ops::Range;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;

use super::{Profiler, is_familiar};
use crate::model::explore::{Answer, Factor};
use crate::show::tui::draw::{Canvas, Plot, Stroke, gauge, gauge_line, plain, span, widest};
use crate::show::tui::theme::Shade;
use crate::show::view::{Axis, extent};
use crate::text::{clip, pad, significant};

/// The least size of a trace's pane.
const TILE_WIDTH: u16 = 22;
const TILE_HEIGHT: u16 = 8;
const MOST_ACROSS: u16 = 4;
const MOST_DOWN: u16 = 3;
const DENSITIES: [char; 6] = [' ', '▁', '▂', '▃', '▄', '▅'];
const BAND_STRENGTH: f64 = 0.16;

impl Profiler {
    /// The page of traces that holds the chosen input. `answer` is the one at the point.
    pub(super) fn draw_traces(&mut self, canvas: &mut Canvas, area: Rect, answer: &Answer) {
        let places = places(area, self.point.len());
        let first = self.selected / places.len() * places.len();
        let page = first..self.point.len().min(first + places.len());
        for input in page.clone() {
            self.cache
                .traces
                .entry(input)
                .or_insert_with(|| self.explorer.trace(&self.point, input));
        }
        let Some(range) = self.shared_range(page.clone(), answer) else { return };
        for (input, place) in page.zip(places) {
            let factor = &self.explorer.factors[input];
            let inside = canvas.pane(place, &factor.name, Vec::new());
            let style = if input == self.selected {
                canvas.theme.accent().bold().reversed()
            } else {
                Style::new()
            };
            let lock = if self.locked[input] { "locked at " } else { "" };
            let value = clip(&factor.shown(self.point[input]), 14);
            canvas.footnote(place, span(format!(" {lock}{value} "), style));
            let trace = Trace {
                factor,
                points: &self.cache.traces[&input],
                output: self.output,
                value: self.point[input],
                answer,
                range,
            };
            if factor.is_number() {
                trace.draw_curve(canvas, inside);
            } else {
                trace.draw_bars(canvas, inside);
            }
        }
    }

    /// One range for all, so that a flat trace looks flat. Answers far from the data have no say in
    /// it.
    fn shared_range(&self, page: Range<usize>, at_point: &Answer) -> Option<(f64, f64)> {
        let answers = page.flat_map(|input| &self.cache.traces[&input]).map(|(_, answer)| answer);
        let near = answers.filter(|answer| answer.novelty < at_point.novelty.max(1.0) + 0.2);
        let mut heights = Vec::new();
        for answer in near.chain([at_point]) {
            heights.extend(answer.intervals.get(self.output).into_iter().flatten());
            heights.push(answer.values[self.output]);
        }
        extent(heights)
    }
}

/// The places of a page, row by row.
fn places(area: Rect, inputs: usize) -> Vec<Rect> {
    let most_across = usize::from((area.width / TILE_WIDTH).clamp(1, MOST_ACROSS));
    let most_down = usize::from((area.height / TILE_HEIGHT).clamp(1, MOST_DOWN));
    let down = most_down.min(inputs.div_ceil(most_across));
    let across = most_across.min(inputs.div_ceil(down));
    let rows = Layout::vertical(vec![Fill(1); down]).split(area);
    rows.iter()
        .flat_map(|&row| Layout::horizontal(vec![Fill(1); across]).split(row).to_vec())
        .collect()
}

/// The answers along one input, while the others are held.
struct Trace<'a> {
    factor: &'a Factor,
    points: &'a [(f64, Answer)],
    output: usize,
    /// The input's value at the present point, and the answer there.
    value: f64,
    answer: &'a Answer,
    /// Of the answers' axis.
    range: (f64, f64),
}

impl Trace<'_> {
    fn input_range(&self) -> (f64, f64) {
        (self.points[0].0, self.points[self.points.len() - 1].0)
    }

    fn interval(&self, answer: &Answer) -> Option<[f64; 2]> {
        answer.intervals.get(self.output).copied()
    }

    fn draw_curve(&self, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let density_height = u16::from(area.height >= 6);
        let [chart, beneath] = Layout::vertical([Fill(1), Length(density_height)]).areas(area);
        let (across, down) = Plot::ticks(chart);
        let x = Axis::linear(self.input_range(), across.max(3));
        let plot = &mut Plot::new(canvas, chart, x, Axis::rounded(self.range, down));
        self.draw_interval(plot);
        for [(from_x, from), (to_x, to)] in self.points.array_windows() {
            let stroke = if is_familiar(from) && is_familiar(to) {
                Stroke::solid(theme.accent())
            } else {
                Stroke::dashed(theme.fg(Shade::ORANGE), 3)
            };
            plot.segment(
                (*from_x, from.values[self.output]),
                (*to_x, to.values[self.output]),
                stroke,
            );
        }
        plot.vertical_line(self.value, '╎', theme.faint());
        plot.marker(self.value, self.answer.values[self.output], '●', Style::new().bold());
        let Rect { x, width, .. } = plot.area;
        canvas.line(Rect { x, width, ..beneath }, span(self.densities(width), theme.quiet()));
    }

    /// A band that is thinner than a cell or two would show as patches, so it gets edges instead.
    fn draw_interval(&self, plot: &mut Plot) {
        let theme = plot.canvas.theme;
        let Some([low, high]) = self.interval(self.answer) else { return };
        let rows = (plot.y.share(high) - plot.y.share(low)) * f64::from(plot.area.height);
        if theme.has_tints() && rows >= 1.5 {
            return self.tint_interval(plot);
        }
        for side in 0..2 {
            let edge = self
                .points
                .iter()
                .filter_map(|(x, answer)| Some((*x, self.interval(answer)?[side])));
            plot.polyline(edge, Stroke::dashed(theme.quiet(), 2));
        }
    }

    fn tint_interval(&self, plot: &mut Plot) {
        let area = plot.area;
        for cell in area.positions() {
            let across = (f64::from(cell.x - area.x) + 0.5) / f64::from(area.width);
            let up = (f64::from(area.bottom() - cell.y) - 0.5) / f64::from(area.height);
            let (_, answer) =
                &self.points[(across * (self.points.len() - 1) as f64).round() as usize];
            let Some([low, high]) = self.interval(answer) else { return };
            if (plot.y.share(low)..=plot.y.share(high)).contains(&up) {
                let colour = if is_familiar(answer) { Shade::BLUE } else { Shade::GREY };
                let tint = plot.canvas.theme.tint(colour, BAND_STRENGTH);
                plot.canvas.put(cell.x, cell.y, ' ', Style::new().bg(tint));
            }
        }
    }

    /// A bar for each cell across, of how many training rows lie there.
    fn densities(&self, width: u16) -> String {
        let (low, high) = self.input_range();
        let edge = |cell: u16| low + (high - low) * f64::from(cell) / f64::from(width);
        (0..width).map(|cell| density(self.factor, edge(cell), edge(cell + 1))).collect()
    }

    /// For a category, a bar for each label.
    fn draw_bars(&self, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let labels = &self.factor.labels;
        let name_width = widest(labels, usize::from(area.width / 3));
        let bar_width = usize::from(area.width).saturating_sub(name_width + 10);
        let axis = Axis::rounded(self.range, 3);
        let chosen = self.value as usize;
        let mut lines = Vec::new();
        for (at, (label, (_, answer))) in labels.iter().zip(self.points).enumerate() {
            let value = answer.values[self.output];
            let mark = if at == chosen { '●' } else { ' ' };
            let name = plain(format!("{mark}{} ", pad(label, name_width)));
            let style = if is_familiar(answer) { theme.accent() } else { theme.fg(Shade::ORANGE) };
            let bar = gauge(axis.share(value), bar_width, style, theme);
            lines.push(gauge_line(name, bar, plain(format!(" {}", significant(value, 3)))));
        }
        canvas.scrolled(area, lines, (chosen + 2).saturating_sub(area.height.into()));
    }
}

/// The bar for the fullest bin of the input's histogram between two values.
fn density(factor: &Factor, from: f64, to: f64) -> char {
    let counts = &factor.counts;
    let in_bins =
        |value: f64| (value - factor.low) / (factor.high - factor.low) * counts.len() as f64;
    let overlaps = |&bin: &usize| bin as f64 + 1.0 > in_bins(from) && (bin as f64) < in_bins(to);
    let count = (0..counts.len()).filter(overlaps).map(|bin| counts[bin]).max().unwrap_or(0);
    let most = counts.iter().copied().max().unwrap_or(0).max(1);
    DENSITIES[(f64::from(count) / f64::from(most) * (DENSITIES.len() - 1) as f64).ceil() as usize]
}
