//! The manual is held to the program: its `console` blocks are run and print what they show, its
//! `ron` blocks train, its links lead somewhere, and it has every command and flag.
//!
//! The `$` lines of a page run in order, and must succeed. Output that is shown below one is
//! compared with its standard output and error together: words exactly, and numbers within 10% or
//! 0.002. A line of `...` stands for any lines, and `...` at the end of a line for the rest of it.
//! Processors round differently, so show only what stays the same under `NNTOP_SIMD=avx2`, and no
//! seconds.

mod output;
mod page;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use crate::support::{BINARY, Ran, Sandbox};
use page::{Page, ROOT};

/// A folder with the examples in it, as the checkout has them.
fn checkout() -> Sandbox {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(Path::new(ROOT).join("examples"), sandbox.path("examples")).unwrap();
    sandbox
}

/// Runs a line in bash, with its errors among its output as in a terminal.
fn run_in_shell(sandbox: &Sandbox, line: &str) -> Ran {
    let binaries = Path::new(BINARY).parent().unwrap().display();
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    let mut shell = Command::new("bash");
    shell.args(["-o", "pipefail", "-c", &format!("exec 2>&1; {line}")]);
    shell.current_dir(sandbox.path(""));
    shell.env("PATH", path).env("XDG_STATE_HOME", sandbox.path(".state"));
    Ran::of(&mut shell)
}

/// Runs each page's commands in order, in a folder of its own. A command that is shown with no
/// output need only succeed.
fn check_examples(pages: &[Page]) {
    let mut faults = Vec::new();
    let mut outputs = 0;
    for page in pages {
        let sandbox = checkout();
        for example in page.examples() {
            let ran = run_in_shell(&sandbox, example.command);
            let place = format!("{}: {}", page.path.display(), example.command);
            assert_eq!(ran.code, Some(0), "{place}\n{}", ran.out);
            if example.shown.is_empty() {
                continue;
            }
            outputs += 1;
            let printed: Vec<_> = ran.out.lines().collect();
            if !output::matches(&example.shown, &printed) {
                let shown = example.shown.join("\n");
                faults.push(format!("{place}\n--- shows\n{shown}\n--- but prints\n{}", ran.out));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(outputs >= 10, "only {outputs} outputs were found");
}

#[test]
fn the_guides_print_what_they_show() {
    check_examples(&page::guides());
}

#[test]
fn the_readme_and_the_reference_print_what_they_show() {
    check_examples(&page::reference());
}

#[test]
fn every_scenario_of_the_manual_trains() {
    let sandbox = checkout();
    let pages = page::manual();
    let scenarios: Vec<_> = pages.iter().flat_map(|page| page.blocks("ron")).collect();
    assert!(scenarios.len() >= 3);
    for scenario in scenarios {
        sandbox.write("page.ron", scenario);
        let command = if scenario.contains("study:") { "compare" } else { "train" };
        sandbox.ok(&format!("{command} page.ron --epochs 2"));
    }
}

fn leads_somewhere(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    target.exists() && (anchor.is_empty() || Page::read(target).has_anchor(anchor))
}

#[test]
fn every_link_leads_somewhere() {
    let mut pages = page::manual();
    for other in ["CHANGELOG.md", "examples/README.md"] {
        pages.push(Page::read(Path::new(ROOT).join(other)));
    }
    let mut broken = Vec::new();
    for page in &pages {
        for link in page.links().filter(|link| !leads_somewhere(page, link)) {
            broken.push(format!("{}: {link}", page.path.display()));
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = Page::read(Path::new(ROOT).join("README.md"));
    let linked: Vec<_> = readme.links().map(|link| Path::new(ROOT).join(link)).collect();
    for page in page::manual().iter().filter(|page| page.path != readme.path) {
        assert!(linked.contains(&page.path), "{}", page.path.display());
    }
}

/// The long flags that a text names.
fn flags(text: &str) -> BTreeSet<&str> {
    let words = text.split(|sign: char| !sign.is_ascii_alphanumeric() && sign != '-');
    words.filter(|word| word.starts_with("--")).collect()
}

/// The names under `Commands:` in the main help, but for `help` itself.
fn commands(help: &str) -> Vec<&str> {
    let (_, list) = help.split_once("Commands:\n").unwrap();
    let lines = list.lines().take_while(|line| !line.is_empty());
    // A description that wraps is indented further, and so gives an empty name.
    let names = lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !name.is_empty() && *name != "help").collect()
}

#[test]
fn every_command_and_flag_is_in_the_reference() {
    let sandbox = Sandbox::new();
    let reference: String = page::reference().into_iter().map(|page| page.text).collect();
    let documented = flags(&reference);
    let main_help = sandbox.ok("--help");
    let commands = commands(&main_help);
    assert!(commands.contains(&"train") && commands.contains(&"man"), "{commands:?}");

    let mut missing = Vec::new();
    for command in commands.into_iter().chain([""]) {
        if !reference.contains(&format!("nntop {command}")) {
            missing.push(command.to_owned());
        }
        let help = sandbox.ok(&format!("{command} --help"));
        let offered = flags(&help);
        assert!(offered.contains("--help"), "{command}");
        missing.extend(offered.difference(&documented).map(|flag| format!("{command} {flag}")));
    }
    assert!(missing.is_empty(), "{missing:#?}");
}

#[test]
fn completions_and_manual_pages_come_from_the_command_line() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish"] {
        assert!(sandbox.ok(&format!("completions {shell}")).contains("patience"));
    }
    assert!(sandbox.ok("man").contains(".TH nntop 1"));
    sandbox.ok("man --out pages");
    assert!(sandbox.read("pages/nntop-train.1").contains("hidden"));
}

#[test]
fn the_short_help_fits_a_screen_and_lists_only_what_does_something() {
    let sandbox = Sandbox::new();
    for command in commands(&sandbox.ok("--help")) {
        let help = sandbox.ok(&format!("{command} -h"));
        assert!(help.lines().count() <= 40, "{help}");
    }
    let help = sandbox.ok("train -h");
    assert!(help.contains("Examples:") && help.contains("--lr") && !help.contains("--min-grad"));
    assert!(sandbox.ok("train --help").contains("--ascii"));
    let help = sandbox.ok("runs --help");
    assert!(!help.contains("--ascii") && !help.contains("--threads"), "{help}");
    sandbox.ok("runs --ascii --threads 1");
}

#[test]
fn a_flag_that_does_nothing_for_the_data_says_so() {
    let sandbox = Sandbox::new();
    let remarks = |line: &str| sandbox.run(line).err;
    assert!(remarks("auto ferry --effort 2").contains("--effort does nothing here"));
    assert!(remarks("train ferry --target-scale std").contains("--target-scale does nothing"));
    assert!(remarks("train sine --epochs 1 --coding 0,1").contains("--coding does nothing here"));
    assert!(!remarks("train xor --epochs 1 --coding 0,1").contains("does nothing"));
}
