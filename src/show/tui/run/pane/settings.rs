//! The settings: first what is tuned live, then the options, whose edits are new tries.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::run::protocol::Track;
use crate::setting::SettingValue;
use crate::show::tui::draw::{Canvas, plain, pointer, span, strong};
use crate::show::tui::run::{Field, ShownRun};
use crate::show::tui::theme::{Shade, Theme};
use crate::text::{clip, pad};

/// The pointer before a name; and after its value a mark, then the keys that move it.
const MARGINS: usize = 7;

/// The rows that show every line.
pub fn height(run: &ShownRun) -> u16 {
    (run.fields().len() + usize::from(run.frame.status.remark.is_some())) as u16 + 3
}

/// Draws the pane, scrolled to the chosen line.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let theme = canvas.theme;
    let inside = canvas.pane(area, "Tuning", Vec::new());
    let width = usize::from(inside.width).min(48);
    let chosen = run.field();
    let first_option =
        run.options().and_then(|options| Field::of_options(options).into_iter().next());
    let mut lines = Vec::new();
    let mut chosen_line = 0;
    for field in run.fields() {
        if Some(&field) == first_option.as_ref() {
            let rule = "─".repeat(width.saturating_sub(12));
            lines.push(Line::from(vec![strong(" Network "), span(rule + "──", theme.faint())]));
        }
        if field == chosen {
            chosen_line = lines.len();
        }
        lines.push(line(&field, field == chosen, width, run, theme));
    }
    if let Some(remark) = &run.frame.status.remark {
        lines.push(span(clip(&format!(" {remark}"), width), theme.fg(Shade::TEAL)).into());
    }
    canvas.scrolled(inside, lines, (chosen_line + 2).saturating_sub(inside.height.into()));

    if let Some(adapting) = run.settings().iter().find(|current| current.setting.adapts) {
        canvas.quiet_footnote(area, if adapting.held { "= held" } else { "~ adapts" });
    }
}

fn line(
    field: &Field,
    is_chosen: bool,
    width: usize,
    run: &ShownRun,
    theme: &Theme,
) -> Line<'static> {
    let label = field.name();
    let current = match field {
        Field::Setting(name) => run.setting(name),
        _ => None,
    };
    let value = match &current {
        Some(current) => current.setting.show(value_on_show(current, run)),
        None => other_value(field, run),
    };
    let mark = match current.filter(|current| current.setting.adapts) {
        Some(adapting) if adapting.held => "=",
        Some(_) => "~",
        None => " ",
    };
    let style = theme.item(is_chosen || is_pending(field, run));
    let room = width.saturating_sub(MARGINS);
    // A long value takes its room from the label, but only so far.
    let value = clip(&value, room.saturating_sub(label.len().min(8) + 1));
    let label_width = room.saturating_sub(plain(&value).width());
    Line::from(vec![
        span(pointer(is_chosen), style),
        span(pad(label, label_width), if is_chosen { style } else { theme.quiet() }),
        span(value, style),
        span(mark, theme.quiet()),
        span(format!(" {}", keys(field, is_chosen, run)), theme.accent()),
    ])
}

/// Of a field that is no numeric setting.
fn other_value(field: &Field, run: &ShownRun) -> String {
    match field {
        Field::Algorithm => run.frame.status.algorithm.clone(),
        Field::More if run.is_unfolded => "▲".into(),
        Field::More => "▼".into(),
        _ => run
            .options()
            .and_then(|options| field.value(options, &run.run_info.report))
            .unwrap_or_default(),
    }
}

/// Whether the field shows a value that was asked for and does not hold yet.
fn is_pending(field: &Field, run: &ShownRun) -> bool {
    let value_in = |options| field.value(options, &run.run_info.report);
    let is_edited =
        run.options().and_then(value_in) != run.run_info.options.as_ref().and_then(value_in);
    is_edited || run.pending.iter().any(|(name, _)| *name == field.name())
}

/// The keys that move a field.
fn keys(field: &Field, is_chosen: bool, run: &ShownRun) -> &'static str {
    match field.name() {
        name if Some(name) == run.rate_name() => "- +",
        "momentum" => "[ ]",
        "algorithm" => "a",
        _ if is_chosen => ", .",
        _ => "",
    }
}

/// The history has the rate as it was at the cursor.
fn value_on_show(current: &SettingValue, run: &ShownRun) -> f64 {
    let track = match &*current.setting.name {
        "lr" => Track::Lr,
        "mu" => Track::Mu,
        _ => return current.value,
    };
    run.at_cursor().and_then(|bucket| bucket.span(track)).map_or(current.value, |span| span.last)
}
