//! The last stage of `auto`, as a learner: each epoch adds one pick to the blend.
//!
//! The members are trained already, and lie in a [`Library`]. The validation rows are those that
//! their folds held out.

use std::sync::{Arc, OnceLock};

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::auto::Library;
use super::classic::info;
use super::definition::KindDefinition;
use super::network::blend::Blend;
use super::{
    AlgorithmChoice, Choices, Design, LearnError, Learner, LearnerSpec, LossKind, Measures,
    Network, OwnVerdict, loss_for,
};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::{Dataset, Part, SplitId};
use crate::math::net::Loss;
use crate::math::optim::{Info, Outcome};
use crate::math::stats::evenly;
use crate::setting::{self, SettingError, SettingValue};
use crate::text::counted;

/// The curves of the training and test loss are drawn from no more rows than this.
const MOST_ROWS: usize = 10_000;

static GREEDY: Info =
    info("greedy", "Adds to a blend the recipe that lowers its held-out loss most", &[], 100);

/// Its entry in the list of kinds.
pub static DEFINITION: KindDefinition = KindDefinition {
    name: "blend",
    algorithms: || vec![&GREEDY],
    options: &["library"],
    choose,
    ..KindDefinition::DEFAULT
};

/// A library's picks, taken one at a time.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blending {
    /// The picks so far, from 1.
    count: usize,
    inputs: usize,
    loss: Loss,
    measures: Measures,
    /// It is in the design, and too large to repeat in a checkpoint.
    #[serde(skip)]
    library: Option<Arc<Library>>,
    #[serde(skip)]
    splits: Arc<OnceLock<[SplitOutputs; 3]>>,
}

/// Some rows, and each candidate's raw outputs on them.
struct SplitOutputs {
    rows: Part,
    outputs: Vec<Mat<f64>>,
}

fn choose(
    design: &mut Design,
    algorithm: Option<AlgorithmChoice>,
    data: &Dataset,
) -> Result<Choices, LearnError> {
    match &design.library {
        Some(library) if library.fingerprint == data.fingerprint => {
            Ok(Choices::given_or_first(algorithm, design))
        }
        Some(_) => Err(LearnError::conflict(
            "this blend's members were trained on other rows",
            "`nntop auto DATA --init RUN` trains its recipes on these",
        )),
        None => {
            Err(LearnError::conflict("a blend needs trained members", "`nntop auto` makes one"))
        }
    }
}

impl Blending {
    /// With the first pick.
    pub fn new(spec: LearnerSpec, _: &CancelToken) -> Result<Self, LearnError> {
        let LearnerSpec { design, data, .. } = spec;
        let mut blending = Self {
            count: 1,
            inputs: data.codec.feature_count(),
            loss: loss_for(&data.codec),
            measures: Measures::default(),
            library: design.library.clone(),
            splits: Arc::default(),
        };
        blending.measure(data);
        Ok(blending)
    }

    fn library(&self) -> &Library {
        self.library.as_deref().expect("a blend's design has a library, and gives it on restoring")
    }

    /// The picks so far, of which a library that has been replaced may have fewer.
    fn picks(&self) -> &[usize] {
        let all = &self.library().picks;
        &all[..self.count.min(all.len())]
    }

    fn blend(&self) -> Blend {
        self.library().blend(self.picks().len(), self.inputs, self.loss)
    }

    fn measure(&mut self, data: &Dataset) {
        let blend = self.blend();
        let mut measures = Measures::default();
        let splits = self.splits.get_or_init(|| splits(self.library(), data));
        for (at, split) in SplitId::ALL.into_iter().zip(splits) {
            if !split.rows.is_empty() {
                let zeros = Mat::zeros(split.rows.rows(), blend.outputs);
                let sum = self.picks().iter().fold(zeros, |sum, &pick| sum + &split.outputs[pick]);
                let outputs = blend.finish(sum / self.picks().len() as f64);
                measures.record(at, self.loss_kind().of(&outputs, &split.rows, &data.codec));
            }
        }
        self.measures = measures;
    }
}

fn splits(library: &Library, data: &Dataset) -> [SplitOutputs; 3] {
    let [train, test] = [&data.train, &data.test].map(|part| {
        let rows = part.select(&Vec::from_iter(evenly(part.rows(), MOST_ROWS)));
        let outputs =
            library.candidates.iter().map(|own| own.predict(rows.inputs.as_ref())).collect();
        SplitOutputs { rows, outputs }
    });
    let rows = data.train.select(&library.folds.concat());
    let outputs = library.candidates.iter().map(|own| own.answers.clone()).collect();
    [train, SplitOutputs { rows, outputs }, test]
}

impl Learner for Blending {
    fn step(&mut self, data: &Dataset, token: &CancelToken) -> Result<Outcome, Cancelled> {
        token.check()?;
        if self.count >= self.library().picks.len() {
            return Ok(Outcome::NoStep);
        }
        self.count += 1;
        self.measure(data);
        Ok(Outcome::Moved)
    }

    fn measures(&self) -> &Measures {
        &self.measures
    }

    fn network(&self) -> Network {
        Network::Blend(self.blend())
    }

    fn adopt(
        &mut self,
        network: &Network,
        data: &Dataset,
        _: &CancelToken,
    ) -> Result<(), Cancelled> {
        self.count = 1;
        while self.count < self.library().picks.len() && self.network() != *network {
            self.count += 1;
        }
        self.measure(data);
        Ok(())
    }

    fn restore(&mut self, design: &Design) {
        self.library = design.library.clone();
    }

    fn switch(&mut self, _: &AlgorithmChoice, _: &Dataset) -> Result<(), LearnError> {
        Ok(())
    }

    fn settings(&self) -> Vec<SettingValue> {
        Vec::new()
    }

    fn get(&self, _: &str) -> Option<f64> {
        None
    }

    fn set(&mut self, setting: &str, _: f64) -> Result<(), SettingError> {
        setting::find(GREEDY.settings, setting, GREEDY.name).map(drop)
    }

    fn hold(&mut self, setting: &str, _: bool) -> Result<(), SettingError> {
        self.set(setting, 0.0)
    }

    fn loss_kind(&self) -> LossKind {
        self.loss.into()
    }

    fn remark(&self) -> Option<String> {
        Some(counted(self.blend().members().count(), "member"))
    }

    fn own_verdict(&self, _: &Dataset) -> Option<OwnVerdict> {
        let blend = self.blend();
        let members = counted(blend.members().count(), "member");
        Some(OwnVerdict::new(true, format!("The blend has {members}: {}.", blend.composition())))
    }
}
