//! The verdict's advice as one step that a key can take.

use crate::run::protocol::{Advice, Problem};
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
pub fn suggestion(advice: Advice, options: &Problem) -> Option<Suggestion> {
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
}
