//! The Inputs view: the profiler or, behind it, how much the model leans on each input and its mean
//! response.
//!
//! ```text
//! importance | a response curve for each input, from the first one listed
//! ```

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use crate::run::protocol::Influence;
use crate::show::tui::draw::{
    Canvas, Plot, Stroke, gauge, gauge_line, padded, plain, tiles, widest,
};
use crate::show::tui::run::ShownRun;
use crate::show::tui::theme::Shade;
use crate::show::view::{Axis, by_importance, extent, importance_measure};
use crate::text::{clip, pad, significant};

/// The least size of a response's pane.
const TILE_WIDTH: u16 = 24;
const TILE_HEIGHT: u16 = 8;

/// Says why, if there is neither a profiler nor any importance to show.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &mut ShownRun) {
    let ending = run.frame.ending.clone();
    let influences = ending.as_ref().map_or(&[][..], |ending| &ending.influences);
    if let Some(profiler) = run.profiler_on_show() {
        return profiler.draw(canvas, area, influences);
    }
    if run.what_if.is_loading && run.what_if.next_load.is_none() {
        return canvas.placeholder(area, "Loading the model…");
    }
    if influences.is_empty() {
        let why = match ending {
            None => "When training ends, this shows how much each input matters.",
            Some(_) => "Inputs are ranked only where there is a target, and at most 256 of them.",
        };
        let inside = canvas.pane(area, "Inputs", Vec::new());
        return canvas.placeholder(inside, why);
    }
    let ranked = by_importance(influences, run.target());
    run.scroll.update(|scroll| scroll.min(ranked.len() - 1));
    let list_width = (area.width * 2 / 5).clamp(30, 56);
    let [left, right] = Layout::horizontal([Length(list_width), Fill(1)]).areas(area);
    importance(canvas, left, run, &ranked);
    responses(canvas, right, run, &ranked);
}

fn importance(canvas: &mut Canvas, area: Rect, run: &ShownRun, ranked: &[&Influence]) {
    let theme = canvas.theme;
    let target = run.target();
    let inside = padded(canvas.pane(area, "Importance", vec![plain(clip(run.target_name(), 16))]));
    canvas.quiet_footnote(area, format!("{} if shuffled", importance_measure(run.has_classes())));
    let name_width =
        widest(ranked.iter().map(|input| &input.name), usize::from(inside.width / 2) - 1);
    let bar_width = usize::from(inside.width).saturating_sub(name_width + 10);
    let most = ranked[0].importance[target].max(f64::MIN_POSITIVE);
    let lines = ranked[run.scroll.get()..].iter().map(|input| {
        let importance = input.importance[target];
        let name = plain(pad(&input.name, name_width) + " ");
        let bar = gauge(importance / most, bar_width, theme.fg(Shade::BLUE), theme);
        gauge_line(name, bar, plain(format!(" {:>8}", significant(importance, 2))))
    });
    canvas.lines(inside, lines);
}

fn responses(canvas: &mut Canvas, area: Rect, run: &ShownRun, ranked: &[&Influence]) {
    let output = run.target % ranked[0].response.len().max(1);
    let name = if run.has_classes() {
        format!("p({})", run.class_name(output))
    } else {
        run.target_name().into()
    };
    // One range for all, so that a flat curve looks flat.
    let heights = ranked.iter().flat_map(|input| lines_of(input, output)).flatten();
    let Some(range) = extent(heights.copied()) else { return };
    let shown = &ranked[run.scroll.get()..];
    let across = (area.width / TILE_WIDTH).min(3);
    let down = (area.height / TILE_HEIGHT).clamp(1, 4);
    let count = usize::from(across * down).min(shown.len());
    let places = tiles(area, count, (area.width / across.max(1)).max(1));
    for (input, place) in shown.iter().zip(places) {
        let is_number = input.categories.is_empty();
        let band = if is_number && !input.low.is_empty() { ", 90% band" } else { "" };
        let inside = canvas.pane(place, &input.name, Vec::new());
        canvas.quiet_footnote(place, format!("ALE of {}{band} ↑", clip(&name, 14)));
        if is_number {
            curve(canvas, inside, input, output, range);
        } else {
            bars(canvas, inside, input, output, range);
        }
    }
}

/// The curve, and then the edges of its band if it has one.
fn lines_of(input: &Influence, output: usize) -> impl Iterator<Item = &Vec<f64>> {
    [&input.response, &input.low, &input.high].into_iter().filter_map(move |all| all.get(output))
}

fn curve(canvas: &mut Canvas, area: Rect, input: &Influence, output: usize, range: (f64, f64)) {
    let theme = canvas.theme;
    let Some(of_input) = extent(input.at.iter().copied()) else { return };
    let (across, down) = Plot::ticks(area);
    let x = Axis::linear(of_input, across.max(3));
    let plot = &mut Plot::new(canvas, area, x, Axis::rounded(range, down));
    let points = |heights: &Vec<f64>| input.at.iter().copied().zip(heights.clone());
    for edge in lines_of(input, output).skip(1) {
        plot.polyline(points(edge), Stroke::dashed(theme.quiet(), 2));
    }
    plot.polyline(points(&input.response[output]), Stroke::solid(theme.accent()));
}

fn bars(canvas: &mut Canvas, area: Rect, input: &Influence, output: usize, range: (f64, f64)) {
    let theme = canvas.theme;
    let name_width = widest(&input.categories, usize::from(area.width / 3));
    let bar_width = usize::from(area.width).saturating_sub(name_width + 10);
    let axis = Axis::rounded(range, Plot::ticks(area).1);
    let lines = input.categories.iter().zip(&input.response[output]).map(|(category, &value)| {
        let name = plain(format!(" {} ", pad(category, name_width)));
        let bar = gauge(axis.share(value), bar_width, theme.accent(), theme);
        gauge_line(name, bar, plain(format!(" {}", significant(value, 3))))
    });
    canvas.lines(area, lines);
}
