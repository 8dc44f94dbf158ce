//! Runs the system's C preprocessor against scoopc's own headers, and the system's for the rest.

use super::LoadOptions;
use crate::input::read_limited;
use scoopc_c::{DataModel, HEADERS, predefined_macros};
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use tempfile::TempDir;

/// A folder with the headers, and with the text that is being read.
pub struct Preprocessor(TempDir);

/// Text without directives, macros or joined lines is its own result.
pub fn is_needed(text: &str, options: &LoadOptions) -> bool {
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
    !options.defines.is_empty() || may_use_macros.iter().any(|it| text.contains(it))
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

impl Preprocessor {
    pub fn new() -> io::Result<Preprocessor> {
        let folder = TempDir::new()?;
        std::fs::create_dir_all(folder.path().join("include/sys"))?;
        for (name, text) in HEADERS {
            std::fs::write(
                folder.path().join("include").join(name),
                named(&format!("<{name}>")) + text,
            )?;
        }
        Ok(Preprocessor(folder))
    }

    /// Fails with the preprocessor's own message.
    pub fn run(
        &self,
        path: &Path,
        name: &str,
        text: &str,
        options: &LoadOptions,
        model: DataModel,
    ) -> Result<String, String> {
        // The copy is UTF-8, whatever the file's encoding and line ends.
        let copy = self.0.path().join("input.c");
        std::fs::write(&copy, named(name) + text)
            .map_err(|cause| format!("cannot write a temporary file: {cause}"))?;
        let compiler = std::env::var_os("SCOOPC_CC").unwrap_or("cc".into());
        let mut command = Command::new(&compiler);
        command
            .args(["-E", "-std=gnu11", "-undef", "-w", "-Wfatal-errors"])
            .stdin(Stdio::null());
        // A path that starts with a dot or a slash is never an option.
        let folder = |folder: &Path| Path::new(".").join(folder);
        command
            .arg("-iquote")
            .arg(folder(path.parent().unwrap_or(Path::new(""))));
        for include in options
            .includes
            .iter()
            .chain([&self.0.path().join("include")])
        {
            command.arg("-I").arg(folder(include));
        }
        command.args(predefined_macros(model).iter().map(|it| format!("-D{it}")));
        command.args(
            options
                .defines
                .iter()
                .map(|(name, value)| format!("-D{name}={value}")),
        );
        let messages = self.0.path().join("messages");
        let mut run = || -> io::Result<_> {
            let mut child = command
                .arg(&copy)
                .stdout(Stdio::piped())
                .stderr(File::create(&messages)?)
                .spawn()?;
            // Once the pipe is closed, a preprocessor that has more to say ends.
            let text = child.stdout.take().map_or(Ok(String::new()), read_limited);
            Ok((child.wait()?, text))
        };
        let (status, text) = run().map_err(|cause| {
            format!(
                "cannot run the C preprocessor `{}`: {cause}",
                compiler.display()
            )
        })?;
        let text =
            text.map_err(|cause| format!("cannot read {name} after preprocessing: {cause}"))?;
        let messages = || {
            File::open(&messages)
                .and_then(read_limited)
                .unwrap_or_default()
        };
        status
            .success()
            .then_some(text)
            .ok_or_else(|| format!("the preprocessor stopped:\n{}", messages().trim_end()))
    }
}
