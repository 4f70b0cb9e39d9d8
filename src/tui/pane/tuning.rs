//! The settings: first the problem, whose edits are new tries, then what is tuned live.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use crate::knob::Setting;
use crate::protocol::Track;
use crate::text::{clip, pad};
use crate::tui::draw::{Canvas, plain, span};
use crate::tui::field::Field;
use crate::tui::scene::Scene;
use crate::tui::theme::{Ink, Theme};

/// The pointer before a name; and after its value a mark, then the keys that move it.
const MARGINS: usize = 7;

/// The rows that show every line.
pub fn height(scene: &Scene) -> u16 {
    (scene.fields().len() + usize::from(scene.frame.status.remark.is_some())) as u16 + 3
}

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let theme = canvas.theme;
    let inside = canvas.pane(area, "Settings", Vec::new());
    let width = usize::from(inside.width).min(48);
    let chosen = scene.field();
    let mut lines = Vec::new();
    let mut chosen_line = 0;
    for field in scene.fields() {
        if field == Field::Algorithm && !lines.is_empty() {
            let rule = "─".repeat(width.saturating_sub(11));
            lines.push(Line::from(vec![
                span(" Tuning ", Style::new().bold()),
                span(rule + "──", theme.faint()),
            ]));
        }
        if field == chosen {
            chosen_line = lines.len();
        }
        lines.push(line(&field, field == chosen, width, scene, theme));
    }
    if let Some(remark) = &scene.frame.status.remark {
        lines.push(span(clip(&format!(" {remark}"), width), theme.ink(Ink::TEAL)).into());
    }
    canvas.scrolled(inside, lines, &mut (chosen_line + 2).saturating_sub(inside.height.into()));

    if let Some(adapting) = scene.settings().iter().find(|setting| setting.knob.adapts) {
        canvas
            .footnote(area, span(if adapting.held { "= held" } else { "~ adapts" }, theme.quiet()));
    }
}

fn line(
    field: &Field,
    is_chosen: bool,
    width: usize,
    scene: &Scene,
    theme: &Theme,
) -> Line<'static> {
    let name = field.name();
    let setting = scene.setting(&name).filter(|_| matches!(field, Field::Knob(_)));
    let of_problem = |problem| field.value(problem, &scene.intro.report);
    let value = match (field, &setting) {
        (_, Some(setting)) => setting.knob.show(value_on_show(setting, scene)),
        (Field::Algorithm, _) => scene.frame.status.algorithm.clone(),
        (Field::More, _) => if scene.is_unfolded { "▲" } else { "▼" }.into(),
        _ => scene.problem().and_then(of_problem).unwrap_or_default(),
    };
    let is_pending = scene.pending.iter().any(|(own, _)| *own == name)
        || scene.problem().and_then(of_problem)
            != scene.intro.problem.as_ref().and_then(of_problem);
    let keys = match name.as_str() {
        name if Some(name) == scene.rate_knob() => "- +",
        "momentum" => "[ ]",
        "pace" => "< >",
        "algorithm" => "a",
        _ if is_chosen => ", .",
        _ => "",
    };
    let mark = match setting {
        Some(Setting { knob, held, .. }) if knob.adapts => {
            if held {
                "="
            } else {
                "~"
            }
        }
        _ => " ",
    };
    let style = if is_chosen || is_pending { theme.accent().bold() } else { Style::new() };
    let room = width.saturating_sub(MARGINS);
    // A long value takes its room from the name, but only so far.
    let value = clip(&value, room.saturating_sub(name.len().min(8) + 1));
    let names = room.saturating_sub(plain(&value).width());
    Line::from(vec![
        span(if is_chosen { "▸" } else { " " }, style),
        span(pad(&name, names), if is_chosen { style } else { theme.quiet() }),
        span(value, style),
        span(mark, theme.quiet()),
        span(format!(" {keys}"), theme.accent()),
    ])
}

/// The history has the rate as it was at the cursor.
fn value_on_show(setting: &Setting, scene: &Scene) -> f64 {
    let track = match &*setting.knob.name {
        "lr" => Track::Lr,
        "mu" => Track::Mu,
        _ => return setting.value,
    };
    scene.at_cursor().and_then(|bucket| bucket.span(track)).map_or(setting.value, |span| span.last)
}
