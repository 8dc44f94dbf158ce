//! Output files and folders, written whole or not at all.

use super::Failure;
use scoopc::Sources;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::{NamedTempFile, TempDir};

/// A file that keeps its old contents until the new ones are published.
pub struct Draft {
    path: PathBuf,
    /// Beside the file that it will replace. There is none before writing starts, so a process that
    /// is killed until then leaves nothing behind. A pipe or a device is written directly.
    temporary: Option<NamedTempFile>,
}

fn failure(path: &Path, cause: impl std::fmt::Display) -> Failure {
    format!("cannot write {}: {cause}", path.display()).into()
}

fn is_input(real: &Path, sources: &Sources) -> bool {
    let mut inputs = (0..).map_while(|id| sources.get(id).ok());
    inputs.any(|input| {
        Path::new(input.name())
            .canonicalize()
            .is_ok_and(|input| input == real)
    })
}

fn parent(path: &Path) -> &Path {
    let folder = path.parent().filter(|folder| *folder != Path::new(""));
    folder.unwrap_or(Path::new("."))
}

impl Draft {
    pub fn new(path: &Path, sources: &Sources) -> Result<Draft, Failure> {
        let real = path.canonicalize().unwrap_or(path.to_owned());
        if is_input(&real, sources) {
            return Err(failure(path, "it is an input"));
        }
        let draft = Draft {
            path: real,
            temporary: None,
        };
        if draft.path.is_dir() {
            return Err(failure(path, "it is a folder"));
        }
        draft
            .make_temporary()
            .map_err(|cause| failure(path, cause))?;
        Ok(draft)
    }

    fn make_temporary(&self) -> io::Result<Option<NamedTempFile>> {
        // A file made the ordinary way gets the ordinary permissions.
        let make =
            || tempfile::Builder::new().make_in(parent(&self.path), |path| File::create_new(path));
        (self.path.is_file() || !self.path.exists())
            .then(make)
            .transpose()
    }

    pub fn save(
        path: &Path,
        sources: &Sources,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let mut draft = Draft::new(path, sources)?;
        draft.write(write)?;
        draft.publish()
    }

    pub fn write<T>(
        &mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> Result<T, Failure> {
        let run = || {
            self.temporary = self.make_temporary()?;
            let file = self
                .temporary
                .as_ref()
                .map_or_else(|| File::create(&self.path), |it| it.as_file().try_clone());
            let mut out = BufWriter::new(file?);
            write(&mut out).and_then(|result| out.flush().map(|()| result))
        };
        run().map_err(|cause| failure(&self.path, cause))
    }

    pub fn publish(self) -> Result<(), Failure> {
        let persisted = self
            .temporary
            .map(|file| file.persist(&self.path))
            .transpose();
        persisted
            .map(drop)
            .map_err(|cause| failure(&self.path, cause))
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
    pub fn new(path: &Path, replaceable: &[String], sources: &Sources) -> Result<Self, Failure> {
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
                    || is_input(&entry.path(), sources)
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
