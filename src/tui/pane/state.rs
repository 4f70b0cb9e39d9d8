//! The State view.
//!
//! ```text
//! a chart for each figure that the algorithm has
//! the stop rules, and how near each is
//! ```

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::Line;

use super::{filling, loss, tiles};
use crate::protocol::Track;
use crate::text::{brief, pad};
use crate::tui::draw::{Canvas, Plot, Stroke, gauge, plain, span, widest};
use crate::tui::scene::Scene;
use crate::tui::theme::Ink;
use crate::view::{Axis, extent, stop_rules, trace, visible};

/// Each figure with its name, its ink, and what it means at length and in short.
const FIGURES: [(Track, &str, Ink, [&str; 2]); 5] = [
    (Track::Gradient, "Gradient", Ink::BLUE, ["the loss's slope; 0 at a minimum", "loss's slope"]),
    (Track::Lr, "lr", Ink::TEAL, ["how far a step follows the slope", "size of a step"]),
    (Track::Mu, "mu", Ink::TEAL, ["damping: high when bold steps fail", "damps a step"]),
    (Track::Gamk, "Effective", Ink::GREEN, ["weights that the data pins down", "weights in use"]),
    (
        Track::ValFail,
        "Checks",
        Ink::ORANGE,
        ["epochs above the best validation loss", "since the best"],
    ),
];

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &mut Scene) {
    let theme = canvas.theme;
    let frame = &scene.frame.clone();
    let detail = scene.chart.detail.clone();
    let rules = stop_rules(frame);
    let [charts, foot] = Layout::vertical([Fill(1), Length(rules.len() as u16 + 2)]).areas(area);

    let window = scene.chart.window(frame);
    let buckets = visible(&frame.timeline.curve, &detail, window);
    let range = |track| {
        let ends = trace(&buckets, track).flatten().flat_map(|(_, span)| [span.low, span.high]);
        extent(ends.filter(|&value| value > 0.0 || track == Track::ValFail))
    };
    let figures: Vec<_> =
        FIGURES.iter().filter_map(|figure| Some((figure, range(figure.0)?))).collect();
    let least = if charts.height >= 16 { area.width / 2 } else { 1 };
    let mut places = tiles(charts, figures.len(), least);
    places.push(foot);
    let mut places = filling(area, places, scene);
    let foot = places.pop().unwrap_or_default();
    let shown = figures.iter().copied().zip(places).filter(|(_, tile)| !tile.is_empty());
    for ((&(track, name, ink, meaning), range), tile) in shown {
        let now = match scene.chart.cursor {
            Some(cursor) => buckets
                .iter()
                .find(|b| b.last >= cursor)
                .and_then(|b| b.span(track))
                .map(|s| s.last),
            None => frame.status.row.value(track),
        };
        let inside = canvas.pane(
            tile,
            name,
            now.map(|now| span(brief(now), theme.ink(ink))).into_iter().collect(),
        );
        canvas.footnote(tile, span(meaning[usize::from(tile.width < 42)], theme.quiet()));
        let down = Plot::ticks(inside).1;
        let y = match track {
            Track::ValFail => Axis::counting(0, range.1 as u64, down),
            Track::Gamk => Axis::rounded(range, down),
            _ => Axis::logarithmic(range, down).on_rows(Plot::rows(inside)),
        };
        let plot = &mut Plot::new(canvas, inside, loss::epoch_axis(window, inside), y);
        plot.track(trace(&buckets, track), Stroke::solid(theme.ink(ink)));
        loss::marks(plot, scene);
    }

    let inside = canvas.pane(
        foot,
        "Stop rules",
        vec![span("the first to fill ends training", theme.quiet())],
    );
    let readings = widest(rules.iter().map(|rule| &rule.reading), 24).max(16) + 2;
    let bar = usize::from(inside.width).saturating_sub(readings + 48).clamp(6, 40);
    let lines = rules.iter().map(|rule| {
        let [done, rest] = gauge(rule.share.unwrap_or(0.0), bar, theme.ink(Ink::BLUE), theme);
        let reading = plain(pad(&format!(" {}", rule.reading), readings));
        Line::from(vec![
            plain(pad(rule.name, 9)),
            done,
            rest,
            reading,
            span(rule.meaning, theme.quiet()),
        ])
    });
    canvas.lines(inside.inner(Margin::new(1, 0)), lines);
}
