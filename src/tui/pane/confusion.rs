//! The confusion matrix, with each class's recall. Where it does not fit, the recalls alone.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::tiles;
use crate::protocol::Confusion;
use crate::text::{clip, pad};
use crate::tui::draw::{Canvas, gauge, plain, span, widest};
use crate::tui::scene::Scene;
use crate::tui::theme::Ink;

const RECALL: usize = 7;

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &Scene, split: usize) {
    let Some(confusion) = &scene.frame.snapshot.fits[split].confusion else { return };
    let (theme, labels, width) = (canvas.theme, &scene.intro.labels, usize::from(area.width));
    let digits = confusion.0.iter().flatten().max().map_or(1, |most| most.to_string().len());
    let names = widest(labels, (width / 4).max(3)) + 1;
    let cell = (width.saturating_sub(names + RECALL) / labels.len().max(1))
        .min(widest(labels, 10).max(5) + 1);
    if cell <= digits || labels.len() >= area.height.into() {
        return recalls(canvas, area, labels, confusion);
    }
    let right = |text: &str, width: usize| {
        " ".repeat(width - plain(clip(text, width - 1)).width()) + &clip(text, width - 1)
    };
    let heads = labels.iter().map(|label| right(label, cell)).chain([right("recall", RECALL)]);
    let mut lines =
        vec![Line::from(span(pad("", names) + &heads.collect::<String>(), theme.quiet()))];
    for (actual, label) in labels.iter().enumerate() {
        let count = |(predicted, &count): (usize, &usize)| match count {
            0 => span(right("·", cell), theme.faint()),
            _ if predicted == actual => {
                span(right(&count.to_string(), cell), theme.ink(Ink::SPLITS[split]).bold())
            }
            _ => span(right(&count.to_string(), cell), theme.ink(Ink::RED)),
        };
        let counts = confusion.0[actual].iter().enumerate().map(count);
        let recall = plain(right(&percent(confusion.recall(actual)), RECALL));
        lines.push(Line::from_iter(
            [plain(pad(label, names))].into_iter().chain(counts).chain([recall]),
        ));
    }
    let top = (area.height - lines.len() as u16) / 2;
    canvas.lines(
        Rect { y: area.y + top, height: area.height - top, ..area },
        lines.into_iter().map(Line::centered),
    );
}

fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.0}%", share * 100.0))
}

/// The classes that are missed most come first.
fn recalls(canvas: &mut Canvas, area: Rect, labels: &[String], confusion: &Confusion) {
    let mut classes: Vec<_> =
        (0..labels.len()).filter_map(|c| Some((confusion.recall(c)?, &labels[c]))).collect();
    classes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let height = usize::from(area.height.max(1));
    let columns = tiles(
        area,
        classes.len().div_ceil(height).clamp(1, usize::from(area.width / 16).max(1)),
        1,
    );
    for (column, classes) in columns.into_iter().zip(classes.chunks(height)) {
        let (theme, names) = (canvas.theme, widest(labels, usize::from(column.width / 3)));
        let line = |&(recall, label): &(f64, &String)| {
            let [done, rest] = gauge(
                recall,
                usize::from(column.width).saturating_sub(names + 8),
                theme.ink(Ink::GREEN),
                theme,
            );
            Line::from(vec![
                plain(format!(" {} ", pad(label, names))),
                done,
                rest,
                plain(format!("{:>5}", percent(Some(recall)))),
            ])
        };
        canvas.lines(column, classes.iter().map(line));
    }
}
