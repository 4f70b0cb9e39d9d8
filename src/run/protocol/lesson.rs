//! A lesson: a few steps that a scenario carries, and the dashboard shows one at a time.

use serde::{Deserialize, Deserializer, Serialize, de};
use unicode_width::UnicodeWidthStr;

/// What is left of 80 columns beside the margins and a step's number.
const MOST_COLUMNS: usize = 72;
const VIEWS: usize = 7;

/// One line to read, and one to act on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LessonStep {
    #[serde(deserialize_with = "one_line")]
    pub say: String,
    #[serde(rename = "try", deserialize_with = "one_line")]
    pub task: String,
    /// The view to show when the step is reached, by its key.
    #[serde(default, deserialize_with = "view")]
    pub view: Option<usize>,
}

fn one_line<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    let text = String::deserialize(input)?;
    match text.width() {
        0..=MOST_COLUMNS => Ok(text),
        width => Err(de::Error::custom(format!(
            "this line of the lesson takes {width} columns, and only {MOST_COLUMNS} fit; shorten \
             it, or make two steps of it"
        ))),
    }
}

fn view<'de, D: Deserializer<'de>>(input: D) -> Result<Option<usize>, D::Error> {
    match Option::deserialize(input)? {
        view @ (None | Some(1..=VIEWS)) => Ok(view),
        Some(other) => {
            Err(de::Error::custom(format!("there is no view {other}; give 1 to {VIEWS}")))
        }
    }
}
