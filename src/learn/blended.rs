//! What `auto` ends in, as the network of a run: a blend that is whole at epoch 0.
//!
//! Its members are trained already, and lie in a [`Library`]. The validation
//! rows are those that their folds held out.

use serde::{Deserialize, Serialize};

use super::auto::Library;
use super::classic::info;
use super::learner::KindDefinition;
use super::network::blend::Blend;
use super::{LearnError, Learner, LearnerVerdict, LossKind, Measures, Network, loss_for};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::{Dataset, SplitId};
use crate::math::net::{Activation, Loss, Net};
use crate::math::optim::{Info, Outcome};
use crate::text::counted;

/// The training and the test loss are measured on no more rows than this.
const MOST_ROWS: usize = 10_000;

static GREEDY: Info =
    info("greedy", "Adds to a blend the recipe that lowers its held-out loss most", &[], 100);

/// Its entry in the list of kinds.
pub static DEFINITION: KindDefinition =
    KindDefinition { name: "blend", algorithms: || vec![&GREEDY], ..KindDefinition::DEFAULT };

/// Format 2 has more fields, which are of no more use.
#[derive(Clone, Serialize, Deserialize)]
pub struct Blended {
    loss: Loss,
    measures: Measures,
    /// A run that is opened takes it from its library again.
    #[serde(skip, default = "no_members")]
    blend: Blend,
    /// The blend's one member as an ordinary net, if that was distilled.
    #[serde(skip)]
    student: Option<Net>,
}

fn no_members() -> Blend {
    Blend {
        inputs: 0,
        outputs: 0,
        loss: Loss::Mse,
        components: Vec::new(),
        has_mixed_centres: true,
    }
}

impl Blended {
    /// Refuses a library that is of other rows.
    pub fn new(library: &Library, data: &Dataset) -> Result<Self, LearnError> {
        if library.fingerprint != data.fingerprint {
            return Err(LearnError::conflict(
                "this blend's members were trained on other rows",
                "`nntop auto DATA --init RUN` trains its recipes on these",
            ));
        }
        let loss = loss_for(&data.codec);
        let blend = library.blend(data.codec.feature_count(), loss);
        let mut measures = Measures::default();
        for (split, part) in data.splits().iter() {
            let (rows, outputs) = if split == SplitId::Validation {
                (
                    data.train.select(&library.folds.concat()),
                    blend.finish(library.held_out_outputs()),
                )
            } else {
                let rows = part.sample(MOST_ROWS);
                let outputs = blend.predict(rows.inputs.as_ref());
                (rows, outputs)
            };
            if !rows.is_empty() {
                measures.record(split, LossKind::from(loss).of(&outputs, &rows, &data.codec));
            }
        }
        let student =
            library.student().and_then(|student| finished(&student.members.first()?.1.net, loss));
        Ok(Self { loss, measures, blend, student })
    }
}

/// A member's net, with the softmax that a blend would have put after it.
fn finished(net: &Net, loss: Loss) -> Option<Net> {
    let mut layers = net.layers();
    if loss == Loss::CrossEntropy {
        layers.last_mut()?.activation = Activation::Softmax;
    }
    Net::from_layers(layers, None).ok()
}

impl Learner for Blended {
    fn step(&mut self, _: &Dataset, _: &CancelToken) -> Result<Outcome, Cancelled> {
        Ok(Outcome::NoStep)
    }

    fn measures(&self) -> &Measures {
        &self.measures
    }

    fn network(&self) -> Network {
        self.student.clone().map_or_else(|| Network::Blend(self.blend.clone()), Network::Layers)
    }

    fn loss_kind(&self) -> LossKind {
        self.loss.into()
    }

    fn remark(&self) -> Option<String> {
        let members = self.blend.members().count();
        (members > 0 && self.student.is_none()).then(|| counted(members, "member"))
    }

    fn verdict(&self, _: &Dataset) -> Option<LearnerVerdict> {
        let outcome = match &self.student {
            Some(net) => {
                let weights = counted(net.weights.len(), "weight");
                format!("One net of {weights} has learnt the blend's answers.")
            }
            None => format!("The blend has {}: {}.", self.remark()?, self.blend.composition()),
        };
        Some(LearnerVerdict::new(true, outcome))
    }
}
