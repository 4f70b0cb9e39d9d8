//! What each command's help shows. `-h` has its examples and the flags that are under no heading,
//! and `--help` has all that do anything for it.

use clap::{Arg, Command};

const SCREEN_FLAGS: [&str; 3] = ["ascii", "low_bandwidth", "theme"];
const WITH_A_SCREEN: [&str; 5] = ["train", "compare", "auto", "attach", "resume"];
const WITH_NO_THREADS: [&str; 10] =
    ["presets", "export", "runs", "remove", "set", "wait", "pause", "stop", "completions", "man"];
/// It takes these only so that a line of `train` can be inspected as it stands.
const IDLE_IN_INSPECT: [&str; 8] = [
    "refit",
    "scale",
    "target-scale",
    "coding",
    "class-weights",
    "positive",
    "threshold",
    "sensitivity",
];

/// Each is a command line after `nntop`, with what it does.
const EXAMPLES: [(&str, &str); 16] = [
    ("train momentum", "a lesson: ? lists the keys"),
    ("train data.csv --target yield", "the rest is from the data"),
    ("train data.csv --algorithm gdm --lr 0.05", "tune the rate as it runs"),
    ("train sales.csv --horizon 14", "a forecast"),
    ("compare data.csv --vary hidden=2..8", "which size is best?"),
    ("compare data.csv --vary algorithm=lm,br", "which algorithm?"),
    ("auto data.csv --target yield", "the best model that it can find"),
    ("inspect data.csv", "how would train read it?"),
    ("predict data-1 new.csv --interval 0.9", "answers, with their intervals"),
    ("evaluate data-1 later.csv --limit rmse=0.3", "fails if it has got worse"),
    ("optimise data-1 --maximise yield", "the best inputs"),
    ("optimise data-1 --maximise yield --suggest 4", "the next experiments"),
    ("forecast sales-1 sales.csv --steps 7", "the next seven rows"),
    ("export data-1 --out model.c", "the ending tells the format"),
    ("report data-1 --width 89", "figures for a journal's column"),
    ("set data-1 lr=0.05 momentum=0.8", "from any terminal, while it runs"),
];

/// The same command line, with each command's help made its own.
pub fn tailored(line: Command) -> Command {
    let shared: Vec<Arg> =
        line.get_arguments().filter(|arg| arg.is_global_set()).cloned().collect();
    // A command's own copy of a global flag takes the place of the one that it would inherit.
    line.mut_subcommands(|command| tailored_command(command.args(&shared)))
}

fn tailored_command(command: Command) -> Command {
    let name = command.get_name().to_owned();
    let command = command.mut_args(|arg| {
        let is_idle = does_nothing(&name, arg.get_id().as_str());
        let is_rare = arg.get_help_heading().is_some() || arg.is_global_set();
        // A flag that is not listed is still taken, as an alias in a shell may give it to all.
        if is_idle { arg.hide(true) } else { arg.hide_short_help(is_rare) }
    });
    match examples(&name) {
        Some(examples) => command.after_help(examples),
        None => command,
    }
}

fn does_nothing(command: &str, flag: &str) -> bool {
    match flag {
        "threads" => WITH_NO_THREADS.contains(&command),
        _ if SCREEN_FLAGS.contains(&flag) => !WITH_A_SCREEN.contains(&command),
        _ => command == "inspect" && IDLE_IN_INSPECT.contains(&flag),
    }
}

fn examples(command: &str) -> Option<String> {
    let is_own = |(line, _): &(&str, &str)| line.split(' ').next() == Some(command);
    let own: Vec<_> = EXAMPLES.into_iter().filter(is_own).collect();
    let width = own.iter().map(|(line, _)| line.len()).max()?;
    let lines = own.iter().map(|(line, about)| format!("\n  nntop {line:width$}  {about}"));
    Some(format!("Examples:{}", lines.collect::<String>()))
}
