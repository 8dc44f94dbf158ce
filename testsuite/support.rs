//! Runs the binary, and picks seeds.
#![allow(dead_code, reason = "each test program uses a part")]

use serde_json::Value;
use std::ops::Range;
use std::process::Command;
use tempfile::TempDir;

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A folder for a test's files. In a command line, `%/` stands for it.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(TempDir::new().unwrap())
    }

    pub fn with(files: &[(&str, &str)]) -> Scratch {
        let scratch = Scratch::new();
        files
            .iter()
            .for_each(|(name, text)| scratch.write(name, text));
        scratch
    }

    /// With a copy of the folder `examples`.
    pub fn with_examples() -> Scratch {
        let scratch = Scratch::new();
        let copied = Command::new("cp")
            .args(["-R", "examples"])
            .arg(scratch.path(""))
            .status();
        assert!(copied.unwrap().success());
        scratch
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Copies an example, with one change.
    pub fn plant(&self, example: &str, old: &str, new: &str) {
        let files = std::path::Path::new("examples")
            .join(example)
            .read_dir()
            .unwrap();
        let mut changes = 0;
        for path in files.map(|file| file.unwrap().path()) {
            let text = std::fs::read_to_string(&path).unwrap();
            changes += text.matches(old).count();
            self.write(
                path.file_name().unwrap().to_str().unwrap(),
                &text.replace(old, new),
            );
        }
        assert_eq!(changes, 1, "{old}");
    }

    /// A command line in the project's folder.
    pub fn command(&self, line: &str) -> Command {
        let folder = format!("{}/", self.0.path().display());
        let words = shell_words::split(line).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_scoopc"));
        command.args(words.iter().map(|word| word.replace("%/", &folder)));
        command.current_dir(env!("CARGO_MANIFEST_DIR"));
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        let output = self.command(line).output().unwrap();
        Ran {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn json(&self, line: &str) -> Value {
        let ran = self.run(&line.replacen(' ', " --json ", 1));
        serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{line}: {}", ran.stderr))
    }
}

pub fn seeds(count: u64) -> Range<u64> {
    let given = std::env::var("SCOOPC_SEEDS").unwrap_or(format!("0..{count}"));
    let (first, last) = given.split_once("..").expect("FIRST..LAST");
    first.parse().unwrap()..last.parse().unwrap()
}
