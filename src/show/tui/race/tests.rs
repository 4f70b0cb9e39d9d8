//! The race, drawn to memory.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use termprofile::TermProfile;

use super::*;
use crate::run::protocol::{Basis, LossCurve, Quartiles};
use crate::show::tui::DARK_BACKGROUND;
use crate::show::tui::theme::Theme;

/// The larger net is the better, and the last has no result yet.
fn race(entries: usize) -> Race {
    let entry = |rank: usize| {
        let units = entries + 1 - rank;
        let error = rank as f64;
        let errors = Quartiles::of([error, error * 2.0].into_iter().filter(|_| rank < entries));
        let curve = LossCurve(
            (0..30).map(|epoch| (epoch, error as f32 + 90.0 / (epoch + 1) as f32)).collect(),
        );
        EntryResult {
            number: units,
            group: String::new(),
            label: format!("hidden={units}"),
            settings: Vec::new(),
            rank: errors.map(|_| rank),
            share: None,
            error_rate: None,
            recommended: rank == 2,
            weights: Some(3 * units + 1),
            trials: 2,
            diverged: 0,
            goal_met: None,
            train: errors,
            validation: errors,
            test: None,
            epochs: Quartiles::of([29.0]),
            epochs_to_goal: None,
            seconds: Quartiles::of([0.5]),
            curves: errors.iter().map(|_| Arc::new(curve.clone())).collect(),
            median_curve: errors.map(|_| curve.clone()),
            running: Vec::from_iter(errors.is_none().then_some(curve)),
        }
    };
    Race::new(
        PathBuf::new(),
        Leaderboard {
            name: "sizes\x1b[2J".into(),
            title: "Which size?".into(),
            about: String::new(),
            pace: None,
            measure: "MSE".into(),
            loss: "MSE".into(),
            basis: Basis::Validation,
            entries: (1..=entries).map(entry).collect(),
            done: 4,
            planned: 6,
            blends: false,
            workers: 1,
            verdict: Vec::new(),
        },
    )
}

fn screen(race: &Race, width: u16, height: u16) -> String {
    let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
    let theme = &Theme { depth: TermProfile::TrueColor, background: DARK_BACKGROUND, ascii: false };
    race.draw(&mut Canvas::new(&mut buffer, theme), Rect::new(0, 0, width, height), None);
    buffer.content.iter().map(|cell| cell.symbol()).collect()
}

#[test]
fn a_race_draws_at_every_size_and_shows_no_control_character() {
    for (width, height) in
        (40..220).step_by(13).flat_map(|w| (10..64).step_by(4).map(move |h| (w, h)))
    {
        for entries in [1, 3, 60] {
            let screen = screen(&race(entries), width, height);
            assert!(!screen.contains('\x1b'));
            assert!(screen.contains("Leaderboard"));
        }
    }
}

#[test]
fn the_choice_scrolls_into_view_and_stays_with_its_entry_as_ranks_change() {
    let mut race = race(60);
    assert!(screen(&race, 80, 24).contains("★ 60  hidden=60"));
    race.comparison.move_by(isize::MAX);
    race.comparison.move_by(-1);
    assert!(screen(&race, 80, 24).contains("59/60"));
    let mut reversed = race.board.clone();
    reversed.entries.reverse();
    race.take_board(reversed);
    assert_eq!(race.entry().number, 2);
}
