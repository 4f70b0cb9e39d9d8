//! The first view.
//!
//! ```text
//! loss chart                 | tuning
//! predictions    | weights
//! verdict, once training has ended; in a low window it takes the weights' place
//! ```

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::Line;

use super::{loss, prediction, tuning, weights};
use crate::protocol::Ending;
use crate::tui::draw::{Canvas, span, wrap};
use crate::tui::scene::Scene;
use crate::tui::theme::Theme;

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    if scene.chart.enlarged {
        return loss::draw(canvas, area, scene);
    }
    let ending = scene.frame.ending.as_deref();
    let band = ending
        .filter(|_| area.height >= 28)
        .map(|ending| verdict_lines(ending, canvas.theme, area));
    let band_height =
        band.as_ref().map_or(0, |lines| (lines.len() as u16 + 2).min(area.height / 4));
    let lower = if area.height >= 15 { Fill(9) } else { Length(0) };
    let [upper, lower, foot] = Layout::vertical([Fill(11), lower, Length(band_height)]).areas(area);

    let tuning_width = if area.width >= 64 { (area.width / 4).clamp(26, 32) } else { 0 };
    let [chart, knobs] = Layout::horizontal([Fill(1), Length(tuning_width)]).areas(upper);
    loss::draw(canvas, chart, scene);
    if !knobs.is_empty() {
        tuning::draw(canvas, knobs, scene);
    }
    if lower.is_empty() {
        return;
    }
    let crowded = ending.filter(|_| band.is_none());
    let [left, right] =
        Layout::horizontal([Fill(if crowded.is_some() { 4 } else { 5 }), Fill(5)]).areas(lower);
    prediction::draw(canvas, left, scene);
    match crowded {
        Some(ending) => verdict(canvas, right, verdict_lines(ending, canvas.theme, right)),
        None => weights::summary(canvas, right, scene),
    }
    if let Some(lines) = band {
        verdict(canvas, foot, lines);
    }
}

fn verdict_lines(ending: &Ending, theme: &Theme, area: Rect) -> Vec<Line<'static>> {
    let width = area.width.saturating_sub(4);
    ending.verdict.iter().flat_map(|line| wrap(&line.text, theme.tone(line.tone), width)).collect()
}

fn verdict(canvas: &mut Canvas, area: Rect, lines: Vec<Line>) {
    let inside = canvas.pane(area, "Verdict", Vec::new()).inner(Margin::new(1, 0));
    if lines.len() > inside.height.into() {
        let theme = canvas.theme;
        canvas.footnote(
            area,
            vec![span("v", theme.accent().bold()), span(" for the rest", theme.quiet())],
        );
    }
    canvas.lines(inside, lines);
}
