//! `src/` stays thin, and its modules import each other in one direction only.

use petgraph::graphmap::DiGraphMap;
use std::path::Path;

/// A file's text, or that of all the files under a folder.
fn text(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| text(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path).unwrap(),
    }
}

/// The name and text of each module of a folder.
fn modules(folder: &str) -> Vec<(String, String)> {
    let paths = Path::new(folder)
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let name = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    paths.map(|path| (name(&path), text(&path))).collect()
}

#[test]
fn the_driver_is_small() {
    let lines = text(Path::new("src")).lines().count();
    assert!(lines <= 5_000, "{lines} lines");
}

#[test]
fn no_modules_import_each_other() {
    for (folder, prefix) in [("src", "crate::"), ("src/cli", "super::")] {
        let (all, mut imports) = (modules(folder), DiGraphMap::<&str, ()>::new());
        for (name, text) in &all {
            for import in text.split(&format!("use {prefix}")).skip(1) {
                let list = import.split(';').next().unwrap();
                let paths = list
                    .strip_prefix('{')
                    .map_or(vec![list], |names| names.split(',').collect());
                for path in paths {
                    let target = path.trim().split([':', '}']).next().unwrap();
                    let is_module = all.iter().any(|(name, _)| name == target);
                    assert!(
                        is_module || target.is_empty(),
                        "{name} imports {target} from its parent"
                    );
                    imports.add_edge(name, target, ());
                }
            }
        }
        assert!(imports.edge_count() > 0);
        assert!(!petgraph::algo::is_cyclic_directed(&imports), "{imports:?}");
    }
}
