//! Whether a table writes its decimals with a point or with a comma.

use std::collections::BTreeSet;

use super::delimited::Separator;
use super::record::PlacedCell;
use crate::data::cell::measure::Measure;
use crate::data::cell::number::Decimal;
use crate::data::error::at_line;
use crate::data::{DataError, ReadOptions, Table};
use crate::text::clip;

/// What a sample of cells says of the decimal mark.
enum MarkEvidence {
    /// No number has a mark.
    Absent,
    Clear(Decimal),
    /// Every number with a mark is like `1.234` or `1,234`, and this one has the mark given.
    Unclear {
        mark: Decimal,
        line: usize,
        cell: String,
        /// A column has such numbers beside whole ones like `980`.
        has_hundreds: bool,
    },
}

/// The mark that the user gave, or else that of these cells.
/// None if they do not tell.
pub fn choose_decimal<'a>(
    table: &mut Table,
    cells: impl Iterator<Item = PlacedCell<'a>>,
    separator: Option<Separator>,
    options: &ReadOptions,
) -> Result<Option<Decimal>, DataError> {
    let given = Decimal::from_option(options.decimal)?;
    let decimal = match given.map_or_else(|| weigh(cells), MarkEvidence::Clear) {
        MarkEvidence::Absent => return Ok(None),
        MarkEvidence::Clear(decimal) => decimal,
        // Semicolons come from the countries where a point marks thousands.
        MarkEvidence::Unclear { mark: Decimal::Point, has_hundreds: false, .. }
            if separator != Some(Separator::Byte(b';')) =>
        {
            Decimal::Point
        }
        MarkEvidence::Unclear { mark, line, cell, .. } => {
            let (sign, way_out) = match mark {
                Decimal::Comma => {
                    ("comma", "give --decimal , for decimals or --decimal . for thousands")
                }
                Decimal::Point => {
                    ("point", "give --decimal . for decimals or --decimal , for thousands")
                }
            };
            let problem = format!("the {sign} in `{cell}` may mark decimals or thousands");
            return Err(DataError::content(&at_line(&table.name, line), problem, way_out));
        }
    };
    if decimal == Decimal::Comma {
        table.reading.decimal = Decimal::Comma;
        table.add_fact("decimal mark", "comma");
    }
    Ok(Some(decimal))
}

/// Whether these cells clearly write their decimals with commas.
pub fn are_with_commas<'a>(cells: impl Iterator<Item = PlacedCell<'a>>) -> bool {
    matches!(weigh(cells), MarkEvidence::Clear(Decimal::Comma))
}

fn weigh<'a>(cells: impl Iterator<Item = PlacedCell<'a>>) -> MarkEvidence {
    let mut points = 0;
    let mut commas = 0;
    let mut unclear = None;
    let mut unclear_columns = BTreeSet::new();
    let mut columns_with_hundreds = BTreeSet::new();
    for PlacedCell { line, column, text: cell } in cells {
        if !cell.contains(['.', ',']) {
            if cell.len() == 3 && cell.parse::<u16>().is_ok() {
                columns_with_hundreds.insert(column);
            }
            continue;
        }
        let read = |decimal: Decimal| {
            decimal.parse(cell).or_else(|| Some(Measure::parse(cell, decimal)?.value))
        };
        let has_comma = cell.contains(',');
        match (read(Decimal::Point), read(Decimal::Comma)) {
            (Some(_), None) => points += 1,
            (None, Some(_)) if has_comma => commas += 1,
            (Some(a), Some(b)) if a != b => {
                unclear_columns.insert(column);
                let mark = if has_comma { Decimal::Comma } else { Decimal::Point };
                if unclear.is_none_or(|(first, _, _)| has_comma && first != mark) {
                    unclear = Some((mark, line, cell));
                }
            }
            _ => {}
        }
    }
    match unclear {
        _ if commas > points => MarkEvidence::Clear(Decimal::Comma),
        _ if points > 0 => MarkEvidence::Clear(Decimal::Point),
        Some((mark, line, cell)) => MarkEvidence::Unclear {
            mark,
            line,
            cell: clip(cell, 40),
            has_hundreds: !unclear_columns.is_disjoint(&columns_with_hundreds),
        },
        None => MarkEvidence::Absent,
    }
}
