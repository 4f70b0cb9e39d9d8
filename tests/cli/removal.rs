//! `remove` takes only the run that was meant, and only what nntop wrote.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::time::UNIX_EPOCH;

use crate::support::{Ran, Sandbox};

const TRAIN: &str = "train xor --epochs 1 --out";

#[test]
fn a_name_never_reaches_another_project_s_run() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{TRAIN} theirs/model"));
    fs::create_dir(sandbox.path("mine")).unwrap();
    let from_mine = |line: &str| Ran::of(sandbox.command(line).current_dir(sandbox.path("mine")));
    for line in ["remove model --yes", "remove model --yes --force"] {
        let ran = from_mine(line);
        assert!(ran.code == Some(2) && ran.err.contains("not under the working"), "{}", ran.err);
    }
    assert!(sandbox.path("theirs/model/model.ron").exists());
    assert_eq!(from_mine("remove ../theirs/model --yes").code, Some(0));
    assert!(!sandbox.path("theirs/model").exists());
}

#[test]
fn the_user_s_files_stay_unless_they_are_forced_out() {
    let sandbox = Sandbox::new();
    for run in ["project", "project/runs/inner", "project/tries/project-try2", "other"] {
        sandbox.ok(&format!("{TRAIN} {run}"));
    }
    sandbox.ok("report project");
    symlink(sandbox.path("other"), sandbox.path("project/tries/link")).unwrap();
    let mine = ["data.csv", "report/loss.svg", "tries/project-try2/notes.txt", "trials.csv"];
    mine.iter().for_each(|name| sandbox.write(&format!("project/{name}"), "mine"));

    assert!(sandbox.ok("remove project --yes").contains("files of yours: data.csv"));
    assert!(mine.iter().all(|name| sandbox.read(&format!("project/{name}")) == "mine"));
    for gone in ["model.ron", ".lock", "report/report.html", "tries/project-try2/model.ron"] {
        assert!(!sandbox.path("project").join(gone).exists(), "{gone}");
    }
    assert_eq!(sandbox.json("runs").as_array().unwrap().len(), 2);

    sandbox.write("other/data.csv", "mine");
    sandbox.ok("remove other --yes --force");
    assert!(!sandbox.path("other").exists());
}

#[test]
fn nothing_is_left_of_what_nntop_wrote() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 40);
    sandbox.ok("train waves.csv --hidden 2 --epochs 1 --out first");
    sandbox.ok("train waves.csv --init first --epochs 1 --out second");
    sandbox.ok("auto waves.csv --recipes linear --out search");
    let mut piped =
        sandbox.command("compare - --vary hidden=1,2 --epochs 1 --shard 1/1 --out study");
    assert_eq!(Ran::of(piped.stdin(File::open(sandbox.path("waves.csv")).unwrap())).code, Some(0));
    sandbox.ok("report study");
    for name in ["first", "second", "search", "study"] {
        assert_eq!(sandbox.ok(&format!("remove {name} --yes")), format!("Removed {name}\n"));
        assert!(!sandbox.path(name).exists());
    }
}

#[test]
fn a_run_that_is_paused_on_another_host_is_in_use_while_its_lock_is_touched() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{TRAIN} run"));
    let status = "(phase: Paused, algorithm: \"lm\", epoch: 1, best_loss: 1.0, moment: (1, 0), \
                  host: \"far away\", pid: 7, updated: 0)";
    sandbox.write("run/status.ron", status);
    sandbox.write("run/.lock", UNIX_EPOCH.elapsed().unwrap().as_secs().to_string());
    assert!(sandbox.refused("remove run --yes").contains("in use"));
    sandbox.write("run/.lock", "0");
    sandbox.ok("remove run --yes");
}
