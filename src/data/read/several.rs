//! Several files, or a folder of them, as one table.
//!
//! Each file is read in its own format, and its columns are matched to the first file's by name.
//! Lines are counted on from one file to the next. What a column's cells mean is judged on all of
//! them together, so the table is the one that a single file would give.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::filling::Filling;
use super::marks::take_nines;
use super::notation::Notation;
use super::vocabulary::Vocabulary;
use super::{io_error, read_file, read_once};
use crate::cancel::CancelToken;
use crate::data::cell::any_number;
use crate::data::cell::look::Markers;
use crate::data::cell::names::Names;
use crate::data::cell::number::Decimal;
use crate::data::error::{few, quoted};
use crate::data::source::JoinedFile;
use crate::data::table::Column;
use crate::data::{DataError, Note, ReadOptions, Table};
use crate::text::{counted, listed};

/// Among other files, those with these endings are taken for tables.
const ENDINGS: [&str; 18] = [
    "csv", "tsv", "tab", "txt", "dat", "data", "tra", "tes", "gz", "parquet", "pq", "npy", "npz",
    "mat", "xlsx", "xlsm", "xls", "ods",
];
/// What Hive and Spark name a folder of nulls.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";
const MOST_NOTES: usize = 10;

/// One file of a table.
pub struct TableFile {
    pub path: PathBuf,
    /// The columns that its folders' names stand for, as in `year=2024/`, with their cells.
    partition: Vec<(String, String)>,
}

/// The files that these paths stand for. Those of a folder are in the order of their names.
pub fn files(paths: &[PathBuf]) -> Result<Vec<TableFile>, DataError> {
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        add_files(path, Vec::new(), &mut files)?;
        if files.len() == before {
            let way_out = format!("name its files, or end their names in {}", ENDINGS.join(", "));
            let place = path.display().to_string();
            return Err(DataError::content(&place, "this folder holds no table", way_out));
        }
    }
    Ok(files)
}

/// Whether it is a file whose name ends as a table's does.
pub fn is_table_file(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)) && path.is_file()
}

fn add_files(
    path: &Path,
    partition: Vec<(String, String)>,
    files: &mut Vec<TableFile>,
) -> Result<(), DataError> {
    if !path.is_dir() {
        files.push(TableFile { path: path.into(), partition });
        return Ok(());
    }
    let entries =
        path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> =
        entries.map_err(|cause| io_error(&path.display().to_string(), cause))?;
    entries.sort_by_cached_key(|entry| in_counting_order(&file_name(entry)));
    for entry in entries {
        let name = file_name(&entry);
        // These are marks and locks, such as Spark's `_SUCCESS` and Excel's `~$`.
        if name.starts_with(['.', '_', '~']) || name.to_lowercase().starts_with("readme") {
            continue;
        }
        if let Some((column, cell)) = name.split_once('=').filter(|_| entry.is_dir()) {
            let cell = if cell == NULL_PARTITION { String::new() } else { unescaped(cell) };
            add_files(&entry, [&partition[..], &[(unescaped(column), cell)]].concat(), files)?;
        } else if is_table_file(&entry) {
            add_files(&entry, partition.clone(), files)?;
        }
    }
    Ok(())
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// A key by which `part-2` comes before `part-10`.
fn in_counting_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.into())).collect()
}

/// A folder's name with each `%20` and the like as the byte that it stands for.
fn unescaped(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece[2..].bytes())),
            None => bytes.extend(format!("%{piece}").bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into()
}

/// Gives the tables of several files the columns of the first, and lines that go on from the last.
#[derive(Default)]
pub struct Sequence {
    /// The first file's name and columns.
    first: Option<(String, Vec<String>)>,
    lines_before: usize,
    last_line: usize,
}

impl Sequence {
    /// Ends one file, and gives the number of lines before the next.
    pub fn next_file(&mut self) -> usize {
        self.lines_before = self.last_line;
        self.lines_before
    }

    /// Brings a file's table, or a part of it, into line.
    pub fn conform(&mut self, mut table: Table, file: &TableFile) -> Result<Table, DataError> {
        table.add_partition(&file.partition);
        let own = table.column_names();
        let (first, names) = self.first.get_or_insert_with(|| (table.name.clone(), own.clone()));
        let by_name = Names::new(&own);
        let places: Vec<Option<usize>> = names.iter().map(|name| by_name.find(name)).collect();
        let lacking = names.iter().zip(&places).filter(|(_, place)| place.is_none());
        let lacking: Vec<String> = lacking.map(|(name, _)| quoted(name)).collect();
        let mut unmatched: Vec<Option<Column>> = table.columns.drain(..).map(Some).collect();
        table.columns = places.iter().filter_map(|&place| unmatched[place?].take()).collect();
        let extra = Vec::from_iter(unmatched.iter().flatten().map(|column| quoted(&column.name)));
        if table.columns.len() < names.len() || !extra.is_empty() {
            let problem = match &lacking[..] {
                [] => format!("it has {}, which {first} lacks", few(&extra)),
                _ => format!("it lacks {}, which {first} has", few(&lacking)),
            };
            return Err(DataError::content(
                &table.name,
                problem,
                "give every file the same columns",
            ));
        }
        for (column, name) in table.columns.iter_mut().zip(names) {
            column.name.clone_from(name);
        }
        for cells in &mut table.written {
            *cells = places
                .iter()
                .map(|&place| cells.get(place?))
                .map(Option::unwrap_or_default)
                .collect();
        }
        let (name, lines_before) = (table.name.clone(), self.lines_before);
        table.lines.iter_mut().for_each(|line| *line = line.saturating_add(lines_before as u32));
        table.reading.files = vec![JoinedFile { name, lines_before, reading: None }];
        self.last_line = table.line(table.rows() - 1);
        Ok(table)
    }
}

impl Table {
    /// Puts these columns first, each with one cell in every row.
    fn add_partition(&mut self, partition: &[(String, String)]) {
        for (name, cell) in partition.iter().rev() {
            if self.columns.iter().any(|column| column.name == *name) {
                continue;
            }
            let is_partial = self.is_partial();
            let mut column = Column { name: name.clone(), is_partial, ..Column::default() };
            let mut vocabulary = Vocabulary::new([].into_iter(), Notation::default());
            self.lines.iter().for_each(|_| vocabulary.push(&mut column, cell));
            self.columns.insert(0, column);
            for cells in &mut self.written {
                *cells = [cell.as_str()].into_iter().chain(&*cells).collect();
            }
        }
    }
}

/// The one table that these files and folders hold. A file with no rows is passed over.
pub fn read(
    paths: &[PathBuf],
    options: &ReadOptions,
    token: &CancelToken,
) -> Result<Table, DataError> {
    let name = listed(paths.iter().map(|path| path.display().to_string()), 2);
    let mut sequence = Sequence::default();
    let mut joined: Option<Filling> = None;
    let mut identity = String::new();
    for file in files(paths)? {
        let place = joined.as_ref().map_or(0, |joined| joined.table.reading.files.len());
        let known =
            options.known.as_ref().and_then(|known| known.files.get(place)?.reading.clone());
        let table = match read_file(&file.path, &options.clone().knowing(known), token) {
            Err(error) if error.is_lack_of_rows() => continue,
            other => other?,
        };
        identity += &format!("{} {:?}\n", table.reading.digest, file.partition);
        let own = JoinedFile {
            name: file_name(&file.path),
            lines_before: sequence.next_file(),
            reading: Some(table.reading.clone()),
        };
        let table = sequence.conform(table, &file)?;
        let joined = joined.get_or_insert_with(|| empty_like(&table, &name));
        joined.table.reading.files.push(own);
        append(joined, table)?;
    }
    let mut table = joined.ok_or_else(|| DataError::no_rows(&name, "check the files"))?.table;
    read_once(xxh3_64(identity.as_bytes()), options, |options| {
        if options.known.is_none() {
            judge_as_one(&mut table, options);
        }
        Ok(table)
    })
}

fn empty_like(first: &Table, name: &str) -> Filling {
    let column = |own: &Column| Column {
        name: own.name.clone(),
        unnamed: own.unnamed,
        variable: own.variable.clone(),
        unit: own.written_unit().cloned(),
        is_partial: own.is_partial,
        is_categorical: own.is_categorical,
        ..Column::default()
    };
    let columns = first.columns.iter().map(column).collect();
    let mut table = Table { name: name.into(), columns, ..Table::default() };
    table.reading.has_header = first.reading.has_header;
    // Each file's marks have been taken out already.
    let notation = Notation { markers: Markers::only(&[]), ..Notation::default() };
    let vocabulary = Vocabulary::new([].into_iter(), notation);
    Filling::new(table, std::iter::repeat_n(vocabulary, first.columns.len()))
}

/// Adds a file's cells as they were spelt, before any word was read as a number.
fn append(joined: &mut Filling, mut file: Table) -> Result<(), DataError> {
    joined.add_lines(file.lines.iter().map(|&line| line as usize))?;
    let Filling { table, vocabularies, .. } = joined;
    table.written.append(&mut file.written);
    if file.reading.decimal == Decimal::Comma {
        table.reading.decimal = Decimal::Comma;
    }
    for ((column, vocabulary), own) in table.columns.iter_mut().zip(vocabularies).zip(file.columns)
    {
        if let Some((unit, earlier)) = own.written_unit().zip(column.unit.as_ref())
            && unit != earlier
        {
            let [name, unit, earlier] = [&own.name, unit, earlier].map(|text| quoted(text));
            let problem = format!("column {name} is in {unit}, and in {earlier} in the first file");
            return Err(DataError::content(&file.name, problem, "convert one of them"));
        }
        vocabulary.notation.decimal = file.reading.decimal;
        for (row, &number) in own.numbers.iter().enumerate() {
            match own.word_index(row) {
                Some(word) => vocabulary.push(column, &own.words[word]),
                None => column.numbers.push(number),
            }
        }
        own.marks.iter().for_each(|mark| column.note_mark(mark));
        column.lacks_results |= own.lacks_results;
    }
    Ok(())
}

/// Makes the decisions that need a whole column, and says what was read.
fn judge_as_one(table: &mut Table, options: &ReadOptions) {
    let files = table.reading.files.clone();
    let mut notes = Vec::new();
    for (file, reading) in files.iter().filter_map(|own| Some((own, own.reading.as_ref()?))) {
        let of_file =
            |note: &Note| Note { text: format!("{}: {}", file.name, note.text), ..note.clone() };
        notes.extend(reading.notes.iter().filter(|note| note.must_be_shown()).map(of_file));
        if !reading.summaries.is_empty() {
            let rows = counted(reading.summaries.len(), "row");
            notes.push(of_file(&Note::info(format!("Left out {rows} of totals or the like."))));
        }
        table.reading.marks_found.extend_from_slice(&reading.marks_found);
    }
    notes.truncate(MOST_NOTES);
    table.reading.marks_found.sort();
    table.reading.marks_found.dedup();
    let start = |file: &JoinedFile| format!("{} from line {}", file.name, file.lines_before + 1);
    table.add_fact("format", counted(files.len(), "file"));
    table.add_fact("files", listed(files.iter().map(start), 10));

    let notation = Notation { decimal: table.reading.decimal, markers: options.markers() };
    notes.extend(notation.apply(table).into_values());
    table.reading.notes = notes;
    // What is a mark in one file is a mark in all.
    for column in &mut table.columns {
        let marks: Vec<f64> = column.marks.iter().filter_map(|mark| any_number(mark)).collect();
        column.take_as_missing(|cell| marks.contains(&cell));
    }
    if !options.keeps_every_row() {
        take_nines(table, &notation.markers);
    }
}
