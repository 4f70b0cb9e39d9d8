//! Looks through an OpenDocument workbook before it is opened. Its reader fills in every empty cell
//! between the used ones, so one far-off cell in a small file would take gigabytes. Nor does it
//! tell of merged cells or percentages.

use std::io::{BufReader, Cursor};
use std::ops::Range;

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};

use super::cell::Address;

/// What is known of one sheet.
#[derive(Default)]
pub struct Survey {
    /// How many cells the sheet spans.
    pub area: usize,
    /// The last used cell.
    pub end: Address,
    pub merged: Vec<Dimensions>,
    /// The rows and the columns of each block of percentages.
    pub percentages: Vec<(Range<u32>, Range<u32>)>,
    rows: Range<u32>,
    next_column: u32,
    width: u32,
}

/// Stops once the sheets together span more than `most` cells. Empty for any other kind of file.
pub fn survey(bytes: &[u8], most: usize) -> Vec<Survey> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Vec::new() };
    let Ok(content) = archive.by_name("content.xml") else { return Vec::new() };
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(content));
    let mut sheets: Vec<Survey> = Vec::new();
    let mut room = most;
    let mut buffer = Vec::new();
    while sheets.last().is_none_or(|sheet| sheet.area <= room) {
        buffer.clear();
        let tag = match xml.read_event_into(&mut buffer) {
            Ok(Event::Start(tag) | Event::Empty(tag)) => tag,
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => continue,
        };
        match (tag.name().into_inner(), sheets.last_mut()) {
            ("table:table", last) => {
                room -= last.map_or(0, |sheet| sheet.area);
                sheets.push(Survey::default());
            }
            ("table:table-row", Some(sheet)) => {
                sheet.rows = counted_range(sheet.rows.end, &tag, "table:number-rows-repeated");
                sheet.next_column = 0;
            }
            ("table:table-cell" | "table:covered-table-cell", Some(sheet)) => sheet.add_cell(&tag),
            _ => {}
        }
    }
    sheets
}

impl Survey {
    fn add_cell(&mut self, tag: &BytesStart) {
        let columns = counted_range(self.next_column, tag, "table:number-columns-repeated");
        self.next_column = columns.end;
        if !is_used(tag) {
            return;
        }
        self.width = self.width.max(columns.end);
        self.area = (self.rows.end as usize).saturating_mul(self.width as usize);
        self.end = Address { row: last(&self.rows), column: last(&columns) };
        let rows_spanned = counted_range(self.rows.start, tag, "table:number-rows-spanned");
        let columns_spanned = counted_range(columns.start, tag, "table:number-columns-spanned");
        let start = (self.rows.start, columns.start);
        let end = (last(&rows_spanned), last(&columns_spanned));
        if end != start {
            self.merged.push(Dimensions { start, end });
        }
        let kind = tag.try_get_attribute("office:value-type").ok().flatten();
        if kind.is_some_and(|kind| kind.value == "percentage") {
            self.percentages.push((self.rows.clone(), columns));
        }
    }
}

/// The rows or columns from `start` that an attribute counts; one if there is none.
pub fn counted_range(start: u32, tag: &BytesStart, attribute: &str) -> Range<u32> {
    let count = tag.try_get_attribute(attribute).ok().flatten();
    let count: u64 = count.and_then(|count| count.value.parse().ok()).unwrap_or(1);
    start..start.saturating_add(count.try_into().unwrap_or(u32::MAX))
}

fn last(range: &Range<u32>) -> u32 {
    range.end.saturating_sub(1)
}

fn is_used(cell: &BytesStart) -> bool {
    let mut names = cell.attributes().flatten().map(|attribute| attribute.key.into_inner());
    names.any(|name| name.starts_with("office:") || name == "table:formula")
}
