//! Long texts, which a workbook stores once however many cells show them, and packs a thousandfold.
//!
//! Before a file is opened, [`check_packed`] refuses one that would unpack to too much. While its
//! table is made, a short stand-in takes the place of each long text.

use std::collections::HashMap;
use std::io::{self, BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};

use crate::data::cell::look::trim;
use crate::data::{DataError, Table, limits};

/// A text of more bytes than this gets a stand-in, which begins with so many of them.
const LONG: usize = 200;
/// A part that unpacks to no more than this many times its size is not looked through.
const USUAL_PACKING: u64 = 20;

/// The stand-ins that have been handed out.
#[derive(Default)]
pub struct LongTexts {
    by_text: HashMap<Box<str>, String>,
    /// By where a shared text lies in memory, which spares reading it for every cell.
    by_address: HashMap<*const u8, String>,
}

impl LongTexts {
    pub fn shorten(&mut self, text: &str, file: &str) -> Result<String, DataError> {
        let trimmed = trim(text);
        if trimmed.len() <= LONG {
            return Ok(if text.len() <= LONG { text } else { trimmed }.into());
        }
        limits::CELL.check(trimmed.len(), || file.into())?;
        let number = self.by_text.len();
        let stand_in = || format!("{}…{number}", &trimmed[..trimmed.ceil_char_boundary(LONG)]);
        Ok(self.by_text.entry(trimmed.into()).or_insert_with(stand_in).clone())
    }

    /// For a text that stays where it is for as long as the workbook is open.
    pub fn shorten_shared(&mut self, text: &str, file: &str) -> Result<String, DataError> {
        if text.len() <= LONG {
            return Ok(text.into());
        }
        if let Some(known) = self.by_address.get(&text.as_ptr()) {
            return Ok(known.clone());
        }
        let stand_in = self.shorten(text, file)?;
        self.by_address.insert(text.as_ptr(), stand_in.clone());
        Ok(stand_in)
    }

    /// Gives a table its texts back, which each of its columns then holds once.
    pub fn restore(&self, table: &mut Table) -> Result<(), DataError> {
        if self.by_text.is_empty() {
            return Ok(());
        }
        let texts: HashMap<&str, &str> =
            self.by_text.iter().map(|(text, stand_in)| (&**stand_in, &**text)).collect();
        let mut total = 0;
        let mut whole = |cell: &str| {
            let text = texts.get(cell).copied();
            total += text.map_or(0, str::len);
            limits::UNPACKED_TEXT.check(total, || table.name.clone())?;
            Ok::<_, DataError>(text.unwrap_or(cell).to_owned())
        };
        for column in &mut table.columns {
            column.name = whole(&column.name)?;
            for word in &mut column.words {
                *word = whole(word)?.into();
            }
        }
        for row in &mut table.written {
            *row = row.iter().map(&mut whole).collect::<Result<_, _>>()?;
        }
        Ok(())
    }
}

/// Refuses a zip archive with a cell that is too long, or with too much text in all.
pub fn check_packed(file: &str, bytes: &[u8]) -> Result<(), DataError> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    for index in 0..archive.len() {
        let Ok(part) = archive.by_index(index) else { continue };
        let name = part.name().map(|name| name.into_owned()).unwrap_or_default();
        // The size that an archive declares may be untrue.
        let usual_size = USUAL_PACKING.saturating_mul(part.compressed_size());
        let is_usual = unpacked_size(part, usual_size) <= usual_size;
        // An ods file has its own way to repeat a cell.
        if is_usual && name != "content.xml" {
            continue;
        }
        let Ok(part) = archive.by_index(index) else { continue };
        if name.ends_with(".xml") || name.ends_with(".rels") {
            check_xml(file, part)?;
        } else {
            let size = unpacked_size(part, limits::UNPACKED_TEXT.most as u64);
            limits::UNPACKED_TEXT.check(size as usize, || file.into())?;
        }
    }
    Ok(())
}

/// It counts no further than one beyond `most`.
fn unpacked_size(part: impl Read, most: u64) -> u64 {
    io::copy(&mut part.take(most.saturating_add(1)), &mut io::sink()).unwrap_or(0)
}

/// What is no XML is left to the workbook's reader.
fn check_xml(file: &str, part: impl Read) -> Result<(), DataError> {
    let is_cell = |name: &str| matches!(name, "c" | "si" | "table-cell" | "covered-table-cell");
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(part).take(0));
    let mut buffer = Vec::new();
    let mut row_repeats = 1;
    // Of the cell that is open: its length so far, and how many cells it stands for.
    let mut cell: Option<(usize, usize)> = None;
    let mut total = 0usize;
    loop {
        buffer.clear();
        xml.get_mut().set_limit(limits::LINE.most as u64);
        let event = xml.read_event_into(&mut buffer);
        if xml.get_ref().limit() == 0 {
            return limits::CELL.check(usize::MAX, || file.into());
        }
        let added = match event {
            Ok(Event::Text(text)) => text.len(),
            Ok(Event::CData(text)) => text.len(),
            Ok(Event::GeneralRef(_)) => 1,
            Ok(Event::Start(tag)) if tag.local_name().into_inner() == "table-row" => {
                row_repeats = repeats(&tag, "table:number-rows-repeated");
                0
            }
            Ok(Event::Start(tag)) if is_cell(tag.local_name().into_inner()) => {
                let columns = repeats(&tag, "table:number-columns-repeated");
                cell = Some((0, columns.saturating_mul(row_repeats)));
                0
            }
            Ok(Event::End(tag)) if is_cell(tag.local_name().into_inner()) => {
                let (length, count) = cell.take().unwrap_or_default();
                if length > LONG {
                    total = total.saturating_add(length.saturating_mul(count));
                }
                limits::UNPACKED_TEXT.check(total, || file.into())?;
                0
            }
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => 0,
        };
        if let Some((length, _)) = &mut cell {
            *length += added;
            limits::CELL.check(*length, || file.into())?;
        }
    }
}

fn repeats(tag: &BytesStart, attribute: &str) -> usize {
    super::ods::counted_range(0, tag, attribute).len()
}
