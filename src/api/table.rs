//! Rows to train on, or to predict.

use std::path::PathBuf;
use std::sync::Arc;

use super::error::Error;
use super::options::Options;
use super::origin::{self, Origin};
use crate::cancel::{Activity, CancelToken};
use crate::data::{self, Cells, Codec, DataFrame, DataSpec, Note, Purpose, ReadOptions, Source};
use crate::run::scenario::Scenario;
use crate::run::store::HeldData;

/// Rows with named columns. They are read when they are used, as the `nntop` command reads them.
#[derive(Clone, Debug)]
pub struct Table {
    content: Content,
    pub(super) options: Options,
    token: CancelToken,
}

#[derive(Clone, Debug)]
enum Content {
    Source(Source),
    Held(Arc<HeldData>),
    Cells { name: String, columns: Arc<Vec<(String, Cells)>> },
}

impl Table {
    /// Delimited text, Parquet, a workbook, or a MATLAB or NumPy file; a folder of such files; or
    /// `-`, for standard input.
    pub fn from_file(path: impl Into<PathBuf>) -> Self {
        Self::of(Content::Source(Source::File(path.into())))
    }

    /// Files with the same columns, one below the other.
    pub fn from_files(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self::of(Content::Source(Source::of_paths(paths.into_iter().map(Into::into).collect())))
    }

    /// The content of a CSV file, or of any other delimited text.
    pub fn from_text(text: impl Into<String>) -> Self {
        Self::of(Content::Source(Source::Table(text.into())))
    }

    /// Named columns of one length, in which NaN is a missing value.
    pub fn from_columns<Name: Into<String>>(
        columns: impl IntoIterator<Item = (Name, Vec<f64>)>,
    ) -> Result<Self, Error> {
        let column = |(name, numbers): (Name, _)| (name.into(), Cells::Numbers(numbers));
        Self::from_cells("the table", Vec::from_iter(columns.into_iter().map(column)))
    }

    /// Named columns of numbers and of texts, whose cells mean what they would in a file. If every
    /// name is empty, the columns go by their places.
    ///
    /// Messages call the table `name`, and its first row line 1.
    pub fn from_cells(name: &str, columns: impl Into<Vec<(String, Cells)>>) -> Result<Self, Error> {
        let columns = columns.into();
        DataFrame::of(name, &columns)?;
        Ok(Self::of(Content::Cells { name: name.into(), columns: Arc::new(columns) }))
    }

    fn of(content: Content) -> Self {
        Self { content, options: Options::default(), token: CancelToken::default() }
    }

    /// Says how to read it, by the name of a flag such as `sheet`, `missing` or `decimal`.
    #[must_use]
    pub fn option(mut self, name: &str, value: impl ToString) -> Self {
        self.options.push(name, value);
        self
    }

    pub(crate) fn with_options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Has `token` show how far the reading has come.
    pub(crate) fn with_token(self, token: &CancelToken) -> Self {
        Self { token: token.clone(), ..self }
    }

    /// The same table, which can be read twice even if it comes from a pipe.
    pub(super) fn repeatable(&self) -> Result<Self, Error> {
        if let Content::Source(Source::File(path)) = &self.content
            && let Some(held) = origin::read_pipe(path)?
        {
            return Ok(Self { content: Content::Held(Arc::new(held)), ..self.clone() });
        }
        Ok(self.clone())
    }

    /// A scenario that leaves everything else to be chosen from this data.
    pub(super) fn origin(&self) -> Result<Origin, Error> {
        Ok(match self.repeatable()?.content {
            Content::Source(source) => Origin::new("table", Scenario::new(DataSpec::new(source))),
            Content::Held(held) => Origin::holding("table", held),
            Content::Cells { name, columns } => {
                Origin::holding("table", packed(name, &columns).into())
            }
        })
    }

    /// How to read it for a model with this codec.
    pub(super) fn options_for(
        &self,
        codec: &Codec,
        purpose: Purpose,
    ) -> Result<ReadOptions, Error> {
        Ok(codec.read_options(&ReadOptions { purpose, ..self.options.reading()? }))
    }

    pub(crate) fn read(&self, options: &ReadOptions) -> Result<data::Table, Error> {
        let table = match self.repeatable()?.content {
            Content::Source(source) => data::Table::read(&source, options, &self.token)?,
            Content::Held(held) => held.table(options, &self.token)?,
            Content::Cells { name, columns } => {
                packed(name, &columns).table(options, &self.token)?
            }
        };
        self.token.turn_to(Activity::Scoring);
        Ok(table)
    }

    /// The files and folders that it is read from.
    pub(super) fn paths(&self) -> &[PathBuf] {
        if let Content::Source(source) = &self.content { source.paths() } else { &[] }
    }

    /// Hands `take` the rows in order, a part at a time, each with whether it is of a pipe. Gives
    /// the notes on the table's end. `is_answerable` tells a pipe's rows from any prose above them.
    pub(super) fn read_parts(
        &self,
        options: &ReadOptions,
        is_answerable: impl Fn(&data::Table) -> bool,
        mut take: impl FnMut(data::Table, bool) -> Result<(), Error>,
    ) -> Result<Vec<Note>, Error> {
        if let [path] = self.paths()
            && let Some(pipe) = origin::open_pipe(path)?
        {
            return pipe.read_parts(options, is_answerable, |part| take(part, true));
        }
        self.token.turn_to(Activity::Predicting);
        let mut take = |part| take(part, false);
        match (&self.content, self.paths()) {
            (Content::Cells { name, columns }, _) => {
                DataFrame::of(name, columns)?.read_parts(options, &self.token, take)?;
            }
            (_, []) => take(self.read(options)?)?,
            (_, paths) => return data::Table::read_parts(paths, options, &self.token, take),
        }
        Ok(Vec::new())
    }
}

/// Columns as bytes, which a run can know again and keep.
fn packed(name: String, columns: &[(String, Cells)]) -> HeldData {
    HeldData { name, bytes: data::Table::pack(columns) }
}
