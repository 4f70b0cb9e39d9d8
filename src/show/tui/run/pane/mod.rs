//! The boxes that a run's views are made of, one to a file. `residuals` is a short example.
//!
//! A picture that `prediction` chooses among draws only the inside of its box, and gives its
//! legend.

pub mod class_map;
pub mod confusion;
pub mod curve;
pub mod diagram;
pub mod error_surface;
pub mod lattice;
pub mod loss;
pub mod pass;
pub mod patterns;
pub mod prediction;
pub mod residuals;
pub mod roc;
pub mod scatter;
pub mod series;
pub mod settings;
pub mod thumbnails;
pub mod tries;
pub mod unit;
pub mod verdict;
pub mod weights;
pub mod worst_rows;

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::ShownRun;
use crate::show::tui::draw::{Canvas, span};
use crate::text::{clip, thousands};

/// Draws a box and its content. The area is never empty, but may be of any other size.
pub type Pane = fn(&mut Canvas, Rect, &ShownRun);

/// What a picture wants written on the lower border of its box.
pub type Legend = Vec<Span<'static>>;

/// The box of a picture of the snapshot, which names its epoch if it lags. Gives the area inside.
pub fn picture_box(
    canvas: &mut Canvas,
    area: Rect,
    run: &ShownRun,
    title: &str,
    notes: Vec<Span<'static>>,
) -> Rect {
    let Some(epoch) = run.lagging_epoch() else { return canvas.pane(area, title, notes) };
    let epoch = span(format!("epoch {}", thousands(epoch)), canvas.theme.accent());
    // The title gives way, as the box's content tells what it is.
    let title = clip(title, usize::from(area.width).saturating_sub(epoch.width() + 7));
    canvas.pane(area, &title, [epoch].into_iter().chain(notes).collect())
}
