//! A project's `compile_commands.json`: its units of C, their flags, and which may define a symbol.

use crate::c_flags::{self, Flags, shortened};
use crate::failure::Failure;
use crate::language::ends_in;
use crate::reader::{Reader, read_text};
use scoopc_c::Search;
use serde::Deserialize;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    command: Option<String>,
    arguments: Option<Vec<String>>,
}

pub struct Member {
    pub path: PathBuf,
    /// A unit whose flags are wrong matters only if it is needed.
    pub flags: Result<Flags, String>,
}

#[derive(Default)]
pub struct Project {
    /// A file that is compiled twice has its first flags.
    pub members: Vec<Member>,
    /// The members that have each word on a line that is not indented, as definitions are not.
    index: OnceLock<HashMap<String, Vec<usize>>>,
}

impl Project {
    /// `path` is the file, or its folder.
    pub fn read(path: &Path, reader: &Reader) -> Result<Project, Failure> {
        let path = match path.is_dir() {
            true => &path.join("compile_commands.json"),
            false => path,
        };
        let entries: Vec<Entry> = serde_json::from_str(&reader.text(path)?).map_err(|cause| {
            Failure::refused(format!(
                "{} is not a list of compile commands: {cause}",
                path.display()
            ))
        })?;
        let (mut project, mut seen) = (Project::default(), HashSet::new());
        for entry in entries.into_iter().filter(|it| ends_in(&it.file, "c")) {
            let folder = path.parent().unwrap_or(path).join(&entry.directory);
            let path = shortened(&folder.join(&entry.file));
            if !seen.insert(path.clone()) {
                continue;
            }
            let words = entry
                .arguments
                .map_or_else(|| c_flags::split(&entry.command.unwrap_or_default()), Ok);
            let mut flags = Flags::default();
            let flags = words
                .and_then(|words| flags.add(&words, &folder))
                .map(|()| flags);
            project.members.push(Member { path, flags });
        }
        Ok(project)
    }

    pub fn position(&self, path: &Path) -> Option<usize> {
        let path = shortened(path);
        self.members.iter().position(|member| member.path == path)
    }

    /// A file that the project does not build finds its headers as its nearest neighbour does.
    pub fn flags_of(&self, path: &Path) -> Result<Flags, String> {
        if let Some(position) = self.position(path) {
            return self.members[position].flags.clone();
        }
        let path = shortened(path);
        let nearness = |member: &&Member| {
            let parts = member.path.components().zip(path.components());
            parts.take_while(|(theirs, own)| theirs == own).count()
        };
        let nearest = self.members.iter().rev().max_by_key(nearness);
        Ok(nearest
            .and_then(|it| it.flags.as_ref().ok())
            .map(Flags::search_paths)
            .unwrap_or_default())
    }

    /// The members in the same folder.
    pub fn neighbours(&self, member: usize) -> impl Iterator<Item = usize> {
        let folder = self.members[member].path.parent();
        (0..self.members.len()).filter(move |&other| self.members[other].path.parent() == folder)
    }

    pub fn candidates(&self, symbol: &str, search: Search) -> Vec<usize> {
        match search {
            Search::Exhaustive => (0..self.members.len()).collect(),
            Search::Likely => self
                .index
                .get_or_init(|| self.build_index())
                .get(symbol)
                .cloned()
                .unwrap_or_default(),
        }
    }

    fn build_index(&self) -> HashMap<String, Vec<usize>> {
        let mut index = HashMap::<String, Vec<usize>>::new();
        for (position, member) in self.members.iter().enumerate() {
            let text = read_text(&member.path).unwrap_or_default();
            let lines = text
                .lines()
                .filter(|line| !line.starts_with([' ', '\t', '#', '/']));
            let words =
                lines.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'));
            for word in HashSet::<&str>::from_iter(words) {
                index.entry(word.to_owned()).or_default().push(position);
            }
        }
        index
    }
}
