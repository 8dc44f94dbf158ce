//! Runs the system's C preprocessor, with the system's headers.

use crate::c_flags::{Flags, as_argument};
use crate::failure::Failure;
use crate::processes::{end_descendants, memory_of_descendants};
use crate::reader::{decode, decode_c, read_limited};
use scoopc_c::DataModel;
use scoopc_engine::Limits;
use scoopc_search::{Limit, Monitor};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use tempfile::TempDir;

/// How often the limits are looked at while the preprocessor works.
const POLL_INTERVAL: Duration = Duration::from_millis(40);
const FIRST_ARGUMENTS: [&str; 7] = [
    "-E",
    "-x",
    "c",
    "-w",
    "-Wfatal-errors",
    "-pthread",
    "-D__scoopc__=1",
];
/// Fortification only adds checks that are made anyway. Without the other, glibc classifies a
/// character by a table, which a search would have to try each value of an input on.
const LAST_ARGUMENTS: [&str; 2] = ["-U_FORTIFY_SOURCE", "-D__NO_CTYPE"];
/// Debian's headers for x86-64 serve `-m32` too, but for one that lists the functions that always fail.
const MULTIARCH_FOLDER: &str = "/usr/include/x86_64-linux-gnu";
const STUBS_HEADER: &str = "gnu/stubs-32.h";

pub enum Source<'a> {
    /// It is read where it lies, and then the text.
    File(&'a Path, &'a str),
    /// Such as standard input, with the folder of its own headers.
    Text(String, &'a Path),
}

pub struct Preprocessor<'a> {
    /// Under `ilp32`, it holds an empty [`STUBS_HEADER`].
    stand_ins: Option<TempDir>,
    limits: &'a Limits,
}

/// Text without directives, joined lines, or names that the compiler may define is its own result.
pub fn is_needed(text: &str, flags: &Flags) -> bool {
    let may_be_macro = |word: &str| {
        word.starts_with('_')
            && !word.starts_with("__VERIFIER_")
            && !matches!(word, "_Bool" | "_Atomic")
    };
    !flags.arguments.is_empty()
        || text.contains('#')
        || text.contains("\\\n")
        || text
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .any(may_be_macro)
}

/// A directive that gives the lines after it this name.
pub fn named(name: &str) -> String {
    let escaped = name.chars().map(|it| {
        if it.is_ascii_control() || "\"\\".contains(it) {
            format!("\\{:03o}", it as u8)
        } else {
            it.to_string()
        }
    });
    format!("#line 1 \"{}\"\n", escaped.collect::<String>())
}

fn no_temporary_file(cause: io::Error) -> Failure {
    Failure::refused(format!("cannot write a temporary file: {cause}"))
}

fn write_stand_ins() -> io::Result<TempDir> {
    let folder = TempDir::new()?;
    std::fs::create_dir(folder.path().join("gnu"))?;
    std::fs::write(folder.path().join(STUBS_HEADER), "")?;
    Ok(folder)
}

fn file_of(text: &str) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(text.as_bytes())?;
    file.rewind().map(|()| file)
}

impl<'a> Preprocessor<'a> {
    pub fn new(model: DataModel, limits: &'a Limits) -> Result<Preprocessor<'a>, Failure> {
        let stand_ins = (model == DataModel::Ilp32).then(write_stand_ins);
        let stand_ins = stand_ins.transpose().map_err(no_temporary_file)?;
        Ok(Preprocessor { stand_ins, limits })
    }

    fn command(&self, compiler: &OsString, source: &Source, flags: &Flags) -> io::Result<Command> {
        let mut command = Command::new(compiler);
        command
            .args(FIRST_ARGUMENTS)
            .args(&flags.arguments)
            .args(LAST_ARGUMENTS);
        if let Some(folder) = &self.stand_ins {
            command
                .args(["-m32", "-idirafter", MULTIARCH_FOLDER, "-idirafter"])
                .arg(folder.path());
        }
        match source {
            Source::File(path, "") => command.arg(as_argument(path)).stdin(Stdio::null()),
            Source::File(path, appendix) => command
                .arg("-include")
                .arg(as_argument(path))
                .arg("-")
                .stdin(file_of(appendix)?),
            Source::Text(text, folder) => command
                .arg("-iquote")
                .arg(as_argument(folder))
                .arg("-")
                .stdin(file_of(text)?),
        };
        Ok(command)
    }

    /// Fails with the preprocessor's own message.
    pub fn run(&self, name: &str, source: &Source, flags: &Flags) -> Result<String, Failure> {
        let (_span, limits) = (
            tracing::info_span!("preprocess", name).entered(),
            self.limits,
        );
        let compiler = std::env::var_os("SCOOPC_CC").unwrap_or("cc".into());
        let cannot_run = |cause| {
            Failure::refused(format!(
                "cannot run the C preprocessor `{}`: {cause}",
                compiler.display()
            ))
        };
        let mut messages = file_of("").map_err(no_temporary_file)?;
        let mut child = (self
            .command(&compiler, source, flags)
            .map_err(no_temporary_file)?)
        .stdout(Stdio::piped())
        .stderr(messages.try_clone().map_err(no_temporary_file)?)
        .spawn()
        .map_err(cannot_run)?;
        let output = read_output(&mut child, limits);
        if !matches!(output, Ok(Ok(_))) {
            end_descendants(child.id());
            child.kill().ok();
        }
        let status = child.wait().map_err(cannot_run)?;
        // Ctrl-C reaches the preprocessor too, and may end it first.
        let output = limits
            .poll()
            .and(output)
            .map_err(|limit| Failure::Stopped(limits.reason(&limit)))?;
        let text = output.map_err(|cause| {
            Failure::refused(format!("cannot read {name} after preprocessing: {cause}"))
        })?;
        if !status.success() {
            let messages = messages.rewind().and_then(|()| read_limited(messages));
            return Err(Failure::refused(format!(
                "the preprocessor stopped:\n{}",
                decode(&messages.unwrap_or_default()).trim_end()
            )));
        }
        Ok(match &self.stand_ins {
            Some(folder) => decode_c(&text).replace(&*folder.path().to_string_lossy(), ""),
            None => decode_c(&text),
        })
    }
}

/// Reads all that the child prints, unless a limit comes first. Its memory counts as scoopc's.
fn read_output(child: &mut Child, limits: &Limits) -> Result<io::Result<Vec<u8>>, Limit> {
    let (sender, receiver) = mpsc::channel();
    let pipe = child.stdout.take().expect("the output is piped");
    let reading = std::thread::Builder::new().spawn(move || sender.send(read_limited(pipe)).ok());
    reading.map_err(|_| Limit::Memory)?;
    loop {
        match receiver.recv_timeout(POLL_INTERVAL) {
            Ok(output) => return Ok(output),
            Err(RecvTimeoutError::Disconnected) => {
                return Ok(Err(io::ErrorKind::BrokenPipe.into()));
            }
            Err(RecvTimeoutError::Timeout) => {
                limits.poll()?;
                limits.may_allocate(memory_of_descendants(std::process::id()) as usize)?;
            }
        }
    }
}
