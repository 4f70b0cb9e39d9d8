//! A step's formulas as assignments, one for each stride of them.

use serde::Serialize;

use super::Language;
use crate::model::export::program::{Place, Program, Stride, VectorId};
use crate::model::export::spelling::Spelling;

/// `target = value`, for `count` elements. In C, `i` then counts them.
#[derive(Serialize)]
pub struct Assignment {
    target: String,
    value: String,
    count: usize,
}

impl Language {
    /// Those that make a vector; none unless it is made of formulas.
    pub(super) fn assignments(
        self,
        program: &Program,
        vector: VectorId,
        spelling: Spelling,
    ) -> Vec<Assignment> {
        let assignment = |Stride { first, count, element }: &Stride| {
            let span = |&place: &Place| self.span(place, *count, program.size_of(place.0));
            let operands: Vec<String> = element.operands.iter().map(span).collect();
            let value = spelling.spell(&element.formula, &operands);
            Assignment { target: span(&(vector, *first)), value, count: *count }
        };
        program.steps[vector - 1].strides.iter().map(assignment).collect()
    }

    /// `count` elements from a place on, in a vector of this `size`.
    fn span(self, (vector, at): Place, count: usize, size: usize) -> String {
        match self {
            Self::C if count == 1 || size == 1 => format!("v{vector}[{at}]"),
            Self::C if at == 0 => format!("v{vector}[i]"),
            Self::C => format!("v{vector}[{at} + i]"),
            Self::Python if count == 1 => format!("v{vector}[:, {at}]"),
            Self::Matlab if count == 1 => format!("v{vector}(:, {})", at + 1),
            _ if count == size || size == 1 => format!("v{vector}"),
            Self::Python => format!("v{vector}[:, {at}:{}]", at + count),
            Self::Matlab => format!("v{vector}(:, {}:{})", at + 1, at + count),
        }
    }
}
