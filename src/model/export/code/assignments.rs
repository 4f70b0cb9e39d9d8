//! A step's formulas as assignments. Neighbours that do the same along their vectors make one.

use serde::Serialize;

use super::Language;
use crate::model::export::program::{Element, Operation, Place, Program, VectorId};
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
        let Operation::Formulas { elements } = &program.steps[vector - 1].operation else {
            return Vec::new();
        };
        let mut assignments = Vec::new();
        let mut first = 0;
        for run in elements.chunk_by(|a, b| goes_on(program, a, b)) {
            let count = run.len();
            let span = |&place: &Place| self.span(place, count, program.size_of(place.0));
            let operands: Vec<String> = run[0].operands.iter().map(span).collect();
            let value = spelling.spell(&run[0].formula, &operands);
            assignments.push(Assignment { target: span(&(vector, first)), value, count });
            first += count;
        }
        assignments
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

/// Whether `next` is the same formula one place further on. An operand that is alone in its vector
/// stays, but the formula must read one that moves.
fn goes_on(program: &Program, element: &Element, next: &Element) -> bool {
    let moves = |&(vector, _): &Place| program.size_of(vector) > 1;
    let moved = element.operands.iter().map(|place| (place.0, place.1 + usize::from(moves(place))));
    let mut operands = element.operands.iter().enumerate();
    moved.eq(next.operands.iter().copied())
        && element.formula == next.formula
        && operands.any(|(operand, place)| moves(place) && element.formula.uses(operand))
}
