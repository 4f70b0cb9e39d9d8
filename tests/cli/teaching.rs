//! A class: its lessons, the course in the top, and the runs that students hand in.

use crate::screen::Screen;
use crate::support::Sandbox;

const RIGHT: &str = "\x1b[C";

#[test]
fn a_lesson_waits_steps_through_a_row_and_outlasts_training_and_its_edit_replays() {
    let sandbox = Sandbox::new();
    let mut screen = Screen::open(&sandbox, "train neuron --out run");
    screen.wait_for("paused");
    screen.wait_for("Row ");
    screen.press(RIGHT);
    screen.wait_for("y = 1/(1 + exp(−n))");
    screen.press("\r");
    screen.wait_for("Its new value");
    screen.press("-0.25\r");
    screen.wait_for("−0.2500");
    screen.press("l:set pace\r0\r ");
    screen.wait_for("goal met");
    screen.wait_for("Its blame δ is its error");
    screen.press("q");
    assert_eq!(screen.exit_code(), Some(0));

    assert!(sandbox.read("run/tuning.ron").contains("Weight(index: 0, value: -0.25)"));
    let replay = sandbox.run("replay run");
    assert!((replay.out + &replay.err).contains("bit for bit") && replay.code == Some(0));
    sandbox.ok("report run");
    assert!(sandbox.read("run/report/surface.csv").starts_with("what,x → output,bias → output"));
}

#[test]
fn a_try_in_a_lesson_trains_at_once_and_keeps_its_step() {
    let sandbox = Sandbox::new();
    let mut screen = Screen::open(&sandbox, "train overfit --epochs 3");
    screen.wait_for("paused");
    screen.press("l:set hidden\r4\r");
    screen.wait_for("1-4-1");
    screen.wait_for("epoch limit");
    screen.wait_for("The training error kept falling");
    screen.press("q");
    assert_eq!(screen.exit_code(), Some(0));
}

#[test]
fn the_top_has_a_course_whose_races_are_played_at_their_pace() {
    let sandbox = Sandbox::new();
    let mut screen = Screen::open(&sandbox, "");
    screen.wait_for("1. One neuron, by hand");
    screen.press("parabola-sizes\r");
    screen.wait_for("p skips to the results");
    screen.press("p");
    screen.wait_for("Leaderboard");
    screen.press("q");
    assert_eq!(screen.exit_code(), Some(0));
}

#[test]
fn runs_that_were_handed_in_are_listed_from_their_folder() {
    let sandbox = Sandbox::new();
    for out in ["class/bo/runs/a", "class/ann", "mine"] {
        sandbox.ok(&format!("train neuron --epochs 3 --out {out}"));
    }
    std::fs::remove_file(sandbox.path("class/ann/.lock")).unwrap();
    std::os::unix::fs::symlink(sandbox.path(""), sandbox.path("class/loop")).unwrap();
    let listed = sandbox.json("runs class");
    let names = Vec::from_iter(listed.as_array().unwrap().iter().map(|run| &run["name"]));
    assert_eq!(names, ["ann", "a"]);
    assert_eq!(listed[0]["epoch"], 3);

    std::fs::create_dir(sandbox.path("empty")).unwrap();
    assert!(sandbox.ok("runs empty").contains("no runs in that folder"));
    assert_eq!(sandbox.run("runs nowhere").code, Some(2));
}
