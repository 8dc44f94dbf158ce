//! Follows the pages that a new user would. In a `console` block, the lines after a command must be
//! among its output, in their order. A `diff` block is an edit to make.

use crate::support::Scratch;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const PAGES: [&str; 3] = ["docs/tutorial-c.md", "docs/tutorial-scoop.md", "docs/ci.md"];

fn shell(line: &str, folder: &Path) -> String {
    let own = Path::new(env!("CARGO_BIN_EXE_scoopc")).parent().unwrap();
    let path = format!("{}:{}", own.display(), std::env::var("PATH").unwrap());
    let script = format!("exec 2>&1; {line}");
    let ran = Command::new("sh")
        .args(["-c", &script])
        .env("PATH", path)
        .current_dir(folder)
        .output();
    String::from_utf8(ran.unwrap().stdout).unwrap()
}

/// Without the numbers of steps and threads, which a better search may change.
fn essence(line: &str) -> String {
    let is_step_number = |word: &&str| {
        word.strip_suffix('.')
            .is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let words = line.split_whitespace().skip_while(is_step_number);
    Vec::from_iter(words.map(|word| word.split('#').next().unwrap())).join(" ")
}

fn follow_session(block: &str, folder: &mut PathBuf) {
    for exchange in format!("\n{block}").split("\n$ ").skip(1) {
        let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
        if let Some(inner) = command.strip_prefix("cd ") {
            folder.push(inner);
            continue;
        }
        let output = shell(command, folder);
        let mut lines = output.lines().map(essence);
        for wanted in shown
            .lines()
            .map(str::trim)
            .filter(|line| !matches!(*line, "" | "..."))
        {
            assert!(
                lines.any(|line| line == essence(wanted)),
                "`{command}` lacks `{wanted}`:\n{output}"
            );
        }
    }
}

fn make_edit(block: &str, folder: &Path) {
    let (header, lines) = block.split_once('\n').unwrap();
    let side = |other: char| -> String {
        let own = lines.lines().filter(|line| !line.starts_with(other));
        own.map(|line| line.get(1..).unwrap_or_default().to_owned() + "\n")
            .collect()
    };
    let path = folder.join(header.strip_prefix("--- ").unwrap());
    let text = std::fs::read_to_string(&path).unwrap();
    assert_eq!(text.matches(&side('+')).count(), 1, "{block}");
    std::fs::write(path, text.replace(&side('+'), &side('-'))).unwrap();
}

fn follow(page: &str) {
    let (scratch, text) = (
        Scratch::with_examples(),
        std::fs::read_to_string(page).unwrap(),
    );
    let (mut folder, mut sessions) = (scratch.path(""), 0);
    for block in text.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("console", block)
                if block.contains("$ cmake") && shell("command -v cmake", &folder).is_empty() =>
            {
                eprintln!("{page}: there is no cmake to run")
            }
            ("console", block) => {
                follow_session(block, &mut folder);
                sessions += 1;
            }
            ("diff", block) => make_edit(block, &folder),
            // Any other block quotes a file of the example.
            (_, block) => {
                let files = folder
                    .read_dir()
                    .unwrap()
                    .filter_map(|file| std::fs::read_to_string(file.ok()?.path()).ok());
                assert!(
                    String::from_iter(files).contains(block),
                    "{page} misquotes:\n{block}"
                );
            }
        }
    }
    assert!(sessions > 3);
}

#[test]
fn the_tutorial_for_c_works() {
    follow(PAGES[0]);
}

#[test]
fn the_tutorial_for_scoop_works() {
    follow(PAGES[1]);
}

#[test]
fn the_page_on_ci_works() {
    follow(PAGES[2]);
}
