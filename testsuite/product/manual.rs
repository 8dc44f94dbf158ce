//! The commands that the manual shows work, and its links lead somewhere.

use crate::support::Scratch;
use std::path::{Path, PathBuf};
use std::process::Command;

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = Path::new("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = docs
        .chain(["README.md".into()])
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

#[test]
fn every_command_gives_an_answer() {
    let mut count = 0;
    for (path, text) in pages().filter(|(path, _)| {
        !crate::tutorials::PAGES
            .iter()
            .any(|page| path == Path::new(page))
    }) {
        let scratch = Scratch::with_examples();
        let mut folder = scratch.path("");
        for line in text.split("```").skip(1).step_by(2).flat_map(str::lines) {
            let line = line
                .trim_start_matches("$ ")
                .replace("cargo run --release --", "scoopc");
            if let Some(inner) = line.strip_prefix("cd ") {
                folder.push(inner);
            } else if line.starts_with("scoopc ") {
                let script = format!("scoopc() {{ \"$SCOOPC\" \"$@\"; }}; {line}");
                let ran = Command::new("sh")
                    .args(["-c", &script])
                    .env("SCOOPC", env!("CARGO_BIN_EXE_scoopc"))
                    .current_dir(&folder)
                    .output()
                    .unwrap();
                // bfc's status for a target that is covered is 10.
                let is_answer = matches!(ran.status.code(), Some(0 | 10))
                    || ran.status.code() == Some(1) && !line.contains(" validate ");
                assert!(is_answer, "{}: {line}\n{ran:?}", path.display());
                count += 1;
            }
        }
    }
    assert!(count > 20);
}

#[test]
fn every_link_has_a_target() {
    let mut broken = Vec::new();
    for (path, text) in pages() {
        let prose = String::from_iter(text.split('`').step_by(2));
        for link in prose
            .split("](")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(')')?.0))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.with_file_name(file)
            };
            let slug = |line: &str| {
                line.trim_start_matches('#')
                    .trim()
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(
                        |letter: char| !letter.is_alphanumeric() && letter != '-',
                        "",
                    )
            };
            let has_heading = |text: String| {
                text.lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            if !(link.contains("://")
                || target.exists()
                    && (anchor.is_empty()
                        || std::fs::read_to_string(target).is_ok_and(has_heading)))
            {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
