//! The band on top: the verdict beside the baselines as bars, or else how training stands.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::prediction;
use crate::protocol::{self, Ending, SPLITS, Standing, Tone};
use crate::text::{clip, counted, pad, r_squared, significant, thousands};
use crate::tui::draw::{Canvas, gauge, plain, row, span, strong, widest, wrap};
use crate::tui::scene::Scene;
use crate::tui::theme::{Ink, Theme};
use crate::view::{held_out, stop_rules};

struct Bar {
    name: String,
    share: f64,
    reading: String,
    ink: Ink,
}

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let theme = canvas.theme;
    let ending = scene.frame.ending.as_deref().filter(|_| scene.chart.cursor.is_none());
    let standing = ending.and_then(|ending| ending.standing.as_ref());
    let headline = match (ending, standing) {
        (_, Some(standing)) => judged(standing, scene),
        (Some(ending), None) => {
            ending.verdict.first().map_or(String::new(), |line| line.text.clone())
        }
        (None, _) => so_far(scene),
    };
    let bars = match (ending, standing) {
        (_, Some(standing)) => against_baselines(standing, scene),
        (Some(_), None) => Vec::new(),
        (None, _) => progress(scene),
    };
    if area.height < 4 {
        let inside = area.inner(Margin::new(1, 0));
        canvas.line(row(inside, 0), strong(clip(&headline, inside.width.into())));
        return canvas.line(row(inside, 1), in_one_line(&bars, inside.width, theme));
    }

    let title = match scene.playback.epoch(&scene.frame) {
        Some(epoch) => format!("At epoch {}", thousands(epoch)),
        None if ending.is_some() => "Verdict".into(),
        None => "So far".into(),
    };
    let inside = canvas.pane(area, &title, Vec::new()).inner(Margin::new(1, 0));
    let bars_width = if bars.is_empty() { 0 } else { (inside.width / 3).min(52) };
    let [text, right] = Layout::horizontal([Fill(1), Length(bars_width)]).spacing(2).areas(inside);
    let names = widest(bars.iter().map(|bar| &bar.name), 10);
    canvas.lines(right, bars.iter().map(|bar| bar.line(names, right.width.into(), theme)));

    let mut lines = vec![Line::from(strong(clip(&headline, text.width.into())))];
    match ending {
        Some(ending) => lines.extend(findings(ending, scene, text.width, theme)),
        None => {
            lines.push(other_splits(scene, theme));
            lines.retain(|line| line.width() > 0);
            let inputs = counted(scene.intro.features.len(), "input");
            let rows = counted(scene.intro.rows[0], "training row");
            lines.push(span(format!("From {inputs}, on {rows}."), theme.quiet()).into());
        }
    }
    if lines.len() > text.height.into() && ending.is_some() {
        canvas.footnote(
            area,
            vec![span("v", theme.accent().bold()), span(" for the rest", theme.quiet())],
        );
    }
    canvas.lines(text, lines);
}

/// The name comes last, so that a long one crowds out no figure.
fn judged(standing: &Standing, scene: &Scene) -> String {
    let target = scene.target().min(standing.errors.len() - 1);
    let measure = if scene.has_classes() { "accuracy" } else { "RMSE" };
    let r2 =
        standing.r2.get(target).copied().flatten().map(|r2| format!(" · R² {}", r_squared(r2)));
    let detection = scene.frame.ending.as_ref().and_then(|ending| ending.detection.as_ref());
    let auc = detection.map(|curves| format!(" · AUC {:.3}", curves.auc));
    let question = standing.question.as_ref().map(|question| format!(" of {question}"));
    format!(
        "{} {measure} {}{} · {}{} · for {}",
        standing.split,
        figure(standing.errors[target], scene),
        r2.or(auc).unwrap_or_default(),
        counted(standing.rows, "row"),
        question.unwrap_or_default(),
        scene.target_name()
    )
}

fn so_far(scene: &Scene) -> String {
    let snapshot = &scene.frame.snapshot;
    let split = held_out(snapshot);
    let fit = &snapshot.fits[split];
    let about = if snapshot.whole { "" } else { "≈" };
    let score = match (&fit.confusion, fit.scores.get(scene.target())) {
        (Some(confusion), _) => format!("accuracy {about}{:.1}%", confusion.accuracy() * 100.0),
        (None, Some(score)) => {
            let r2 = score.r2.map(|r2| format!(" · R² {about}{}", r_squared(r2)));
            format!("RMSE {about}{}{}", significant(score.rmse, 4), r2.unwrap_or_default())
        }
        (None, None) => {
            let loss = scene.frame.status.row.losses[0].unwrap_or(f64::NAN);
            return format!("{} {}", scene.intro.loss, significant(loss, 4));
        }
    };
    let (initial, rest) = SPLITS[split].split_at(1);
    format!("{}{rest} {score} · for {}", initial.to_uppercase(), scene.target_name())
}

fn other_splits(scene: &Scene, theme: &Theme) -> Line<'static> {
    let entry = |split: usize| {
        let text = format!("{} {}   ", SPLITS[split], prediction::score(scene, split)?);
        Some(span(text, theme.ink(Ink::SPLITS[split])))
    };
    (0..held_out(&scene.frame.snapshot)).filter_map(entry).collect()
}

fn figure(error: f64, scene: &Scene) -> String {
    if scene.has_classes() {
        format!("{:.1}%", 100.0 * (1.0 - error))
    } else {
        significant(error, 4)
    }
}

/// The verdict's sentences on the chosen target. The advice is left to its key.
fn findings(ending: &Ending, scene: &Scene, width: u16, theme: &Theme) -> Vec<Line<'static>> {
    let is_headline = |line: &&protocol::Line| line.tone == Tone::Headline;
    let places = ending.verdict.iter().enumerate().filter(|(_, line)| is_headline(line));
    let after = places.map(|(at, _)| at + 1).nth(scene.target()).unwrap_or(1);
    let advice = ending.advice.filter(|_| scene.advice().is_some()).map(|advice| advice.sentence());
    let lines = ending.verdict.iter().skip(after).filter(|line| Some(&*line.text) != advice);
    lines.flat_map(|line| wrap(&line.text, theme.tone(line.tone), width)).collect()
}

/// A shorter bar is a smaller error; for classes, a longer one is more rows right.
fn against_baselines(standing: &Standing, scene: &Scene) -> Vec<Bar> {
    let target = scene.target().min(standing.errors.len() - 1);
    let mut errors = vec![("net", standing.errors[target], Ink::GREEN)];
    errors.extend(
        standing.baselines.iter().map(|(name, own)| (name.as_str(), own[target], Ink::GREY)),
    );
    errors[1..].sort_by(|a, b| a.1.total_cmp(&b.1));
    if errors.iter().any(|own| own.1 < standing.errors[target]) {
        errors[0].2 = Ink::RED;
    }
    let largest = errors.iter().map(|own| own.1).fold(f64::MIN_POSITIVE, f64::max);
    let bar = |(name, error, ink): (&str, f64, Ink)| Bar {
        name: name.into(),
        share: if scene.has_classes() { 1.0 - error } else { error / largest },
        reading: figure(error, scene),
        ink,
    };
    errors.into_iter().map(bar).collect()
}

/// How near the usual stop rules are, or where in the run the cursor is.
fn progress(scene: &Scene) -> Vec<Bar> {
    if let Some(cursor) = scene.chart.cursor {
        let share = cursor as f64 / scene.frame.status.row.epoch.max(1) as f64;
        return vec![Bar {
            name: "epoch".into(),
            share,
            reading: thousands(cursor),
            ink: Ink::VIOLET,
        }];
    }
    let rules = stop_rules(&scene.frame).into_iter();
    let bars =
        rules.filter(|rule| ["epochs", "checks", "goal"].contains(&rule.name)).filter_map(|rule| {
            let share = rule.share?;
            let ink = if rule.name == "checks" { Ink::ORANGE } else { Ink::BLUE };
            Some(Bar {
                name: rule.name.into(),
                share,
                reading: format!("{:.0}%", share * 100.0),
                ink,
            })
        });
    bars.collect()
}

fn in_one_line(bars: &[Bar], width: u16, theme: &Theme) -> Line<'static> {
    let shown = &bars[..bars.len().min(usize::from(width / 19))];
    let each = usize::from(width + 3) / shown.len().max(3).min(usize::from(width / 19).max(1));
    let spans = shown.iter().flat_map(|bar| {
        let mut line = bar.line(bar.name.len(), each.saturating_sub(3), theme);
        line.push_span(plain("   "));
        line.spans
    });
    Line::from_iter(spans)
}

impl Bar {
    fn line(&self, names: usize, width: usize, theme: &Theme) -> Line<'static> {
        let digits = self.reading.len().max(6);
        let [done, rest] =
            gauge(self.share, width.saturating_sub(names + digits + 2), theme.ink(self.ink), theme);
        let style = if self.ink == Ink::GREY { theme.quiet() } else { Style::new() };
        let reading = span(format!(" {:>digits$}", self.reading), style);
        Line::from(vec![span(pad(&self.name, names) + " ", style), done, rest, reading])
    }
}
