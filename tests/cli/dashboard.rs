//! The dashboard in a pseudo-terminal, worked by its keys.

use rustix::process::Signal;

use crate::screen::Screen;
use crate::support::{Sandbox, column, eventually, kill, numbers};

fn paused(sandbox: &Sandbox, arguments: &str) -> Screen {
    let mut screen = Screen::open(sandbox, &format!("train {arguments} --paused --pace 0"));
    screen.wait_for("paused");
    screen
}

#[test]
fn a_key_changes_the_rate_from_the_next_epoch_and_the_history_shows_it() {
    let sandbox = Sandbox::new();
    let mut screen = paused(&sandbox, "momentum");
    screen.press("nn+nn");
    screen.wait_for("4/5,000");
    screen.wait_for("lr 0.02");
    screen.press("q");
    assert_eq!(screen.exit_code(), Some(0));
    assert!(screen.text().contains("Saved in runs/momentum-1"), "{}", screen.text());
    let history = sandbox.read("runs/momentum-1/history.csv");
    assert_eq!(numbers(&history, "lr"), [0.01, 0.01, 0.01, 0.02, 0.02]);
    assert!(
        sandbox
            .read("runs/momentum-1/tuning.ron")
            .contains(r#"(step: 3, change: Set(knob: "lr", value: 0.02))"#)
    );
}

#[test]
fn one_press_for_more_momentum_visibly_changes_the_presets_curve() {
    let sandbox = Sandbox::new();
    sandbox.ok("train momentum --epochs 300 --out untouched");
    let mut screen = paused(&sandbox, "momentum --epochs 300 --out tuned");
    screen.press("] ");
    screen.wait_for("epoch limit");
    let [untouched, tuned] = ["untouched", "tuned"]
        .map(|run| numbers(&sandbox.read(&format!("{run}/history.csv")), "train")[300]);
    assert!(tuned < untouched / 1.5, "{tuned} against {untouched}");
}

#[test]
fn one_key_recovers_from_a_divergence() {
    let sandbox = Sandbox::new();
    let mut screen =
        Screen::open(&sandbox, "train momentum --lr 0.5 --epochs 50 --pace 0 --out run");
    screen.wait_for("Diverged at epoch");
    screen.press(" ");
    screen.wait_for("epoch limit");
    screen.press("q");
    assert_eq!(screen.exit_code(), Some(0));
    let history = sandbox.read("run/history.csv");
    let turn = column(&history, "branch").iter().position(|&branch| branch == "1").unwrap();
    let losses = numbers(&history, "train");
    assert_eq!(losses[turn], losses[..turn].iter().copied().fold(f64::INFINITY, f64::min));
    assert_eq!(numbers(&history, "lr")[turn], 0.1);
}

#[test]
fn a_run_steered_by_hand_replays_to_the_same_bits() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 80);
    let mut screen =
        paused(&sandbox, "waves.csv --algorithm sgd --set batch=8 --epochs 30 --out run");
    screen.press("nnn+nn]nnn");
    screen.wait_for("8/30");
    screen.press("[\x1b[D\x1b[D\x1b[D\x1b[D\x1b[Db");
    screen.wait_for("4/30");
    assert!(
        !screen.text().contains("momentum 0."),
        "an undone change is marked:\n{}",
        screen.text()
    );
    screen.press("-nRnnalm\r ");
    screen.wait_for("Verdict");
    screen.press("q");
    assert_eq!(screen.exit_code(), Some(0));

    sandbox.ok("replay run --out again");
    assert_eq!(column(&sandbox.read("run/history.csv"), "branch").last(), Some(&"2"));
    assert_eq!(sandbox.timeless_history("again"), sandbox.timeless_history("run"));
    for file in ["model.ron", "tuning.ron", "predictions.csv"] {
        assert_eq!(sandbox.read(&format!("again/{file}")), sandbox.read(&format!("run/{file}")));
    }
}

#[test]
fn a_saved_preset_reloads_and_a_fault_in_it_leaves_the_run_alone() {
    let sandbox = Sandbox::new();
    let mut screen = paused(&sandbox, "momentum");
    screen.press("+:save\rmine\r");
    screen.wait_for("Saved mine.ron");
    let saved = sandbox.read("mine.ron");
    assert!(saved.contains("lr: 0.02"), "{saved}");

    sandbox.write("mine.ron", saved.replace("hidden", "hiden"));
    screen.press(":reload\r");
    screen.wait_for("did you mean `hidden`");
    assert_eq!(sandbox.json("runs")[0]["state"], "paused");

    sandbox.write("mine.ron", saved.replace("[8]", "[5]"));
    screen.press("x:reload\r");
    screen.wait_for("mine-1 · 1-5-1");
    assert!(eventually(|| sandbox.path("runs/momentum-1/summary.json").exists()));
}

#[test]
fn the_picker_leads_from_a_file_to_a_target_to_a_run() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 60);
    let mut screen = Screen::open(&sandbox, "");
    screen.wait_for("A short course");
    screen.press("wav\r");
    screen.wait_for("Which column");
    screen.press("b\r");
    screen.wait_for("for b");
    screen.press("q");
    assert_eq!(screen.exit_code(), Some(0));
}

#[test]
fn ctrl_c_and_sigterm_save_and_hand_the_terminal_back() {
    let sandbox = Sandbox::new();
    let mut screen = paused(&sandbox, "momentum --out by-key");
    screen.press("\x03");
    assert_eq!(screen.exit_code(), Some(130));
    let mut screen = paused(&sandbox, "momentum --out by-signal");
    kill(screen.pid(), Signal::TERM);
    assert_eq!(screen.exit_code(), Some(143));
    assert!(
        ["by-key", "by-signal"].iter().all(|run| sandbox.path(run).join("summary.json").exists())
    );
}

#[test]
fn a_terminal_that_never_answers_is_drawn_on_and_obeyed() {
    let sandbox = Sandbox::new();
    let mut screen = Screen::open(&sandbox, "train midges --pace 0");
    screen.answers = false;
    screen.wait_for("q quit");
    screen.press("3");
    screen.wait_for("Spread");
    screen.press("q");
    assert_eq!(screen.exit_code(), Some(0));
}

#[test]
fn a_threshold_that_keys_moved_is_the_models_and_a_worst_row_opens() {
    let sandbox = Sandbox::new();
    let mut screen = Screen::open(&sandbox, "train midges --pace 0 --epochs 5 --out run");
    screen.wait_for("Verdict");
    screen.press("2,,");
    screen.wait_for("◆ threshold 0.40");
    screen.press("\r");
    screen.wait_for(", measured 1");
    screen.wait_for("p(species = ");
    screen.press("q");
    assert_eq!(screen.exit_code(), Some(0));

    sandbox.ok("replay run --out again");
    for run in ["run", "again"] {
        assert!(sandbox.read(&format!("{run}/summary.json")).contains("At a threshold of 0.40"));
        let export = |flags: &str| sandbox.ok(&format!("export {run} --to c {flags}"));
        assert_eq!(export(""), export("--threshold 0.4"));
        assert_ne!(export(""), export("--threshold 0.5"));
    }
}

#[test]
fn a_terminal_without_braille_is_sent_none() {
    let sandbox = Sandbox::new();
    for variable in [("LC_ALL", "C"), ("TERM", "linux")] {
        let mut screen = Screen::open_with(&sandbox, "train xor --pace 0", &[variable]);
        screen.wait_for("Verdict");
        assert!(screen.text().is_ascii(), "{}", screen.text());
    }
}

#[test]
fn recovery_starts_below_the_rate_that_diverged_however_it_was_raised_since() {
    let sandbox = Sandbox::new();
    let mut screen =
        Screen::open(&sandbox, "train momentum --lr 0.5 --epochs 9 --pace 0 --out run");
    screen.wait_for("Diverged at epoch");
    screen.press("++++ ");
    screen.wait_for("epoch limit");
    assert_eq!(numbers(&sandbox.read("run/history.csv"), "lr").last(), Some(&0.1));
}

#[test]
fn going_on_after_a_validation_stop_waives_that_rule_for_its_branch_alone() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 30);
    let line = "train waves.csv --algorithm lm --hidden 12 --patience 2 --epochs 40 --min-grad 0 --out run";
    let mut screen = Screen::open(&sandbox, line);
    screen.wait_for("validation stop");
    screen.press("n:save\rmine\r");
    screen.wait_for("Saved mine.ron");
    assert!(sandbox.read("mine.ron").contains("patience: 2"));
    screen.press("r ");
    screen.wait_for("validation stop");
}

#[test]
fn the_screen_is_of_one_branch_and_the_summary_of_the_best() {
    let sandbox = Sandbox::new();
    let mut screen =
        Screen::open(&sandbox, "train momentum --algorithm lm --epochs 20 --pace 0 --out run");
    screen.wait_for("Verdict");
    let score = |text: String| text.split("Training-only").nth(1).unwrap()[..16].to_owned();
    let first = score(screen.text());
    screen.press("agd\rr");
    screen.wait_for("by lm on an earlier branch");
    assert_ne!(score(screen.text()), first);
    screen.press("q");
    screen.exit_code();
    assert_eq!(score(screen.text()), first);
    assert!(sandbox.read("run/summary.json").contains(r#""algorithm": "lm""#));
}
