//! The boxes that a run's views are made of, one to a file. `residuals` is a short example.
//!
//! A picture that `prediction` chooses among draws only the inside of its box, and gives its
//! legend.

pub mod class_map;
pub mod confusion;
pub mod curve;
pub mod diagram;
pub mod lattice;
pub mod loss;
pub mod patterns;
pub mod prediction;
pub mod residuals;
pub mod scatter;
pub mod series;
pub mod settings;
pub mod thumbnails;
pub mod tries;
pub mod verdict;
pub mod weights;
pub mod worst_rows;

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::ShownRun;
use crate::show::tui::draw::Canvas;

/// Draws a box and its content. The area is never empty, but may be of any other size.
pub type Pane = fn(&mut Canvas, Rect, &ShownRun);

/// What a picture wants written on the lower border of its box.
pub type Legend = Vec<Span<'static>>;
