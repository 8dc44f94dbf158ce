//! Reads the user's files, and remembers which.

use crate::failure::Failure;
use crate::language::is_standard_input;
use scoopc_engine::{Evidence, TextFile};
use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Far above any source file, and small enough to refuse a wrong input at once.
const MAX_FILE_BYTES: u64 = 64 << 20;

pub fn read_limited(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        )));
    }
    Ok(bytes)
}

pub fn decode(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A literal of C keeps the bytes that are not UTF-8, so those become octal escapes.
pub fn decode_c(bytes: &[u8]) -> String {
    if encoding_rs::Encoding::for_bom(bytes)
        .is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8)
    {
        return decode(bytes);
    }
    let mut escaped = Vec::new();
    for chunk in bytes.utf8_chunks() {
        escaped.extend(chunk.valid().as_bytes());
        for byte in chunk.invalid() {
            escaped.extend(format!("\\{byte:03o}").bytes());
        }
    }
    decode(&escaped)
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    if is_standard_input(path) {
        read_limited(io::stdin())
    } else {
        read_limited(std::fs::File::open(path)?)
    }
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    read(path).map_err(|cause| Failure::refused(format!("cannot read {}: {cause}", path.display())))
}

/// The text of a file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    Ok(decode(&read_bytes(path)?))
}

/// An evidence file of any format version.
pub fn read_evidence(path: &Path) -> Result<Evidence, Failure> {
    Evidence::parse(&read_text(path)?)
        .map_err(|cause| Failure::refused(format!("{} is not evidence: {cause}", path.display())))
}

#[derive(Default)]
pub struct Reader {
    files: RefCell<Vec<PathBuf>>,
    /// The path by which each real folder was first listed.
    folders: RefCell<HashMap<PathBuf, PathBuf>>,
}

impl Reader {
    /// Counts a file among the sources, which no output replaces.
    pub fn protect(&self, path: &Path) {
        self.files.borrow_mut().push(path.to_owned());
    }

    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>, Failure> {
        self.protect(path);
        read_bytes(path)
    }

    pub fn text(&self, path: &Path) -> Result<String, Failure> {
        Ok(decode(&self.bytes(path)?))
    }

    pub fn file(&self, path: &Path) -> Result<TextFile, Failure> {
        Ok(TextFile {
            file: path.display().to_string(),
            text: self.text(path)?,
        })
    }

    pub fn into_files(self) -> Vec<PathBuf> {
        self.files.into_inner()
    }
}

impl scoopc_scoop::Files for Reader {
    fn read(&self, path: &Path) -> io::Result<String> {
        self.protect(path);
        Ok(decode(&read(path)?))
    }

    /// A link to a folder that has been listed before is empty, so that no loop of links goes on.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut folders = self.folders.borrow_mut();
        let first = folders
            .entry(folder.canonicalize()?)
            .or_insert(folder.to_owned());
        if first != folder && folder.is_symlink() {
            return Ok(Vec::new());
        }
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }
}
