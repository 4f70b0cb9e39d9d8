//! The tables that follow an evaluation's verdict, as text.

use super::Evaluation;
use crate::api::model::Model;
use crate::model::{Confusion, Influence};
use crate::text::{clip, listed, significant};

/// More cannot be read across a terminal.
const MOST_CLASSES_SHOWN: usize = 20;

impl Evaluation {
    /// The confusion of classes and the inputs' influences, as far as it has them: rows of cells,
    /// under their heads.
    pub(crate) fn tables(&self, model: &Model) -> Vec<Vec<Vec<String>>> {
        let confusion =
            self.confusion.as_ref().filter(|_| model.labels().len() <= MOST_CLASSES_SHOWN);
        let confusion = confusion.map(|confusion| of_confusion(confusion, model.labels()));
        let influences =
            (!self.influences.is_empty()).then(|| of_influences(&self.influences, model));
        confusion.into_iter().chain(influences).collect()
    }
}

fn of_confusion(confusion: &Confusion, labels: &[String]) -> Vec<Vec<String>> {
    let labels: Vec<String> = labels.iter().map(|label| clip(label, 20)).collect();
    let mut rows = vec![[&["actual \\ predicted".into()], &labels[..]].concat()];
    for (label, counts) in labels.iter().zip(&confusion.0) {
        rows.push([label.clone()].into_iter().chain(counts.iter().map(usize::to_string)).collect());
    }
    rows
}

/// For the first target or class; the JSON has them all.
fn of_influences(influences: &[Influence], model: &Model) -> Vec<Vec<String>> {
    let (measure, answer) = match model.labels().first() {
        Some(label) => ("LOG LOSS", format!("p({label})")),
        None => ("RMSE", model.targets().swap_remove(0)),
    };
    let heads =
        ["INPUT".into(), format!("{measure} ADDED IF SHUFFLED"), format!("RESPONSE OF {answer}")];
    let row = |input: &Influence| {
        [input.name.clone(), significant(input.importance[0], 3), response(input)]
    };
    [heads].into_iter().chain(influences.iter().map(row)).map(Vec::from).collect()
}

/// At each category, or at five values of a number.
fn response(input: &Influence) -> String {
    let stride = if input.categories.is_empty() { ((input.at.len() - 1) / 4).max(1) } else { 1 };
    let point = |index: usize| {
        let number = || significant(input.at[index], 3);
        let value = input.categories.get(index).cloned().unwrap_or_else(number);
        format!("{value}: {}", significant(input.response[0][index], 3))
    };
    listed((0..input.at.len()).step_by(stride).map(point), 8)
}
