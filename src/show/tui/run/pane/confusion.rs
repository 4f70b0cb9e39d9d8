//! The confusion matrix, with each class's recall. Where it does not fit, the recalls alone.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::Legend;
use crate::run::protocol::{Confusion, SplitId};
use crate::show::tui::draw::{
    Canvas, gauge, gauge_line, plain, right_aligned, span, tiles, widest,
};
use crate::show::tui::run::ShownRun;
use crate::show::tui::theme::Shade;
use crate::text::pad;

const RECALL_WIDTH: usize = 7;

/// Draws the matrix of one split.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun, split: SplitId) -> Legend {
    if let Some(confusion) = &run.frame.snapshot.fits[split].confusion {
        matrix(canvas, area, &run.run_info.labels, confusion, split);
    }
    vec![span("actual ↓ predicted →", canvas.theme.quiet())]
}

fn matrix(
    canvas: &mut Canvas,
    area: Rect,
    labels: &[String],
    confusion: &Confusion,
    split: SplitId,
) {
    let theme = canvas.theme;
    let width = usize::from(area.width);
    let digits = confusion.0.iter().flatten().max().map_or(1, |most| most.to_string().len());
    let name_width = widest(labels, (width / 4).max(3)) + 1;
    let room_per_class = width.saturating_sub(name_width + RECALL_WIDTH) / labels.len().max(1);
    let cell_width = room_per_class.min(widest(labels, 10).max(5) + 1);
    if cell_width <= digits || labels.len() >= area.height.into() {
        return recalls(canvas, area, labels, confusion);
    }
    let mut heads = pad("", name_width);
    heads.extend(labels.iter().map(|label| right_aligned(label, cell_width)));
    heads += &right_aligned("recall", RECALL_WIDTH);
    let mut lines = vec![Line::from(span(heads, theme.quiet()))];
    for (actual, label) in labels.iter().enumerate() {
        let mut line = Line::from(plain(pad(label, name_width)));
        for (predicted, &count) in confusion.0[actual].iter().enumerate() {
            let (text, style) = match count {
                0 => ("·".into(), theme.faint()),
                _ if predicted == actual => (count.to_string(), theme.split(split).bold()),
                _ => (count.to_string(), theme.fg(Shade::RED)),
            };
            line.push_span(span(right_aligned(&text, cell_width), style));
        }
        let recall = confusion.recall(actual).map_or("-".into(), whole_percent);
        line.push_span(plain(right_aligned(&recall, RECALL_WIDTH)));
        lines.push(line);
    }
    canvas.centred(area, lines);
}

fn whole_percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// The classes that are missed most come first.
fn recalls(canvas: &mut Canvas, area: Rect, labels: &[String], confusion: &Confusion) {
    let theme = canvas.theme;
    let with_recall = |(class, label)| Some((confusion.recall(class)?, label));
    let mut classes: Vec<(f64, &String)> =
        labels.iter().enumerate().filter_map(with_recall).collect();
    classes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let height = usize::from(area.height.max(1));
    let columns = classes.len().div_ceil(height).clamp(1, usize::from(area.width / 16).max(1));
    for (column, classes) in tiles(area, columns, 1).into_iter().zip(classes.chunks(height)) {
        let name_width = widest(labels, usize::from(column.width / 3));
        let bar_width = usize::from(column.width).saturating_sub(name_width + 8);
        let lines = classes.iter().map(|&(recall, label)| {
            let name = plain(format!(" {} ", pad(label, name_width)));
            let bar = gauge(recall, bar_width, theme.fg(Shade::GREEN), theme);
            gauge_line(name, bar, plain(format!("{:>5}", whole_percent(recall))))
        });
        canvas.lines(column, lines);
    }
}
