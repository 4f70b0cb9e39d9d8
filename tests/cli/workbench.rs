//! Tries, the keys of the finished screen, and the top.

use crate::screen::Screen;
use crate::support::{Sandbox, column, eventually, numbers};

const DOWN: &str = "\x1b[B";

fn finished(sandbox: &Sandbox) -> Screen {
    sandbox.write_waves("waves.csv", 60);
    let mut screen = Screen::open(sandbox, "train waves.csv --hidden 2 --algorithm lm --epochs 15");
    screen.wait_for("Verdict");
    screen
}

fn wait_for_file(sandbox: &Sandbox, screen: &mut Screen, path: &str) {
    assert!(eventually(|| sandbox.path(path).exists() || screen.text().is_empty()), "{path}");
}

#[test]
fn an_edit_is_a_try_that_outlasts_the_dashboard_and_can_be_undone_or_kept() {
    let sandbox = Sandbox::new();
    let mut screen = finished(&sandbox);
    let second = "runs/waves-1/tries/waves-1-try2";
    screen.press(":hidden\r3\r");
    screen.wait_for("waves-1 try 2 · 2-3-1");
    wait_for_file(&sandbox, &mut screen, &format!("{second}/summary.json"));
    screen.press(":undo\r");
    screen.wait_for("waves-1 try 1 · 2-2-1");
    screen.press(".");
    screen.wait_for("waves-1 try 2");
    screen.press("d");
    assert_eq!(screen.exit_code(), Some(0));

    let mut screen = Screen::open(&sandbox, "attach waves-1");
    screen.wait_for("Tries");
    screen.press("c");
    screen.wait_for("each at its best epoch");
    let table = screen.text();
    assert!(table.contains("hidden") && !table.contains("activation"), "{table}");
    screen.press(if table.contains("★ 1") { "\x1b[B\r" } else { "\x1b[A\r" });
    screen.wait_for("waves-1 try 2");
    screen.press(":keep\r");
    screen.wait_for("Kept as the run runs/waves-2");
    assert_eq!(
        sandbox.read("runs/waves-2/model.ron"),
        sandbox.read(&format!("{second}/model.ron"))
    );
}

#[test]
fn an_input_is_switched_off_on_the_same_split() {
    let sandbox = Sandbox::new();
    // Without `b`, rows would be copies of one another, and be dealt otherwise.
    let rows: String =
        (0..80).map(|row| format!("{},{},{}\n", row % 29, row * 7 % 83, row * row % 17)).collect();
    sandbox.write("table.csv", format!("a,b,y\n{rows}"));
    let mut screen = Screen::open(&sandbox, "train table.csv --epochs 3");
    screen.wait_for("Verdict");
    screen.press(&format!(":set inputs\r{DOWN} \r"));
    screen.wait_for("try 2 · 1-");
    let second = "runs/table-1/tries/table-1-try2/predictions.csv";
    wait_for_file(&sandbox, &mut screen, second);
    let [first, second] = ["runs/table-1/predictions.csv", second].map(|file| sandbox.read(file));
    assert_eq!(column(&first, "split"), column(&second, "split"));
}

#[test]
fn the_finished_screen_exports_predicts_and_compares() {
    let sandbox = Sandbox::new();
    let mut screen = finished(&sandbox);
    screen.press("e\r");
    screen.wait_for("Wrote model_waves_1.py");
    screen.press(":predict\r\r");
    screen.wait_for("Wrote waves-predicted-1.csv");
    assert_eq!(sandbox.read("waves-predicted-1.csv").lines().count(), 61);
    screen.press(":study\r\r");
    screen.wait_for("Leaderboard");
    screen.press("\x1b");
    screen.wait_for("Verdict");
    screen.press("q");
    assert_eq!(screen.exit_code(), Some(0));
}

#[test]
fn the_top_lists_a_live_run_first_and_only_capital_q_stops_one_begun_elsewhere() {
    let sandbox = Sandbox::new();
    sandbox.ok("train xor");
    sandbox.ok("train momentum --pace 20 --detach --out slow");
    let state = || {
        let runs = sandbox.json("runs");
        let slow = runs.as_array().unwrap().iter().find(|run| run["name"] == "slow");
        slow.unwrap()["state"].clone()
    };
    let mut screen = Screen::open(&sandbox, "");
    screen.wait_for("left at most");
    screen.press("\r");
    screen.wait_for("▶ training");
    screen.press("\x1b");
    screen.wait_for("Recent");
    screen.press("q");
    assert_eq!(screen.exit_code(), Some(0));
    assert_eq!(state(), "training");

    let mut screen = Screen::open(&sandbox, "attach slow");
    screen.wait_for("▶ training");
    screen.press("Q");
    assert_eq!(screen.exit_code(), Some(0));
    assert_eq!(state(), "stopped");
}

#[test]
fn the_top_offers_a_table_in_any_format_that_is_read() {
    let sandbox = Sandbox::new();
    for name in ["rows.parquet", "arrays.npz"] {
        sandbox.write(name, "");
    }
    let mut screen = Screen::open(&sandbox, "");
    screen.wait_for("rows.parquet");
    screen.wait_for("arrays.npz");
}

#[test]
fn a_run_is_removed_only_when_that_is_confirmed() {
    let sandbox = Sandbox::new();
    sandbox.ok("train xor --out first");
    let mut screen = Screen::open(&sandbox, "");
    screen.wait_for("Recent");
    screen.press("\x1b[3~n:remove\r");
    screen.wait_for("Remove?");
    assert!(sandbox.path("first").exists());
    screen.press("y");
    screen.wait_for("Removed first");
    assert!(!sandbox.path("first").exists());

    sandbox.ok("train xor --out second");
    let mut screen = Screen::open(&sandbox, "remove second");
    screen.wait_for("[y/N]");
    screen.press("\r");
    screen.wait_for("Nothing was removed");
    sandbox.ok("remove second --yes");
    assert!(!sandbox.path("second").exists());
}

#[test]
fn branches_are_compared_by_the_settings_that_each_ended_with() {
    let sandbox = Sandbox::new();
    let mut screen = Screen::open(&sandbox, "train momentum --epochs 30 --pace 0");
    screen.wait_for("epoch limit");
    screen.press("+rc");
    screen.wait_for("★ 1.2  0.02");
    screen.wait_for("1.1  0.01");
}

#[test]
fn the_winner_of_a_race_of_rates_is_adopted_and_the_run_still_replays() {
    let sandbox = Sandbox::new();
    let mut screen = Screen::open(&sandbox, "train momentum --epochs 10 --pace 0 --out run");
    screen.wait_for("epoch limit");
    screen.press("T");
    screen.wait_for("epochs each");
    screen.press("\r");
    screen.wait_for("limit of 110 epochs");
    screen.press("q");
    screen.exit_code();
    assert!(numbers(&sandbox.read("run/history.csv"), "lr")[110] > 0.01);
    sandbox.ok("replay run");
}
