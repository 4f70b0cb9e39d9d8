//! Imports run one way.

use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

#[test]
fn a_module_uses_only_those_above_it_and_the_dashboard_no_part_of_the_trainer() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = std::fs::read_to_string(src.join("lib.rs")).unwrap();
    let order: Vec<_> =
        root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert_eq!(order.len(), 12);
    for file in sources(&src) {
        let name = file.strip_prefix(&src).unwrap().to_str().unwrap();
        let module = name.split(['/', '.']).next().unwrap();
        let Some(place) = order.iter().position(|&known| known == module) else { continue };
        let mut forbidden = order[place + 1..].to_vec();
        let is_viewer = name.starts_with("show/tui") || name.starts_with("show/view");
        if is_viewer {
            forbidden.extend(["data", "math::net", "math::optim", "learn"]);
            forbidden.extend(["run::scenario", "run::train", "run::store", "run::study"]);
        }
        let text = std::fs::read_to_string(&file).unwrap();
        let code =
            text.split("#[cfg(test)]\nmod tests {").next().filter(|_| !name.contains("tests"));
        let names_the_model = |code: &str| {
            code.matches("crate::model:").count() > code.matches("crate::model::explore").count()
        };
        assert!(!(is_viewer && code.is_some_and(names_the_model)), "{name}");
        let used = forbidden
            .iter()
            .find(|other| code.is_some_and(|code| code.contains(&format!("crate::{other}:"))));
        assert_eq!(used, None, "{name}");
    }
}

#[test]
fn the_commands_reach_the_engine_only_through_the_api() {
    let allowed = ["api", "cancel", "stored::FileError", "text", "show::tui"];
    for file in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/cli")) {
        let text = std::fs::read_to_string(&file).unwrap();
        for path in text.split("crate::").skip(1) {
            let is_allowed = allowed.iter().any(|start| path.starts_with(start));
            assert!(is_allowed, "{}: crate::{}", file.display(), path.lines().next().unwrap());
        }
    }
}

#[test]
fn every_path_that_the_architecture_names_is_there() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let paths: Vec<_> = page.split('`').filter(|code| code.starts_with("src/")).collect();
    assert!(paths.len() > 10);
    for path in paths {
        assert!(root.join(path).exists(), "{path}");
    }
}
