//! A run's two views that have no tab: its tries and branches, and a race of rates.

use ratatui::layout::Rect;

use crate::run::protocol::RateRace;
use crate::show::tui::comparison::Comparison;
use crate::show::tui::draw::Canvas;
use crate::text::{counted, thousands};

/// What either of them shows.
#[derive(Default)]
pub struct Comparing {
    pub comparison: Comparison,
    /// Once it has been heard from.
    race: Option<RateRace>,
}

impl Comparing {
    /// Takes the latest standings.
    pub fn take_race(&mut self, race: RateRace) {
        self.comparison.take_contenders("lane", &race.contenders);
        self.race = Some(race);
    }

    pub(super) fn draw_tries(&self, canvas: &mut Canvas, area: Rect) {
        self.comparison.draw(canvas, area, "Tries and branches", "each at its best epoch");
    }

    pub(super) fn draw_race(&self, canvas: &mut Canvas, area: Rect) {
        let Some(race) = &self.race else {
            return canvas.placeholder(area, "Every lane is taking its first epoch…");
        };
        let title = format!("From the weights of epoch {}", thousands(race.from_epoch));
        let epochs = counted(race.epochs as usize, "epoch");
        let note = if race.is_over {
            format!("after {epochs} each")
        } else {
            format!("▶ {epochs} so far")
        };
        self.comparison.draw(canvas, area, &title, &note);
    }
}
