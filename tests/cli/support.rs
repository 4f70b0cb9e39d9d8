//! A folder of a test's own, and the binary run inside it.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_nntop");

pub struct Sandbox(tempfile::TempDir);

pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The words of `line` are the arguments.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(line.split_whitespace()).current_dir(self.path("")).stdin(Stdio::null());
        command.env("XDG_STATE_HOME", self.path(".state"));
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// The standard output of a command that must succeed.
    pub fn ok(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.code, Some(0), "nntop {line}\n{}", ran.err);
        ran.out
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    /// The message of a command that must be refused as wrong input.
    pub fn refused(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.code, Some(2), "nntop {line}\n{}{}", ran.out, ran.err);
        ran.err
    }

    /// A smooth target of two inputs, with a little noise.
    pub fn write_waves(&self, name: &str, rows: usize) {
        let row = |i: usize| {
            let [a, b, noise] = [0.618_034, 0.414_214, 0.732_051].map(|k| (i as f64 * k).fract());
            format!("{a:.5},{b:.5},{:.5}\n", 10.0 * (5.0 * a).sin() * b + noise)
        };
        self.write(name, (1..=rows).map(row).fold(String::from("a,b,y\n"), |all, row| all + &row));
    }

    /// A run's history without its seconds, which alone may differ between two runs.
    pub fn timeless_history(&self, run: &str) -> Vec<String> {
        let without_seconds = |line: &str| {
            let mut cells: Vec<_> = line.split(',').collect();
            cells.remove(3);
            cells.join(",")
        };
        self.read(&format!("{run}/history.csv")).lines().map(without_seconds).collect()
    }
}

/// A failed test must not leave its trainers running.
impl Drop for Sandbox {
    fn drop(&mut self) {
        let runs: Value = serde_json::from_str(&self.run("runs --json").out).unwrap_or_default();
        for pid in runs.as_array().into_iter().flatten().filter_map(|run| run["pid"].as_i64()) {
            kill(pid as u32, rustix::process::Signal::KILL);
        }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

pub fn kill(pid: u32, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_raw(pid as i32).unwrap(), signal).ok();
}

/// The cells of a named column, in CSV that has no quotes.
pub fn column<'a>(csv: &'a str, name: &str) -> Vec<&'a str> {
    let mut lines = csv.lines();
    let at = lines.next().unwrap().split(',').position(|head| head == name);
    let at = at.unwrap_or_else(|| panic!("no column {name} in {csv:.200}"));
    lines.filter_map(|line| line.split(',').nth(at)).collect()
}

pub fn numbers(csv: &str, name: &str) -> Vec<f64> {
    column(csv, name).iter().map(|cell| cell.parse().unwrap()).collect()
}

/// False if `condition` has not come true after far longer than it should take.
pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}
