//! The lines around every view: header, tabs, message and key bar.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use crate::protocol::{self, Phase, Stop, Tone};
use crate::text::{brief, clip, dashed, significant, thousands};
use crate::tui::draw::{Canvas, plain, span, strong, wrap};
use crate::tui::key_bar;
use crate::tui::keys::{Action, Binding, View};
use crate::tui::scene::Scene;
use crate::tui::theme::{Ink, Theme};
use crate::view;

pub fn header(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let (theme, status) = (canvas.theme, &scene.frame.status);
    let (state, ink) = match (status.phase, scene.busy) {
        _ if scene.playback.is_playing() => ("▶ playing".into(), Ink::VIOLET),
        _ if scene.chart.cursor.is_some() => ("← looking back".into(), Ink::VIOLET),
        (_, Some(share)) => (format!("▶ working {:3.0}%", share * 100.0), Ink::GREEN),
        (Phase::Training, _) => ("▶ training".into(), Ink::GREEN),
        (Phase::Paused, _) => ("‖ paused".into(), Ink::ORANGE),
        (Phase::Ended(Stop::Diverged), _) => ("× diverged".into(), Ink::RED),
        (Phase::Ended(stop), _) => (format!("■ {}", stop.phrase()), Ink::BLUE),
    };
    let epoch = scene.chart.cursor.unwrap_or(status.row.epoch);
    let seconds = status.row.seconds;
    let limit = thousands(status.value("epochs").unwrap_or(0.0) as u64);
    // Room for one more digit keeps the line still while the count runs.
    let digits = if status.phase == Phase::Training {
        limit.len().min(thousands(epoch.max(100) * 10).len())
    } else {
        0
    };
    let clock = match seconds as u64 {
        0..10 => format!("{seconds:.2}s"),
        whole @ 10..3600 => format!("{}:{:02}", whole / 60, whole % 60),
        whole => format!("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60),
    };
    let rate = significant(status.row.step as f64 / seconds.max(1e-9), 2);
    let mut right = vec![
        span(state, theme.ink(ink).bold()),
        plain(format!("  epoch {:>digits$}/{limit}", thousands(epoch))),
        span(format!("  {clock:>5}"), theme.quiet()),
        span(format!("  {:>6} epochs/s", brief(rate.parse().unwrap_or(0.0))), theme.quiet()),
    ];
    right.truncate(match area.width {
        0..52 => 1,
        52..88 if status.phase != Phase::Training => 2,
        52..72 => 2,
        72..104 => 3,
        _ => 4,
    });
    right.push(plain(" "));
    let right = Line::from(right).right_aligned();

    let method = status.prelude.as_ref().unwrap_or(&status.algorithm);
    let net = format!(" · {} · {method}", dashed(&status.sizes));
    let room = usize::from(area.width).saturating_sub(right.width() + 10);
    let name = match scene.own_try() {
        Some(own) => format!("{} try {}", scene.tries.name, own.number),
        None => scene.intro.name.clone(),
    };
    let name = clip(&name, room.saturating_sub(net.chars().count()).max(room.min(8)));
    let net = clip(&net, room.saturating_sub(plain(&name).width()));
    canvas.line(
        area,
        vec![span(" nntop  ", theme.accent().bold()), strong(name), span(net, theme.quiet())],
    );
    canvas.line(area, right);
}

pub fn tabs(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let theme = canvas.theme;
    let tab = |view: View| {
        let number = view as usize + 1;
        match view == scene.view {
            true => span(format!(" {number} {view:?} "), Style::new().reversed().bold()),
            false if area.width < 64 => span(format!(" {number} "), theme.quiet()),
            false => span(format!(" {number} {view:?} "), theme.quiet()),
        }
    };
    let tabs = Line::from_iter([plain(" ")].into_iter().chain(View::ALL.map(tab)));
    let warnings = scene.intro.report.notes.iter().filter(|note| note.warning).count();
    let aside = match warnings {
        _ if scene.frame.status.read_only.is_some() => span("read-only ", theme.ink(Ink::ORANGE)),
        0 => span(format!("{} ", scene.intro.title), theme.quiet()),
        _ => span(
            format!("! {} in 5 ", crate::text::counted(warnings, "warning")),
            theme.ink(Ink::ORANGE),
        ),
    };
    if tabs.width() + aside.width() < usize::from(area.width) {
        canvas.line(area, Line::from(aside).right_aligned());
    }
    canvas.line(area, tabs);
}

/// The one thing most worth saying just now.
pub fn message(
    scene: &Scene,
    notice: Option<&protocol::Line>,
    theme: &Theme,
    width: u16,
) -> Vec<Line<'static>> {
    let frame = &scene.frame;
    let status = &frame.status;
    let width = width - 2;
    let trouble = status.trouble.as_ref().map(|trouble| {
        Tone::Warning.says(format!("Not saved: {trouble}. Mend that, then press space."))
    });
    if let Some(line) = notice.or(trouble.as_ref()) {
        return wrap(&line.text, theme.tone(line.tone), width);
    }
    let line = match (&frame.ending, scene.advice()) {
        _ if scene.chart.cursor.is_some() => {
            Tone::Aside.says("b trains on from this epoch; esc comes back to the present.")
        }
        (Some(ending), _) if status.phase == Phase::Ended(Stop::Diverged) => {
            let text = format!("{} Space goes back to them with a lower rate.", ending.reason.text);
            return wrap(&text, theme.tone(Tone::Warning), width);
        }
        (Some(ending), _) if let Some(earlier) = &ending.earlier => Tone::Plain.says(format!(
            "The saved model is a better one, by {} on an earlier branch: v has both.",
            earlier.algorithm
        )),
        (Some(_), Some((_, finding, does))) => {
            let finding = clip(finding, usize::from(width).saturating_sub(does.len() + 5));
            let key = span("i", theme.accent().bold());
            return vec![Line::from(vec![plain(finding + ": "), key, plain(format!(" {does}."))])];
        }
        (Some(ending), None) => ending.reason.clone(),
        (None, _) => {
            let hint =
                view::hint(frame, scene.intro.rows[0]).filter(|_| status.read_only.is_none());
            Tone::Aside.says(hint.unwrap_or_else(|| scene.intro.about.clone()))
        }
    };
    vec![span(clip(&line.text, width.into()), theme.tone(line.tone)).into()]
}

pub fn key_bar(canvas: &mut Canvas, area: Rect, scene: &Scene, owns_run: bool) {
    key_bar::draw(canvas, area, scene.view, |binding| entry(binding, scene, owns_run));
}

/// A key's word and rank in the bar, if the key does anything just now.
fn entry(binding: &Binding, scene: &Scene, owns_run: bool) -> Option<(&'static str, u8)> {
    let status = &scene.frame.status;
    let steers = status.read_only.is_none();
    let has_ended = scene.frame.ending.is_some();
    let applies = match binding.keys[0].1 {
        Action::Toggle if steers => {
            return Some(match status.phase {
                _ if scene.playback.is_playing() => binding.bar,
                Phase::Training => binding.bar,
                Phase::Paused => ("continue", 1),
                Phase::Ended(Stop::Diverged) => ("recover", 1),
                Phase::Ended(_) => ("train on", 6),
            });
        }
        Action::Target if scene.has_classes() => {
            return (scene.view == View::Inputs).then_some(("class", binding.bar.1));
        }
        Action::Target => scene.targets() > 1,
        Action::WhatIf(_) => scene.what_if.profiler.is_some() && !scene.what_if.shows_means,
        Action::MeanResponses => has_ended && scene.what_if.profiler.is_some(),
        Action::Toggle | Action::Nudge(_) | Action::Save => steers,
        Action::Step | Action::Restart { .. } | Action::Algorithm | Action::Detach => {
            steers && !has_ended
        }
        Action::Stop => steers && !has_ended && !owns_run,
        Action::Play => steers && !scene.playback.is_playing() && status.phase != Phase::Training,
        Action::Rewind => steers && scene.chart.cursor.is_some(),
        Action::Undo => scene.own_try().is_some(),
        Action::Export | Action::Report | Action::Predict | Action::Compare | Action::Auto => {
            has_ended
        }
        _ => true,
    };
    applies.then_some(binding.bar)
}
