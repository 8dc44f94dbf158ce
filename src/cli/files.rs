//! Output files, written whole or not at all.

use super::Failure;
use scoopc::Sources;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

enum Destination {
    /// Beside the file that it will replace.
    Temporary(NamedTempFile),
    /// A pipe or a device, which cannot be replaced.
    Direct(File),
}

/// A file that keeps its old contents until the new ones are published.
pub struct Draft {
    path: PathBuf,
    destination: Destination,
}

fn failure(path: &Path, cause: impl std::fmt::Display) -> Failure {
    format!("cannot write {}: {cause}", path.display()).into()
}

impl Draft {
    pub fn new(path: &Path, sources: &Sources) -> Result<Draft, Failure> {
        let real = path.canonicalize().unwrap_or(path.to_owned());
        let mut inputs = (0..).map_while(|id| sources.get(id).ok());
        if inputs.any(|input| {
            Path::new(input.name())
                .canonicalize()
                .is_ok_and(|input| input == real)
        }) {
            return Err(failure(path, "it is an input"));
        }
        let destination = if real.exists() && !real.is_file() {
            File::create(&real).map(Destination::Direct)
        } else {
            let folder = real
                .parent()
                .filter(|folder| *folder != Path::new(""))
                .unwrap_or(Path::new("."));
            // A file made the ordinary way gets the ordinary permissions.
            tempfile::Builder::new()
                .make_in(folder, |path| File::create_new(path))
                .map(Destination::Temporary)
        };
        Ok(Draft {
            destination: destination.map_err(|cause| failure(path, cause))?,
            path: real,
        })
    }

    pub fn write<T>(
        &mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> Result<T, Failure> {
        let mut out = BufWriter::new(match &self.destination {
            Destination::Temporary(file) => file.as_file(),
            Destination::Direct(file) => file,
        });
        write(&mut out)
            .and_then(|result| out.flush().map(|()| result))
            .map_err(|cause| failure(&self.path, cause))
    }

    pub fn publish(self) -> Result<(), Failure> {
        match self.destination {
            Destination::Temporary(file) => file
                .persist(&self.path)
                .map(drop)
                .map_err(|cause| failure(&self.path, cause)),
            Destination::Direct(_) => Ok(()),
        }
    }
}
