//! What if: a point that the user moves, and the model's answers around it. Start at [`Profiler`],
//! which holds the point; each other file draws one of its panes.
//!
//! ```text
//! the answer, its interval, and how near the data the point lies
//! inputs: value, lock, share | a trace for each input, or a map of two
//! ```

mod list;
mod map;
mod traces;

use std::collections::HashMap;
use std::sync::Arc;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;

use super::action::View;
use super::draw::{Canvas, plain, span, strong};
use super::key_bar;
use crate::model::explore::{Answer, AnswerMap, Explorer, InputPoint, Nearness};
use crate::run::protocol::{self, Influence, Miss, Tone};
use crate::text::{brief, clip, significant};

/// About this many presses cross an input's range.
const STEPS: f64 = 40.0;

/// Why a model without its run cannot go to a row.
pub const NO_ROWS: &str = "This model's rows are out of reach; open its run to have them.";

/// A model, and the point that it is being asked about.
pub struct Profiler {
    pub explorer: Arc<Explorer>,
    pub point: InputPoint,
    /// For each input.
    pub locked: Vec<bool>,
    /// The chosen input.
    pub selected: usize,
    /// The output on show.
    pub output: usize,
    /// The input that runs up the map, while one is shown.
    mapped: Option<usize>,
    /// The real row that the point is.
    row: Option<ShownRow>,
    /// The explorer's rows, the furthest off first, once they have been asked for.
    worst_rows: Option<Vec<usize>>,
    cache: Cache,
}

/// A row of the data, by its line in the file.
struct ShownRow {
    line: u32,
    /// For each output that it is known of; for a class, 1 or 0.
    measured: HashMap<usize, f64>,
}

/// What has been worked out for the present point.
#[derive(Default)]
struct Cache {
    traces: HashMap<usize, Vec<(f64, Answer)>>,
    map: Option<AnswerMap>,
    shap: Option<faer::Mat<f64>>,
}

impl Profiler {
    /// At a typical row.
    pub fn new(explorer: Arc<Explorer>) -> Self {
        Self {
            point: explorer.typical(),
            locked: vec![false; explorer.factors.len()],
            selected: 0,
            output: explorer.first_output(),
            mapped: None,
            row: None,
            worst_rows: None,
            cache: Cache::default(),
            explorer,
        }
    }

    /// The user keeps their place, if the new model has the same columns.
    pub fn take_model(&mut self, explorer: Arc<Explorer>) {
        if !has_same_columns(&explorer, &self.explorer) {
            *self = Self::new(explorer);
            return;
        }
        self.explorer = explorer;
        self.worst_rows = None;
        self.cache = Cache::default();
    }

    /// Moves to a point that is no row of the data.
    pub fn go_to(&mut self, point: InputPoint) {
        self.point = point;
        self.row = None;
        self.cache = Cache::default();
    }

    /// Gives the chosen input a value.
    pub fn set(&mut self, value: f64) {
        let mut point = self.point.clone();
        point[self.selected] = value;
        self.go_to(point);
    }

    /// Chooses an input this many lines further down.
    pub fn select(&mut self, lines: isize) {
        self.selected = self.selected.saturating_add_signed(lines).min(self.point.len() - 1);
    }

    /// By round steps, and no further than the training range.
    pub fn nudge(&mut self, steps: f64) {
        let factor = &self.explorer.factors[self.selected];
        let mut step = round_down((factor.high - factor.low) / STEPS);
        if factor.is_whole {
            step = if factor.is_number() { step.max(1.0) } else { 1.0 };
        }
        let now = self.point[self.selected];
        let next = ((now / step + 1e-6 * steps).floor() + steps.max(0.0)) * step;
        if next.is_finite() {
            self.set(next.clamp(factor.low.min(now), factor.high.max(now)));
        }
    }

    /// After the last output comes the first.
    pub fn next_output(&mut self) {
        self.output = (self.output + 1) % self.explorer.outputs.len();
        self.worst_rows = None;
    }

    /// Keeps the chosen input as it is while an optimum is sought, or lets it go.
    pub fn toggle_lock(&mut self) {
        self.locked[self.selected] = !self.locked[self.selected];
    }

    /// Maps the chosen input against the next numeric one, or goes back to the traces.
    pub fn toggle_map(&mut self) -> Result<(), String> {
        if self.mapped.take().is_some() {
            return Ok(());
        }
        let factors = &self.explorer.factors;
        let from_chosen = (self.selected..factors.len()).chain(0..self.selected);
        let numbers: Vec<usize> = from_chosen.filter(|&at| factors[at].is_number()).collect();
        let [up, across, ..] = numbers[..] else {
            return Err("A map needs two numeric inputs.".into());
        };
        self.mapped = Some(up);
        self.selected = across;
        Ok(())
    }

    fn line(&self) -> Option<u32> {
        self.row.as_ref().map(|row| row.line)
    }

    /// Moves to the row on this line of the data file.
    pub fn load_line(&mut self, line: u32) {
        if let Some(row) = self.explorer.rows.iter().position(|row| row.line == line) {
            self.load_row(row);
        }
    }

    fn load_row(&mut self, row: usize) {
        let row = &self.explorer.rows[row];
        let measured = row.measured.iter().copied().enumerate().collect();
        let shown = ShownRow { line: row.line, measured };
        self.go_to(row.point.clone());
        self.row = Some(shown);
    }

    /// Moves to a row that is badly predicted, which the explorer's sample may lack. It shows the
    /// `target`, or of classes the one that the row is of.
    pub fn load_miss(&mut self, miss: &Miss, target: usize) {
        if miss.point.len() != self.point.len() {
            return self.load_line(miss.line);
        }
        let (output, value) = match self.explorer.class_names() {
            Some(_) => (miss.actual as usize, 1.0),
            None => (target, miss.actual),
        };
        self.go_to(miss.point.clone());
        self.row = Some(ShownRow { line: miss.line, measured: [(output, value)].into() });
        if output < self.explorer.outputs.len() {
            self.output = output;
            self.worst_rows = None;
        }
    }

    /// Of the output on show. A class is named with its column, as `1` alone says nothing.
    fn output_name(&self) -> String {
        match self.explorer.class_names() {
            Some(names) => format!("p({})", names[self.output]),
            None => self.explorer.outputs[self.output].clone(),
        }
    }

    /// From the worst, or on from the row on show.
    pub fn step_through_worst(&mut self, step: isize) -> Result<(), String> {
        let line = self.line();
        let worst = self.worst_rows.get_or_insert_with(|| self.explorer.worst_rows(self.output));
        let last = worst.len().checked_sub(1).ok_or(NO_ROWS)?;
        let now = worst.iter().position(|&row| Some(self.explorer.rows[row].line) == line);
        let rank = now.map_or(0, |rank| rank.saturating_add_signed(step).min(last));
        let row = worst[rank];
        self.load_row(row);
        Ok(())
    }

    /// Draws all its panes. `influences` are the run's, once it has ended.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, influences: &[Influence]) {
        let [top, body] = Layout::vertical([Length(1), Fill(1)]).areas(area);
        let list_width = if area.width >= 72 { (area.width * 3 / 10).clamp(30, 50) } else { 0 };
        let [left, right] = Layout::horizontal([Length(list_width), Fill(1)]).areas(body);
        let answer = self.explorer.answer(&self.point);
        canvas.line(top, self.headline(canvas, &answer, area.width));
        if list_width > 0 {
            self.draw_list(canvas, left, influences);
        }
        match self.mapped {
            Some(up) => self.draw_map(canvas, right, up),
            None => self.draw_traces(canvas, right, &answer),
        }
    }

    /// The whole screen, for a model that has no run.
    pub fn draw_alone(&mut self, canvas: &mut Canvas, area: Rect, notice: Option<&protocol::Line>) {
        let [body, message, keys] = Layout::vertical([Fill(1), Length(1), Length(1)]).areas(area);
        self.draw(canvas, body, &[]);
        if let Some(notice) = notice {
            canvas.line(message, span(format!(" {}", notice.text), canvas.theme.tone(notice.tone)));
        }
        key_bar::draw(canvas, keys, View::Model, |binding| Some(binding.bar));
    }

    fn headline(&self, canvas: &Canvas, answer: &Answer, width: u16) -> Line<'static> {
        let theme = canvas.theme;
        let name = clip(&self.output_name(), usize::from(width / 3));
        let mut spans =
            vec![strong(format!(" {name} = {}", significant(answer.values[self.output], 4)))];
        if let Some(ends) = answer.intervals.get(self.output) {
            let [low, high] = ends.map(|end| significant(end, 3));
            spans.push(plain(format!("  (90%: {low} to {high})")));
        }
        let (tone, place) = match answer.nearness() {
            Nearness::Familiar => (Tone::Good, "near the data"),
            Nearness::BarelyOutside => (Tone::Warning, "just outside the data"),
            Nearness::FarOutside => (Tone::Warning, "far outside the data: a guess"),
        };
        spans.push(span(format!("   {place}"), theme.tone(tone)));
        if let Some(ShownRow { line, measured }) = &self.row {
            let measured =
                measured.get(&self.output).map(|&value| format!(", measured {}", brief(value)));
            spans.push(span(
                format!("   line {line}{}", measured.unwrap_or_default()),
                theme.quiet(),
            ));
        }
        Line::from(spans)
    }
}

fn has_same_columns(a: &Explorer, b: &Explorer) -> bool {
    let [a_inputs, b_inputs] =
        [a, b].map(|explorer| explorer.factors.iter().map(|factor| (&factor.name, &factor.labels)));
    a_inputs.eq(b_inputs) && a.outputs == b.outputs
}

/// The largest of 1, 2, 5, 10, 20 and so on that is at most `value`.
fn round_down(value: f64) -> f64 {
    let decade = 10f64.powf(value.log10().floor());
    let factor = [1.0, 2.0, 5.0].into_iter().rfind(|factor| factor * decade <= value);
    decade * factor.unwrap_or(1.0)
}

fn is_familiar(answer: &Answer) -> bool {
    answer.nearness() == Nearness::Familiar
}
