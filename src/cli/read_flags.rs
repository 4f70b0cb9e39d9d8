//! The flags that say how to read a table.

use clap::Args;
use clap::builder::BoolishValueParser;

use super::overriding::{replace, replace_list};
use crate::data::ReadOptions;

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Reading the table")]
pub struct ReadFlags {
    /// A mark for a missing cell, beside the usual NA, ? and the like; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// A label that is no mark for a missing cell, such as NA for North America; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    not_missing: Vec<String>,
    /// A workbook's sheet, by name or number
    #[arg(long)]
    sheet: Option<String>,
    /// The text's encoding, such as windows-1252 or gbk [default: UTF-8]
    #[arg(long)]
    encoding: Option<String>,
    /// One character, `tab` or `space`
    #[arg(long)]
    delimiter: Option<String>,
    /// The decimal mark: . or ,
    #[arg(long, value_name = "MARK")]
    decimal: Option<char>,
    /// Lines to pass over above the table
    #[arg(long, value_name = "N")]
    skip: Option<usize>,
    /// Whether the first line names the columns
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// The matrices to take from a MATLAB file
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    variables: Vec<String>,
    /// The file has an example in each column
    #[arg(long)]
    transpose: bool,
}

impl ReadFlags {
    pub fn apply(&self, options: &mut ReadOptions) {
        replace_list(&mut options.missing, &self.missing);
        replace_list(&mut options.not_missing, &self.not_missing);
        replace_list(&mut options.variables, &self.variables);
        replace(&mut options.sheet, &self.sheet);
        replace(&mut options.encoding, &self.encoding);
        replace(&mut options.delimiter, &self.delimiter);
        replace(&mut options.decimal, &self.decimal);
        replace(&mut options.skip, &self.skip);
        replace(&mut options.header, &self.header);
        options.transpose |= self.transpose;
    }
}
