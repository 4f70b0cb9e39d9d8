//! The verdict's advice as one step that a key can take.

use crate::protocol::{Advice, Edit, Problem};

/// The hidden layer that a linear model is offered.
const FIRST_UNITS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum NextStep {
    Try(Edit),
    TrainOn,
    Search,
}

/// The step, the finding that calls for it, and what it does.
pub fn next_step(advice: Advice, problem: &Problem) -> Option<(NextStep, &'static str, String)> {
    let resized = |resize: fn(usize) -> usize| {
        let sizes: Vec<usize> = problem.hidden.as_ref()?.iter().copied().map(resize).collect();
        let sizes = if sizes.is_empty() { vec![FIRST_UNITS] } else { sizes };
        let words: Vec<String> = sizes.iter().map(usize::to_string).collect();
        let does = format!("tries {} units", words.join("x"));
        (Some(&sizes) != problem.hidden.as_ref())
            .then_some((NextStep::Try(Edit::Hidden(sizes)), does))
    };
    let search = || (NextStep::Search, "searches other models".to_owned());
    let has_layers = problem.hidden.as_ref().is_some_and(|sizes| !sizes.is_empty());
    let (finding, (step, does)) = match advice {
        Advice::AddHiddenLayer | Advice::TrainLarger => (
            "It misses a pattern in its training rows",
            resized(|units| units * 2).unwrap_or_else(search),
        ),
        Advice::TrainLonger => {
            ("It misses its training rows", (NextStep::TrainOn, "trains on".into()))
        }
        Advice::TrySmaller => (
            "It fits its training rows far better than new ones",
            resized(|units| units.div_ceil(2)).unwrap_or_else(search),
        ),
        Advice::LinearSuffices if has_layers => (
            "A linear fit does as well",
            (NextStep::Try(Edit::Hidden(Vec::new())), "tries that".into()),
        ),
        Advice::NoPatternFound => ("No pattern clearly holds", search()),
        Advice::BaselineSuffices => ("A simpler rule does as well", search()),
        _ => return None,
    };
    Some((step, finding, does))
}
