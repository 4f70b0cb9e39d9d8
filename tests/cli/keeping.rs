//! Nothing of the user's is lost, rewritten or taken for something else.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use rustix::process::Signal;

use crate::screen::Screen;
use crate::support::{BINARY, Ran, Sandbox, eventually, kill};

/// With `waves.csv`, and a short run of it in `run`.
fn with_run() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 40);
    sandbox.ok("train waves.csv --hidden 2 --algorithm gdx --epochs 9 --out run");
    sandbox
}

fn run_in(sandbox: &Sandbox, folder: &str, line: &str) -> Ran {
    let ran = Ran::of(sandbox.command(line).current_dir(sandbox.path(folder)));
    assert_eq!(ran.code, Some(0), "{line}\n{}", ran.err);
    ran
}

#[test]
fn every_row_gets_an_answer_beside_its_cells_as_they_were_written() {
    let sandbox = with_run();
    let rows = [
        ",,,",
        "12E3,NA,0.10,0.2",
        "+49 30 1234,\"two\tthree\",0.2,.3",
        "-,- a point,0.3,0.4",
        "Max,NULL,0.3,0.4",
        ",,,",
    ];
    sandbox.write("new.csv", format!("part,memo,a,b\n{}\n", rows.join("\n")));
    let out = sandbox.ok("predict run new.csv --keep");
    let kept: Vec<_> = out.lines().skip(1).map(|line| line.split_once(',').unwrap()).collect();
    assert!(kept.iter().all(|(answer, _)| answer.parse::<f64>().is_ok()), "{out}");
    assert!(kept.iter().map(|row| row.1).eq(rows.map(|row| row.replace('"', ""))), "{out}");

    sandbox.write("new.csv", "part,a,b\n-2+cmd|x,0.1,0.2\n");
    assert!(sandbox.ok("predict run new.csv --keep").contains(",'-2+cmd|x,"));
}

#[test]
fn a_report_outlives_a_change_in_the_data_and_spares_what_it_cannot_remake() {
    let sandbox = with_run();
    sandbox.ok("report run");
    let page = sandbox.read("run/report/report.html");
    sandbox.write_waves("waves.csv", 41);
    sandbox.ok("report run");
    assert_eq!(sandbox.read("run/report/report.html"), page);

    sandbox.write("run/report/loss.svg", "mine");
    assert!(sandbox.refused("report run").contains("loss.svg"));
    fs::remove_dir_all(sandbox.path("run/.data")).unwrap();
    assert!(sandbox.refused("report run").contains("a fuller report"));
    assert!(sandbox.path("run/report/errors.png").exists());
}

#[test]
fn a_short_name_means_this_folder_s_run_or_says_where_it_led() {
    let sandbox = Sandbox::new();
    for project in ["one", "two"] {
        fs::create_dir(sandbox.path(project)).unwrap();
    }
    run_in(&sandbox, "one", "train xor --epochs 1");
    assert!(run_in(&sandbox, "two", "stop xor").err.contains("one/runs/xor-1"));
    run_in(&sandbox, "two", "train xor --epochs 2");
    let ran = run_in(&sandbox, "two", "resume xor-1 --json");
    assert!(ran.out.contains("\"epochs\": 2") && !ran.err.contains("note: `"), "{}", ran.err);
}

#[test]
fn a_project_can_be_moved() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path("old/data")).unwrap();
    sandbox.write_waves("old/data/waves.csv", 40);
    run_in(&sandbox, "old", "train data/waves.csv --hidden 2 --epochs 2");
    run_in(
        &sandbox,
        "old",
        "compare data/waves.csv --vary hidden=1,2 --restarts 1 --epochs 2 --out s",
    );
    fs::rename(sandbox.path("old"), sandbox.path("new")).unwrap();
    for line in
        ["resume waves-1 --epochs 4", "train runs/waves-1/scenario.ron", "compare s --keep 1"]
    {
        run_in(&sandbox, "new", line);
    }
}

#[test]
fn the_same_command_goes_on_with_a_run_that_was_cut_short() {
    let sandbox = Sandbox::new();
    let line = "train momentum --epochs 1e9 --min-grad 0 --pace 200 --out run";
    fs::create_dir(sandbox.path("run")).unwrap();
    sandbox.write("run/.lock", "");
    let causes = [
        (Signal::USR1, "SIGUSR1"),
        (Signal::USR2, "SIGUSR2"),
        (Signal::XCPU, "SIGXCPU"),
        (Signal::KILL, "killed with no warning"),
    ];
    for (signal, cause) in causes {
        fs::remove_file(sandbox.path("run/.control")).ok();
        let mut command = sandbox.command(&format!("{line} --paused"));
        let mut trainer = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        assert!(eventually(|| sandbox.path("run/.control").exists()));
        sandbox.ok("resume run");
        let rows = || sandbox.read("run/history.csv").lines().count();
        let before = rows();
        assert!(eventually(|| rows() > before));
        kill(trainer.id(), signal);
        trainer.wait().unwrap();
        assert!(sandbox.ok("runs").contains(&format!("interrupted ({cause})")), "{cause}");
    }
    assert!(sandbox.refused(&format!("{line} --lr 0.02")).contains("not empty"));
    assert!(sandbox.run(&format!("{line} --detach")).err.contains("it goes on from epoch"));
    sandbox.ok("stop run");
    assert!(sandbox.run("replay run").err.contains("bit for bit"));
    assert!(sandbox.ok(line).contains("Stopped on request"));
}

#[test]
fn the_same_command_on_a_finished_run_prints_its_result_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 40);
    let line = "train waves.csv --hidden 2 --epochs 3 --out run";
    let first = sandbox.json(line);
    let files = || {
        ["history.csv", "model.ron", "status.ron"].map(|name| sandbox.read(&format!("run/{name}")))
    };
    let before = files();
    assert_eq!(sandbox.json(line), first);
    assert!(sandbox.run(line).err.contains("has ended already"));
    assert_eq!(files(), before);
    sandbox.write_waves("waves.csv", 41);
    sandbox.refused(line);
}

#[test]
fn a_run_that_a_signal_cut_short_says_so_wherever_it_is_used() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 40);
    let mut command = sandbox.command("train waves.csv --hidden 2 --paused --out run");
    let trainer = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| sandbox.path("run/.control").exists()));
    kill(trainer.id(), Signal::TERM);
    assert!(trainer.wait_with_output().unwrap().stdout.starts_with(b"Cut short at epoch 0"));
    assert!(sandbox.read("run/summary.json").contains("\"stop\": \"interrupted\""));
    let warns = |line: &str| sandbox.run(line).err.contains("run has not finished training");
    let uses = ["predict run waves.csv", "export run/model.ron --to c", "evaluate run waves.csv"];
    assert!(uses.into_iter().all(warns));
    sandbox.ok("stop run");
    assert!(!uses.into_iter().any(warns));
}

#[test]
fn resume_keeps_permissions_remakes_a_lost_model_and_refuses_swapped_names() {
    let sandbox = with_run();
    let model = sandbox.read("run/model.ron");
    fs::remove_file(sandbox.path("run/model.ron")).unwrap();
    sandbox.ok("resume run");
    assert_eq!(sandbox.read("run/model.ron"), model);

    let checkpoint = sandbox.path("run/checkpoint.ron");
    fs::set_permissions(&checkpoint, Permissions::from_mode(0o600)).unwrap();
    sandbox.ok("resume run --epochs 12");
    assert_eq!(checkpoint.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    sandbox.write("waves.csv", sandbox.read("waves.csv").replace("a,b", "b,a"));
    assert!(sandbox.refused("resume run --epochs 15").contains("has changed"));
}

#[test]
fn a_replay_does_not_pass_on_half_a_history() {
    let sandbox = with_run();
    let history = sandbox.read("run/history.csv");
    sandbox.write("run/history.csv", history.split_inclusive('\n').take(5).collect::<String>());
    assert!(sandbox.refused("replay run").contains("only 4 of the run's 10 rows"));
}

#[test]
fn json_escapes_what_a_terminal_would_obey() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "a\u{9b}\u{202e},y\n1,2\n2,5\n3,7\n");
    let out = sandbox.ok("train t.csv --epochs 1 --json --out run");
    for json in [out, sandbox.read("run/summary.json"), sandbox.ok("export run --to json")] {
        assert!(
            json.contains("a\\u009b\\u202e") && !json.contains(['\u{9b}', '\u{202e}']),
            "{json}"
        );
    }
}

#[test]
fn too_little_memory_is_a_plain_error() {
    let sandbox = with_run();
    let script =
        "ulimit -v 600000; exec \"$0\" --threads 1 train waves.csv --hidden 3000 --algorithm bfg";
    let mut command = Command::new("sh");
    command.args(["-c", script, BINARY]).current_dir(sandbox.path(""));
    let ran = Ran::of(command.env("XDG_STATE_HOME", sandbox.path(".state")));
    assert!(ran.code == Some(1) && ran.err.contains("error: out of memory"), "{}", ran.err);
}

#[test]
fn the_slurm_script_shares_out_an_array_that_has_a_step() {
    let share = |id: &str, count: &str| {
        let mut command = Command::new("bash");
        command.args([concat!(env!("CARGO_MANIFEST_DIR"), "/examples/slurm-array.sh"), "out"]);
        for (name, value) in
            [("ID", id), ("MIN", "0"), ("MAX", "12"), ("STEP", "4"), ("COUNT", count)]
        {
            command.env(format!("SLURM_ARRAY_TASK_{name}"), value);
        }
        Ran::of(command.env("NNTOP", "echo"))
    };
    assert!(share("0", "4").out.ends_with("1/4\n") && share("12", "4").out.ends_with("4/4\n"));
    assert_eq!(share("0", "3").code, Some(2));
}

#[test]
fn the_slurm_script_of_one_run_can_be_submitted_again() {
    let sandbox = Sandbox::new();
    sandbox.write("srun", "#!/bin/sh\nshift; exec \"$@\"\n");
    fs::set_permissions(sandbox.path("srun"), Permissions::from_mode(0o755)).unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/slurm-run.sh");
    for _ in 0..2 {
        let mut command = Command::new("sh");
        command.args(["-c", "PATH=$PWD:$PATH bash \"$0\" run xor --epochs 2", script]);
        command.env("NNTOP", BINARY).env("XDG_STATE_HOME", sandbox.path(".state"));
        let ran = Ran::of(command.current_dir(sandbox.path("")));
        assert!(ran.code == Some(0) && ran.out.ends_with("Saved in run\n"), "{}", ran.err);
    }
}

#[test]
fn leaving_a_run_that_was_only_attached_to_does_not_stop_it() {
    let sandbox = Sandbox::new();
    sandbox.ok("train momentum --epochs 1e9 --min-grad 0 --pace 50 --detach --out run");
    for (key, state) in [("q", "training"), ("\x03", "training"), ("Q", "stopped")] {
        let mut screen = Screen::open(&sandbox, "attach run");
        screen.wait_for("training");
        screen.press(key);
        screen.exit_code();
        assert_eq!(sandbox.json("runs")[0]["state"], state, "{key:?}");
    }
}
