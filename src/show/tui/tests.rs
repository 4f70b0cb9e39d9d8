//! The dashboard on a real trainer, drawn to memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crossbeam_channel::unbounded;
use crossterm::event::KeyCode;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use termprofile::TermProfile;
use unicode_width::UnicodeWidthStr;

use super::action::View;
use super::app::{App, Screen};
use super::draw::Canvas;
use super::theme::Theme;
use super::{
    Catalog, DARK_BACKGROUND, Details, Listing, OnQuit, OpenRun, Opened, Request, Section, Tries,
    Try, keys, terminal,
};
use crate::cancel::CancelToken;
use crate::model::explore::Explorer;
use crate::run::protocol::{Choice, Event, Frame, Interest, Link, Phase, Row, Stop, Timeline};
use crate::run::protocol::{Contender, Trace, Waypoint};
use crate::run::scenario::{Plan, Scenario};
use crate::run::train::{Conclusion, Mode, Presenter, Recorder, Session, Trainer};
use crate::stored::FileError;

const THEME: Theme =
    Theme { depth: TermProfile::NoColor, background: DARK_BACKGROUND, ascii: false };

/// Keeps nothing, and has nothing to open.
struct Nowhere;

impl Recorder for Nowhere {
    fn scenario(&self) -> Scenario {
        preset("xor")
    }

    fn row(&mut self, _: &Row) -> Result<(), FileError> {
        Ok(())
    }

    fn flush(&mut self) -> Result<(), FileError> {
        Ok(())
    }

    fn journal(&mut self, _: &Session) -> Result<(), FileError> {
        Ok(())
    }

    fn save(&mut self, _: &Session, _: Phase, _: Option<&Conclusion>) -> Result<(), FileError> {
        Ok(())
    }
}

fn contender(number: usize) -> Contender {
    let waypoint = |(epoch, error)| Waypoint { epoch, seconds: epoch as f64 / 9.0, error };
    Contender {
        name: number.to_string(),
        measure: "RMSE".into(),
        question: (number % 2).to_string(),
        settings: vec![("without".into(), format!("强度\x1b[2J{number}"))],
        trace: Trace([(0, 9.0), (1, 3.0), (40, 0.0)].map(waypoint).into()),
        error: [Some(0.5), None, Some(f64::INFINITY)][number % 3],
        ..Contender::default()
    }
}

impl Catalog for Nowhere {
    fn listings(&self) -> Vec<Listing> {
        let choice = Choice { name: "强度\x1b[2J".into(), about: "A run".into() };
        let details = Details { contender: contender(1), ..Details::default() };
        vec![Listing {
            section: Section::Recent,
            choice,
            request: Request::Run("2".into()),
            details: Some(details),
        }]
    }

    fn tables(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn tries(&self, _: &Path) -> Tries {
        let numbered = |number: usize| Try {
            number,
            folder: number.to_string().into(),
            is_training: false,
            contender: contender(number),
        };
        Tries { name: "run-1".into(), all: (1..6).map(numbered).collect() }
    }

    fn open(&self, _: &Request, _: &CancelToken) -> Result<Opened, String> {
        Err("nothing to open".into())
    }

    fn save(&self, _: &Path, name: &str, _: &str) -> Result<PathBuf, String> {
        Ok(name.into())
    }
}

fn preset(name: &str) -> Scenario {
    Scenario::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("presets/{name}.ron")))
        .unwrap()
}

/// Names that are wide, that a terminal would obey, and that are far too long.
fn awkward() -> Scenario {
    let row = |i: u32| {
        let kind = ["甲", "\u{9b}2J"][i as usize % 2];
        // On a lattice, distances tie, and each processor's rounding would settle them its own way.
        let uneven = f64::from(i * 5 % 13) + f64::from(i.pow(3) % 97) / 100.0;
        format!("{},{uneven:.2},{kind},{},{}\n", i * 7 % 11, i * i % 17, i * 3 % 19)
    };
    let header = format!("强度,a\x1b[2Jb,kind,{},抗压\n", "long".repeat(60));
    let table = (0..60).map(row).fold(header, |all, row| all + &row);
    Scenario::parse(&format!(r#"(data: (source: Table({table:?}), target: ["4", "5"]))"#), "")
        .unwrap()
}

/// For a snapshot: the default algorithm works partly in f32, and so shows other digits on another
/// processor.
fn awkward_in_f64() -> Scenario {
    let mut scenario = awkward();
    scenario.training.choose(crate::learn::AlgorithmChoice::named("lm").unwrap());
    scenario
}

fn untrained(scenario: &Scenario) -> Session {
    let token = CancelToken::default();
    let data = Arc::new(scenario.dataset(None, &token).unwrap());
    let plan = Plan::new(scenario, data, &[]).unwrap();
    Session::new(Arc::new(plan), &token).unwrap()
}

fn trainer(scenario: Scenario) -> Trainer<Nowhere> {
    let session = untrained(&scenario);
    let mut timeline = Timeline::default();
    timeline.push(&session.progress().row);
    let mode = Mode { for_dashboard: true, lingers: true, ..Mode::default() };
    Trainer::new(session, Presenter::new("run-1".into(), timeline), Nowhere, mode)
}

/// A dashboard on a run that has ended within `epochs`.
fn finished(mut scenario: Scenario, epochs: u64) -> App {
    scenario.training.epochs = Some(epochs);
    let mut trainer = trainer(scenario);
    let remote = trainer.remote();
    let (commands, sent) = unbounded();
    let (handle, events) = remote.join(Interest::Frames);
    std::thread::spawn(move || drop(trainer.run()));
    std::thread::spawn(move || {
        for command in sent {
            handle.send(command);
        }
        remote.signal(0);
    });
    let link = Link { commands, events: events.clone() };
    let run = OpenRun { folder: "1".into(), link, on_quit: OnQuit::Stop };
    let mut app = App::new(Some(Opened::Run(run)), Arc::new(Nowhere));
    while app.run.as_ref().is_none_or(|run| run.frame.ending.is_none()) {
        app.take_event(Some(timeless(events.recv().unwrap())));
        app.compose(true);
    }
    app
}

/// A dashboard on the model that a run has after a few epochs.
fn profiling(scenario: Scenario) -> App {
    let mut session = untrained(&scenario);
    for _ in 0..8 {
        session.advance(&mut || 0.0, &CancelToken::default()).unwrap();
    }
    let model = Conclusion::of(&session, Stop::Epochs).model;
    let explorer = Explorer::new(model, Some(&session.plan().data)).unwrap();
    App::new(Some(Opened::Model(explorer.into())), Arc::new(Nowhere))
}

fn press(app: &mut App, keys: &str) {
    for key in keys.chars() {
        app.press(if key == '\r' { KeyCode::Enter } else { KeyCode::Char(key) }.into());
    }
}

fn sometimes_use_the_menu(app: &mut App, lines: &[&keys::Binding], rng: &mut Xoshiro256PlusPlus) {
    if app.overlay.is_none() && rng.random_bool(0.3) {
        press(app, &format!(":{}\r", lines.choose(rng).unwrap().help));
    }
}

/// Takes the results of the work that has ended, and waits for none.
fn take_results(app: &mut App) {
    for result in app.results().try_iter() {
        app.take_result(result);
    }
}

fn timeless(mut event: Event) -> Event {
    if let Event::Frame(frame) = &mut event {
        Arc::make_mut(frame).status.row.seconds = 1.0;
    }
    event
}

fn screen(app: &mut App, size: (u16, u16), theme: &Theme) -> String {
    app.compose(true);
    drawn(app, size, theme)
}

fn drawn(app: &mut App, (width, height): (u16, u16), theme: &Theme) -> String {
    let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
    super::screen::draw(&mut Canvas::new(&mut buffer, theme), app);
    if theme.ascii {
        terminal::flatten(&mut buffer);
    }
    let line = |y: u16| {
        let mut text = String::new();
        while let Some(cell) = buffer.cell((text.width() as u16, y)) {
            text += Some(cell.symbol()).filter(|symbol| symbol.width() > 0).unwrap_or(" ");
        }
        text.trim_end().to_owned() + "\n"
    };
    (0..height).map(line).collect()
}

#[test]
fn every_view_looks_as_it_did() {
    let mut app = finished(preset("momentum"), 300);
    for (key, name) in
        "123456?".chars().zip(["overview", "fit", "weights", "state", "data", "inputs", "help"])
    {
        app.press(KeyCode::Char(key).into());
        app.compose(true);
        // This catalog has no model to give view 6, which then shows the mean responses.
        while app.run.as_ref().is_some_and(|run| run.what_if.is_loading) {
            app.take_result(app.results().recv().unwrap());
        }
        insta::assert_snapshot!(name, screen(&mut app, (80, 24), &THEME));
    }
}

#[test]
fn every_job_looks_as_it_did() {
    for name in ["midges", "plant", "som", "hopfield"] {
        insta::assert_snapshot!(name, screen(&mut finished(preset(name), 3), (100, 30), &THEME));
    }
    let mut app = finished(awkward_in_f64(), 3);
    insta::assert_snapshot!("awkward", screen(&mut app, (100, 30), &THEME));
}

#[test]
fn a_regularised_net_shows_its_effective_weights() {
    let screen = screen(&mut finished(awkward(), 3), (100, 30), &THEME);
    assert!(screen.contains(" effective weights"), "{screen}");
}

#[test]
fn the_profiler_follows_its_keys() {
    let mut app = profiling(awkward_in_f64());

    let answer = |app: &App| {
        let profiler = app.bare_model.as_ref().unwrap();
        (profiler.point.clone(), profiler.explorer.answer(&profiler.point).values[0])
    };
    press(&mut app, ":next worst\r");
    insta::assert_snapshot!("profiler", screen(&mut app, (100, 30), &THEME));

    let (row, in_row) = answer(&app);
    let shap = app.bare_model.as_ref().unwrap().explorer.shap(&row);
    assert!((shap.col(0).sum() - in_row).abs() < 1e-9);
    let [least, greatest] = [":lock\r:least\r", ":greatest\r"].map(|keys| {
        press(&mut app, keys);
        app.take_result(app.results().recv().unwrap());
        answer(&app)
    });
    assert!(least.1 < greatest.1 && least.0[0] == row[0] && greatest.0[0] == row[0]);
    app.press(KeyCode::Enter.into());
    press(&mut app, "1e4");
    app.press(KeyCode::Enter.into());
    assert!(screen(&mut app, (100, 30), &THEME).contains("far outside the data"));
}

#[test]
fn no_keys_at_any_size_upset_the_profiler() {
    let bindings = || keys::bindings().filter(|binding| binding.applies_in(View::Model));
    let mut codes: Vec<_> = bindings().flat_map(|binding| binding.keys).map(|key| key.0).collect();
    let in_menu: Vec<_> = bindings().filter(|binding| binding.keys.is_empty()).collect();
    codes.extend("90-".chars().map(KeyCode::Char));
    codes.retain(|code| !matches!(code, KeyCode::Char('q' | 'Q')));
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for scenario in
        ["momentum", "midges", "perceptron", "rbf"].map(preset).into_iter().chain([awkward()])
    {
        let mut app = profiling(scenario);
        for turn in 0..300 {
            app.press((*codes.choose(&mut rng).unwrap()).into());
            sometimes_use_the_menu(&mut app, &in_menu, &mut rng);
            take_results(&mut app);
            app.screen = Screen::Model;
            let size = (rng.random_range(38..130), rng.random_range(9..40));
            let depth = [TermProfile::NoColor, TermProfile::TrueColor][turn % 2];
            let screen = screen(&mut app, size, &Theme { depth, ascii: true, ..THEME });
            assert!(!screen.contains(|c: char| c.is_control() && c != '\n'), "{screen:?}");
        }
    }
}

#[test]
fn the_menu_finds_an_action_by_its_words_shows_its_key_and_repeats_it() {
    let mut app = finished(preset("momentum"), 3);
    press(&mut app, "2:up rate");
    let menu = screen(&mut app, (80, 24), &THEME);
    assert!(menu.lines().any(|line| line.contains("mu: up") && line.contains(" + ")), "{menu}");

    app.press(KeyCode::Esc.into());
    let is_linear = |app: &App| app.run.as_ref().unwrap().viewport.linear;
    press(&mut app, ":linear\r");
    assert!(is_linear(&app) && app.run.as_ref().unwrap().view == View::Overview);
    press(&mut app, ":\r");
    assert!(!is_linear(&app));
}

#[test]
fn six_algorithms_come_before_more_and_typing_finds_the_rest() {
    let mut app = finished(preset("momentum"), 3);
    press(&mut app, "a");
    let menu = screen(&mut app, (80, 24), &THEME);
    assert!(menu.contains(" adam ") && menu.contains(" more ") && !menu.contains(" rprop "));
    press(&mut app, "rpr");
    assert!(screen(&mut app, (80, 24), &THEME).contains(" rprop "));
}

#[test]
fn the_smallest_window_shows_the_score() {
    let screen = screen(&mut finished(awkward(), 3), (40, 10), &THEME);
    assert!(screen.contains("Test RMSE"), "{screen}");
}

#[test]
fn the_cursors_picture_is_the_net_as_it_was_at_that_epoch() {
    let mut app = finished(preset("momentum"), 40);
    for _ in 0..16 {
        app.press(KeyCode::Left.into());
    }
    let epoch = |app: &App| app.run.as_ref().and_then(|run| run.playback.epoch(&run.latest));
    while epoch(&app) != Some(25) {
        app.take_event(app.events().recv().ok());
    }
    app.compose(true);
    let weights = |app: App| app.run.unwrap().frame.snapshot.tables.clone();
    assert_eq!(weights(app), weights(finished(preset("momentum"), 25)));
}

#[test]
fn a_picture_that_the_link_holds_back_names_its_epoch_while_the_numbers_go_on() {
    let in_training = |epochs| {
        let mut frame = Frame::clone(&finished(preset("momentum"), epochs).run.unwrap().latest);
        frame.status.phase = Phase::Training;
        Some(Event::Frame(Arc::new(Frame { ending: None, ..frame })))
    };
    let mut app = finished(preset("momentum"), 3);
    app.take_event(in_training(5));
    assert!(screen(&mut app, (120, 36), &THEME).contains("Weights ──"));
    app.take_event(in_training(9));
    app.compose(false);
    let screen = drawn(&mut app, (120, 36), &THEME);
    assert!(screen.contains("Weights ─ epoch 5") && screen.contains("At epoch 9"), "{screen}");
}

/// One row in ten is a case, and the input hardly tells which.
fn rare_outcome() -> Scenario {
    let row = |i: u32| format!("{},{},{}\n", i * 37 % 101, i * 53 % 89, u32::from(i * i % 31 < 3));
    let table = (0..200).map(row).fold(String::from("a,b,ill\n"), |all, row| all + &row);
    let data = format!(r#"(source: Table({table:?}), task: Classification)"#);
    Scenario::parse(&format!("(data: {data}, network: (hidden: [2]))"), "").unwrap()
}

#[test]
fn the_smallest_usual_overview_has_the_curve_the_predictions_and_the_weights() {
    for name in ["momentum", "midges", "plant", "spirals"] {
        let screen = screen(&mut finished(preset(name), 3), (80, 24), &THEME);
        let has_all =
            ["kept model", "╭ Predictions", "╭ Weights"].map(|part| screen.contains(part));
        assert_eq!(has_all, [true; 3], "{screen}");
    }
}

#[test]
fn the_chart_and_the_bars_give_the_log_loss_that_the_verdict_does() {
    let mut app = finished(rare_outcome(), 3);
    let screen = screen(&mut app, (120, 36), &THEME);
    let log_loss = screen.split("log loss ").nth(1).unwrap().split(' ').next().unwrap();
    assert!(screen.contains(&format!("─ test {log_loss}")), "{screen}");
    assert!(screen.contains(&format!(" {log_loss} │")), "{screen}");
}

#[test]
fn a_forecast_shows_its_numbers_and_has_one_test_error() {
    let row = |i: u32| format!("{}\n", 50 + i % 7 * 4 + i * i % 5);
    let table = (0..150).map(row).fold(String::from("sold\n"), |all, row| all + &row);
    let scenario = format!("(data: (source: Table({table:?}), horizon: 7))");
    let mut app = finished(Scenario::parse(&scenario, "").unwrap(), 2);
    let overview = screen(&mut app, (120, 36), &THEME);
    for part in ["· forecaster ·", "Forecast ─ 151: ", "forecast    5%   95%", " 157 "] {
        assert!(overview.contains(part), "no `{part}` in\n{overview}");
    }
    let frame = app.run.unwrap().frame;
    let ending = frame.ending.as_ref().unwrap();
    let rmse = ending.judged_errors.as_ref().unwrap().errors[0];
    assert_eq!(frame.snapshot.fits.test.scores[0].rmse, rmse);
    assert_eq!(ending.losses.test.map(f64::sqrt), Some(rmse));
    assert_eq!(frame.snapshot.series.as_ref().unwrap().start, 126.0);
}

#[test]
fn ascii_leaves_nothing_else_on_any_view() {
    for name in ["momentum", "midges", "plant", "som", "hopfield", "rbf"] {
        let mut app = finished(preset(name), 3);
        for key in "1234567?".chars() {
            app.press(KeyCode::Char(key).into());
            let theme = Theme { depth: TermProfile::TrueColor, ascii: true, ..THEME };
            let screen = screen(&mut app, (120, 36), &theme);
            assert!(screen.is_ascii(), "{name}, {key}:\n{screen}");
        }
    }
}

#[test]
fn no_keys_at_any_size_panic_or_let_a_control_character_through() {
    let mut codes: Vec<_> =
        keys::bindings().flat_map(|binding| binding.keys).map(|key| key.0).collect();
    codes.extend("0e强".chars().map(KeyCode::Char).chain([KeyCode::Backspace, KeyCode::Esc]));
    codes.retain(|code| !matches!(code, KeyCode::Char('q' | 'Q' | 'd')));
    let in_menu: Vec<_> = keys::bindings().filter(|binding| binding.keys.is_empty()).collect();
    let names =
        "momentum midges spirals plant autoencoder perceptron adaline rbf elman som hopfield bam";
    let depths = [TermProfile::NoColor, TermProfile::Ansi16, TermProfile::TrueColor];
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for scenario in names.split(' ').map(preset).chain([awkward()]) {
        let mut app = finished(scenario, 5);
        let events = app.events();
        for turn in 0..400 {
            app.press((*codes.choose(&mut rng).unwrap()).into());
            sometimes_use_the_menu(&mut app, &in_menu, &mut rng);
            app.tick();
            take_results(&mut app);
            for event in events.try_iter().take(8) {
                app.take_event(Some(event));
            }
            // Esc leads away from the run, and nothing that the top lists here opens.
            if turn % 16 == 0 {
                app.screen = Screen::Run;
            }
            let most = [(4, 4), (90, 28), (90, 28), (240, 70)][turn % 4];
            let size = (rng.random_range(0..most.0), rng.random_range(0..most.1));
            let theme =
                Theme { depth: *depths.choose(&mut rng).unwrap(), ascii: turn % 7 == 0, ..THEME };
            let screen = screen(&mut app, size, &theme);
            assert!(!screen.contains(|c: char| c.is_control() && c != '\n'), "{screen:?}");
        }
    }
}

#[test]
fn a_viewer_that_joins_as_the_trainer_leaves_is_let_go() {
    let mut trainer = trainer(preset("xor"));
    let remote = trainer.remote();
    remote.signal(0);
    let (_handle, events) = remote.join(Interest::Frames);
    trainer.run();
    drop(trainer);
    assert!(events.try_recv().is_err_and(|error| error.is_disconnected()));
}

/// Takes events until the Inside view has had the answer to all that it asked.
fn await_inside(app: &mut App) {
    let events = app.events();
    while app.run.as_ref().unwrap().walk.is_awaited {
        app.take_event(Some(timeless(events.recv().unwrap())));
    }
}

#[test]
fn a_pass_is_uncovered_step_by_step_and_leads_on_to_the_next_row() {
    let mut app = finished(preset("midges-online"), 0);
    await_inside(&mut app);
    for (steps, name) in [(2, "forward"), (3, "backward"), (4, "update")] {
        (0..steps).for_each(|_| app.press(KeyCode::Right.into()));
        insta::assert_snapshot!(name, screen(&mut app, (80, 24), &THEME));
    }
    assert!(screen(&mut app, (80, 24), &Theme { ascii: true, ..THEME }).is_ascii());
    for (key, place) in [(KeyCode::Right, "update 2 of 15"), (KeyCode::Left, "update 1 of 15")] {
        app.press(key.into());
        await_inside(&mut app);
        assert!(screen(&mut app, (80, 24), &THEME).contains(place));
    }
}

#[test]
fn the_inside_view_draws_any_net_at_any_size() {
    for scenario in
        ["saturation", "xor", "autoencoder", "plant"].map(preset).into_iter().chain([awkward()])
    {
        let mut app = finished(scenario, 3);
        press(&mut app, "7");
        await_inside(&mut app);
        for (turn, size) in
            [(40, 10), (57, 19), (80, 24), (200, 60)].repeat(6).into_iter().enumerate()
        {
            app.press([KeyCode::Right, KeyCode::PageDown, KeyCode::Char('f')][turn % 3].into());
            let screen = screen(&mut app, size, &THEME);
            assert!(!screen.contains(|c: char| c.is_control() && c != '\n'), "{screen}");
        }
    }
}
