//! The files that a program of threads may read. It cannot change them.

use std::sync::Arc;

/// What is at a path, as it was when it was first asked for.
#[derive(Debug)]
pub enum DiskEntry {
    /// The contents of a folder are its names, each with a zero after it.
    Found {
        /// As in POSIX's `st_mode`.
        mode: u32,
        /// In seconds since 1970.
        modified: i64,
        contents: Vec<u8>,
    },
    Absent,
    /// The program may not learn what is there.
    Forbidden,
}

pub trait FileSystem: std::fmt::Debug + Send + Sync {
    /// It gives the same each time. The contents of the empty path are the working folder's name.
    fn entry(&self, path: &[u8]) -> Arc<DiskEntry>;

    /// The paths whose entries have been given, unless forbidden.
    fn paths_read(&self) -> Vec<String>;
}

/// By default, all is forbidden. It is no part of a program's text, nor of its equality.
#[derive(Clone, Debug, Default)]
pub struct Disk(pub Option<Arc<dyn FileSystem>>);

impl PartialEq for Disk {
    fn eq(&self, _: &Disk) -> bool {
        true
    }
}

impl Disk {
    /// The meaning of [`crate::MemoryAction::ReadFile`]. Each character of the path is a byte.
    pub fn read(&self, path: &[char], position: i64) -> i64 {
        let path = Vec::from_iter(path.iter().map(|&byte| byte as u8));
        let entry = self.0.as_ref().map(|files| files.entry(&path));
        match entry.as_deref() {
            None | Some(DiskEntry::Forbidden) => -1,
            Some(DiskEntry::Absent) => 0,
            Some(DiskEntry::Found {
                mode,
                modified,
                contents,
            }) => match position {
                -1 => (*mode).into(),
                -2 => contents.len() as i64,
                -3 => *modified,
                _ => {
                    let rest = contents.get(position as usize..).unwrap_or_default();
                    let bytes = rest.iter().take(8).rev();
                    bytes.fold(0, |word, &byte| word << 8 | i64::from(byte))
                }
            },
        }
    }
}
