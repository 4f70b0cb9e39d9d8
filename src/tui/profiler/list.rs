//! The inputs with their values and locks, and each one's importance or, in a real row, its share.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::Profiler;
use crate::protocol::Influence;
use crate::text::{clip, pad, significant};
use crate::tui::draw::{Canvas, gauge, plain, span, widest};
use crate::tui::theme::Ink;

const FIGURE_WIDTH: usize = 8;

impl Profiler {
    pub(super) fn draw_list(&mut self, canvas: &mut Canvas, area: Rect, influences: &[Influence]) {
        let theme = canvas.theme;
        let explorer = &self.explorer;
        let target = if explorer.has_classes() { 0 } else { self.output };
        let (sizes, measure): (Vec<Option<f64>>, String) = if self.row.is_some() {
            let shares = self.around.shares.get_or_insert_with(|| explorer.shares(&self.point));
            let sizes = shares.by_input.iter().map(|own| Some(own[self.output]));
            (
                sizes.collect(),
                format!("share, from the usual {}", significant(shares.usual[self.output], 3)),
            )
        } else {
            let importance = |name: &String| {
                influences.iter().find(|own| own.name == *name)?.importance.get(target).copied()
            };
            let measure = if explorer.has_classes() {
                "log loss added if shuffled"
            } else {
                "RMSE added if shuffled"
            };
            (
                explorer.factors.iter().map(|factor| importance(&factor.name)).collect(),
                measure.into(),
            )
        };
        let inside = canvas.pane(area, "What if", Vec::new());
        let most = sizes.iter().flatten().map(|size| size.abs()).fold(f64::MIN_POSITIVE, f64::max);
        let has_sizes = sizes.iter().any(Option::is_some);
        if has_sizes {
            canvas.footnote(area, span(measure, theme.quiet()));
        }

        let values = Vec::from_iter(
            explorer.factors.iter().zip(&self.point).map(|(factor, &value)| factor.shown(value)),
        );
        let value_width = widest(&values, 10).max(6);
        let spare = usize::from(inside.width)
            .saturating_sub(value_width + 4 + if has_sizes { FIGURE_WIDTH } else { 0 });
        let name_width = widest(
            explorer.factors.iter().map(|factor| &factor.name),
            if has_sizes { spare * 3 / 4 } else { spare },
        );
        let line = |at: usize| {
            let is_selected = at == self.selected;
            let style = if is_selected { theme.accent().bold() } else { Style::new() };
            let mut spans = vec![
                span(
                    format!(
                        "{}{}",
                        if is_selected { '▸' } else { ' ' },
                        pad(&explorer.factors[at].name, name_width)
                    ),
                    style,
                ),
                span(if self.locked[at] { " =" } else { "  " }, theme.ink(Ink::ORANGE).bold()),
                span(pad(&clip(&values[at], value_width), value_width + 1), style),
            ];
            if let Some(size) = sizes[at] {
                spans.extend(gauge(
                    size.abs() / most,
                    spare.saturating_sub(name_width),
                    theme.ink(Ink::sign(size)),
                    theme,
                ));
                let sign = if self.row.is_some() && size > 0.0 { "+" } else { "" };
                spans.push(plain(format!(
                    "{:>FIGURE_WIDTH$}",
                    sign.to_owned() + &significant(size, 2)
                )));
            }
            Line::from(spans)
        };
        let mut scroll = (self.selected + 2).saturating_sub(inside.height.into());
        canvas.scrolled(inside, (0..values.len()).map(line).collect(), &mut scroll);
    }
}
