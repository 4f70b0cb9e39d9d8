//! The end of a search under `--distil`.
//!
//! The net that is kept learns from the whole blend. To score it, others learn from each of the
//! first folds' members, under shares that the other folds chose, and answer the rows of that fold.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::rounds::FittedRecipes;
use crate::cancel::CancelToken;
use crate::data::{Dataset, Partition};
use crate::learn::auto::{Library, distil};
use crate::learn::loss_for;
use crate::learn::network::blend::Blend;
use crate::math::linalg::select_rows;
use crate::run::study::search::Search;
use crate::run::study::{Study, StudyError};

impl Study {
    /// The library with one net in the place of its blend.
    pub(super) fn distilled(
        &self,
        library: Library,
        search: &Search,
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<Library, StudyError> {
        let blend = library.blend(data.codec.feature_count(), loss_for(&data.codec));
        let fitted = self.fitted_recipes(search, search.folds, data)?;
        let of_fold = |slot| self.student_answers(slot, &fitted, &blend, search, data, token);
        let (student, answers) = rayon::join(
            || distil(|rows| blend.predict(rows), data, token),
            || (0..search.first_folds).into_par_iter().map(of_fold).collect::<Result<Vec<_>, _>>(),
        );
        Ok(library.with_student(student?.ok_or(StudyError::NoStudent)?, &answers?))
    }

    /// The raw outputs on a fold's rows of a net that learnt from that fold's members.
    fn student_answers(
        &self,
        slot: usize,
        fitted: &FittedRecipes,
        blend: &Blend,
        search: &Search,
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<Mat<f64>, StudyError> {
        let (fit, held_out) = search.rows(slot, data);
        let first: usize = fitted.folds[..slot].iter().map(Vec::len).sum();
        let selection = fitted.answers.select_without(first..first + held_out.len());
        let mut members = Vec::new();
        for (at, &entry) in fitted.entries.iter().enumerate() {
            let member = self.read_member(search.job(entry, slot))?;
            members.push(member.filter(|_| selection.picks.contains(&at)));
        }
        let teacher = |rows: MatRef<f64>| {
            let unpicked = || Mat::zeros(rows.nrows(), blend.outputs);
            let each = members
                .iter()
                .map(|it| it.as_ref().map_or_else(unpicked, |it| it.member.predict(rows)));
            blend.finish(selection.mix(&Vec::from_iter(each)))
        };
        let fold = data.restricted(&Partition { fit, ..Partition::default() });
        let student = distil(teacher, &fold, token)?.ok_or(StudyError::NoStudent)?;
        Ok(student.predict(select_rows(data.train.inputs.as_ref(), &held_out).as_ref()))
    }
}
