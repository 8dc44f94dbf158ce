//! Output files and folders, written whole or not at all, and never over a source.

use super::terminal;
use same_file::Handle;
use scoopc::{Failure, Language, Problem, Sources};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::{NamedTempFile, TempDir};

/// The files that no output may replace. `-` is the one behind standard input.
#[derive(Clone, Default)]
pub struct Inputs(pub Vec<PathBuf>);

impl Inputs {
    /// Adds all that was read, and the headers that the preprocessor has read.
    pub fn with(mut self, problem: &Problem, sources: &Sources) -> Inputs {
        self.0.extend_from_slice(&problem.files);
        self.0
            .extend((0..).map_while(|id| Some(sources.get(id).ok()?.name().into())));
        self
    }

    fn contains(&self, file: &Path) -> bool {
        // To open a pipe would wait for its other end.
        let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
        let handle = |input: &PathBuf| {
            if input == Path::new("-") {
                Handle::stdin().ok()
            } else {
                open(input)
            }
        };
        open(file).is_some_and(|own| self.0.iter().filter_map(handle).any(|input| input == own))
    }
}

/// A file that keeps its old contents until the new ones are complete.
pub struct Output<'a> {
    pub path: &'a Path,
    /// That of its format, if scoopc also reads it. No source of another is replaced.
    pub language: Option<Language>,
}

fn failure(path: &Path, cause: impl std::fmt::Display) -> Failure {
    Failure::refused(format!("cannot write {}: {cause}", path.display()))
}

fn parent(path: &Path) -> &Path {
    let folder = path.parent().filter(|folder| *folder != Path::new(""));
    folder.unwrap_or(Path::new("."))
}

impl<'a> Output<'a> {
    pub fn new(path: &'a Path) -> Output<'a> {
        Output {
            path,
            language: None,
        }
    }

    /// Fails if the file cannot or must not be written.
    pub fn probe(&self, inputs: &Inputs) -> Result<(), Failure> {
        self.open(inputs).map(drop)
    }

    /// The real path, and a file beside it to write to. A pipe or a device is written directly.
    fn open(&self, inputs: &Inputs) -> Result<(PathBuf, Option<NamedTempFile>), Failure> {
        let real = self.path.canonicalize().unwrap_or(self.path.to_owned());
        if real.is_dir() {
            return Err(failure(self.path, "it is a folder"));
        } else if inputs.contains(&real) {
            return Err(failure(self.path, "it is an input"));
        } else if self.is_foreign_source(&real) {
            return Err(failure(self.path, "it is a source file"));
        }
        // A file made the ordinary way gets the ordinary permissions.
        let make =
            || tempfile::Builder::new().make_in(parent(&real), |path| File::create_new(path));
        let temporary = (real.is_file() || !real.exists()).then(make).transpose();
        Ok((real, temporary.map_err(|cause| failure(self.path, cause))?))
    }

    fn is_foreign_source(&self, real: &Path) -> bool {
        // Witnesses have the endings of tasks.
        let is_yaml = real
            .extension()
            .is_some_and(|ending| ending == "yml" || ending == "yaml");
        let is_task = || {
            scoopc::read_text(real)
                .is_ok_and(|text| scoopc_svcomp::Task::parse(real, &text).is_ok())
        };
        let is_foreign =
            Language::of_ending(real).is_some_and(|language| Some(language) != self.language);
        is_foreign && real.is_file() && (!is_yaml || is_task())
    }

    pub fn write(
        &self,
        inputs: &Inputs,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        terminal::begin_answer();
        self.replace(inputs, contents)
    }

    /// As [`Output::write`], while the command has yet to answer.
    pub fn replace(
        &self,
        inputs: &Inputs,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let (real, temporary) = self.open(inputs)?;
        let write = || {
            let file = match &temporary {
                Some(temporary) => temporary.as_file().try_clone()?,
                None => File::create(&real)?,
            };
            let mut out = BufWriter::new(file);
            contents(&mut out).and_then(|()| out.flush())?;
            temporary.map_or(Ok(()), |file| {
                file.persist(&real).map(drop).map_err(io::Error::from)
            })
        };
        write().map_err(|cause: io::Error| failure(self.path, cause))
    }
}

/// A folder that keeps its old files until the new ones are published.
pub struct DraftFolder {
    path: PathBuf,
    /// Beside `path`. Holds the new folder, and in the end the old one.
    scratch: TempDir,
}

impl DraftFolder {
    /// A folder that exists may hold nothing but files with the `replaceable` names.
    pub fn new(path: &Path, replaceable: &[String], inputs: &Inputs) -> Result<Self, Failure> {
        terminal::begin_answer();
        let real = path.canonicalize().unwrap_or(path.to_owned());
        let prepare = || {
            for entry in real
                .exists()
                .then(|| real.read_dir())
                .transpose()?
                .into_iter()
                .flatten()
            {
                let entry = entry?;
                let name = entry.file_name().to_string_lossy().into_owned();
                if !(entry.file_type()?.is_file() && replaceable.contains(&name))
                    || inputs.contains(&entry.path())
                {
                    let why = format!("it holds {name}, which scoopc did not write");
                    return Err(io::Error::other(why));
                }
            }
            let scratch = TempDir::new_in(parent(&real))?;
            std::fs::create_dir(scratch.path().join("new")).map(|()| scratch)
        };
        Ok(DraftFolder {
            scratch: prepare().map_err(|cause| failure(path, cause))?,
            path: real,
        })
    }

    pub fn write(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        File::create_new(self.scratch.path().join("new").join(name))
            .map(BufWriter::new)
            .and_then(|mut out| write(&mut out).and_then(|()| out.flush()))
            .map_err(|cause| failure(&self.path.join(name), cause))
    }

    pub fn publish(self) -> Result<(), Failure> {
        let [new, old] = ["new", "old"].map(|name| self.scratch.path().join(name));
        let swap = || {
            if self.path.exists() {
                std::fs::rename(&self.path, &old)?;
            }
            std::fs::rename(&new, &self.path).or_else(|cause| {
                if old.exists() {
                    std::fs::rename(&old, &self.path)?;
                }
                Err(cause)
            })
        };
        swap().map_err(|cause: io::Error| failure(&self.path, cause))
    }
}
