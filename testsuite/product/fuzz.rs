//! Mutants of valid inputs get a report or a diagnostic from every reader, and never a panic.

use crate::support::{Scratch, seeds};
use fastrand::Rng;
use scoopc::{Language, Limits, Request, Sources};
use std::path::{Path, PathBuf};
use std::time::Duration;

const ODDITIES: [&str; 16] = [
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "\"",
    "'",
    "0",
    "-1",
    "4294967296",
    "99999999999999999999",
    "é",
    "\0",
    "\n",
    "*",
];

fn files_under(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            files_under(&path, found)
        } else {
            found.push(path)
        }
    }
}

fn mutant(text: &str, random: &mut Rng) -> String {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let letters: Vec<char> = text.chars().collect();
    let mut words: Vec<String> = letters
        .chunk_by(|&a, &b| is_word(a) && is_word(b) || b == ' ')
        .map(String::from_iter)
        .collect();
    for _ in 0..random.usize(1..4) {
        let [at, other] = [(); 2].map(|()| random.usize(..words.len()));
        // A word in place of its like gets past the parser more often.
        let class = |word: &str| {
            word.chars().next().map(|first| {
                (
                    first.is_lowercase(),
                    first.is_uppercase(),
                    first.is_numeric(),
                )
            })
        };
        let like = (other..words.len())
            .find(|&index| class(&words[index]) == class(&words[at]))
            .unwrap_or(other);
        words[at] = match random.u8(..8) {
            0 => String::new(),
            1 => ODDITIES[random.usize(..ODDITIES.len())].to_owned(),
            2 => words[at].clone() + &words[other..words.len().min(other + 6)].concat(),
            _ => words[like].clone(),
        };
    }
    words.concat()
}

fn fuzz(samples: &[(String, String)], count: u64) {
    let (scratch, mut answers) = (Scratch::new(), [0; 2]);
    for seed in seeds(count) {
        let random = &mut Rng::with_seed(seed);
        let (name, text) = &samples[random.usize(..samples.len())];
        let text = mutant(text, random);
        scratch.write(name, &text);
        let inputs = [scratch.path(name)];
        let answer = std::panic::catch_unwind(|| {
            let mut limits = Limits::default();
            limits.time = Some(Duration::from_millis(30));
            let is_net = Language::of_ending(&inputs[0])
                .is_some_and(|language| Language::NETS.contains(&language));
            let kinds = Vec::from_iter((is_net && seed % 2 == 0).then_some(scoopc::Kind::Deadlock));
            scoopc::verify(
                &inputs,
                &Request {
                    kinds,
                    jobs: Some(1),
                    ..Request::default()
                },
                &limits,
                &mut Sources::new(),
            )
        });
        let answer = answer.unwrap_or_else(|_| panic!("seed {seed}, {name}:\n{text}"));
        let is_internal = answer.as_ref().is_err_and(|faults| {
            faults
                .iter()
                .any(|fault| fault.message.contains("internal error"))
        });
        assert!(!is_internal, "seed {seed}, {name}: {answer:?}\n{text}");
        answers[usize::from(answer.is_ok())] += 1;
    }
    assert!(answers[0] > 0 && answers[1] > 0, "{answers:?}");
}

fn samples(endings: &[&str]) -> Vec<(String, String)> {
    let mut paths = Vec::new();
    ["examples", "testsuite"]
        .iter()
        .for_each(|folder| files_under(Path::new(folder), &mut paths));
    paths.sort();
    paths.retain(|path| {
        endings
            .iter()
            .any(|ending| path.extension() == Some(ending.as_ref()))
    });
    paths
        .iter()
        .map(|path| {
            (
                path.file_name().unwrap().display().to_string(),
                String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned(),
            )
        })
        .collect()
}

#[test]
fn eiffel() {
    fuzz(&samples(&["e"]), 150);
}

#[test]
fn c() {
    let mut samples = samples(&["c"]);
    // Each has the macros of its first check.
    for (_, text) in &mut samples {
        let words = shell_words::split(text.lines().next().unwrap()).unwrap_or_default();
        let defines = words
            .windows(2)
            .filter(|pair| pair[0] == "-D")
            .map(|pair| format!("#define {}\n", pair[1].replacen('=', " ", 1)));
        *text = defines
            .chain(
                text.lines()
                    .filter(|line| !line.starts_with("//"))
                    .map(|line| format!("{line}\n")),
            )
            .collect();
    }
    fuzz(&samples, 150);
}

#[test]
fn models() {
    let mut samples = samples(&["tts", "spec", "net", "svc", "prs", "lmn", "ir"]);
    for (name, line) in [
        ("a.pnml", "examples/nets/crossed_locks.net --to pnml"),
        ("a.ir", "examples/c/transfer.c --to ir"),
    ] {
        samples.push((
            name.to_owned(),
            Scratch::new().run(&format!("compile {line}")).stdout,
        ));
    }
    fuzz(&samples, 600);
}
