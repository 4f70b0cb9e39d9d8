//! The answer over two inputs in bands of shade, with the data on it and the unfamiliar part greyed.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::Profiler;
use crate::explore::{Answer, Nearness};
use crate::stats::evenly;
use crate::text::{clip, significant};
use crate::tui::draw::{Canvas, Plot, span};
use crate::tui::theme::Ink;
use crate::view::{Axis, extent};

const MOST_CELLS: [usize; 2] = [64, 40];
/// Each band's fill where there are no tints.
const BANDS: [char; 8] = ['1', '2', '3', '4', '5', '6', '7', '8'];
const MOST_DOTS: usize = 400;

impl Profiler {
    /// The chosen input runs across.
    pub(super) fn draw_map(&mut self, canvas: &mut Canvas, area: Rect, up: usize) {
        let theme = canvas.theme;
        let factors = &self.explorer.factors;
        let is_partner = |&at: &usize| at != up && factors[at].is_number();
        let earlier = self.around.map.as_ref().map(|map| map.inputs[0]);
        let Some(across) =
            [self.selected].into_iter().chain(earlier).chain(0..factors.len()).find(is_partner)
        else {
            return;
        };
        let inputs = [across, up];
        let [x_name, y_name] =
            inputs.map(|at| clip(&factors[at].name, usize::from(area.width / 3)));
        let inside = canvas.pane(area, &format!("{y_name} ↑  {x_name} →"), Vec::new());
        let ticks = Plot::ticks(inside);
        let axis = |at: usize, ticks: usize| {
            Axis::linear((factors[at].low, factors[at].high), ticks.max(3))
        };
        let plot = &mut Plot::new(canvas, inside, axis(across, ticks.0), axis(up, ticks.1));
        let field = plot.area;
        if field.is_empty() {
            return;
        }
        let sides = [
            usize::from(field.width).min(MOST_CELLS[0]),
            usize::from(2 * field.height).min(MOST_CELLS[1]),
        ];
        self.around.map.take_if(|map| map.inputs != inputs || map.sides != sides);
        let map =
            self.around.map.get_or_insert_with(|| self.explorer.map(&self.point, inputs, sides));

        let is_familiar = |own: &Answer| own.nearness() == Nearness::Familiar;
        let values = |only_familiar: bool| {
            map.answers
                .iter()
                .filter(move |own| !only_familiar || is_familiar(own))
                .map(|own| own.values[self.output])
        };
        let Some((low, high)) = extent(values(true)).or_else(|| extent(values(false))) else {
            return;
        };
        let band = |own: &Answer| {
            (((own.values[self.output] - low) / (high - low) * BANDS.len() as f64) as usize)
                .min(BANDS.len() - 1)
        };
        let shade =
            |band: usize| theme.tint(Ink::BLUE, 0.2 + 0.8 * band as f64 / (BANDS.len() - 1) as f64);
        let tint = |own: &Answer| {
            if is_familiar(own) {
                shade(band(own))
            } else {
                theme.tint(Ink::GREY, 0.08 + 0.03 * band(own) as f64)
            }
        };
        for cell in field.positions() {
            let column =
                (f64::from(cell.x - field.x) + 0.5) / f64::from(field.width) * sides[0] as f64;
            let [upper, lower] = [0.25, 0.75].map(|down| {
                let row = (f64::from(field.bottom() - cell.y) - down) / f64::from(field.height)
                    * sides[1] as f64;
                &map.answers[row as usize * sides[0] + column as usize]
            });
            match (theme.has_tints(), is_familiar(upper)) {
                (true, _) => plot.canvas.halves(cell.x, cell.y, tint(upper), tint(lower)),
                (false, true) => {
                    plot.canvas.put(cell.x, cell.y, BANDS[band(upper)], theme.ink(Ink::BLUE))
                }
                (false, false) => {}
            }
        }
        let rows = &self.explorer.rows;
        for point in evenly(rows.len(), MOST_DOTS).map(|at| &rows[at].point) {
            plot.dot(point[across], point[up], Style::new());
        }
        plot.marker(self.point[across], self.point[up], '●', theme.ink(Ink::ORANGE).bold());

        let key = (0..BANDS.len()).map(|band| {
            if theme.has_tints() {
                span(" ", Style::new().bg(shade(band)))
            } else {
                span(BANDS[band].to_string(), theme.ink(Ink::BLUE))
            }
        });
        let unfamiliar = if theme.has_tints() { "grey" } else { "blank" };
        let mut legend = vec![span(format!("{} ", significant(low, 3)), theme.quiet())];
        legend.extend(key.chain([span(
            format!(" {} · {unfamiliar}: unfamiliar", significant(high, 3)),
            theme.quiet(),
        )]));
        canvas.footnote(area, Line::from(legend));
    }
}
