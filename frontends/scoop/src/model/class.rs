//! Reading classes.

use super::{BASE, ClassFile, GroupId, Settings, System, identified, library};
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
    /// The library that ships with the compiler, or the real one in its place.
    Base,
}

pub struct SourceFile {
    pub name: String,
    pub text: Cow<'static, str>,
    pub origin: Origin,
    pub settings: Settings,
}

pub struct Class<'a> {
    id: u32,
    pub ast: ast::Class<'a>,
    pub origin: Origin,
    pub group: GroupId,
    /// It ships with the compiler.
    pub is_embedded: bool,
    /// It is in an override cluster.
    overrides: bool,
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
        self.is_embedded && library::may_lack(self.ast.name.text, feature)
    }

    /// Does it behave like a container or string of EiffelBase, but work differently inside?
    pub fn is_model(&self) -> bool {
        self.is_embedded && library::is_model(self.ast.name.text)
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
        self.files.push(SourceFile {
            name,
            text,
            origin,
            settings: Settings::default(),
        });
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

    pub fn read_classes(&mut self, file: &ClassFile, group: GroupId, origin: Origin) -> Result<()> {
        let (text, number) = self.read_file(&file.path, origin)?;
        self.files[number as usize].settings = file.settings.clone();
        for ast in syntax::parse_classes(self.arena, text, number)? {
            let name = self
                .arena
                .alloc_str(&file.renaming.visible_name(ast.name.text));
            let class = Class {
                id: self.fresh_id(),
                ast,
                origin,
                group,
                is_embedded: false,
                overrides: file.overrides,
                basic: None,
            };
            self.declare(name, class)?;
        }
        Ok(())
    }

    pub(super) fn declare_embedded(
        &mut self,
        name: &'a str,
        text: Cow<'static, str>,
    ) -> Result<()> {
        let (text, file) = self.add_file(format!("<base>/{name}.e"), text, Origin::Base);
        for ast in syntax::parse_classes(self.arena, text, file)? {
            let class = Class {
                id: self.fresh_id(),
                ast,
                origin: Origin::Base,
                group: BASE,
                is_embedded: true,
                overrides: false,
                basic: library::basic_type(name),
            };
            self.declare(name, class)?;
        }
        Ok(())
    }

    /// The classes of override clusters come first.
    fn declare(&mut self, name: &'a str, class: Class<'a>) -> Result<()> {
        let class: &Class = self.arena.alloc(class);
        match *self.classes.entry((class.group, name)).or_insert(class) {
            first if first.overrides && !class.overrides => {}
            first if first != class => {
                let file = &self.files[first.ast.name.pos.file as usize].name;
                bail!(
                    class.ast.name.pos,
                    VSCN,
                    "class {class} is also declared in {file}"
                );
            }
            _ if class.origin == Origin::User => self.user_classes.push(class),
            _ => {}
        }
        Ok(())
    }

    pub fn settings(&self, class: &Class) -> &Settings {
        &self.files[class.ast.name.pos.file as usize].settings
    }
}
