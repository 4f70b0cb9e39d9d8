//! The two lines above every view: how the run stands, and the tabs.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::ShownRun;
use crate::run::protocol::{Phase, Stop};
use crate::show::tui::action::View;
use crate::show::tui::draw::{Canvas, plain, span, strong};
use crate::show::tui::theme::{Shade, Theme};
use crate::text::{brief, clip, counted, duration, significant, thousands};

/// The run's name and net on the left, and its progress on the right.
pub fn status_line(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let theme = canvas.theme;
    let status = &run.frame.status;
    let right = progress(run, area.width, theme);
    let room = usize::from(area.width).saturating_sub(right.width() + 10);
    let method = status.prelude.as_ref().unwrap_or(&status.algorithm);
    let net = format!(" · {} · {method}", status.outline);
    let name = match run.this_try().filter(|_| run.tries.are_several()) {
        Some(shown) => format!("{} try {}", run.tries.name, shown.number),
        None => run.run_info.name.clone(),
    };
    let name = strong(clip(&name, room.saturating_sub(net.chars().count()).max(room.min(8))));
    let net = span(clip(&net, room.saturating_sub(name.width())), theme.quiet());
    canvas.line(area, vec![span(" nntop  ", theme.accent().bold()), name, net]);
    canvas.line(area, right);
}

/// The state, the epoch, the clock and the speed, or as many of them as suit the width.
fn progress(run: &ShownRun, width: u16, theme: &Theme) -> Line<'static> {
    let status = &run.frame.status;
    let is_training = status.phase == Phase::Training;
    let (state, colour) = state(run);
    let epoch = run.viewport.cursor.unwrap_or(status.row.epoch);
    let limit = thousands(status.value("epochs").unwrap_or(0.0) as u64);
    // Room for one more digit keeps the line still while the count runs.
    let digits =
        if is_training { limit.len().min(thousands(epoch.max(100) * 10).len()) } else { 0 };
    let speed = significant(status.row.step as f64 / status.row.seconds.max(1e-9), 2);
    // The time that is left matters more than the time that has gone.
    let left = time_left(run).map(|left| span(format!("  {left:>11}"), theme.quiet()));
    let mut parts = vec![
        span(state, theme.fg(colour).bold()),
        plain(format!("  epoch {:>digits$}/{limit}", thousands(epoch))),
        span(format!("  {:>5}", clock(status.row.seconds)), theme.quiet()),
        span(format!("  {:>6} epochs/s", brief(speed.parse().unwrap_or(0.0))), theme.quiet()),
    ];
    let has_more = left.is_some();
    parts.splice(2..2, left);
    parts.truncate(match width {
        _ if status.took_no_epochs() => 1,
        0..52 => 1,
        52..72 => 2,
        72..88 if !is_training => 2,
        72..104 => 3,
        104..116 if has_more => 4,
        _ => parts.len(),
    });
    parts.push(plain(" "));
    Line::from(parts).right_aligned()
}

/// To the limit on epochs or time; another rule may end the run sooner.
fn time_left(run: &ShownRun) -> Option<String> {
    let seconds =
        run.frame.status.seconds_left.filter(|_| run.frame.status.phase == Phase::Training)?;
    Some(format!("{} left", duration(seconds)))
}

/// What matters most comes first, as a terminal's tab shows only the start.
pub fn window_title(run: &ShownRun) -> String {
    let state = match run.frame.status.phase {
        Phase::Training => time_left(run).map_or("training".into(), |left| left + " at most"),
        Phase::Paused => "paused".into(),
        Phase::Ended(stop) => stop.phrase().into(),
    };
    format!("{state} · {} · nntop", run.run_info.name)
}

fn state(run: &ShownRun) -> (String, Shade) {
    match (run.frame.status.phase, run.busy) {
        _ if run.playback.is_playing() => ("▶ playing".into(), Shade::VIOLET),
        _ if run.viewport.cursor.is_some() => ("← looking back".into(), Shade::VIOLET),
        (_, Some(share)) => (format!("▶ working {:3.0}%", share * 100.0), Shade::GREEN),
        (Phase::Training, _) => ("▶ training".into(), Shade::GREEN),
        (Phase::Paused, _) => ("‖ paused".into(), Shade::ORANGE),
        (Phase::Ended(Stop::Diverged), _) => ("× diverged".into(), Shade::RED),
        (Phase::Ended(stop), _) => (format!("■ {}", stop.phrase()), Shade::BLUE),
    }
}

fn clock(seconds: f64) -> String {
    match seconds as u64 {
        0..10 => format!("{seconds:.2}s"),
        whole @ 10..3600 => format!("{}:{:02}", whole / 60, whole % 60),
        whole => format!("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60),
    }
}

/// The views by their numbers, and on the right the run's title or a warning.
pub fn tabs(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let theme = canvas.theme;
    let mut tabs = Line::from(plain(" "));
    for (number, view) in (1..).zip(View::OF_A_RUN) {
        let is_shown = view == run.view;
        let is_named = is_shown
            || (area.width >= 64 && (View::OF_A_RUN.contains(&run.view) || area.width >= 100));
        let text =
            if is_named { format!(" {number} {} ", view.title()) } else { format!(" {number} ") };
        let style = if is_shown { Style::new().reversed().bold() } else { theme.quiet() };
        tabs.push_span(span(text, style));
    }
    if !View::OF_A_RUN.contains(&run.view) {
        tabs.push_span(span(format!(" {} ", run.view.title()), Style::new().reversed().bold()));
    }
    let warnings = run.run_info.report.notes.iter().filter(|note| note.warning).count();
    let aside = if run.frame.status.read_only.is_some() {
        span("read-only ", theme.fg(Shade::ORANGE))
    } else if warnings > 0 {
        span(format!("! {} in 5 ", counted(warnings, "warning")), theme.fg(Shade::ORANGE))
    } else {
        span(format!("{} ", run.run_info.title), theme.quiet())
    };
    if tabs.width() + aside.width() < usize::from(area.width) {
        canvas.line(area, Line::from(aside).right_aligned());
    }
    canvas.line(area, tabs);
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_clock_gains_minutes_and_then_hours() {
        assert_eq!([9.5, 61.0, 3725.0].map(super::clock), ["9.50s", "1:01", "1:02:05"]);
    }
}
