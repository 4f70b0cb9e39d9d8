//! Contenders side by side: their order, the settings that tell them apart, and their shared axes.

use crate::run::protocol::Contender;
use crate::show::view::{Axis, BEST, StandingsColumn, extent};
use crate::text::{significant, thousands};

/// Curves whose lengths differ by more than this factor need a logarithmic axis to show together.
const UNEQUAL: f64 = 10.0;

/// Their places in order of merit: question by question, the lowest error first.
pub fn order_of_merit(contenders: &[Contender]) -> Vec<usize> {
    let group = |at: usize| contenders.iter().position(|other| other.is_rival_of(&contenders[at]));
    let error = |at: usize| contenders[at].error.unwrap_or(f64::INFINITY);
    let mut order: Vec<usize> = (0..contenders.len()).collect();
    order.sort_by(|&a, &b| group(a).cmp(&group(b)).then(error(a).total_cmp(&error(b))));
    order
}

fn value_of<'a>(contender: &'a Contender, setting: &str) -> Option<&'a str> {
    contender.settings.iter().find(|(name, _)| name == setting).map(|(_, value)| &**value)
}

/// The names of the settings that have several values among those who have them at all.
pub fn differing_settings<'a>(contenders: &[&'a Contender]) -> Vec<&'a str> {
    let mut differing = Vec::new();
    for (name, value) in contenders.iter().flat_map(|contender| &contender.settings) {
        let mut values = contenders.iter().filter_map(|contender| value_of(contender, name));
        if !differing.contains(&&**name) && values.any(|other| other != value) {
            differing.push(name);
        }
    }
    differing
}

/// Its name, and the first few of the `differing` settings.
pub fn curve_label(contender: &Contender, differing: &[&str]) -> String {
    let worded = |name: &&str| Some(format!("{name} {}", value_of(contender, name)?));
    let settings: Vec<String> = differing.iter().filter_map(worded).take(2).collect();
    if settings.is_empty() {
        return contender.name.clone();
    }
    format!("{}: {}", contender.name, settings.join(", "))
}

/// The table of contenders that are in their [`order_of_merit`]. `noun` heads their names.
pub fn contender_columns(
    noun: &str,
    ranked: &[&Contender],
    differing: &[&str],
) -> Vec<StandingsColumn> {
    let column =
        |head: &str, drop_order, cell: &dyn Fn(&Contender) -> Option<String>| StandingsColumn {
            head: head.into(),
            cells: ranked.iter().map(|contender| cell(contender).unwrap_or_default()).collect(),
            is_text: false,
            drop_order,
        };
    let text = |column| StandingsColumn { is_text: true, ..column };
    let name = |one: &Contender| {
        let rivals: Vec<_> = ranked.iter().filter(|other| other.is_rival_of(one)).collect();
        let is_best = rivals.len() > 1 && rivals[0].name == one.name && one.error.is_some();
        Some(format!("{} {}", if is_best { BEST } else { ' ' }, one.name))
    };
    let error = |one: &Contender| {
        Some(format!("{}{}", if one.is_estimate { "≈" } else { "" }, significant(one.error?, 3)))
    };
    let end = |one: &Contender| one.trace.0.last().copied();

    let mut columns = vec![text(column(noun, 0, &name))];
    // The order in which columns are dropped leaves the first settings to the last.
    for (drop_order, name) in (2..=u8::MAX - 2).zip(differing) {
        columns.push(column(name, drop_order, &|one| value_of(one, name).map(Into::into)));
    }
    if ranked.windows(2).all(|pair| pair[0].is_rival_of(pair[1])) {
        let without_rows = ranked.first().and_then(|one| one.measure.split_once(' '));
        columns.push(column(without_rows.map_or("error", |(_, measure)| measure), 0, &error));
    } else {
        columns.push(column("error", 0, &error));
        columns.push(text(column("as", 3, &|one| {
            Some(format!("{} of {}", one.measure, one.question))
        })));
    }
    columns.extend([
        column("epochs", u8::MAX - 1, &|one| Some(thousands(end(one)?.epoch))),
        column("seconds", u8::MAX, &|one| Some(significant(end(one)?.seconds, 2))),
        text(column("", 5, &|one| Some(one.note.clone()))),
    ]);
    columns
}

/// For curves of errors by epochs, or else by seconds. The axis of errors fits the part in which the
/// curves differ: neither their first, large errors nor one that blew up flattens the rest.
pub fn comparison_axes(
    curves: &[Vec<(f64, f64)>],
    is_by_epochs: bool,
    (across, down): (usize, usize),
) -> Option<(Axis, Axis)> {
    let lengths = curves.iter().filter_map(|curve| Some(curve.last()?.0));
    let (shortest, longest) = extent(lengths.filter(|&length| length > 0.0))?;
    let x = if longest > UNEQUAL * shortest && (!is_by_epochs || longest > 200.0) {
        let first = if is_by_epochs { 1.0 } else { shortest / UNEQUAL };
        Axis::logarithmic((first, longest), across)
    } else if is_by_epochs {
        Axis::counting(0, longest as u64, across)
    } else {
        Axis::linear((0.0, longest), across)
    };
    let (low, _) = extent(curves.iter().flatten().map(|&(_, error)| error))?;
    let lowest_early = |curve: &Vec<(f64, f64)>| {
        let early = curve.last()?.0 / 16.0;
        let count = curve.partition_point(|&(at, _)| at < early) + 1;
        extent(curve.iter().take(count).map(|&(_, error)| error)).map(|(lowest, _)| lowest)
    };
    let (_, high) = extent(curves.iter().filter_map(lowest_early))?;
    let range = (low, high + (high - low) / 10.0);
    let y = if low > 0.0 { Axis::logarithmic(range, down) } else { Axis::rounded(range, down) };
    Some((x, y))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contender(question: &str, error: Option<f64>, settings: &[(&str, &str)]) -> Contender {
        let settings = settings.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Contender { question: question.into(), error, settings, ..Contender::default() }
    }

    #[test]
    fn errors_in_different_questions_are_ranked_apart_and_no_error_comes_last() {
        let errors = [("y", None), ("z", Some(0.1)), ("y", Some(9.0)), ("y", Some(2.0))];
        let all = errors.map(|(question, error)| contender(question, error, &[]));
        assert_eq!(order_of_merit(&all), [3, 2, 0, 1]);
    }

    #[test]
    fn only_the_settings_that_differ_are_shown() {
        let lm = contender("y", None, &[("hidden", "8"), ("algorithm", "lm"), ("mu", "1")]);
        let slow = contender("y", None, &[("hidden", "8"), ("algorithm", "gd"), ("lr", "0.1")]);
        let fast = contender("y", None, &[("hidden", "8"), ("algorithm", "gd"), ("lr", "1")]);
        assert_eq!(differing_settings(&[&lm, &slow, &fast]), ["algorithm", "lr"]);
    }

    #[test]
    fn a_curve_that_blows_up_does_not_flatten_the_others() {
        let curve = |factor: f64| (0..30).map(|at| (f64::from(at), factor.powi(at))).collect();
        let (x, y) = comparison_axes(&[curve(0.9), curve(10.0)], true, (6, 5)).unwrap();
        assert!(!x.log && y.high < 3.0);
    }
}
