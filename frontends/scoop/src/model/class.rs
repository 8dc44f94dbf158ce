//! Reading classes, and finding them by name.

use super::{System, identified, library};
use crate::error::{Error, Result, bail};
use crate::syntax::{self, ast};
use scoopc_ir::Type;
use std::{borrow::Cow, fmt, path::Path};

/// Positions hold 32-bit offsets.
const MAX_FILE_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    User,
    /// A library that an `.ecf` gives as source.
    SourceLibrary,
    /// The library that ships with the compiler.
    Base,
}

pub struct SourceFile {
    pub name: String,
    pub text: Cow<'static, str>,
    pub origin: Origin,
}

pub struct Class<'a> {
    id: u32,
    pub ast: ast::Class<'a>,
    pub origin: Origin,
    /// How the values of a basic class are held.
    pub basic: Option<Type>,
}
identified!(Class);

impl Class<'_> {
    /// Is it the base library's class of this name?
    pub fn is(&self, name: &str) -> bool {
        self.origin == Origin::Base && self.ast.name.text == name
    }

    pub fn has_mark(&self, mark: ast::ClassMark) -> bool {
        self.ast.marks.contains(&mark)
    }

    /// May the class that it stands for have this feature, although this one lacks it?
    pub fn may_lack(&self, feature: &str) -> bool {
        self.origin == Origin::Base && library::may_lack(self.ast.name.text, feature)
    }
}

impl fmt::Display for Class<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.ast.name.text.to_uppercase())
    }
}

impl<'a> System<'a> {
    /// Registers a text for diagnostics, and returns it with its number.
    pub fn add_file(
        &mut self,
        name: String,
        text: Cow<'static, str>,
        origin: Origin,
    ) -> (&'a str, u32) {
        let kept = match &text {
            Cow::Borrowed(text) => *text,
            Cow::Owned(text) => self.arena.alloc_str(text),
        };
        self.files.push(SourceFile { name, text, origin });
        (kept, self.files.len() as u32 - 1)
    }

    pub fn read_file(&mut self, path: &Path, origin: Origin) -> Result<(&'a str, u32)> {
        let name = path.display().to_string();
        match self.disk.read(path) {
            Ok(text) if text.len() > MAX_FILE_BYTES => {
                Err(Error::unlocated(format!("{name} is over 1 GiB long")))
            }
            Ok(text) => Ok(self.add_file(name, text.into(), origin)),
            Err(error) => Err(Error::unlocated(format!("cannot read {name}: {error}"))),
        }
    }

    pub fn read_classes(&mut self, path: &Path, origin: Origin) -> Result<()> {
        let file = self.read_file(path, origin)?;
        self.declare_classes(file, origin)
    }

    fn declare_classes(&mut self, (text, file): (&'a str, u32), origin: Origin) -> Result<()> {
        for ast in syntax::parse_classes(self.arena, text, file)? {
            let class: &Class = self.arena.alloc(Class {
                id: self.fresh_id(),
                ast,
                origin,
                basic: library::basic_type(ast.name.text).filter(|_| origin == Origin::Base),
            });
            if let Some(first) = self.classes.insert((origin, ast.name.text), class) {
                let file = &self.files[first.ast.name.pos.file as usize].name;
                bail!(ast.name.pos, "class {class} is also declared in {file}");
            }
            if origin == Origin::User {
                self.user_classes.push(class);
            }
        }
        Ok(())
    }

    /// The class that a name stands for in code of the given origin.
    pub fn find_class(&mut self, name: &'a str, from: Origin) -> Option<&'a Class<'a>> {
        let searched: &[Origin] = match from {
            Origin::User => &[Origin::User, Origin::SourceLibrary, Origin::Base],
            Origin::SourceLibrary => &[Origin::SourceLibrary, Origin::Base, Origin::User],
            Origin::Base => &[Origin::Base],
        };
        searched.iter().find_map(|&origin| self.load(name, origin))
    }

    fn load(&mut self, name: &'a str, origin: Origin) -> Option<&'a Class<'a>> {
        let name = if origin == Origin::Base {
            library::unaliased(name)
        } else {
            name
        };
        if let Some(class) = self.classes.get(&(origin, name)) {
            return Some(class);
        }
        let outcome = match origin {
            Origin::User => return None,
            Origin::SourceLibrary => {
                let path = self.unread.remove(name)?;
                self.read_classes(&path, origin)
            }
            Origin::Base => {
                let file = self.add_file(format!("<base>/{name}.e"), library::text(name)?, origin);
                self.declare_classes(file, origin)
            }
        };
        self.report(outcome);
        self.classes.get(&(origin, name)).copied()
    }

    /// A class that the language itself relies on.
    pub fn base_class(&mut self, name: &'static str) -> &'a Class<'a> {
        match self.load(name, Origin::Base) {
            Some(class) => class,
            None => unreachable!(
                "the embedded class {name} is broken: {:?}",
                self.errors.last()
            ),
        }
    }
}
