//! The coefficients of the quadratic response surface.

use super::PrintedTable;
use crate::data::Codec;
use crate::model::Quadratic;
use crate::text::{counted, joined, significant};

/// A row for each target and term.
pub fn table(surface: &Quadratic, codec: &Codec) -> PrintedTable {
    let targets = codec.target_names();
    let mut rows = Vec::new();
    for (target, terms) in surface.terms.iter().enumerate() {
        for term in terms {
            rows.push(vec![
                targets[target].clone(),
                surface.name(term),
                significant(term.coded, 5),
                significant(term.standard_error, 3),
                // Terms in the inputs' own units largely cancel, and so need more digits.
                significant(surface.uncoded(target, term), 8),
            ]);
        }
    }
    let caption = format!(
        "The response surface of {}, by least squares on {}. The coded coefficients, with their \
         standard errors, are for numbers that run from −1 to 1 over those rows; the uncoded ones \
         are for their own units. Any term that the rows cannot tell from the others is left out.",
        joined(targets, "and"),
        counted(surface.rows, "row")
    );
    let heads = ["Target", "Term", "Coded", "SE", "Uncoded"];
    PrintedTable::new("Quadratic", &heads, 2, rows).without_lone_target().captioned(caption)
}
