//! The State view.
//!
//! ```text
//! a chart for each figure that the algorithm has
//! the stop rules, and how near each is
//! ```

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use crate::run::protocol::Track;
use crate::show::tui::draw::{
    Canvas, Plot, Stroke, gauge, gauge_line, padded, plain, span, tiles, widest,
};
use crate::show::tui::run::ShownRun;
use crate::show::tui::run::pane::loss;
use crate::show::tui::theme::Shade;
use crate::show::view::{Axis, StopRule, extent, stop_rules, trace};
use crate::text::{brief, pad};

/// A figure of the algorithm's that can be charted.
struct Figure {
    track: Track,
    title: &'static str,
    colour: Shade,
    /// At length, and for a narrow pane.
    meaning: [&'static str; 2],
}

const FIGURES: [Figure; 5] = [
    Figure {
        track: Track::Gradient,
        title: "Gradient",
        colour: Shade::BLUE,
        meaning: ["the loss's slope; 0 at a minimum", "loss's slope"],
    },
    Figure {
        track: Track::Lr,
        title: "lr",
        colour: Shade::TEAL,
        meaning: ["how far a step follows the slope", "size of a step"],
    },
    Figure {
        track: Track::Mu,
        title: "mu",
        colour: Shade::TEAL,
        meaning: ["damping: high when bold steps fail", "damps a step"],
    },
    Figure {
        track: Track::Gamk,
        title: "Effective",
        colour: Shade::GREEN,
        meaning: ["weights that the data pins down", "weights in use"],
    },
    Figure {
        track: Track::ValFail,
        title: "Patience",
        colour: Shade::ORANGE,
        meaning: ["epochs above the best validation loss", "since the best"],
    },
];

enum Content {
    /// With the range of its values.
    Chart(&'static Figure, (f64, f64)),
    StopRules,
}

/// The charts share the loss chart's zoom and cursor.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &mut ShownRun) {
    if run.frame.status.took_no_epochs() {
        let inside = canvas.pane(area, "State", Vec::new());
        return canvas
            .placeholder(inside, "This model was whole before any epoch, so it has no history.");
    }
    let rules = stop_rules(&run.frame);
    let [upper, lower] = Layout::vertical([Fill(1), Length(rules.len() as u16 + 2)]).areas(area);
    let charts: Vec<Content> = FIGURES
        .iter()
        .filter_map(|figure| Some(Content::Chart(figure, range(run, figure.track)?)))
        .collect();
    let least_width = if upper.height >= 16 { area.width / 2 } else { 1 };
    let places = tiles(upper, charts.len(), least_width);
    let mut panes: Vec<_> = charts.into_iter().zip(places).collect();
    panes.push((Content::StopRules, lower));
    for (content, place) in super::on_show(area, panes, run) {
        match content {
            Content::Chart(figure, range) => chart(canvas, place, run, figure, range),
            Content::StopRules => rule_gauges(canvas, place, &rules),
        }
    }
}

/// None if the track has nothing to show. Only a count can be charted at 0.
fn range(run: &ShownRun, track: Track) -> Option<(f64, f64)> {
    let buckets = run.visible_buckets();
    let ends = trace(&buckets, track).flatten().flat_map(|(_, span)| [span.low, span.high]);
    extent(ends.filter(|&value| value > 0.0 || track == Track::ValFail))
}

fn chart(canvas: &mut Canvas, area: Rect, run: &ShownRun, figure: &Figure, range: (f64, f64)) {
    let track = figure.track;
    let style = canvas.theme.fg(figure.colour);
    let value = match run.viewport.cursor {
        Some(_) => run.at_cursor().and_then(|bucket| bucket.span(track)).map(|span| span.last),
        None => run.frame.status.row.value(track),
    };
    let notes = value.iter().map(|&value| span(brief(value), style)).collect();
    let inside = canvas.pane(area, figure.title, notes);
    let [meaning, short_meaning] = figure.meaning;
    canvas.quiet_footnote(area, if area.width >= 42 { meaning } else { short_meaning });
    let (_, down) = Plot::ticks(inside);
    let y = match track {
        Track::ValFail => Axis::counting(0, range.1 as u64, down),
        Track::Gamk => Axis::rounded(range, down),
        _ => Axis::logarithmic(range, down).on_rows(Plot::rows(inside)),
    };
    let plot = &mut Plot::new(canvas, inside, loss::epoch_axis(run, inside), y);
    plot.track(trace(&run.visible_buckets(), track), Stroke::solid(style));
    loss::marks(plot, run);
}

fn rule_gauges(canvas: &mut Canvas, area: Rect, rules: &[StopRule]) {
    let theme = canvas.theme;
    let note = span("the first to fill ends training", theme.quiet());
    let inside = canvas.pane(area, "Stop rules", vec![note]);
    let reading_width = widest(rules.iter().map(|rule| &rule.reading), 24).max(16) + 2;
    let bar_width = usize::from(inside.width).saturating_sub(reading_width + 48).clamp(6, 40);
    let lines = rules.iter().map(|rule| {
        let bar = gauge(rule.share.unwrap_or(0.0), bar_width, theme.fg(Shade::BLUE), theme);
        let reading = plain(pad(&format!(" {}", rule.reading), reading_width));
        let mut line = gauge_line(plain(pad(rule.name, 9)), bar, reading);
        line.push_span(span(rule.meaning, theme.quiet()));
        line
    });
    canvas.lines(padded(inside), lines);
}
