//! The two lines below every view: a message, and the key bar.

use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Clear, Widget};

use super::ShownRun;
use crate::run::protocol::{self, Phase, Stop, Tone};
use crate::show::tui::action::{Action, View};
use crate::show::tui::draw::{Canvas, plain, span, wrap};
use crate::show::tui::key_bar;
use crate::show::tui::keys::Binding;
use crate::show::tui::theme::Theme;
use crate::show::view::{self, Suggestion};
use crate::text::clip;

const MOST_LINES: usize = 3;

/// The one thing most worth saying just now. A long one grows upwards over the panes, so that they
/// hold still.
pub fn message(canvas: &mut Canvas, area: Rect, run: &ShownRun, notice: Option<&protocol::Line>) {
    let theme = canvas.theme;
    let width = area.width - 2;
    let lines = match notice.cloned().or_else(|| trouble(run)) {
        Some(line) => wrap(&line.text, theme.tone(line.tone), width),
        None => vec![remark(run, theme, width.into())],
    };
    let height = lines.len().min(MOST_LINES) as u16;
    let area = Rect { y: area.bottom() - height, height, ..area };
    Clear.render(area, canvas.buffer);
    canvas.lines(Rect { x: area.x + 1, width: area.width - 1, ..area }, lines);
}

/// What has gone wrong, and the way out.
fn trouble(run: &ShownRun) -> Option<protocol::Line> {
    let status = &run.frame.status;
    if let Some(trouble) = &status.trouble {
        return Some(
            Tone::Warning.says(format!("Not saved: {trouble}. Mend that, then press space.")),
        );
    }
    let reason = &run.frame.ending.as_ref()?.reason.text;
    let shows_divergence =
        status.phase == Phase::Ended(Stop::Diverged) && run.viewport.cursor.is_none();
    shows_divergence.then(|| {
        Tone::Warning.says(format!(
            "{reason} Space goes back to the best weights and to settings that were stable."
        ))
    })
}

fn remark(run: &ShownRun, theme: &Theme, width: usize) -> Line<'static> {
    let frame = &run.frame;
    let line = match &frame.ending {
        _ if let Some((row, stage)) = run.worked_row().zip(run.walk.stage) => {
            Tone::Aside.says(stage.sentence(row, run.walk.unit_of(row)))
        }
        _ if run.viewport.cursor.is_some() => {
            Tone::Aside.says("b trains on from this epoch; esc comes back to the present.")
        }
        _ if run.view == View::Rates => Tone::Aside
            .says("Each is ranked by its mean over the last quarter. The run itself is untouched."),
        Some(ending) if let Some(earlier) = &ending.earlier => Tone::Plain.says(format!(
            "The saved model is a better one, by {} on an earlier branch: v has both.",
            earlier.algorithm
        )),
        Some(_) if let Some(suggestion) = run.suggestion() => {
            return offer(&suggestion, theme, width);
        }
        Some(ending) => ending.reason.clone(),
        None => {
            let can_steer = frame.status.read_only.is_none();
            let hint = view::hint(frame, run.run_info.rows.train).filter(|_| can_steer);
            Tone::Aside.says(hint.unwrap_or(&run.run_info.about))
        }
    };
    span(clip(&line.text, width), theme.tone(line.tone)).into()
}

fn offer(suggestion: &Suggestion, theme: &Theme, width: usize) -> Line<'static> {
    let effect = suggestion.step.phrase();
    let finding = clip(suggestion.finding, width.saturating_sub(effect.len() + 5));
    let key = span("i", theme.accent().bold());
    Line::from(vec![plain(finding + ": "), key, plain(format!(" {effect}."))])
}

/// `owns_run` tells whether quitting stops the run, so that no other key need be offered for that.
pub fn key_bar(canvas: &mut Canvas, area: Rect, run: &ShownRun, owns_run: bool) {
    key_bar::draw(canvas, area, run.view, |binding| {
        applies(binding.action(), run, owns_run).then(|| word_and_rank(binding, run))
    });
}

/// Whether a key does anything just now.
fn applies(action: Action, run: &ShownRun, owns_run: bool) -> bool {
    let status = &run.frame.status;
    let can_steer = status.read_only.is_none();
    let has_ended = run.frame.ending.is_some();
    match action {
        Action::Nudge(_) if run.view == View::Fit => can_steer && run.threshold().is_some(),
        Action::Open if run.view == View::Fit => run.frame.snapshot.series.is_none(),
        Action::Target if run.has_classes() => run.view == View::Inputs,
        Action::Target => run.targets() > 1,
        Action::Across(_) if run.view == View::Inputs => {
            run.what_if.profiler.is_some() && !run.what_if.shows_means
        }
        Action::Pause | Action::Nudge(_) => can_steer,
        Action::Step | Action::Restart { .. } | Action::Algorithm | Action::Detach => {
            can_steer && !has_ended
        }
        Action::Lesson(_) => !run.run_info.lesson.is_empty(),
        Action::Stop => can_steer && !has_ended && !owns_run,
        Action::Play => can_steer && !run.playback.is_playing() && status.phase != Phase::Training,
        Action::RaceRates => can_steer && status.setting("lr").is_some(),
        Action::Show(View::Tries) => run.tries.all.len() > 1 && run.view != View::Tries,
        Action::Rewind => can_steer && run.viewport.cursor.is_some(),
        Action::Export | Action::Report | Action::Auto => has_ended,
        _ => true,
    }
}

fn word_and_rank(binding: &Binding, run: &ShownRun) -> (&'static str, u8) {
    match binding.action() {
        Action::Pause if !run.playback.is_playing() => match run.frame.status.phase {
            Phase::Training => binding.bar,
            Phase::Paused => ("continue", 1),
            Phase::Ended(Stop::Diverged) => ("recover", 1),
            Phase::Ended(_) => ("train on", 6),
        },
        Action::Target if run.has_classes() => ("class", binding.bar.1),
        Action::Back if !View::OF_A_RUN.contains(&run.view) => ("back", 2),
        _ => binding.bar,
    }
}
