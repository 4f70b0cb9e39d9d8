//! What the search came to: the committee, how it scores, and what else was tried.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::MOST_MEMBERS;
use super::search::Search;
use crate::data::Dataset;
use crate::learn::Network;
use crate::model::{self, Assessment, Line, Metrics, Model, Prediction, Summary, Tone};
use crate::net::Net;
use crate::run::{self, Folder};
use crate::stored::FileError;
use crate::text::{counted, significant};

pub struct Finding {
    pub model: Model,
    /// The recipes with the most members first.
    pub tried: Vec<Tried>,
    pub verdict: Vec<Line>,
    assessment: Assessment,
    pool: Arc<Dataset>,
    seed: u64,
    seconds: f64,
}

#[derive(Serialize)]
pub struct Tried {
    pub recipe: String,
    pub weights: usize,
    pub epochs: u64,
    pub folds: usize,
    /// Of a full committee of this recipe alone, on those folds. It is in the target's units if
    /// there is one target, and otherwise over the scaled or coded outputs.
    pub held_out_rmse: f64,
    pub members: usize,
}

/// What a summary says of the search.
#[derive(Serialize)]
pub struct SearchSummary<'a> {
    network: &'static str,
    members: usize,
    seed: u64,
    seconds: f64,
    search: &'a [Tried],
}

impl Finding {
    /// Each member comes with its recipe's place in the search.
    pub(super) fn new(
        pool: Arc<Dataset>,
        search: &Search,
        counts: &[usize],
        members: Vec<(usize, Net)>,
        seed: u64,
        took: Duration,
    ) -> Self {
        let (codec, seconds) = (&pool.codec, took.as_secs_f64());
        let gain = if let [only] = codec.quantities() { only.scaling().gain } else { 1.0 };
        let tried = search.entrants.iter().enumerate().map(|(at, entrant)| Tried {
            recipe: entrant.recipe.name(),
            weights: entrant.attempts[0][0].net.weights.len(),
            epochs: entrant.recipe.epochs,
            folds: entrant.attempts.len(),
            held_out_rmse: gain
                * search
                    .blend(&search.entrants[at..=at])
                    .error_alone(0, MOST_MEMBERS)
                    .max(0.0)
                    .sqrt(),
            members: members.iter().filter(|(recipe, _)| *recipe == at).count(),
        });
        let mut tried: Vec<Tried> = tried.collect();
        tried.sort_by(|a, b| {
            (b.members, b.folds)
                .cmp(&(a.members, a.folds))
                .then(a.held_out_rmse.total_cmp(&b.held_out_rmse))
        });

        let trained: usize =
            search.entrants.iter().flat_map(|entrant| &entrant.attempts).map(Vec::len).sum();
        let mut verdict = vec![Tone::Plain.says(format!(
            "A committee of {}, chosen by trying {} in {} s.",
            counted(members.len(), "net"),
            counted(trained, "other"),
            significant(seconds, 2)
        ))];
        let model = Model::new(
            &pool,
            Network::Committee(members.into_iter().map(|(_, net)| net).collect()),
        );
        let (actual, outputs) = search.out_of_fold(counts);
        let held_out = Metrics::of(codec, actual.as_ref(), &Prediction::decode(outputs, codec));
        let mut assessment = Assessment::of(&model, &pool);
        let explanation = explain(&held_out);
        verdict.extend(assessment.verdict(&model, &pool));
        assessment.metrics[1] = Some(held_out);
        verdict.push(explanation);
        Self { model, tried, verdict, assessment, pool, seed, seconds }
    }

    /// The content of `summary.json`.
    pub fn summary(&self, folder: &Folder) -> Summary<SearchSummary<'_>> {
        let search = SearchSummary {
            network: "committee",
            members: self.tried.iter().map(|tried| tried.members).sum(),
            seed: self.seed,
            seconds: self.seconds,
            search: &self.tried,
        };
        let notes = &self.pool.report.notes;
        Summary::new(
            &folder.to_string(),
            search,
            &self.pool,
            &self.assessment,
            &self.verdict,
            notes,
        )
    }

    pub fn save(&self, folder: &Folder) -> Result<(), FileError> {
        self.model.save(&folder.file(model::FILE_NAME))?;
        run::write_results(folder, &self.model, &self.pool, &self.summary(folder))
    }
}

fn explain(held_out: &Metrics) -> Line {
    let figure = match held_out {
        Metrics::Numbers(scores) => format!("RMSE {}", significant(scores[0].rmse, 4)),
        Metrics::Classes(score) => format!("accuracy {:.1}%", score.confusion.accuracy() * 100.0),
    };
    Tone::Aside.says(format!(
        "The validation {figure} is from {} held out during the search. They chose the committee, \
         and its members then trained on them too.",
        counted(held_out.rows(), "row")
    ))
}
