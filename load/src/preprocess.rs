//! Runs the system's C preprocessor against scoopc's own headers, and the system's for the rest.

use crate::failure::Failure;
use crate::processes::{end_descendants, memory_of_descendants};
use crate::reader::{decode, decode_c, read_limited};
use crate::request::Request;
use scoopc_c::{DataModel, HEADERS, predefined_macros};
use scoopc_engine::Limits;
use scoopc_search::{Limit, Monitor};
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use tempfile::TempDir;

/// How often the limits are looked at while the preprocessor works.
const POLL_INTERVAL: Duration = Duration::from_millis(40);

pub struct Preprocessor {
    /// Holds the headers, and the text that is being read.
    folder: TempDir,
    /// Those that all files share.
    arguments: Vec<OsString>,
}

/// Text without directives, macros or joined lines is its own result.
pub fn is_needed(text: &str, request: &Request) -> bool {
    let may_use_macros = [
        "__LINE__",
        "__FILE__",
        "__ATOMIC_",
        "_TYPE__",
        "_MAX__",
        "__SIZEOF_",
        "__COUNTER__",
        "__STDC",
        "__DATE__",
        "__TIME__",
        "_Pragma",
        "#",
        "\\\n",
    ];
    !request.defines.is_empty() || may_use_macros.iter().any(|it| text.contains(it))
}

/// A directive that gives the lines after it this name.
fn named(name: &str) -> String {
    let escaped = name.chars().map(|it| {
        if it.is_ascii_control() || "\"\\".contains(it) {
            format!("\\{:03o}", it as u8)
        } else {
            it.to_string()
        }
    });
    format!("#line 1 \"{}\"\n", escaped.collect::<String>())
}

/// An identifier, perhaps with parameters. The driver `cc` would take `@file` for a file of options.
fn is_macro_name(name: &str) -> bool {
    let identifier = name.split_once('(').map_or(name, |it| it.0);
    identifier.starts_with(|it: char| !it.is_ascii_digit())
        && identifier
            .chars()
            .all(|it| it.is_alphanumeric() || "_$".contains(it))
}

/// A path that starts with a dot or a slash is never an option.
fn as_argument(folder: &Path) -> OsString {
    Path::new(".").join(folder).into()
}

fn write_headers() -> io::Result<TempDir> {
    let folder = TempDir::new()?;
    std::fs::create_dir_all(folder.path().join("include/sys"))?;
    for (name, text) in HEADERS {
        std::fs::write(
            folder.path().join("include").join(name),
            named(&format!("<{name}>")) + text,
        )?;
    }
    Ok(folder)
}

impl Preprocessor {
    pub fn new(request: &Request, model: DataModel) -> Result<Preprocessor, Failure> {
        let folder = write_headers()
            .map_err(|cause| Failure::refused(format!("cannot write the headers: {cause}")))?;
        let mut arguments =
            Vec::from(["-E", "-std=gnu11", "-undef", "-w", "-Wfatal-errors"].map(OsString::from));
        for include in request
            .includes
            .iter()
            .chain([&folder.path().join("include")])
        {
            arguments.extend(["-I".into(), as_argument(include)]);
        }
        arguments.extend(
            predefined_macros(model)
                .iter()
                .map(|it| format!("-D{it}").into()),
        );
        for (name, value) in &request.defines {
            if !is_macro_name(name) {
                return Err(Failure::refused(format!(
                    "`{name}` after `-D` is not the name of a macro"
                )));
            }
            arguments.push(format!("-D{name}={value}").into());
        }
        Ok(Preprocessor { folder, arguments })
    }

    /// Fails with the preprocessor's own message.
    pub fn run(
        &self,
        path: &Path,
        name: &str,
        text: &str,
        limits: &Limits,
    ) -> Result<String, Failure> {
        let _span = tracing::info_span!("preprocess", name).entered();
        // The copy is UTF-8, whatever the file's encoding and line ends.
        let [copy, messages] = ["input.c", "messages"].map(|name| self.folder.path().join(name));
        let log = std::fs::write(&copy, named(name) + text).and_then(|()| File::create(&messages));
        let log = log
            .map_err(|cause| Failure::refused(format!("cannot write a temporary file: {cause}")))?;
        let compiler = std::env::var_os("SCOOPC_CC").unwrap_or("cc".into());
        let cannot_run = |cause| {
            Failure::refused(format!(
                "cannot run the C preprocessor `{}`: {cause}",
                compiler.display()
            ))
        };
        let mut child = Command::new(&compiler)
            .args(&self.arguments)
            .args([
                "-iquote".into(),
                as_argument(path.parent().unwrap_or(Path::new(""))),
            ])
            .arg(&copy)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(log)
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
            let messages = File::open(&messages)
                .and_then(read_limited)
                .unwrap_or_default();
            return Err(Failure::refused(format!(
                "the preprocessor stopped:\n{}",
                decode(&messages).trim_end()
            )));
        }
        // Each marker that names a temporary file is followed by one with the name to show.
        let folder = self.folder.path().to_string_lossy();
        let is_temporary = |line: &str| line.starts_with("# ") && line.contains(&*folder);
        Ok(decode_c(&text)
            .split_inclusive('\n')
            .filter(|line| !is_temporary(line))
            .collect())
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
