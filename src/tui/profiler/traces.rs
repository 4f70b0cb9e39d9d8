//! A trace for each input through the present point, with its interval and the data's density.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::Profiler;
use crate::explore::{Answer, Factor, Nearness};
use crate::text::{clip, pad, significant};
use crate::tui::draw::{Canvas, Plot, Stroke, gauge, plain, span, widest};
use crate::tui::theme::Ink;
use crate::view::{Axis, extent};

const TILE: (u16, u16) = (22, 8);
const MOST_ACROSS: u16 = 4;
const MOST_DOWN: u16 = 3;
const DENSITIES: [char; 6] = [' ', '▁', '▂', '▃', '▄', '▅'];
const BAND_STRENGTH: f64 = 0.16;

type Trace = [(f64, Answer)];

impl Profiler {
    /// The page of traces that holds the chosen input.
    pub(super) fn draw_traces(&mut self, canvas: &mut Canvas, area: Rect, answer: &Answer) {
        let inputs = self.point.len();
        let most_across = usize::from((area.width / TILE.0).clamp(1, MOST_ACROSS));
        let down = usize::from((area.height / TILE.1).clamp(1, MOST_DOWN))
            .min(inputs.div_ceil(most_across));
        let across = most_across.min(inputs.div_ceil(down));
        let first = self.selected / (across * down) * (across * down);
        let page = first..inputs.min(first + across * down);
        for input in page.clone() {
            self.around
                .traces
                .entry(input)
                .or_insert_with(|| self.explorer.trace(&self.point, input));
        }

        // One range for all, so that a flat trace looks flat. Guesses have no say in it.
        let answers =
            page.clone().flat_map(|input| &self.around.traces[&input]).map(|(_, own)| own);
        let answers =
            answers.filter(|own| own.novelty < answer.novelty.max(1.0) + 0.2).chain([answer]);
        let heights = answers.flat_map(|own| {
            own.intervals.get(self.output).into_iter().flatten().chain([&own.values[self.output]])
        });
        let Some(range) = extent(heights.copied()) else { return };
        let bands = Layout::vertical(vec![Fill(1); down]).split(area);
        let tiles = bands
            .iter()
            .flat_map(|&band| Layout::horizontal(vec![Fill(1); across]).split(band).to_vec());
        for (input, tile) in page.zip(tiles) {
            let factor = &self.explorer.factors[input];
            let style = if input == self.selected {
                canvas.theme.accent().bold().reversed()
            } else {
                Style::new()
            };
            let lock = if self.locked[input] { "locked at " } else { "" };
            let inside = canvas.pane(tile, &factor.name, Vec::new());
            canvas.footnote(
                tile,
                span(format!(" {lock}{} ", clip(&factor.shown(self.point[input]), 14)), style),
            );
            let trace = &self.around.traces[&input];
            if factor.is_number() {
                self.draw_curve(canvas, inside, input, trace, (range, answer));
            } else {
                self.draw_labels(canvas, inside, input, trace, range);
            }
        }
    }

    fn draw_curve(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        input: usize,
        trace: &Trace,
        (range, answer): ((f64, f64), &Answer),
    ) {
        let theme = canvas.theme;
        let [chart, beneath] =
            Layout::vertical([Fill(1), Length(u16::from(area.height >= 6))]).areas(area);
        let (across, down) = Plot::ticks(chart);
        let reach = (trace[0].0, trace[trace.len() - 1].0);
        let plot = &mut Plot::new(
            canvas,
            chart,
            Axis::linear(reach, across.max(3)),
            Axis::rounded(range, down),
        );
        let ink =
            |own: &Answer| if own.nearness() == Nearness::Familiar { Ink::BLUE } else { Ink::GREY };
        let inside = plot.area;
        let share_of = |x: u16| (f64::from(x - inside.x) + 0.5) / f64::from(inside.width);
        // A band that is thinner than a cell or two would show as patches, so it gets edges instead.
        let depth = answer
            .intervals
            .get(self.output)
            .map_or(0.0, |&[low, high]| plot.y.share(high) - plot.y.share(low));
        let is_tinted = theme.has_tints() && depth * f64::from(inside.height) >= 1.5;
        for cell in inside.positions().filter(|_| is_tinted) {
            let own = &trace[(share_of(cell.x) * (trace.len() - 1) as f64).round() as usize].1;
            let Some([low, high]) =
                own.intervals.get(self.output).map(|ends| ends.map(|end| plot.y.share(end)))
            else {
                break;
            };
            let height = (f64::from(inside.bottom() - cell.y) - 0.5) / f64::from(inside.height);
            if (low..=high).contains(&height) {
                plot.canvas.put(
                    cell.x,
                    cell.y,
                    ' ',
                    Style::new().bg(theme.tint(ink(own), BAND_STRENGTH)),
                );
            }
        }
        for side in (0..2).filter(|_| !is_tinted) {
            let edge = trace
                .iter()
                .filter_map(|(x, own)| Some((*x, own.intervals.get(self.output)?[side])));
            plot.polyline(edge, Stroke::dashed(theme.quiet(), 2));
        }
        for pair in trace.windows(2) {
            let [from, to] = [0, 1].map(|end| (pair[end].0, pair[end].1.values[self.output]));
            let is_familiar = pair.iter().all(|(_, own)| own.nearness() == Nearness::Familiar);
            plot.segment(
                from,
                to,
                if is_familiar {
                    Stroke::solid(theme.accent())
                } else {
                    Stroke::dashed(theme.ink(Ink::ORANGE), 3)
                },
            );
        }
        plot.upright(self.point[input], '╎', theme.faint());
        plot.marker(self.point[input], answer.values[self.output], '●', Style::new().bold());

        let factor = &self.explorer.factors[input];
        let density = (inside.x..inside.right()).map(|x| {
            let [from, to] = [x, x + 1].map(|edge| {
                reach.0 + (reach.1 - reach.0) * f64::from(edge - inside.x) / f64::from(inside.width)
            });
            density(factor, from, to)
        });
        canvas.line(
            Rect { x: inside.x, width: inside.width, ..beneath },
            span(String::from_iter(density), theme.quiet()),
        );
    }

    fn draw_labels(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        input: usize,
        trace: &Trace,
        range: (f64, f64),
    ) {
        let theme = canvas.theme;
        let labels = &self.explorer.factors[input].labels;
        let names = widest(labels, usize::from(area.width / 3));
        let y = Axis::rounded(range, 3);
        let chosen = self.point[input] as usize;
        let line = |(label, (_, own)): (usize, &(f64, Answer))| {
            let value = own.values[self.output];
            let style = if own.nearness() == Nearness::Familiar {
                theme.accent()
            } else {
                theme.ink(Ink::ORANGE)
            };
            let [done, rest] = gauge(
                y.share(value),
                usize::from(area.width).saturating_sub(names + 10),
                style,
                theme,
            );
            let name = format!(
                "{}{} ",
                if label == chosen { '●' } else { ' ' },
                pad(&labels[label], names)
            );
            Line::from(vec![plain(name), done, rest, plain(format!(" {}", significant(value, 3)))])
        };
        let mut scroll = (chosen + 2).saturating_sub(area.height.into());
        canvas.scrolled(area, trace.iter().enumerate().map(line).collect(), &mut scroll);
    }
}

/// For the fullest part of the input's range between two values.
fn density(factor: &Factor, from: f64, to: f64) -> char {
    let most = factor.counts.iter().copied().max().unwrap_or(0).max(1);
    let [first, last] = [from, to].map(|value| {
        (value - factor.low) / (factor.high - factor.low) * factor.counts.len() as f64
    });
    let within = factor
        .counts
        .iter()
        .enumerate()
        .filter(|&(bin, _)| bin as f64 + 1.0 > first && (bin as f64) < last);
    let count = within.map(|(_, &count)| count).max().unwrap_or(0);
    DENSITIES[(f64::from(count) / f64::from(most) * (DENSITIES.len() - 1) as f64).ceil() as usize]
}
