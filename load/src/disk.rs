//! What a checked program may read of the real disk: all below the working folder, and below the
//! paths that its arguments name.

use crate::c_flags::shortened;
use crate::reader::read_limited;
use scoopc_ir::{Disk, DiskEntry, FileSystem};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::UNIX_EPOCH;

/// As in POSIX's `st_mode`.
const FOLDER: u32 = 0o040_755;
const FILE: u32 = 0o100_644;
const WRITABLE: u32 = 0o222;

#[derive(Debug)]
struct Snapshot {
    working_folder: PathBuf,
    /// Without links.
    roots: Vec<PathBuf>,
    entries: Mutex<BTreeMap<Vec<u8>, Arc<DiskEntry>>>,
}

pub fn disk(arguments: &[String]) -> Disk {
    let working_folder = std::env::current_dir().unwrap_or_default();
    let values = arguments
        .iter()
        .filter_map(|it| Some(it.split_once('=')?.1));
    let named = arguments
        .iter()
        .map(String::as_str)
        .chain(values)
        .chain(["."]);
    Disk(Some(Arc::new(Snapshot {
        working_folder,
        roots: named
            .filter_map(|it| Path::new(it).canonicalize().ok())
            .collect(),
        entries: Mutex::default(),
    })))
}

fn folder(contents: Vec<u8>, modified: i64) -> DiskEntry {
    DiskEntry::Found {
        mode: FOLDER,
        modified,
        contents,
    }
}

impl Snapshot {
    /// None if it is forbidden, or is neither a file nor a folder that can be read.
    fn look_up(&self, path: &Path) -> Option<DiskEntry> {
        let (existing, real) = path
            .ancestors()
            .find_map(|it| Some((it, it.canonicalize().ok()?)))?;
        self.roots.iter().find(|root| real.starts_with(root))?;
        if existing != path {
            return Some(DiskEntry::Absent);
        }
        let metadata = real.metadata().ok()?;
        let modified = metadata
            .modified()
            .ok()?
            .duration_since(UNIX_EPOCH)
            .ok()?
            .as_secs() as i64;
        if metadata.is_dir() {
            let mut names =
                Vec::from_iter(real.read_dir().ok()?.flatten().map(|it| it.file_name()));
            names.sort();
            let with_zero = names
                .iter()
                .map(|name| [name.as_encoded_bytes(), b"\0"].concat());
            return Some(folder(with_zero.flatten().collect(), modified));
        }
        metadata.is_file().then_some(())?;
        Some(DiskEntry::Found {
            mode: if metadata.permissions().readonly() {
                FILE & !WRITABLE
            } else {
                FILE
            },
            modified,
            contents: read_limited(std::fs::File::open(real).ok()?).ok()?,
        })
    }
}

impl FileSystem for Snapshot {
    fn entry(&self, path: &[u8]) -> Arc<DiskEntry> {
        let mut entries = self.entries.lock().expect("no holder panics");
        if let Some(known) = entries.get(path) {
            return known.clone();
        }
        let entry = match str::from_utf8(path) {
            Ok("") => Some(folder(
                self.working_folder.as_os_str().as_encoded_bytes().into(),
                0,
            )),
            Ok(path) => self.look_up(&self.working_folder.join(path)),
            Err(_) => None,
        };
        let entry = Arc::new(entry.unwrap_or(DiskEntry::Forbidden));
        entries.insert(path.to_owned(), entry.clone());
        entry
    }

    fn paths_read(&self) -> Vec<String> {
        let entries = self.entries.lock().expect("no holder panics");
        let read = entries
            .iter()
            .filter(|(path, entry)| !path.is_empty() && !matches!(***entry, DiskEntry::Forbidden));
        let name = |path: &[u8]| {
            let path = shortened(Path::new(&*String::from_utf8_lossy(path)));
            crate::c_flags::as_argument(&path).display().to_string()
        };
        read.map(|(path, _)| name(path)).collect()
    }
}
