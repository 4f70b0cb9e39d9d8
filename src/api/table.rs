//! Rows to train on, or to predict.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use super::error::Error;
use super::options::Options;
use super::origin::{self, Origin};
use crate::cancel::CancelToken;
use crate::data::{self, Cells, Codec, DataSpec, Purpose, ReadOptions, Source, Stream};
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
}

impl Table {
    /// Delimited text, a workbook or a MATLAB file; or `-`, for standard input.
    pub fn from_file(path: impl Into<PathBuf>) -> Self {
        Self::of(Content::Source(Source::File(path.into())))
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
        Self::from_cells("the table", &Vec::from_iter(columns.into_iter().map(column)))
    }

    /// Named columns of numbers and of texts, whose cells mean what they would in a file. If every
    /// name is empty, the columns go by their places.
    ///
    /// Messages call the table `name`, and its first row line 1.
    pub fn from_cells(name: &str, columns: &[(String, Cells)]) -> Result<Self, Error> {
        let held = HeldData { name: name.into(), bytes: data::Table::pack(name, columns)? };
        Ok(Self::of(Content::Held(Arc::new(held))))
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
        Ok(match self.repeatable()?.content {
            Content::Source(source) => data::Table::read(&source, options, &self.token)?,
            Content::Held(held) => held.table(options, &self.token)?,
        })
    }

    /// None if it is in memory already, or if its file cannot be opened, which reading it will
    /// tell.
    pub(super) fn stream(&self) -> Result<Option<Stream>, Error> {
        let Content::Source(Source::File(path)) = &self.content else { return Ok(None) };
        if let Some(pipe) = origin::open_pipe(path)? {
            return Ok(Some(pipe));
        }
        let name = path.display().to_string();
        let file = File::open(path).ok();
        Ok(file.map(|file| Stream { name, reader: Box::new(file), is_live: false }))
    }
}
