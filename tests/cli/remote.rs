//! A run outlives its terminal and its process, and is steered from elsewhere.

use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::Signal;
use serde_json::Value;

use crate::screen::Screen;
use crate::support::{BINARY, Ran, Sandbox, column, eventually, kill, numbers};

const ENDLESS: &str = "train momentum --epochs 1e9 --min-grad 0";

fn listed(sandbox: &Sandbox, name: &str) -> Value {
    let runs = sandbox.json("runs");
    runs.as_array().unwrap().iter().find(|run| run["name"] == name).cloned().unwrap_or_default()
}

/// Waits until the run is in `state` with no process left.
#[track_caller]
fn comes_to_rest(sandbox: &Sandbox, run: &str, state: &str) {
    let name = run.rsplit('/').next().unwrap();
    let unlocked =
        || std::fs::File::open(sandbox.path(run).join(".lock")).unwrap().try_lock_shared().is_ok();
    assert!(
        eventually(|| listed(sandbox, name)["state"] == state && unlocked()),
        "{}",
        listed(sandbox, name)
    );
}

#[test]
fn after_a_hang_up_training_goes_on_free_of_its_pace() {
    let sandbox = Sandbox::new();
    // At the preset's pace these epochs would take half an hour.
    let mut screen = Screen::open(&sandbox, "train momentum --epochs 50000 --min-grad 0 --out run");
    screen.wait_for("training");
    screen.hang_up();
    comes_to_rest(&sandbox, "run", "finished");
    assert_eq!(listed(&sandbox, "run")["epoch"], 50000);
}

#[test]
fn a_paused_run_outlives_a_hang_up_and_resumes() {
    let sandbox = Sandbox::new();
    let mut screen = Screen::open(&sandbox, "train momentum --paused --epochs 40 --out run");
    screen.wait_for("paused");
    screen.press("nn");
    screen.wait_for("2/40");
    screen.hang_up();
    comes_to_rest(&sandbox, "run", "paused");
    assert_eq!(sandbox.json("resume run")["epochs"], 40);
}

#[test]
fn a_script_steers_a_background_run_in_a_long_folder() {
    let sandbox = Sandbox::new();
    let run = &format!("{}/run", "long".repeat(40));
    assert_eq!(sandbox.ok(&format!("{ENDLESS} --detach --pace 500 --out {run}")).trim(), run);
    sandbox.ok("pause run");
    assert_eq!(listed(&sandbox, "run")["state"], "paused");
    assert!(sandbox.refused("set run lr=0.003 momentum=7").contains("momentum cannot be `7`"));
    assert_eq!(sandbox.read(&format!("{run}/tuning.ron")).trim(), "[]");

    let epoch = listed(&sandbox, "run")["epoch"].as_u64().unwrap();
    sandbox.ok("set run lr=0.005 momentum=0.8");
    sandbox.ok("resume run");
    assert!(eventually(|| listed(&sandbox, "run")["epoch"].as_u64() > Some(epoch)));
    sandbox.ok("stop run");
    assert!(sandbox.read(&format!("{run}/summary.json")).contains(r#""stop": "user""#));
    let rates = numbers(&sandbox.read(&format!("{run}/history.csv")), "lr");
    assert_eq!(rates[epoch as usize..][..2], [0.01, 0.005]);
    comes_to_rest(&sandbox, run, "stopped");
}

#[test]
fn viewers_see_each_others_changes_and_a_finished_run_can_be_continued() {
    let sandbox = Sandbox::new();
    sandbox.ok("train momentum --epochs 120 --out run");
    let [mut first, mut second] = ["attach", "attach run"].map(|line| {
        let mut screen = Screen::open(&sandbox, line);
        screen.wait_for("Reached the limit of 120");
        screen
    });
    first.press("]n");
    second.wait_for("momentum 0.8");
    second.press("d");
    assert_eq!(second.exit_code(), Some(0));
    first.press(" ");
    first.wait_for("training");
    first.press("d");
    assert_eq!(first.exit_code(), Some(0));
    comes_to_rest(&sandbox, "run", "finished");
    assert_eq!(listed(&sandbox, "run")["epoch"], 240);
}

#[test]
fn a_run_killed_again_and_again_ends_with_the_same_bits() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 60);
    let options = "--algorithm adam --set batch=7 --epochs 1500 --patience 0";
    sandbox.ok(&format!("train waves.csv {options} --out whole"));

    let piped = std::fs::File::open(sandbox.path("waves.csv")).unwrap();
    let first = sandbox
        .command(&format!("train - {options} --paused --out killed"))
        .stdin(piped)
        .stderr(Stdio::null())
        .spawn();
    let mut trainer = first.unwrap();
    assert!(eventually(|| sandbox.path("killed/scenario.ron").exists()));
    for (round, millis) in [0, 3, 17, 60, 130, 7, 250, 90, 31, 180].into_iter().enumerate() {
        std::thread::sleep(Duration::from_millis(millis));
        // A gentler end now and then leaves a checkpoint in mid-run for the next kill to fall
        // behind.
        kill(trainer.id(), if round % 3 == 1 { Signal::TERM } else { Signal::KILL });
        trainer.wait().unwrap();
        trainer = sandbox
            .command("resume killed --pace 1000")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
    }
    trainer.kill().and_then(|()| trainer.wait()).unwrap();
    std::fs::create_dir(sandbox.path("elsewhere")).unwrap();
    assert_eq!(
        Ran::of(sandbox.command("resume killed").current_dir(sandbox.path("elsewhere"))).code,
        Some(0)
    );
    assert_eq!(sandbox.timeless_history("killed"), sandbox.timeless_history("whole"));
    assert_eq!(sandbox.read("killed/model.ron"), sandbox.read("whole/model.ron"));
}

#[test]
fn a_change_made_after_the_last_checkpoint_survives_a_kill() {
    let sandbox = Sandbox::new();
    sandbox.ok("train momentum --epochs 3000 --detach --pace 100 --out run");
    sandbox.ok("set run momentum=0.8");
    kill(listed(&sandbox, "run")["pid"].as_u64().unwrap() as u32, Signal::KILL);
    comes_to_rest(&sandbox, "run", "interrupted");
    sandbox.ok("resume run");
    assert_eq!(column(&sandbox.read("run/history.csv"), "momentum").last(), Some(&"0.8"));
    assert!(sandbox.run("replay run").err.contains("bit for bit, over 3,001 rows"));
}

#[test]
fn sigterm_saves_and_exits_with_its_number() {
    let sandbox = Sandbox::new();
    let trainer = sandbox
        .command(&format!("{ENDLESS} --pace 500 --json --out run"))
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    assert!(eventually(|| sandbox.path("run/.control").exists()));
    kill(trainer.id(), Signal::TERM);
    let output = trainer.wait_with_output().unwrap();
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(143));
    assert_eq!(
        (&listed(&sandbox, "run")["state"], &listed(&sandbox, "run")["epoch"]),
        (&"interrupted".into(), &summary["epochs"])
    );
}

#[test]
fn resume_extends_a_finished_run_only_when_told_to_and_only_on_the_same_data() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 60);
    sandbox.ok("train waves.csv --algorithm gdx --epochs 50 --out whole");
    sandbox.ok("train waves.csv --algorithm gdx --epochs 20 --out parts");
    assert_eq!(sandbox.json("resume parts")["epochs"], 20);
    assert!(sandbox.refused("resume parts --epochs 10").contains("is at epoch 20"));
    sandbox.ok("resume parts --epochs 50");
    assert_eq!(sandbox.timeless_history("parts"), sandbox.timeless_history("whole"));
    sandbox.write_waves("waves.csv", 61);
    assert!(sandbox.refused("resume parts --epochs 60").contains("has changed"));

    let mut screen = Screen::open(&sandbox, "attach parts");
    screen.wait_for("read-only");
    screen.wait_for("50/50");
}

#[test]
fn a_name_that_fits_several_runs_is_refused_with_the_list() {
    let sandbox = Sandbox::new();
    sandbox.ok("train parabola --out a/same");
    sandbox.ok("train parabola --out b/same");
    let message = sandbox.refused("resume same");
    assert!(message.contains("a/same") && message.contains("b/same"), "{message}");
}

#[test]
fn a_run_on_another_host_is_followed_and_not_touched() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{ENDLESS} --detach --paused --out run"));
    sandbox.ok("set run lr=0.02");
    let card = sandbox.read("run/status.ron");
    sandbox.write("run/status.ron", card.replace("host: \"", "host: \"other-"));
    assert!(sandbox.refused("stop run").contains("training on other-"));
    let mut screen = Screen::open(&sandbox, "attach run");
    screen.wait_for("lr 0.02");
    screen.press("+");
    screen.wait_for("This run is read-only");
    screen.press("q");
    assert_eq!(screen.exit_code(), Some(0));
    assert_eq!(listed(&sandbox, "run")["state"], "paused");
}

#[test]
fn a_garbled_or_oversized_message_drops_that_client_only() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{ENDLESS} --detach --pace 100 --out run"));
    let socket = sandbox.path("run/.control");
    assert_eq!(socket.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let _silent = UnixStream::connect(&socket).unwrap();
    for message in [&b"\xff\xff\xff\xff"[..], b"\x03\0\0\0\xff\xff\xff", b"\0\0\0\0"] {
        let mut client = UnixStream::connect(&socket).unwrap();
        client.write_all(message).unwrap();
        assert_eq!(client.read(&mut [0; 8]).unwrap(), 0);
    }
    sandbox.ok("set run lr=0.02");
    assert_eq!(listed(&sandbox, "run")["state"], "training");
}

#[test]
fn a_full_disk_is_reported_and_leaves_the_last_good_files() {
    let sandbox = Sandbox::new();
    let options = "momentum --epochs 8000 --min-grad 0";
    let mut limited = Command::new("sh");
    limited.args(["-c", &format!("ulimit -f 400; exec \"$0\" train {options} --out run"), BINARY]);
    let ran = Ran::of(
        limited.current_dir(sandbox.path("")).env("XDG_STATE_HOME", sandbox.path(".state")),
    );
    assert!(
        ran.code == Some(1) && ran.err.contains("history.csv") && ran.err.contains("nntop resume"),
        "{}",
        ran.err
    );
    sandbox.ok("resume run");
    sandbox.ok(&format!("train {options} --out whole"));
    assert_eq!(sandbox.timeless_history("run"), sandbox.timeless_history("whole"));
}

#[test]
fn a_deleted_folder_shows_on_screen_and_spares_the_run_that_took_its_name() {
    let sandbox = Sandbox::new();
    let mut screen = Screen::open(&sandbox, &format!("{ENDLESS} --out run"));
    screen.wait_for("training");
    assert!(eventually(|| std::fs::remove_dir_all(sandbox.path("run")).is_ok()));
    sandbox.ok("train parabola --out run");
    let model = sandbox.read("run/model.ron");
    screen.wait_for("Not saved");
    screen.press("q");
    screen.wait_for("q again");
    screen.press("q");
    assert_eq!(screen.exit_code(), Some(1));
    assert_eq!(sandbox.read("run/model.ron"), model);
}

#[test]
fn a_stalled_viewer_holds_up_neither_training_nor_other_viewers() {
    let sandbox = Sandbox::new();
    sandbox.ok("train momentum --epochs 60000 --min-grad 0 --detach --paused --pace 0 --out run");
    let mut stalled = Screen::open(&sandbox, "attach run");
    stalled.wait_for("paused");
    kill(stalled.pid(), Signal::STOP);
    // More changes than any queue between the two has room for.
    for round in 0..150 {
        sandbox.ok(&format!("set run lr=0.00{}", 1 + round % 9));
    }
    sandbox.ok("resume run");
    assert!(eventually(|| listed(&sandbox, "run")["state"] == "finished"));
    kill(stalled.pid(), Signal::CONT);
    stalled.wait_for("60,000/60,000");
}

#[test]
fn a_file_system_without_sockets_still_lets_a_run_be_steered() {
    let sandbox = Sandbox::new();
    sandbox.ok("train momentum --epochs 5 --min-grad 0 --out run");
    // No socket can be made in its place.
    std::fs::create_dir(sandbox.path("run/.control")).unwrap();
    sandbox.ok("resume run --epochs 1000000 --detach --pace 100");
    sandbox.ok("pause run");
    assert_eq!(listed(&sandbox, "run")["state"], "paused");
    sandbox.ok("stop run");
    comes_to_rest(&sandbox, "run", "stopped");
}

#[test]
fn a_fault_in_the_data_reaches_the_user_from_the_trainer_that_reads_it() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 20);
    let aloud = sandbox.refused("train waves.csv --target height --headless");
    assert!(aloud.contains("`height`"), "{aloud}");
    assert_eq!(sandbox.refused("train waves.csv --target height --detach"), aloud);
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn wait_returns_when_a_run_ends_with_the_code_that_train_would_have_given() {
    let sandbox = Sandbox::new();
    sandbox.ok("train momentum --epochs 20 --pace 40 --detach --out slow");
    assert!(sandbox.ok("wait slow").contains("epoch limit"));
    assert!(sandbox.path("slow/summary.json").exists());

    sandbox.ok("train momentum --lr 9 --detach --out wild");
    assert_eq!(sandbox.command("wait wild").output().unwrap().status.code(), Some(1));

    sandbox.ok(&format!("{ENDLESS} --pace 20 --detach --out cut"));
    let mut waiting = sandbox.command("wait cut").stderr(Stdio::null()).spawn().unwrap();
    kill(listed(&sandbox, "cut")["pid"].as_u64().unwrap() as u32, Signal::TERM);
    assert_eq!(waiting.wait().unwrap().code(), Some(143));

    sandbox.ok("compare xor --vary hidden=2,3 --epochs 5 --detach --out sizes");
    assert!(sandbox.ok("wait sizes").contains("hidden=3"));
    assert!(sandbox.refused("wait nothing").contains("there is no run"));
}
