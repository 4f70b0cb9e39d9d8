//! The inputs with their values and locks, and each one's importance or, in a real row, its share.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::Profiler;
use crate::run::protocol::Influence;
use crate::show::tui::draw::{Canvas, gauge, plain, pointer, span, widest};
use crate::show::tui::theme::Shade;
use crate::show::view::importance_measure;
use crate::text::{clip, pad, significant};

const FIGURE_WIDTH: usize = 9;

/// A figure for each input that has one, and what those figures are.
struct Effects {
    sizes: Vec<Option<f64>>,
    measure: String,
}

impl Profiler {
    pub(super) fn draw_list(&mut self, canvas: &mut Canvas, area: Rect, influences: &[Influence]) {
        let theme = canvas.theme;
        let is_row = self.row.is_some();
        let Effects { sizes, measure } =
            if is_row { self.shap() } else { self.importances(influences) };
        let inside = canvas.pane(area, "What if", Vec::new());
        let has_sizes = sizes.iter().any(Option::is_some);
        if has_sizes {
            canvas.quiet_footnote(area, measure);
        }

        let factors = &self.explorer.factors;
        let values: Vec<String> =
            factors.iter().zip(&self.point).map(|(factor, &x)| factor.shown(x)).collect();
        let value_width = widest(&values, 10).max(6);
        let figure_width = if has_sizes { FIGURE_WIDTH } else { 0 };
        let room = usize::from(inside.width).saturating_sub(value_width + 4 + figure_width);
        let most_for_names = if has_sizes { room * 3 / 4 } else { room };
        let name_width = widest(factors.iter().map(|factor| &factor.name), most_for_names);
        let largest =
            sizes.iter().flatten().map(|size| size.abs()).fold(f64::MIN_POSITIVE, f64::max);

        let mut lines = Vec::new();
        for (at, factor) in factors.iter().enumerate() {
            let is_chosen = at == self.selected;
            let style = theme.item(is_chosen);
            let mut line = Line::from(vec![
                span(pointer(is_chosen).to_owned() + &pad(&factor.name, name_width), style),
                span(if self.locked[at] { " =" } else { "  " }, theme.fg(Shade::ORANGE).bold()),
                span(pad(&clip(&values[at], value_width), value_width + 1), style),
            ]);
            if let Some(size) = sizes[at] {
                let bar_style = theme.fg(Shade::sign(size));
                line.extend(gauge(size.abs() / largest, room - name_width, bar_style, theme));
                let sign = if is_row && size > 0.0 { "+" } else { "" };
                let figure = sign.to_owned() + &significant(size, 2);
                line.push_span(plain(format!("{figure:>FIGURE_WIDTH$}")));
            }
            lines.push(line);
        }
        canvas.scrolled(inside, lines, (self.selected + 2).saturating_sub(inside.height.into()));
    }

    /// How far each input moves this row's answer from the usual one.
    fn shap(&mut self) -> Effects {
        let shap = self.cache.shap.get_or_insert_with(|| self.explorer.shap(&self.point));
        let (sizes, usual) = shap.col_as_slice(self.output).split_at(self.point.len());
        Effects {
            sizes: sizes.iter().copied().map(Some).collect(),
            measure: format!("SHAP, from the usual {}", significant(usual[0], 3)),
        }
    }

    fn importances(&self, influences: &[Influence]) -> Effects {
        let has_classes = self.explorer.has_classes();
        let target = if has_classes { 0 } else { self.output };
        let importance = |name: &String| {
            let influence = influences.iter().find(|influence| influence.name == *name)?;
            influence.importance.get(target).copied()
        };
        Effects {
            sizes: self.explorer.factors.iter().map(|factor| importance(&factor.name)).collect(),
            measure: format!("{} if shuffled", importance_measure(has_classes)),
        }
    }
}
