//! The lines around every view: header, tabs, message and key bar.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use crate::protocol::{self, Phase, Stop, Tone};
use crate::text::{brief, clip, dashed, significant, thousands};
use crate::tui::draw::{Canvas, plain, span, strong, wrap};
use crate::tui::keys::{self, Action, Binding, View};
use crate::tui::scene::Scene;
use crate::tui::theme::{Ink, Theme};
use crate::view;

pub fn banner(canvas: &mut Canvas, area: Rect) {
    let about = span("  train a network on a table, and watch it learn", canvas.theme.quiet());
    canvas.line(area, vec![span(" nntop", canvas.theme.accent().bold()), about]);
}

pub fn header(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let (theme, status) = (canvas.theme, &scene.frame.status);
    let (state, ink) = match (status.phase, scene.busy) {
        (_, Some(share)) => (format!("▶ working {:3.0}%", share * 100.0), Ink::GREEN),
        (Phase::Training, _) => ("▶ training".into(), Ink::GREEN),
        (Phase::Paused, _) => ("‖ paused".into(), Ink::ORANGE),
        (Phase::Ended(Stop::Diverged), _) => ("× diverged".into(), Ink::RED),
        (Phase::Ended(stop), _) => (format!("■ {}", stop.phrase()), Ink::BLUE),
    };
    let (epoch, seconds) = (status.row.epoch, status.row.seconds);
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
        0..88 if status.phase != Phase::Training => 2,
        0..72 => 2,
        72..104 => 3,
        _ => 4,
    });
    right.push(plain(" "));
    let right = Line::from(right).right_aligned();

    let method = status.prelude.as_ref().unwrap_or(&status.algorithm);
    let net = format!(" · {} · {method}", dashed(&status.sizes));
    let room = usize::from(area.width).saturating_sub(right.width() + 10);
    let name = clip(&scene.intro.name, room.saturating_sub(net.chars().count()).max(room.min(8)));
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
    let (frame, status) = (&scene.frame, &scene.frame.status);
    let trouble = || {
        let trouble = status.trouble.as_ref()?;
        Some(Tone::Warning.says(format!("Not saved: {trouble}. Mend that, then press space.")))
    };
    let reason = || {
        let mut reason = frame.ending.as_ref()?.reason.clone();
        if scene.view != View::Overview {
            reason.text = clip(reason.text.split_inclusive(". ").next()?, usize::from(width - 2));
            return Some(reason);
        }
        if status.phase == Phase::Ended(Stop::Diverged) {
            reason.text += " Space goes back to them with a lower rate.";
        }
        Some(reason)
    };
    let hint = || {
        view::hint(frame).filter(|_| status.read_only.is_none()).map(|hint| Tone::Aside.says(hint))
    };
    let line = notice.cloned().or_else(trouble).or_else(reason);
    // A quiet line that came and went must not move the panes, so it gets one row only.
    let quiet = || {
        Tone::Aside.says(clip(
            &hint().map_or(scene.intro.about.clone(), |hint| hint.text),
            usize::from(width - 2),
        ))
    };
    let line = line.unwrap_or_else(quiet);
    wrap(&line.text, theme.tone(line.tone), width - 2)
}

pub fn key_bar(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let word = |binding: &'static Binding| Some((binding, word(binding, scene)?));
    let bindings =
        keys::bindings().filter(|binding| binding.bar.1 > 0 && binding.applies_in(scene.view));
    let mut entries: Vec<_> = bindings.filter_map(word).collect();
    let width = |entries: &[(&Binding, &str)]| {
        entries
            .iter()
            .map(|(binding, word)| binding.shown.chars().count() + word.len() + 3)
            .sum::<usize>()
    };
    while width(&entries) > usize::from(area.width) {
        let Some(least) = (0..entries.len()).max_by_key(|&at| entries[at].0.bar.1) else { break };
        entries.remove(least);
    }
    let theme = canvas.theme;
    let spans = entries.into_iter().flat_map(|(binding, word)| {
        [
            span(format!(" {}", binding.shown), theme.accent().bold()),
            span(format!(" {word} "), theme.quiet()),
        ]
    });
    canvas.line(area, Line::from_iter(spans));
}

/// A key's word in the bar, if the key does anything just now.
fn word(binding: &Binding, scene: &Scene) -> Option<&'static str> {
    let (status, own) = (&scene.frame.status, binding.bar.0);
    let steers = status.read_only.is_none();
    match binding.keys[0].1 {
        Action::Toggle => steers.then_some(match status.phase {
            Phase::Training => own,
            Phase::Ended(Stop::Diverged) => "recover",
            _ => "continue",
        }),
        Action::Step | Action::Restart { .. } | Action::Algorithm | Action::Save => {
            steers.then_some(own)
        }
        Action::Rewind => scene.chart.cursor.filter(|_| steers).map(|_| own),
        Action::Type => scene.selected.as_ref().map(|_| own),
        Action::Verdict => scene.frame.ending.as_ref().map(|_| own),
        Action::Detach => (steers && scene.frame.ending.is_none()).then_some(own),
        Action::Target if scene.has_classes() => (scene.view == View::Inputs).then_some("class"),
        Action::Target => (scene.targets() > 1).then_some(own),
        _ => Some(own),
    }
}
