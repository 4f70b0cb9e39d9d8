//! The band on top: the verdict beside the baselines as bars, or else how training stands.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::prediction;
use crate::run::protocol::{self, Ending, JudgedErrors, SeriesChart, SplitId, Tone};
use crate::show::tui::draw::{
    Canvas, gauge, gauge_line, padded, plain, row, span, strong, widest, wrap,
};
use crate::show::tui::run::ShownRun;
use crate::show::tui::theme::{Shade, Theme};
use crate::show::view::{held_out, stop_rules};
use crate::text::{clip, counted, pad, percent, r_squared, significant, thousands};

struct Bar {
    name: String,
    share: f64,
    reading: String,
    colour: Shade,
}

/// Draws the band: in a box if it has the height, and else in two bare lines.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let theme = canvas.theme;
    let ending = run.frame.ending.as_deref().filter(|_| run.viewport.cursor.is_none());
    let (headline, bars) = match ending {
        Some(Ending { judged_errors: Some(judged_errors), verdict, .. }) => (
            judged(judged_errors, run),
            against_baselines(judged_errors, standing(verdict, run), run),
        ),
        Some(Ending { verdict, .. }) => {
            (verdict.first().map(|line| line.text.clone()).unwrap_or_default(), Vec::new())
        }
        None => (so_far(run), progress(run)),
    };
    if area.height < 4 {
        let inside = padded(area);
        canvas.line(row(inside, 0), strong(clip(&headline, inside.width.into())));
        return canvas.line(row(inside, 1), in_one_line(&bars, inside.width, theme));
    }

    let title = match ending {
        Some(_) => "Verdict".into(),
        None => format!("At epoch {}", thousands(run.newest_snapshot().epoch)),
    };
    let inside = padded(canvas.pane(area, &title, Vec::new()));
    let bars_width = if bars.is_empty() { 0 } else { (inside.width / 3).min(52) };
    let [text, right] = Layout::horizontal([Fill(1), Length(bars_width)]).spacing(2).areas(inside);
    let name_width = widest(bars.iter().map(|bar| &bar.name), 12);
    canvas.lines(right, bars.iter().map(|bar| bar.line(name_width, right.width.into(), theme)));

    let mut lines = vec![Line::from(strong(clip(&headline, text.width.into())))];
    match ending {
        Some(ending) => lines.extend(findings(ending, run, text.width, theme)),
        None => lines.extend(details_so_far(run, theme)),
    }
    if lines.len() > text.height.into() && ending.is_some() {
        let hint = vec![span("v", theme.accent().bold()), span(" for the rest", theme.quiet())];
        canvas.footnote(area, hint);
    }
    canvas.lines(text, lines);
}

/// The headline once training has ended. The target's name comes last, so that a long one crowds
/// out no figure.
fn judged(judged_errors: &JudgedErrors, run: &ShownRun) -> String {
    let target = run.target().min(judged_errors.errors.len() - 1);
    let error = judged_errors.errors[target];
    let mut parts = vec![match judged_errors.accuracy {
        Some(share) => format!("accuracy {} · log loss {}", percent(share), figure(error, run)),
        None => format!("RMSE {}", figure(error, run)),
    }];
    parts.extend(
        judged_errors.r2.get(target).copied().flatten().map(|r2| format!("R² {}", r_squared(r2))),
    );
    let detection = run.frame.ending.as_ref().and_then(|ending| ending.detection.as_ref());
    parts.extend(detection.map(|curves| format!("AUC {:.3}", curves.auc)));
    let is_forecast = run.frame.snapshot.series.as_ref().is_some_and(SeriesChart::has_fan);
    let count = counted(judged_errors.rows, if is_forecast { "forecast" } else { "row" });
    let question = judged_errors.question.as_ref().map(|question| format!(" of {question}"));
    parts.push(count + &question.unwrap_or_default());
    format!("{} {} · for {}", judged_errors.split, parts.join(" · "), run.target_name())
}

/// The headline until then.
fn so_far(run: &ShownRun) -> String {
    let snapshot = run.newest_snapshot();
    let split = held_out(snapshot);
    let fit = &snapshot.fits[split];
    // Until the snapshot has caught up, the chart has a later figure.
    let is_current = run.viewport.cursor.is_some() || snapshot.epoch == run.frame.status.row.epoch;
    let about = if is_current { snapshot.about() } else { "≈" };
    let score = match (&fit.confusion, fit.scores.get(run.target())) {
        (Some(confusion), _) => format!("accuracy {about}{}", percent(confusion.accuracy())),
        (None, Some(score)) => {
            let r2 = score.r2.map(|r2| format!(" · R² {about}{}", r_squared(r2)));
            format!("RMSE {about}{}{}", significant(score.rmse, 4), r2.unwrap_or_default())
        }
        (None, None) => {
            let loss = run.frame.status.row.losses.train.unwrap_or(f64::NAN);
            return format!("{} {}", run.run_info.loss, significant(loss, 4));
        }
    };
    let (initial, rest) = split.key().split_at(1);
    format!("{}{rest} {score} · for {}", initial.to_uppercase(), run.target_name())
}

/// The scores on the other splits, and what the net learns from.
fn details_so_far(run: &ShownRun, theme: &Theme) -> Vec<Line<'static>> {
    let snapshot = run.newest_snapshot();
    let score = |split: SplitId| {
        let text =
            format!("{} {}   ", split.key(), prediction::score(snapshot, split, run.target())?);
        Some(span(text, theme.split(split)))
    };
    let others = SplitId::ALL.into_iter().filter(|&split| split < held_out(snapshot));
    let scores: Line = others.filter_map(score).collect();
    let inputs = counted(run.run_info.features.len(), "input");
    let rows = counted(run.run_info.rows.train, "training row");
    let source = span(format!("From {inputs}, on {rows}."), theme.quiet()).into();
    if scores.spans.is_empty() { vec![source] } else { vec![scores, source] }
}

/// An RMSE or a log loss, with the digits that the verdict gives it.
fn figure(error: f64, run: &ShownRun) -> String {
    significant(error, if run.has_classes() { 3 } else { 4 })
}

/// The place of the chosen target's headline in the verdict, which lists only the first few.
fn headline_of(verdict: &[protocol::Line], run: &ShownRun) -> Option<usize> {
    (0..verdict.len()).filter(|&at| verdict[at].tone == Tone::Headline).nth(run.target())
}

/// The colour of the sentence that weighs the model against its baselines.
fn standing(verdict: &[protocol::Line], run: &ShownRun) -> Shade {
    match headline_of(verdict, run).and_then(|at| verdict.get(at + 1)).map(|line| line.tone) {
        Some(Tone::Good) => Shade::GREEN,
        Some(Tone::Warning) => Shade::RED,
        _ => Shade::BLUE,
    }
}

/// The verdict's sentences on the chosen target. The advice is left to its key.
fn findings(ending: &Ending, run: &ShownRun, width: u16, theme: &Theme) -> Vec<Line<'static>> {
    let verdict = &ending.verdict;
    let headline = headline_of(verdict, run).unwrap_or(0);
    let advice =
        ending.advice.filter(|_| run.suggestion().is_some()).map(|advice| advice.sentence());
    let lines = verdict.iter().skip(headline + 1).filter(|line| Some(&*line.text) != advice);
    lines.flat_map(|line| wrap(&line.text, theme.tone(line.tone), width)).collect()
}

/// A shorter bar is a smaller error.
fn against_baselines(judged_errors: &JudgedErrors, colour: Shade, run: &ShownRun) -> Vec<Bar> {
    let target = run.target().min(judged_errors.errors.len() - 1);
    let of_model = judged_errors.errors[target];
    let mut baselines: Vec<_> =
        judged_errors.baselines.iter().map(|(name, errors)| (name, errors[target])).collect();
    // In single precision, so that two which differ only by rounding keep their order.
    baselines.sort_by(|a, b| (a.1 as f32).total_cmp(&(b.1 as f32)));
    let errors = baselines.iter().map(|&(_, error)| error);
    let largest = errors.chain([of_model]).fold(f64::MIN_POSITIVE, f64::max);
    let bar = |name: &str, error: f64, colour| Bar {
        name: name.into(),
        share: error / largest,
        reading: figure(error, run),
        colour,
    };
    let mut bars = vec![bar("model", of_model, colour)];
    bars.extend(baselines.iter().map(|&(name, error)| bar(name, error, Shade::GREY)));
    bars
}

/// How near the usual stop rules are, or where in the run the cursor is.
fn progress(run: &ShownRun) -> Vec<Bar> {
    if let Some(cursor) = run.viewport.cursor {
        let share = cursor as f64 / run.frame.status.row.epoch.max(1) as f64;
        return vec![Bar {
            name: "epoch".into(),
            share,
            reading: thousands(cursor),
            colour: Shade::VIOLET,
        }];
    }
    let mut bars = Vec::new();
    for rule in stop_rules(&run.frame) {
        let colour = match rule.name {
            "epochs" | "goal" => Shade::BLUE,
            "patience" => Shade::ORANGE,
            _ => continue,
        };
        if let Some(share) = rule.share {
            let reading = format!("{:.0}%", share * 100.0);
            bars.push(Bar { name: rule.name.into(), share, reading, colour });
        }
    }
    bars
}

fn in_one_line(bars: &[Bar], width: u16, theme: &Theme) -> Line<'static> {
    const LEAST_BESIDE_NAME: usize = 13;
    const GAP: usize = 3;
    let most =
        usize::from(width) / (widest(bars.iter().map(|bar| &bar.name), 12) + LEAST_BESIDE_NAME);
    let shown = &bars[..bars.len().min(most)];
    // A lone bar is no longer than one of three.
    let places = shown.len().max(3).min(most.max(1));
    let each = ((usize::from(width) + GAP) / places).saturating_sub(GAP);
    let mut line = Line::default();
    for bar in shown {
        line.extend(bar.line(bar.name.len(), each, theme));
        line.push_span(plain(" ".repeat(GAP)));
    }
    line
}

impl Bar {
    fn line(&self, name_width: usize, width: usize, theme: &Theme) -> Line<'static> {
        let digits = self.reading.len().max(6);
        let style = if self.colour == Shade::GREY { theme.quiet() } else { Style::new() };
        let name = span(pad(&self.name, name_width) + " ", style);
        let bar_width = width.saturating_sub(name_width + digits + 2);
        let bar = gauge(self.share, bar_width, theme.fg(self.colour), theme);
        gauge_line(name, bar, span(format!(" {:>digits$}", self.reading), style))
    }
}
