//! How a blend was made, in the words of a paper's methods.

use crate::learn::Network;
use crate::learn::auto::Recipe;
use crate::learn::network::blend::Component;
use crate::math::net::Loss;
use crate::run::train::Session;
use crate::text::{counted, joined};

/// None for a run of anything else.
pub fn paragraph(session: &Session) -> Option<String> {
    let plan = session.plan();
    let library = plan.library.as_ref()?;
    let Network::Blend(blend) = session.model().network else { return None };
    let described = |Component { recipe, share, members }: &Component| {
        let about = recipe.parse::<Recipe>().map_or(recipe.as_str(), |recipe| recipe.about());
        format!("{about} ({recipe}; {:.0}%, {})", 100.0 * share, counted(members.len(), "member"))
    };
    let components = joined(blend.components.iter().map(described).collect(), "and");
    let (outputs, loss) = match blend.loss {
        Loss::Mse => ("outputs", "squared error"),
        Loss::CrossEntropy => ("temperature-scaled logits", "log loss"),
    };
    Some(format!(
        "The model was found by nntop auto {version}, with the seed {seed}. It is a weighted mean of \
         the {outputs} of: {components}. Each recipe was fitted on {folds} of the training rows, \
         each of which held out {held_out}, and the shares were chosen greedily, with replacement, \
         by the out-of-fold {loss} (Caruana and others, 2004). A net's epoch was chosen on its \
         held-out fold. Final members, fitted to all the training rows, took the median of those \
         epochs. For the out-of-fold score, each half of a fold was answered by the epoch that the \
         other half chose, and each fold by the shares that the other folds chose.",
        version = env!("CARGO_PKG_VERSION"),
        seed = plan.seed,
        folds = counted(library.folds.len(), "fold"),
        held_out = plan.data.held_out.what_in_folds().replace('`', ""),
    ))
}
