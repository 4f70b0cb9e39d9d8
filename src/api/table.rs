//! Rows to train on, or to predict.

use std::path::PathBuf;

use super::Error;
use crate::cancel::CancelToken;
use crate::data::{self, ReadOptions, Source};

/// Rows with named columns. A file or a text is read when it is used, as `nntop train` reads it.
#[derive(Clone, Debug)]
pub struct Table(Content);

#[derive(Clone, Debug)]
enum Content {
    Unread(Source),
    Numbers(data::Table),
}

impl Table {
    /// Delimited text, a workbook or a MATLAB file.
    pub fn from_file(path: impl Into<PathBuf>) -> Self {
        Self(Content::Unread(Source::File(path.into())))
    }

    /// The content of a CSV file, or of any other delimited text.
    pub fn from_text(text: impl Into<String>) -> Self {
        Self(Content::Unread(Source::Table(text.into())))
    }

    /// Named columns of one length, in which NaN is a missing value.
    pub fn from_columns<Name: Into<String>>(
        columns: impl IntoIterator<Item = (Name, Vec<f64>)>,
    ) -> Result<Self, Error> {
        let columns = columns.into_iter().map(|(name, numbers)| (name.into(), numbers));
        let table = data::Table::of_numbers("the table".into(), columns.collect());
        table.map(Content::Numbers).map(Self).map_err(Error::new)
    }

    pub(super) fn source(&self) -> Source {
        match &self.0 {
            Content::Unread(source) => source.clone(),
            Content::Numbers(_) => Source::Table(String::new()),
        }
    }

    pub(super) fn read(&self, options: &ReadOptions) -> Result<data::Table, Error> {
        match &self.0 {
            Content::Unread(source) => {
                data::Table::read(source, options, &CancelToken::default()).map_err(Error::new)
            }
            Content::Numbers(table) => Ok(table.clone()),
        }
    }
}
