//! The table of tries, ranked by the error that chooses among them.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::show::tui::catalog::Try;
use crate::show::tui::draw::{Canvas, gauge, pointer, span, widest};
use crate::show::tui::run::ShownRun;
use crate::show::tui::theme::{Shade, Theme};
use crate::show::view::BEST;
use crate::text::{clip, pad, significant};

/// The pointer, the star and the number.
const LEAD: usize = 5;
/// The error, and the mark of a try that has not finished.
const TAIL: usize = 8;

/// The rows that show every try.
pub fn height(run: &ShownRun) -> u16 {
    let ranked = run.tries.ranked();
    let groups = ranked.chunk_by(|a, b| a.is_rival_of(b)).count();
    let headings = if groups > 1 { groups } else { 0 };
    (ranked.len() + headings + 2).min(u16::MAX.into()) as u16
}

/// Draws the pane, if the run has several tries.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let theme = canvas.theme;
    let Some(shown) = run.this_try() else { return };
    let basis = match run.frame.status.row.losses.validation {
        Some(_) if area.width < 34 => "val",
        Some(_) => "validation",
        None => "training",
    };
    let note = span(format!("{basis} {}", shown.measure), theme.quiet());
    let inside = canvas.pane(area, "Tries", vec![note]);
    let ranked = run.tries.ranked();
    let widths = Widths::fitting(&ranked, inside.width);

    let groups: Vec<&[&Try]> = ranked.chunk_by(|a, b| a.is_rival_of(b)).collect();
    let mut lines = Vec::new();
    let mut chosen_line = 0;
    for rivals in &groups {
        if groups.len() > 1 {
            let heading = format!(" {} of {}", rivals[0].measure, rivals[0].target);
            lines.push(Line::from(span(clip(&heading, inside.width.into()), theme.quiet())));
        }
        for (place, rival) in rivals.iter().enumerate() {
            let is_chosen = rival.number == shown.number;
            if is_chosen {
                chosen_line = lines.len();
            }
            lines.push(line(rivals, place, is_chosen, &widths, theme));
        }
    }
    canvas.scrolled(inside, lines, chosen_line.saturating_sub(usize::from(inside.height / 2)));
    canvas.quiet_footnote(area, ":next try");
}

struct Widths {
    label: usize,
    bar: usize,
}

impl Widths {
    /// The bars get what the labels leave, unless that is too little to read.
    fn fitting(tries: &[&Try], width: u16) -> Self {
        let room = usize::from(width).saturating_sub(LEAD + TAIL);
        let label = widest(tries.iter().map(|rival| &rival.label), room) + 1;
        let bar = room.saturating_sub(label).min(40);
        if bar >= 4 { Self { label, bar } } else { Self { label: room, bar: 0 } }
    }
}

/// Of the try in this `place` among its `rivals`.
fn line(
    rivals: &[&Try],
    place: usize,
    is_chosen: bool,
    widths: &Widths,
    theme: &Theme,
) -> Line<'static> {
    let rival = rivals[place];
    let style = theme.item(is_chosen);
    let star = if place == 0 && rivals.len() > 1 { BEST } else { ' ' };
    let largest = rivals.iter().filter_map(|rival| rival.error).fold(f64::MIN_POSITIVE, f64::max);
    let share = rival.error.unwrap_or(0.0) / largest;
    let [filled, empty] = gauge(share, widths.bar, theme.fg(Shade::ORANGE), theme);
    let error = rival.error.map_or("-".into(), |error| significant(error, 3));
    let state = match rival {
        Try { is_training: true, .. } => "▶",
        Try { is_finished: false, .. } => "‖",
        _ => " ",
    };
    Line::from(vec![
        span(pointer(is_chosen), style),
        span(star.to_string(), theme.fg(Shade::GREEN)),
        span(format!("{:>2} ", rival.number), theme.quiet()),
        span(pad(&rival.label, widths.label), style),
        filled,
        empty,
        span(format!("{error:>7}"), style),
        span(state, theme.fg(Shade::GREEN)),
    ])
}
