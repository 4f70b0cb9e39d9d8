//! `history.csv`: a row per epoch, appended, at full precision.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::ops::RangeInclusive;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use crate::data::{PerSplit, SplitId};
use crate::math::optim::FIGURES;
use crate::run::protocol::{Curve, Row, Timeline};
use crate::stored::FileError;

const FIXED: &str =
    "step,branch,epoch,seconds,train,validation,test,gradient,lr,momentum,mu,val_fail";
const SCALED: PerSplit<&str> = PerSplit::new("scaled_train", "scaled_validation", "scaled_test");
/// More than any row takes.
const ROW_BYTES: u64 = 512;
const BUFFER_BYTES: usize = 1 << 16;

/// The split whose scaled loss a column holds.
fn scaled_split(column: &str) -> Option<SplitId> {
    SplitId::ALL.into_iter().find(|&split| SCALED[split] == column)
}

/// The columns after the fixed ones, as a file's header has them.
struct Extras(Vec<String>);

impl Extras {
    fn of_header(header: &str) -> Option<Self> {
        let rest = header.trim_end().strip_prefix(FIXED)?;
        Some(Self(rest.split(',').skip(1).map(Into::into).collect()))
    }

    fn write(&self, row: &Row, out: &mut Vec<u8>) {
        let mut whole = itoa::Buffer::new();
        let mut real = ryu::Buffer::new();
        let mut cell = |text: &str| {
            out.extend_from_slice(text.as_bytes());
            out.push(b',');
        };
        for count in [row.step, row.branch, row.epoch] {
            cell(whole.format(count));
        }
        let PerSplit { train, validation, test } = row.losses;
        let figures = [
            Some(row.seconds),
            train,
            validation,
            test,
            row.gradient,
            row.lr,
            row.momentum,
            row.mu,
        ];
        for value in figures {
            cell(value.map_or("", |value| real.format(value)));
        }
        cell(row.val_fail.map_or("", |count| whole.format(count)));
        for name in &self.0 {
            let value = match scaled_split(name) {
                Some(split) => row.scaled[split],
                None => row.figure(name),
            };
            cell(value.map_or("", |value| real.format(value)));
        }
        out.pop();
        out.push(b'\n');
    }

    fn parse(&self, line: &str) -> Option<Row> {
        let mut cells = line.strip_suffix('\n')?.split(',');
        let mut count = || cells.next()?.parse::<u64>().ok();
        let step = count()?;
        let branch = count()?;
        let epoch = count()?;
        let mut figure = || cells.next().and_then(|cell| cell.parse::<f64>().ok());
        let mut row = Row {
            step,
            branch,
            epoch,
            seconds: figure()?,
            losses: [figure(), figure(), figure()].into(),
            gradient: figure(),
            lr: figure(),
            momentum: figure(),
            mu: figure(),
            val_fail: figure().map(|count| count as u64),
            ..Row::default()
        };
        for name in &self.0 {
            match (scaled_split(name), figure()) {
                (Some(split), value) => row.scaled[split] = value,
                (None, value) => row.figures.extend(value.map(|value| (name.clone(), value))),
            }
        }
        Some(row)
    }
}

/// Appends rows, a buffer at a time.
pub struct HistoryWriter {
    path: PathBuf,
    file: File,
    extras: Extras,
    /// The bytes that are in the file, all whole rows.
    written: u64,
    waiting: Vec<u8>,
}

impl HistoryWriter {
    pub fn create(path: PathBuf, first: &Row) -> Result<Self, FileError> {
        let scaled = SCALED.each_ref().into_iter().filter(|_| first.scaled.train.is_some());
        let extras = Extras(scaled.chain(FIGURES).map(|&name| name.into()).collect());
        let header = extras.0.iter().fold(FIXED.to_owned(), |header, name| header + "," + name);
        let file = File::create(&path).map_err(FileError::writing(&path))?;
        let mut writer = Self { path, file, extras, written: 0, waiting: (header + "\n").into() };
        writer.push(first)?;
        Ok(writer)
    }

    /// Goes on after the first `bytes`, and drops whatever followed them.
    pub fn reopen(path: PathBuf, bytes: u64) -> Result<Self, FileError> {
        let extras = HistoryReader::open(&path)?.extras;
        let file = File::options().write(true).open(&path).map_err(FileError::writing(&path))?;
        if file.metadata().map_err(FileError::reading(&path))?.len() > bytes {
            file.set_len(bytes).map_err(FileError::writing(&path))?;
        }
        Ok(Self { path, file, extras, written: bytes, waiting: Vec::new() })
    }

    pub fn push(&mut self, row: &Row) -> Result<(), FileError> {
        self.extras.write(row, &mut self.waiting);
        if self.waiting.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<(), FileError> {
        if let Err(cause) = self.file.write_all_at(&self.waiting, self.written) {
            // Half a row would trip whoever reads the file meanwhile.
            self.file.set_len(self.written).ok();
            return Err(FileError::writing(&self.path)(cause));
        }
        self.written += self.waiting.len() as u64;
        self.waiting.clear();
        Ok(())
    }

    /// Puts every row on the disk, and gives the file's length.
    pub fn sync(&mut self) -> Result<u64, FileError> {
        self.flush()?;
        self.file.sync_data().map_err(FileError::writing(&self.path))?;
        Ok(self.written)
    }

    /// Fails if the file has been deleted, even if another run has since taken the folder's name.
    pub fn check_in_place(&self) -> Result<(), FileError> {
        let inode =
            |metadata: io::Result<std::fs::Metadata>| metadata.ok().map(|found| found.ino());
        if inode(self.path.metadata()) == inode(self.file.metadata()) {
            return Ok(());
        }
        Err(FileError::writing(&self.path)(io::Error::other("it has been deleted or moved")))
    }
}

/// Reads a history that may still be growing.
pub struct HistoryReader {
    path: PathBuf,
    lines: BufReader<File>,
    extras: Extras,
    /// Where the first row begins, and where the next one does.
    start: u64,
    offset: u64,
    line: String,
}

impl HistoryReader {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let mut lines = BufReader::new(File::open(path).map_err(FileError::reading(path))?);
        let mut line = String::new();
        let start = lines.read_line(&mut line).map_err(FileError::reading(path))? as u64;
        let extras = Extras::of_header(&line);
        let extras =
            extras.ok_or_else(|| FileError::invalid(path, "its header has been changed"))?;
        Ok(Self { path: path.into(), lines, extras, start, offset: start, line })
    }

    /// Adds the rows that lie before byte `end` and have not been read yet.
    pub fn extend(&mut self, timeline: &mut Timeline, end: u64) -> Result<(), FileError> {
        self.seek(self.offset);
        while self.offset < end {
            let damaged = "it has been changed or cut short, so the run cannot go on from it";
            timeline.push(&self.next().ok_or_else(|| FileError::invalid(&self.path, damaged))?);
        }
        Ok(())
    }

    /// These rows, or as many of them as the file holds.
    pub fn curve(&mut self, steps: &[RangeInclusive<u64>]) -> Curve {
        let mut curve = Curve::default();
        for steps in steps {
            self.seek_near(*steps.start());
            let rows = self.by_ref().take_while(|row| row.step <= *steps.end());
            rows.filter(|row| steps.contains(&row.step)).for_each(|row| curve.push(&row));
        }
        curve
    }

    /// About `count` rows of the path that led to the last one, the early ones closer together.
    pub fn outline(&mut self, count: usize) -> Vec<Row> {
        let length = self.lines.get_ref().metadata().map_or(0, |found| found.len());
        let bytes = length.saturating_sub(self.start) as f64;
        let mut rows: Vec<Row> = Vec::new();
        self.seek(self.start);
        for place in 1..=count {
            let wanted = self.start + (bytes * (place as f64 / count as f64).powi(3)) as u64;
            let near = wanted.saturating_sub(ROW_BYTES);
            if near > self.offset {
                self.seek(near);
                self.offset += self.lines.skip_until(b'\n').unwrap_or(0) as u64;
            }
            while self.offset < wanted
                && let Some(row) = self.next()
            {
                rows.truncate(rows.partition_point(|earlier| earlier.epoch < row.epoch));
                rows.push(row);
            }
        }
        rows
    }

    /// Bisects the file, whose steps only rise, to a row shortly before `step`.
    fn seek_near(&mut self, step: u64) {
        let length = self.lines.get_ref().metadata().map_or(0, |found| found.len());
        let mut low = self.start;
        let mut high = length;
        while high.saturating_sub(low) > BUFFER_BYTES as u64 {
            let middle = low + (high - low) / 2;
            self.seek(middle);
            let row_start = middle + self.lines.skip_until(b'\n').unwrap_or(0) as u64;
            match self.next() {
                Some(row) if row.step <= step => low = row_start,
                _ => high = middle,
            }
        }
        self.seek(low);
    }

    fn seek(&mut self, offset: u64) {
        self.offset = self.lines.seek(SeekFrom::Start(offset)).unwrap_or(offset);
    }
}

/// Ends at the first line that is not a whole row.
impl Iterator for HistoryReader {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        self.line.clear();
        let length = self.lines.read_line(&mut self.line).ok()?;
        let row = self.extras.parse(&self.line)?;
        self.offset += length as u64;
        Some(row)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::protocol::Track;

    #[test]
    fn rows_come_back_exactly_and_any_range_can_be_found() {
        let row = |step: u64| Row {
            step,
            epoch: step,
            losses: [Some(1.0 / (step + 3) as f64), None, Some(f64::INFINITY)].into(),
            scaled: [Some(0.1), None, Some(0.2)].into(),
            val_fail: Some(2),
            figures: vec![("gamk".into(), 7.5)],
            ..Row::default()
        };
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("history.csv");
        let mut writer = HistoryWriter::create(path.clone(), &row(0)).unwrap();
        (1..20_000).for_each(|step| writer.push(&row(step)).unwrap());
        writer.sync().unwrap();

        assert!(HistoryReader::open(&path).unwrap().eq((0..20_000).map(row)));
        let curve = HistoryReader::open(&path).unwrap().curve(&[10..=11, 17_000..=17_002]);
        let [first, .., last] = curve.buckets() else { panic!("too few buckets") };
        assert_eq!((first.first, last.last), (10, 17_002));
        assert_eq!(last.span(Track::Gamk).unwrap().last, 7.5);
    }
}
