//! What the tests of the symbolic engines share.

use scoopc::{EngineChoice, Evidence, Kind, Limits, Problem, Query, Report, Request, Sources};
use serde_json::Value;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

pub fn seeds(count: u64) -> Range<u64> {
    let Ok(range) = std::env::var("SCOOPC_SEEDS") else {
        return 0..count;
    };
    let (first, last) = range.split_once("..").expect("FIRST..LAST");
    first.parse().unwrap()..last.parse().unwrap()
}

pub fn load(name: &str, source: &str) -> Problem {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, source).unwrap();
    let request = Request {
        root: name.ends_with(".e").then(|| "APP.make".to_owned()),
        ..Request::default()
    };
    scoopc::load(&[path], &request, &Limits::default(), &mut Sources::new())
        .unwrap_or_else(|failure| panic!("{source}\n{failure:?}"))
}

pub fn query(kinds: &[Kind]) -> Query {
    Query {
        jobs: 1,
        wants_certificates: true,
        ..Query::new(kinds)
    }
}

/// A random program may be too hard. No test depends on which ones are.
pub fn brief() -> Limits {
    let mut limits = Limits::default();
    limits.time = Some(Duration::from_millis(700));
    limits
}

pub fn check_briefly(program: &Problem, query: &Query, engine: EngineChoice) -> Report {
    scoopc::check(&program.input, query, &scoopc::engines(engine), &brief()).unwrap()
}

/// Stores the report's certificate, and checks what is read back.
pub fn assert_certificate_stands(program: &Problem, report: &Report, context: &str) {
    let stored = serde_json::to_string(&program.evidence(report).expect(context)).unwrap();
    let checked = program.validate(&Evidence::parse(&stored).unwrap(), &Limits::default());
    assert!(checked.is_ok(), "{checked:?}\n{context}");
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A folder for a test's files, which `{}` stands for in command lines.
pub struct Scratch(pub tempfile::TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Copies an example, with one change.
    pub fn plant(&self, example: &str, old: &str, new: &str) {
        let files = Path::new("examples").join(example).read_dir().unwrap();
        let mut changes = 0;
        for path in files.map(|file| file.unwrap().path()) {
            let text = std::fs::read_to_string(&path).unwrap();
            changes += text.matches(old).count();
            self.write(
                path.file_name().unwrap().to_str().unwrap(),
                text.replace(old, new),
            );
        }
        assert_eq!(changes, 1, "{old}");
    }

    pub fn command(&self, line: &str) -> std::process::Command {
        let words = shell_words::split(line).unwrap().into_iter();
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_scoopc"));
        command.args(words.map(|word| word.replace("{}", self.0.path().to_str().unwrap())));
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
        let ran = self.run(&format!("{line} --timeout 60 --json"));
        serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{line}: {}", ran.stderr))
    }
}
