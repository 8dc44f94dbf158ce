//! The groups of classes that an `.ecf` describes, and the names by which they see each other's.

use super::{Class, Origin, System, library};
use crate::error::Error;
use foldhash::{HashMap, HashSet};
use std::path::PathBuf;

/// An index into [`System::groups`].
pub type GroupId = usize;

/// The clusters of the target that is compiled.
pub const USERS: GroupId = 0;
/// The embedded library, and the files of the real ones that it stands for.
pub const BASE: GroupId = 1;

/// What an `.ecf` says about the text of a class.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Does `across ... as x` make `x` the item, where it could be the cursor as well?
    pub iterates_items: bool,
    pub is_void_safe: bool,
    /// Does the project itself ask for SCOOP, and so for its stricter rules?
    pub is_scoop: bool,
    pub ignores_vape: bool,
    pub runs_debug: bool,
    /// In lower case. The empty key stands for `debug` without keys.
    pub debug_keys: Vec<String>,
}

/// The names that the classes of a cluster or a library have for its users. All are in lower case.
#[derive(Clone, Debug, Default)]
pub struct Renaming {
    pub prefix: String,
    pub old_and_new: Vec<(String, String)>,
}

impl Renaming {
    pub fn visible_name(&self, own: &str) -> String {
        let renamed = self.old_and_new.iter().find(|(old, _)| old == own);
        format!("{}{}", self.prefix, renamed.map_or(own, |(_, new)| new))
    }

    fn own_name<'n>(&'n self, visible: &'n str) -> Option<&'n str> {
        let name = visible.strip_prefix(&self.prefix)?;
        match self.old_and_new.iter().find(|(_, new)| new == name) {
            Some((old, _)) => Some(old),
            None => Some(name).filter(|_| self.old_and_new.iter().all(|(old, _)| old != name)),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ClassFile {
    pub path: PathBuf,
    pub settings: Settings,
    pub renaming: Renaming,
    /// It is in an override cluster.
    pub overrides: bool,
}

impl ClassFile {
    /// The name of the class, judging by that of the file.
    pub fn class_name(&self) -> String {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        self.renaming.visible_name(&stem.to_lowercase())
    }
}

#[derive(Default)]
pub struct Group {
    /// The classes that nothing has named yet.
    pub unread: HashMap<String, ClassFile>,
    pub libraries: Vec<(GroupId, Renaming)>,
    /// Other names for classes, such as `int` for `integer_32`.
    pub mappings: HashMap<String, String>,
    /// Its classes that the user's override clusters replace.
    pub overridden: HashSet<String>,
}

impl<'a> System<'a> {
    /// The class that a name stands for in the code of a group.
    pub fn find_class(&mut self, name: &'a str, from: GroupId) -> Option<&'a Class<'a>> {
        let name = self.mapped(name, from);
        let own = self.load(name, from);
        if own.is_some() || from == BASE {
            return own;
        }
        let (mut found, mut name_in_base) = (None::<&Class>, Some(name));
        for index in 0..self.groups[from].libraries.len() {
            let (library, renaming) = &self.groups[from].libraries[index];
            let (library, own_name) = (*library, renaming.own_name(name));
            let own_name = own_name.map(|own| {
                if own == name {
                    name
                } else {
                    self.arena.alloc_str(own)
                }
            });
            if library == BASE {
                // Several libraries make up the base, and one that changes the name has the say.
                if own_name != Some(name) {
                    name_in_base = own_name.or(name_in_base.filter(|&known| known != name));
                }
            } else if let Some(class) =
                own_name.and_then(|own| self.load(self.mapped(own, library), library))
                && let Some(rival) = found.replace(class).filter(|&rival| rival != class)
            {
                let file = &self.files[rival.ast.name.pos.file as usize].name;
                let message =
                    format!("class {class} is also declared in {file}: rename one in the .ecf");
                self.errors
                    .push(Error::at(class.ast.name.pos, message).breaking("VSCN"));
            }
        }
        // A class of a library that is used only indirectly is accepted too.
        let is_direct = |id| self.groups[from].libraries.iter().any(|used| used.0 == id);
        let others = (BASE + 1..self.groups.len()).filter(|&id| !is_direct(id));
        let mut others = Vec::from_iter(others.chain([USERS])).into_iter();
        found
            .or_else(|| self.load(name_in_base?, BASE))
            .or_else(|| others.find_map(|group| self.load(name, group)))
    }

    fn mapped(&self, name: &'a str, group: GroupId) -> &'a str {
        let mapping = self.groups[group].mappings.get(name);
        mapping.map_or(name, |class| self.arena.alloc_str(class))
    }

    fn load(&mut self, mut name: &'a str, group: GroupId) -> Option<&'a Class<'a>> {
        if group == BASE {
            name = library::unaliased(name, self.uses_eiffel_base);
        }
        if let Some(class) = self.classes.get(&(group, name)) {
            return Some(class);
        }
        let Group {
            unread, overridden, ..
        } = &mut self.groups[group];
        let is_on_disk = unread.contains_key(name)
            && (group != BASE || self.uses_eiffel_base && library::gives_way(name));
        if is_on_disk && overridden.contains(name) {
            return self.classes.get(&(USERS, name)).copied();
        }
        let outcome = if is_on_disk {
            let file = unread.remove(name)?;
            let origin = if group == BASE {
                Origin::Base
            } else {
                Origin::SourceLibrary
            };
            self.read_classes(&file, group, origin)
        } else if group == BASE {
            self.declare_embedded(name, library::text(name)?)
        } else {
            return None;
        };
        self.report(outcome);
        self.classes.get(&(group, name)).copied()
    }

    /// A class that the language itself relies on.
    pub fn base_class(&mut self, name: &'static str) -> &'a Class<'a> {
        // If the real class is broken, that has been reported, and the embedded one stands in.
        match self.load(name, BASE).or_else(|| self.load(name, BASE)) {
            Some(class) => class,
            None => unreachable!(
                "the embedded class {name} is broken: {:?}",
                self.errors.last()
            ),
        }
    }

    pub fn has_eiffel_base(&self) -> bool {
        self.groups[BASE].unread.contains_key("any")
    }
}
