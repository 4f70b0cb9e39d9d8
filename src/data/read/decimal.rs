//! Whether a table writes its decimals with a point or with a comma.

use super::delimited::Separator;
use crate::data::cell::measure::Measure;
use crate::data::cell::number::Decimal;
use crate::data::error::at_line;
use crate::data::{DataError, Note, ReadOptions, Table};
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
    },
}

/// The mark that the user gave, or else that of these cells, each of which comes with its line.
/// None if they do not tell.
pub fn choose_decimal<'a>(
    table: &mut Table,
    cells: impl Iterator<Item = (usize, &'a str)>,
    separator: Option<Separator>,
    options: &ReadOptions,
) -> Result<Option<Decimal>, DataError> {
    let given = Decimal::from_option(options.decimal)?;
    let decimal = match given.map_or_else(|| weigh(cells), MarkEvidence::Clear) {
        MarkEvidence::Absent => return Ok(None),
        MarkEvidence::Clear(decimal) => decimal,
        MarkEvidence::Unclear { mark: Decimal::Comma, line, cell } => {
            let problem = format!("the comma in `{cell}` may mark decimals or thousands");
            let way_out = "give --decimal , for decimals or --decimal . for thousands";
            return Err(DataError::content(&at_line(&table.name, line), problem, way_out));
        }
        MarkEvidence::Unclear { line, cell, .. } => {
            // Semicolons come from the countries where a point marks thousands.
            if separator == Some(Separator::Byte(b';')) {
                table.reading.notes.push(Note::warning(format!(
                    "Read the point in `{cell}` (line {line}) as a decimal point. \
                     If it marks thousands, give --decimal ,"
                )));
            }
            Decimal::Point
        }
    };
    if decimal == Decimal::Comma {
        table.reading.decimal = Decimal::Comma;
        table.add_fact("decimal mark", "comma");
    }
    Ok(Some(decimal))
}

/// Whether these cells, each with its line, clearly write their decimals with commas.
pub fn are_with_commas<'a>(cells: impl Iterator<Item = (usize, &'a str)>) -> bool {
    matches!(weigh(cells), MarkEvidence::Clear(Decimal::Comma))
}

fn weigh<'a>(cells: impl Iterator<Item = (usize, &'a str)>) -> MarkEvidence {
    let mut points = 0;
    let mut commas = 0;
    let mut unclear = None;
    for (line, cell) in cells.filter(|(_, cell)| cell.contains(['.', ','])) {
        let read = |decimal: Decimal| {
            decimal.parse(cell).or_else(|| Some(Measure::parse(cell, decimal)?.value))
        };
        let has_comma = cell.contains(',');
        match (read(Decimal::Point), read(Decimal::Comma)) {
            (Some(_), None) => points += 1,
            (None, Some(_)) if has_comma => commas += 1,
            (Some(a), Some(b)) if a != b && (has_comma || unclear.is_none()) => {
                let mark = if has_comma { Decimal::Comma } else { Decimal::Point };
                if unclear.is_none_or(|(first, _, _)| first != mark) {
                    unclear = Some((mark, line, cell));
                }
            }
            _ => {}
        }
    }
    match unclear {
        _ if commas > points => MarkEvidence::Clear(Decimal::Comma),
        _ if points > 0 => MarkEvidence::Clear(Decimal::Point),
        Some((mark, line, cell)) => MarkEvidence::Unclear { mark, line, cell: clip(cell, 40) },
        None => MarkEvidence::Absent,
    }
}
