//! No source files, and no folders, import each other in a circle.
//!
//! A name that is re-exported counts as an import of the file that defines it. A module and the
//! files in its own folder may use each other, as a type and its parts do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Such as `["data", "read", "Table"]`.
type Names = Vec<String>;

/// Each module's code, without its comments and tests.
fn read_modules(path: &Path, module: Names, modules: &mut BTreeMap<Names, String>) {
    for entry in path.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let mut inner = module.clone();
        if stem != "mod" && stem != "lib" {
            inner.push(stem.into());
        }
        if stem == "tests" {
            continue;
        } else if path.is_dir() {
            read_modules(&path, inner, modules);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
            modules.insert(inner, lines.collect::<Vec<_>>().join("\n"));
        }
    }
}

/// The paths of the tree that `text` starts with, such as `a::{b, c::d}`, and the text after it.
fn expand<'a>(text: &'a str, prefix: &[String], paths: &mut Vec<Names>) -> &'a str {
    if let Some(mut rest) = text.strip_prefix('{') {
        loop {
            rest = expand(rest.trim_start(), prefix, paths);
            let end = rest.find([',', '}']).unwrap();
            if rest[end..].starts_with('}') {
                return &rest[end + 1..];
            }
            rest = &rest[end + 1..];
        }
    }
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    let mut path = prefix.to_vec();
    match &text[..end] {
        "" => return text,
        "self" => {}
        "super" => drop(path.pop()),
        "crate" => path.clear(),
        name => path.push(name.into()),
    }
    if let Some(rest) = text[end..].strip_prefix("::") {
        return expand(rest, &path, paths);
    }
    paths.push(path);
    &text[end..]
}

/// Every path within the crate that a module names.
fn paths_in(module: &Names, code: &str) -> Vec<Names> {
    let mut paths = Vec::new();
    for (at, opening) in code.match_indices("pub use ") {
        // Of `use child::Name`; the name of another crate leads to no module here.
        expand(&code[at + opening.len()..], module, &mut paths);
    }
    for root in ["crate::", "super::", "self::"] {
        for (at, _) in code.match_indices(root) {
            if !code[..at].ends_with("::") {
                expand(&code[at..], module, &mut paths);
            }
        }
    }
    paths
}

/// The module that defines what `path` names.
fn definer(path: &[String], named: &BTreeMap<Names, Vec<Names>>) -> Names {
    let depth = (0..=path.len()).rfind(|&depth| named.contains_key(&path[..depth])).unwrap();
    let module = &path[..depth];
    let is_source = |other: &&Names| {
        other.len() > depth + 1 && other.starts_with(module) && other.last() == path.get(depth)
    };
    match named[module].iter().find(is_source) {
        Some(source) if named.contains_key(&source[..=depth]) => definer(source, named),
        _ => module.to_vec(),
    }
}

/// A shortest chain of imports from `start` back to itself.
fn circle_from(start: &Names, imports: &BTreeMap<Names, BTreeSet<Names>>) -> Option<String> {
    let mut seen = BTreeSet::new();
    let mut chains = std::collections::VecDeque::from([vec![start]]);
    while let Some(chain) = chains.pop_front() {
        for next in &imports[chain[chain.len() - 1]] {
            if next == start {
                let mut names: Vec<_> = chain.iter().map(|module| module.join("/")).collect();
                let first = (0..names.len()).min_by_key(|&at| &names[at]).unwrap();
                names.rotate_left(first);
                return Some(names.join(" → "));
            }
            if seen.insert(next) {
                chains.push_back([chain.as_slice(), &[next]].concat());
            }
        }
    }
    None
}

/// Each import, as one between the two files or folders that lie side by side above its ends.
fn between_siblings(
    imports: &BTreeMap<Names, BTreeSet<Names>>,
) -> BTreeMap<Names, BTreeSet<Names>> {
    let mut lifted: BTreeMap<_, _> =
        imports.keys().map(|module| (module.clone(), BTreeSet::new())).collect();
    for (module, others) in imports {
        for other in others {
            if let Some(depth) = module.iter().zip(other).position(|(a, b)| a != b) {
                lifted.get_mut(&module[..=depth]).unwrap().insert(other[..=depth].to_vec());
            }
        }
    }
    lifted
}

#[test]
fn no_files_or_folders_import_each_other_in_a_circle() {
    let mut modules = BTreeMap::new();
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new(), &mut modules);
    let named: BTreeMap<_, _> =
        modules.iter().map(|(module, code)| (module.clone(), paths_in(module, code))).collect();
    let mut imports = BTreeMap::new();
    for (module, paths) in &named {
        let definers = paths.iter().map(|path| definer(path, &named));
        let others = definers.filter(|other| !module.starts_with(other));
        imports.insert(module.clone(), others.collect::<BTreeSet<_>>());
    }
    assert!(imports.values().map(BTreeSet::len).sum::<usize>() > modules.len());
    for imports in [between_siblings(&imports), imports] {
        let circles: BTreeSet<_> =
            imports.keys().filter_map(|module| circle_from(module, &imports)).collect();
        assert!(circles.is_empty(), "{circles:#?}");
    }
}
