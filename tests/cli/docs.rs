//! The manual is run: its `console` blocks as commands, in order, and its `ron` blocks as scenarios.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{BINARY, Ran, Sandbox};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<(PathBuf, String)> {
    let docs =
        std::fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|page| page.unwrap().path());
    let pages = docs.chain([Path::new(ROOT).join("README.md")]);
    let pages = pages.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// A folder with the examples in it, as the checkout has them.
fn checkout() -> Sandbox {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(Path::new(ROOT).join("examples"), sandbox.path("examples")).unwrap();
    sandbox
}

#[test]
fn every_command_of_the_manual_succeeds() {
    let path = format!(
        "{}:{}",
        Path::new(BINARY).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut commands = 0;
    for (page, text) in pages() {
        let sandbox = checkout();
        for line in
            blocks(&text, "console").flat_map(str::lines).filter_map(|line| line.strip_prefix("$ "))
        {
            let mut shell = Command::new("bash");
            shell.args(["-o", "pipefail", "-c", line]).current_dir(sandbox.path(""));
            let ran =
                Ran::of(shell.env("PATH", &path).env("XDG_STATE_HOME", sandbox.path(".state")));
            assert_eq!(ran.code, Some(0), "{}: {line}\n{}", page.display(), ran.err);
            commands += 1;
        }
    }
    assert!(commands > 30, "{commands}");
}

#[test]
fn every_scenario_of_the_manual_trains() {
    let (sandbox, pages) = (checkout(), pages());
    let scenarios: Vec<_> = pages.iter().flat_map(|(_, text)| blocks(text, "ron")).collect();
    assert!(scenarios.len() >= 3);
    for scenario in scenarios {
        sandbox.write("page.ron", scenario);
        let command = if scenario.contains("study:") { "compare" } else { "train" };
        sandbox.ok(&format!("{command} page.ron --epochs 2"));
    }
}

#[test]
fn every_link_of_the_manual_leads_somewhere() {
    for (page, text) in pages() {
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let anchor = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(',', "")
                    .replace(' ', "-")
            };
            let has_heading = || {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(
                target.exists() && (heading.is_empty() || has_heading()),
                "{}: {link}",
                page.display()
            );
        }
    }
}

#[test]
fn completions_and_manual_pages_come_from_the_command_line() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish"] {
        assert!(sandbox.ok(&format!("completions {shell}")).contains("max-fail"));
    }
    assert!(sandbox.ok("man").contains(".TH nntop 1"));
    sandbox.ok("man --out pages");
    assert!(sandbox.read("pages/nntop-train.1").contains("hidden"));
}
