//! The terminal as the console of a running program.

use scoopc::Limits;
use scoopc::machine::Console;
use scoopc::search::Monitor;
use std::io::{self, Write};
use std::time::SystemTime;

pub struct Terminal {
    limits: Limits,
    start_time: i64,
    /// The output so far, if it is kept for the JSON report instead of being printed.
    pub kept: Option<Vec<u8>>,
    out: io::BufWriter<io::Stdout>,
    pub is_closed: bool,
    /// Counts the questions about interruption, since answering each would cost too much.
    polls: u32,
}

impl Terminal {
    pub fn new(limits: Limits, keeps_output: bool) -> Terminal {
        let start_time = SystemTime::UNIX_EPOCH
            .elapsed()
            .map_or(0, |since| since.as_millis() as i64);
        let kept = keeps_output.then(Vec::new);
        let out = io::BufWriter::new(io::stdout());
        Terminal {
            limits,
            start_time,
            kept,
            out,
            is_closed: false,
            polls: 0,
        }
    }

    pub fn flush(&mut self) {
        self.is_closed |= self.out.flush().is_err();
    }
}

impl Console for Terminal {
    fn write(&mut self, bytes: &[u8]) {
        match &mut self.kept {
            Some(kept) => kept.extend(bytes),
            None => self.is_closed |= self.out.write_all(bytes).is_err(),
        }
    }

    fn read_line(&mut self) -> Vec<u8> {
        self.flush();
        let mut line = Vec::new();
        io::BufRead::read_until(&mut io::stdin().lock(), b'\n', &mut line).ok();
        line
    }

    fn start_time(&self) -> i64 {
        self.start_time
    }

    fn interruption(&mut self) -> Option<String> {
        self.polls = self.polls.wrapping_add(1);
        if self.polls.is_multiple_of(4096) {
            self.flush();
        }
        if self.is_closed {
            return Some("the output was closed".to_owned());
        }
        let limit = self
            .polls
            .is_multiple_of(16)
            .then(|| self.limits.poll().err());
        limit
            .flatten()
            .map(|limit| self.limits.reason(&limit).to_string())
    }
}
