//! Advice: a hint from the shape of the loss curves while training goes on, and afterwards the
//! verdict's, as one step that a key can take.

use crate::run::protocol::{Advice, Curve, Frame, OptionValues, Span, Track};
use crate::text::layers;

/// The hidden layer that a linear model is offered.
const FIRST_UNITS: usize = 8;

/// A step, with the words that offer it.
pub struct Suggestion {
    pub step: NextStep,
    /// What calls for it, such as `It misses its training rows`.
    pub finding: &'static str,
}

/// What the dashboard can do about a verdict.
#[derive(Clone, Debug, PartialEq)]
pub enum NextStep {
    /// A new try with these hidden layers.
    Resize(Vec<usize>),
    TrainOn,
    /// Runs `auto`.
    Search,
}

impl NextStep {
    /// What its key does, such as `trains on`.
    pub fn phrase(&self) -> String {
        match self {
            Self::Resize(sizes) if sizes.is_empty() => "tries that".into(),
            Self::Resize(sizes) => format!("tries {} units", layers(sizes)),
            Self::TrainOn => "trains on".into(),
            Self::Search => "searches other models".into(),
        }
    }
}

/// None for advice that no key can follow.
pub fn suggestion(advice: Advice, options: &OptionValues) -> Option<Suggestion> {
    let hidden = options.hidden();
    let hidden = hidden.as_deref();
    let has_layers = hidden.is_some_and(|sizes| !sizes.is_empty());
    let (finding, step) = match advice {
        Advice::AddHiddenLayer | Advice::TrainLarger => {
            ("It misses a pattern in its training rows", resized(hidden, |units| units * 2))
        }
        Advice::TrainLonger => ("It misses its training rows", NextStep::TrainOn),
        Advice::TrySmaller => (
            "It fits its training rows far better than new ones",
            resized(hidden, |units| units.div_ceil(2)),
        ),
        Advice::LinearSuffices if has_layers => {
            ("A linear fit does as well", NextStep::Resize(Vec::new()))
        }
        Advice::NoPatternFound => ("No pattern clearly holds", NextStep::Search),
        Advice::BaselineSuffices => ("A simpler rule does as well", NextStep::Search),
        _ => return None,
    };
    Some(Suggestion { step, finding })
}

/// A search, where the network has no sizes to change or they would stay as they are.
fn resized(hidden: Option<&[usize]>, resize: fn(usize) -> usize) -> NextStep {
    let Some(hidden) = hidden else { return NextStep::Search };
    if hidden.is_empty() {
        return NextStep::Resize(vec![FIRST_UNITS]);
    }
    let sizes: Vec<usize> = hidden.iter().copied().map(resize).collect();
    if sizes == hidden { NextStep::Search } else { NextStep::Resize(sizes) }
}

/// Fewer points than this show no trend.
const EVIDENCE: usize = 24;

/// None while the curves look well. `rows` counts the training rows.
pub fn hint(frame: &Frame, rows: usize) -> Option<&'static str> {
    let status = &frame.status;
    let since = frame.marks.last().map_or(0, |mark| mark.epoch);
    let train = recent(&frame.timeline.curve, since, Track::Train);
    let validation = recent(&frame.timeline.curve, since, Track::Validation);
    let batch = status.value("batch").unwrap_or(0.0);
    let is_noisy = batch > 0.0 && batch < rows as f64;
    let has_fixed_rate = status.setting("lr").is_some_and(|lr| lr.held || !lr.setting.adapts);
    let has_momentum = status.value("momentum").is_some_and(|momentum| momentum > 0.0);
    let hint = match diagnose(&train, &validation, is_noisy)? {
        Symptom::Diverging | Symptom::Ringing if !has_fixed_rate => return None,
        Symptom::Diverging => "The loss is climbing: press - to lower the rate.",
        Symptom::Ringing if has_momentum => {
            "The loss is ringing: press [ for less momentum, or - for a lower rate."
        }
        Symptom::Ringing => "The loss is ringing: press - to lower the rate.",
        Symptom::Overfitting => {
            "Overfitting: validation is rising as training falls. The best weights are kept."
        }
        Symptom::Stalled if has_fixed_rate => {
            "Progress has stalled: press + for a higher rate, or a for another algorithm."
        }
        Symptom::Stalled => {
            "Progress has stalled: press R for new weights, or a for another algorithm."
        }
    };
    Some(hint)
}

#[derive(Debug, PartialEq)]
enum Symptom {
    Diverging,
    Ringing,
    Overfitting,
    Stalled,
}

/// The last third of the curve since the last change, which is all that speaks for the present
/// settings.
fn recent(curve: &Curve, since: u64, track: Track) -> Vec<Span> {
    let buckets = curve.buckets().iter().filter(|bucket| bucket.first >= since);
    let spans: Vec<Span> = buckets.filter_map(|bucket| bucket.span(track)).collect();
    let kept = EVIDENCE.max(spans.len() / 3);
    spans[spans.len().saturating_sub(kept)..].to_vec()
}

/// Under mini-batches the loss `is_noisy` at any rate, so its ups and downs are no symptom.
fn diagnose(train: &[Span], validation: &[Span], is_noisy: bool) -> Option<Symptom> {
    let [.., a, b, c, d] = train else { return None };
    if a.last < b.last && b.last < c.last && c.last < d.last && d.last > 2.0 * train[0].high {
        return Some(Symptom::Diverging);
    }
    if train.len() < EVIDENCE {
        return None;
    }
    let rise = |pair: &[Span]| (pair[1].high / pair[0].last).ln().max(0.0);
    let rises: f64 = train.windows(2).map(rise).sum();
    let change_of_train = change(train)?;
    // A loss that is still the lower of the two may rise a little, and mean nothing.
    let has_gap = validation.last().is_some_and(|span| span.last > 1.3 * d.last);
    if has_gap && change_of_train < 0.99 && change(validation).is_some_and(|change| change > 1.03) {
        Some(Symptom::Overfitting)
    } else if rises > 0.5 {
        (!is_noisy).then_some(Symptom::Ringing)
    } else {
        (change_of_train > 0.998 && change_of_train <= 1.0).then_some(Symptom::Stalled)
    }
}

/// The last third's mean over the first third's, which noise hardly moves.
fn change(spans: &[Span]) -> Option<f64> {
    let third = spans.len() / 3;
    let sum = |spans: &[Span]| spans.iter().map(|span| span.last).sum::<f64>();
    (third > 0).then(|| sum(&spans[spans.len() - third..]) / sum(&spans[..third]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_net_that_cannot_be_resized_is_offered_a_search() {
        let halved = |hidden| resized(hidden, |units| units.div_ceil(2));
        assert_eq!(halved(Some(&[9, 4])), NextStep::Resize(vec![5, 2]));
        assert_eq!(halved(Some(&[1])), NextStep::Search);
        assert_eq!(halved(None), NextStep::Search);
    }

    fn spans(loss: impl Fn(f64) -> f64) -> Vec<Span> {
        let span = |value| Span { low: value, high: value, last: value };
        (0..40).map(|epoch| span(loss(f64::from(epoch)))).collect()
    }

    #[test]
    fn each_shape_of_curve_gets_its_own_diagnosis() {
        let diagnose = |train: &[Span], validation: &[Span]| diagnose(train, validation, false);
        let falling = spans(|t| 0.95f64.powf(t));
        assert_eq!(diagnose(&falling, &falling), None);
        assert_eq!(diagnose(&spans(|t| 1.1f64.powf(t)), &[]), Some(Symptom::Diverging));
        assert_eq!(diagnose(&spans(|t| 2.0 + t.cos()), &[]), Some(Symptom::Ringing));
        assert_eq!(diagnose(&falling, &spans(|t| 1.0 + t / 100.0)), Some(Symptom::Overfitting));
        assert_eq!(diagnose(&spans(|_| 0.3), &[]), Some(Symptom::Stalled));
    }

    #[test]
    fn the_noise_of_mini_batches_is_not_ringing_and_hides_no_overfitting() {
        let noisy = |trend: f64| spans(|t| (1.0 + trend * t) * (1.0 + 0.1 * (2.0 * t).cos()));
        assert_eq!(diagnose(&noisy(-0.01), &noisy(-0.01), true), None);
        assert_eq!(diagnose(&noisy(-0.01), &noisy(0.01), true), Some(Symptom::Overfitting));
    }
}
