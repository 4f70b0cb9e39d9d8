//! The settings with their keys, and the nearest stop rules.

use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use crate::knob::Setting;
use crate::text::pad;
use crate::tui::draw::{Canvas, gauge, plain, span, strong};
use crate::tui::scene::Scene;
use crate::tui::theme::{Ink, Theme};
use crate::view::stop_rules;

/// After a value: a mark, then the keys that move it.
const TAIL: usize = 5;
const VALUE: usize = 8;

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let theme = canvas.theme;
    let inside = canvas.pane(area, "Tuning", Vec::new());
    let names = usize::from(inside.width).saturating_sub(2 + VALUE + TAIL);
    let settings = scene.settings();

    let rules = stop_rules(&scene.frame)
        .into_iter()
        .take_while(|rule| ["epochs", "checks"].contains(&rule.name));
    let mut gauges: Vec<Line> = rules
        .filter_map(|rule| {
            let (share, width) = (rule.share?, usize::from(inside.width).saturating_sub(15));
            let reading = if rule.name == "checks" && rule.reading.len() <= 5 {
                rule.reading
            } else {
                format!("{:.0}%", share * 100.0)
            };
            let [done, rest] = gauge(
                share,
                width,
                theme.ink(if rule.name == "checks" { Ink::ORANGE } else { Ink::BLUE }),
                theme,
            );
            Some(Line::from(vec![
                span(pad(rule.name, 7), theme.quiet()),
                done,
                rest,
                span(format!("{reading:>6}"), theme.quiet()),
            ]))
        })
        .collect();
    gauges.splice(
        ..0,
        scene.frame.status.remark.iter().map(|remark| span(remark, theme.ink(Ink::TEAL)).into()),
    );
    let foot = if inside.height >= 7 { gauges.len() as u16 } else { 0 };
    let list = Rect { height: inside.height - foot, ..inside };
    canvas
        .lines(Rect { y: list.bottom(), height: foot, ..inside }.inner(Margin::new(1, 0)), gauges);

    let algorithm = strong(&scene.frame.status.algorithm);
    let label = (names + VALUE).saturating_sub(algorithm.width());
    let label = pad(if label > "algorithm".len() { "algorithm" } else { "rule" }, label);
    let mut lines =
        vec![Line::from(vec![plain(" "), plain(label), algorithm, span("  a", theme.accent())])];
    lines.extend(settings.iter().map(|setting| line(setting, names, scene, theme)));
    let chosen = settings.iter().position(|s| Some(&*s.knob.name) == scene.selected.as_deref());
    let scroll = chosen.map_or(0, |at| (at + 2).saturating_sub(list.height.into()));
    let hidden = lines.len() > scroll + usize::from(list.height);
    canvas.lines(list, lines.into_iter().skip(scroll));

    let adapting = settings.iter().find(|setting| setting.knob.adapts);
    let key = adapting.map(|setting| if setting.held { "= held" } else { "~ adapts" });
    let notes: Vec<_> = key.into_iter().chain(hidden.then_some("↓ more")).collect();
    if !notes.is_empty() {
        canvas.footnote(area, span(notes.join(" · "), theme.quiet()));
    }
}

fn line(setting: &Setting, names: usize, scene: &Scene, theme: &Theme) -> Line<'static> {
    let Setting { knob, value, held } = setting;
    let chosen = Some(&*knob.name) == scene.selected.as_deref();
    let pending = scene.pending.iter().any(|(name, _)| *name == knob.name);
    let keys = match &*knob.name {
        name if Some(name) == scene.rate_knob() => "- +",
        "momentum" => "[ ]",
        "pace" => "< >",
        _ if chosen => ", .",
        _ => "",
    };
    let mark = match (knob.adapts, held) {
        (false, _) => " ",
        (true, false) => "~",
        (true, true) => "=",
    };
    let style = if chosen || pending { theme.accent().bold() } else { Style::new() };
    let value = knob.show(*value);
    // A long value takes its room from the name.
    let names = (names + VALUE).saturating_sub(value.len());
    Line::from(vec![
        span(if chosen { "▸" } else { " " }, style),
        span(pad(&knob.name, names), if keys.is_empty() { theme.quiet() } else { style }),
        span(value, style),
        span(mark, theme.quiet()),
        span(format!(" {keys}"), theme.accent()),
    ])
}
