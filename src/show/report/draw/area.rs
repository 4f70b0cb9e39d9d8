//! The rectangle that a panel's marks are drawn in.

use crate::show::report::figure::Coordinates;

/// A rectangle in pixels, from the figure's top left.
#[derive(Clone, Copy)]
pub struct PlotArea {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl PlotArea {
    /// Its lower edge.
    pub fn bottom(&self) -> f64 {
        self.top + self.height
    }

    /// The place at these shares of the way across and up. What lies beyond is put at the edge.
    pub fn at(&self, (across, up): Coordinates) -> Coordinates {
        (
            self.left + across.clamp(0.0, 1.0) * self.width,
            self.top + (1.0 - up.clamp(0.0, 1.0)) * self.height,
        )
    }
}
