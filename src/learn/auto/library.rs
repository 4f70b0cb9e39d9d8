//! All that a blend is made from: each recipe's members, and its answers on held-out rows.

use std::path::Path;
use std::sync::Arc;

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::selection::{HeldOutAnswers, share_of};
use crate::data::Dataset;
use crate::learn::network::blend::{Blend, Component, Member};
use crate::math::linalg::{select_rows, stacked};
use crate::math::net::Loss;
use crate::stored::{FileError, read_binary, write_binary};

const VERSION: u32 = 3;
/// It differs only in its radial units, which lie on training rows.
const VERSION_WITH_ROWS: u32 = 2;

/// The members that `auto` fitted to one dataset, whose training rows it counts from 0.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Library {
    /// That of the dataset.
    pub fingerprint: u64,
    /// The training rows that each fold held out.
    pub folds: Vec<Vec<usize>>,
    /// The first is the linear fit.
    pub candidates: Vec<Candidate>,
    /// The candidates that were picked for the blend, in order.
    pub picks: Vec<usize>,
    /// The time that all the recipes took to train, summed over the cores.
    pub seconds: f64,
    /// As in a [`Blend`]. The file's version tells.
    #[serde(skip)]
    pub has_mixed_centres: bool,
}

/// A recipe that was tried on every fold.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub recipe: String,
    /// Each with its part of the recipe's share. A recipe that was never picked keeps none.
    pub members: Arc<[(f64, Member)]>,
    /// On the rows of one fold after another.
    #[serde(with = "columns")]
    pub answers: Mat<f64>,
}

impl Candidate {
    const STUDENT: &str = "distilled";
}

impl Library {
    /// Its name in a run's folder.
    pub const FILE_NAME: &str = "library.bin";

    /// Refuses a file that is damaged or of another version.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let (version, library) = read_binary(path, VERSION)?;
        Ok(Self { has_mixed_centres: version > VERSION_WITH_ROWS, ..library })
    }

    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        write_binary(path, if self.has_mixed_centres { VERSION } else { VERSION_WITH_ROWS }, self)
    }

    /// The candidate that has learnt the answers of a blend of the others, and alone is picked.
    pub fn student(&self) -> Option<&Candidate> {
        self.candidates.last().filter(|last| last.recipe == Candidate::STUDENT)
    }

    /// Makes a student the only pick. It has `answers` for the first few folds, and the others go.
    pub fn with_student(mut self, student: Member, answers: &[Mat<f64>]) -> Self {
        self.folds.truncate(answers.len());
        let answers = stacked(&Vec::from_iter(answers));
        for candidate in &mut self.candidates {
            candidate.members = Arc::default();
            candidate.answers.truncate(answers.nrows(), answers.ncols());
        }
        self.picks = vec![self.candidates.len()];
        let members = [(1.0, student)].into();
        self.candidates.push(Candidate { recipe: Candidate::STUDENT.into(), members, answers });
        self
    }

    /// The blend of its picks.
    pub fn blend(&self, inputs: usize, loss: Loss) -> Blend {
        let component = |(at, candidate): (usize, &Candidate)| Component {
            recipe: candidate.recipe.clone(),
            share: share_of(at, &self.picks),
            members: candidate.members.clone(),
        };
        let mut components: Vec<_> = self.candidates.iter().enumerate().map(component).collect();
        components.retain(|component| component.share > 0.0);
        components.sort_by(|a, b| b.share.total_cmp(&a.share));
        let outputs = self.candidates[0].answers.ncols();
        Blend { inputs, outputs, loss, components, has_mixed_centres: self.has_mixed_centres }
    }

    /// The mean of the picks' raw outputs, on the rows of one fold after another.
    pub fn held_out_outputs(&self) -> Mat<f64> {
        let zeros =
            Mat::zeros(self.candidates[0].answers.nrows(), self.candidates[0].answers.ncols());
        let sum = self.picks.iter().fold(zeros, |sum, &pick| sum + &self.candidates[pick].answers);
        sum / self.picks.len() as f64
    }

    /// For each fold, the raw outputs on its rows of a blend that those rows had no say in: neither
    /// in its members' weights, nor in their epochs, nor in their shares.
    pub fn out_of_fold(&self, data: &Dataset) -> Vec<Mat<f64>> {
        if self.student().is_some() {
            return self.answers_of(self.picks[0]);
        }
        let by_recipe = self.candidates.iter().map(|candidate| candidate.answers.clone());
        let answers = HeldOutAnswers::new(data, &self.folds.concat(), by_recipe.collect());
        let of_fold = |own: Vec<usize>| {
            answers.select_without(own[0]..own[0] + own.len()).mix(&answers.at(&own).by_recipe)
        };
        self.places_by_fold().map(of_fold).collect()
    }

    /// For each fold, one candidate's raw outputs on its rows.
    pub fn answers_of(&self, candidate: usize) -> Vec<Mat<f64>> {
        let answers = self.candidates[candidate].answers.as_ref();
        self.places_by_fold().map(|places| select_rows(answers, &places)).collect()
    }

    /// Where each fold's rows are among a candidate's answers.
    fn places_by_fold(&self) -> impl Iterator<Item = Vec<usize>> {
        let mut places = 0..;
        self.folds.iter().map(move |fold| places.by_ref().take(fold.len()).collect())
    }
}

/// Stores a matrix as its columns.
pub mod columns {
    use faer::Mat;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    fn slices(matrix: &Mat<f64>) -> Vec<&[f64]> {
        (0..matrix.ncols()).map(|column| matrix.col_as_slice(column)).collect()
    }

    fn matrix(columns: Vec<Vec<f64>>) -> Mat<f64> {
        let rows = columns.iter().map(Vec::len).min().unwrap_or(0);
        Mat::from_fn(rows, columns.len(), |row, column| columns[column][row])
    }

    pub fn serialize<S: Serializer>(matrix: &Mat<f64>, to: S) -> Result<S::Ok, S::Error> {
        slices(matrix).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Mat<f64>, D::Error> {
        Vec::deserialize(from).map(matrix)
    }

    /// The same, for a matrix that may be lacking.
    pub mod optional {
        use super::*;

        pub fn serialize<S: Serializer>(
            matrix: &Option<Mat<f64>>,
            to: S,
        ) -> Result<S::Ok, S::Error> {
            matrix.as_ref().map(slices).serialize(to)
        }

        pub fn deserialize<'de, D: Deserializer<'de>>(
            from: D,
        ) -> Result<Option<Mat<f64>>, D::Error> {
            Ok(Option::deserialize(from)?.map(matrix))
        }
    }
}
