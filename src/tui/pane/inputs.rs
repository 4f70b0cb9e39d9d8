//! The Inputs view: the profiler or, behind it, how much the model leans on each input and its mean response.
//!
//! ```text
//! importance | a response curve for each input, from the first one listed
//! ```

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::Line;

use super::tiles;
use crate::protocol::Influence;
use crate::text::{clip, pad, significant};
use crate::tui::draw::{Canvas, Plot, Stroke, gauge, plain, span, widest};
use crate::tui::scene::Scene;
use crate::tui::theme::Ink;
use crate::view::{Axis, extent};

const TILE: (u16, u16) = (24, 8);

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &mut Scene) {
    let theme = canvas.theme;
    let frame = scene.frame.clone();
    if let Some(profiler) = scene.profiler_on_show() {
        return profiler.draw(
            canvas,
            area,
            frame.ending.as_ref().map_or(&[], |ending| &ending.influences),
        );
    }
    if scene.what_if.is_loading && scene.what_if.next_load.is_none() {
        return canvas.placeholder(area, "Loading the model…");
    }
    let Some(ending) = scene.frame.ending.clone().filter(|ending| !ending.influences.is_empty())
    else {
        let inside = canvas.pane(area, "Inputs", Vec::new());
        return canvas.placeholder(
            inside,
            match scene.frame.ending {
                None => "When training ends, this shows how much each input matters.",
                Some(_) => {
                    "Inputs are ranked only where there is a target, and at most 256 of them."
                }
            },
        );
    };
    let (target, classes) = (scene.target(), scene.has_classes());
    let mut ranked: Vec<&Influence> = ending.influences.iter().collect();
    ranked.sort_by(|a, b| b.importance[target].total_cmp(&a.importance[target]));
    scene.scroll = scene.scroll.min(ranked.len() - 1);

    let [left, right] =
        Layout::horizontal([Length((area.width * 2 / 5).clamp(30, 56)), Fill(1)]).areas(area);
    let inside = canvas
        .pane(left, "Importance", vec![plain(clip(scene.target_name(), 16))])
        .inner(Margin::new(1, 0));
    let measure = if classes { "log loss added if shuffled" } else { "RMSE added if shuffled" };
    canvas.footnote(left, span(measure, theme.quiet()));
    let names = widest(ranked.iter().map(|input| &input.name), usize::from(inside.width / 2) - 1);
    let most = ranked[0].importance[target].max(f64::MIN_POSITIVE);
    let lines = ranked[scene.scroll..].iter().map(|input| {
        let (rise, bar) =
            (input.importance[target], usize::from(inside.width).saturating_sub(names + 9));
        let [done, rest] = gauge(rise / most, bar, theme.ink(Ink::BLUE), theme);
        let figure = significant(rise, 2);
        Line::from(vec![
            plain(pad(&input.name, names) + " "),
            done,
            rest,
            plain(format!("{figure:>8}")),
        ])
    });
    canvas.lines(inside, lines);

    let output = scene.target % ranked[0].response.len().max(1);
    let name = if classes {
        format!("p({})", scene.label(output as f64))
    } else {
        scene.target_name().into()
    };
    // One range for all, so that a flat curve looks flat.
    let Some(range) =
        extent(ranked.iter().flat_map(|input| lines_of(input, output)).flatten().copied())
    else {
        return;
    };
    let across = (right.width / TILE.0).min(3);
    let count =
        usize::from(across * (right.height / TILE.1).clamp(1, 4)).min(ranked.len() - scene.scroll);
    for (input, tile) in
        ranked[scene.scroll..].iter().zip(tiles(right, count, (right.width / across.max(1)).max(1)))
    {
        let inside = canvas.pane(tile, &input.name, Vec::new());
        let band =
            if input.low.is_empty() || !input.categories.is_empty() { "" } else { ", 90% band" };
        canvas.footnote(tile, span(format!("{}{band} ↑", clip(&name, 18)), theme.quiet()));
        response(canvas, inside, input, output, range);
    }
}

/// The curve, and then the edges of its band if it has one.
fn lines_of(input: &Influence, output: usize) -> impl Iterator<Item = &Vec<f64>> {
    [&input.response, &input.low, &input.high].into_iter().filter_map(move |all| all.get(output))
}

fn response(canvas: &mut Canvas, area: Rect, input: &Influence, output: usize, range: (f64, f64)) {
    let values = &input.response[output];
    let (theme, (across, down)) = (canvas.theme, Plot::ticks(area));
    if input.categories.is_empty() {
        let Some(span) = extent(input.at.iter().copied()) else { return };
        let plot = &mut Plot::new(
            canvas,
            area,
            Axis::linear(span, across.max(3)),
            Axis::rounded(range, down),
        );
        for edge in lines_of(input, output).skip(1) {
            plot.polyline(
                input.at.iter().copied().zip(edge.iter().copied()),
                Stroke::dashed(theme.quiet(), 2),
            );
        }
        return plot.polyline(
            input.at.iter().copied().zip(values.iter().copied()),
            Stroke::solid(theme.accent()),
        );
    }
    let (names, y) =
        (widest(&input.categories, usize::from(area.width / 3)), Axis::rounded(range, down));
    let lines = input.categories.iter().zip(values).map(|(category, &value)| {
        let [done, rest] = gauge(
            y.share(value),
            usize::from(area.width).saturating_sub(names + 10),
            theme.accent(),
            theme,
        );
        Line::from(vec![
            plain(format!(" {} ", pad(category, names))),
            done,
            rest,
            plain(format!(" {}", significant(value, 3))),
        ])
    });
    canvas.lines(area, lines);
}
