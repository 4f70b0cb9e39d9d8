//! Measures an OpenDocument workbook before it is opened. Its reader fills in every empty cell
//! between the used ones, so one far-off cell in a small file would take gigabytes.

use std::io::{BufReader, Cursor};

use quick_xml::events::{BytesStart, Event};

/// The cells that the sheets span together, and the row and column of the last used one. Counting
/// stops once they are more than `most`. None for any other kind of file.
pub fn extent(bytes: &[u8], most: usize) -> Option<(usize, (usize, usize))> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut xml =
        quick_xml::Reader::from_reader(BufReader::new(archive.by_name("content.xml").ok()?));
    let (mut earlier_sheets, mut cells, mut last_used) = (0usize, 0, (0, 0));
    let (mut rows, mut columns, mut width) = (0usize, 0usize, 0);
    let mut buffer = Vec::new();
    while cells <= most {
        buffer.clear();
        let tag = match xml.read_event_into(&mut buffer) {
            Ok(Event::Start(tag) | Event::Empty(tag)) => tag,
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => continue,
        };
        match tag.name().into_inner() {
            "table:table" => (earlier_sheets, rows, width) = (cells, 0, 0),
            "table:table-row" => {
                (rows, columns) =
                    (rows.saturating_add(repeats(&tag, "table:number-rows-repeated")), 0);
            }
            "table:table-cell" | "table:covered-table-cell" => {
                columns = columns.saturating_add(repeats(&tag, "table:number-columns-repeated"));
                if is_used(&tag) {
                    (width, last_used) = (columns.max(width), (rows, columns));
                    cells = earlier_sheets.saturating_add(rows.saturating_mul(width));
                }
            }
            _ => {}
        }
    }
    Some((cells, last_used))
}

fn repeats(tag: &BytesStart, attribute: &str) -> usize {
    let count = tag.try_get_attribute(attribute).ok().flatten();
    count.and_then(|count| count.value.parse().ok()).unwrap_or(1)
}

fn is_used(cell: &BytesStart) -> bool {
    let mut names = cell.attributes().flatten().map(|attribute| attribute.key.into_inner());
    names.any(|name| name.starts_with("office:") || name == "table:formula")
}
