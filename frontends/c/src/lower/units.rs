//! The translation units of a program, with those that are read only once a symbol needs them.

use super::Compiler;
use super::names::Unit;
use crate::error::{Fault, Result};
use crate::syntax::outline::Outline;
use crate::syntax::token::Token;
use crate::{Search, SourceText, library, syntax};
use foldhash::HashSet;
use scoopc_ir::{File, FileId, Routine};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Program,
    /// Like a member of an archive, it becomes part of the program if it defines what that lacks.
    Candidate,
    Library,
}

/// The headers that the preprocessor has entered as the system's.
fn system_headers(text: &str) -> HashSet<&str> {
    let name = |(end, _)| {
        let line = text[..end].rsplit('\n').next()?;
        line.strip_prefix("# 1 \"")
    };
    text.match_indices("\" 1 3").filter_map(name).collect()
}

/// Each name in a `#pragma weak`, and the symbol that it is to stand for, if any.
fn weak_pragmas(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    text.match_indices("pragma").filter_map(|(at, word)| {
        let before = text[..at].rsplit('\n').next()?;
        let line = text[at + word.len()..].lines().next()?.trim_start();
        let names = line.strip_prefix("weak").filter(|_| before.trim() == "#")?;
        let mut names = names.split('=').map(str::trim);
        Some((names.next()?, names.next()))
    })
}

impl<'a> Compiler<'a> {
    pub(super) fn file_named(&mut self, name: &str, is_system: bool) -> FileId {
        let files = &mut self.program.files;
        let library = is_system || name.starts_with('<') && name != "<stdin>";
        *self.file_ids.entry(name.to_owned()).or_insert_with(|| {
            let name = name.to_owned();
            files.push(File { name, library })
        })
    }

    pub(super) fn add_unit(&mut self, source: crate::Unit, role: Role) -> Result<()> {
        let text = self.arena.alloc_str(&source.text);
        let (file, system) = (self.file_named(&source.name, false), system_headers(text));
        let mut file_named = |name: &str| self.file_named(name, system.contains(name));
        let mut tokens = syntax::tokenize(text, file, &mut file_named)?;
        self.restore_columns(&mut tokens);
        let outline = Outline::of(self.arena.alloc_slice_copy(&tokens));
        let mut unit = Unit::new(outline, file, &source);
        for (name, target) in weak_pragmas(text) {
            unit.weak_names.insert(name);
            unit.aliases.extend(target.map(|_| name));
            unit.symbols.extend(target.map(|target| (name, target)));
        }
        self.units.push(unit);
        self.set_role(self.units.len() - 1, role)
    }

    fn restore_columns(&mut self, tokens: &mut [Token]) {
        for line in
            tokens.chunk_by_mut(|a, b| (a.span.file, a.span.line) == (b.span.file, b.span.line))
        {
            let id = line[0].span.file;
            let File {
                name,
                library: false,
            } = &self.program.files[id]
            else {
                continue;
            };
            let read = || {
                Some(SourceText::new(
                    self.arena.alloc_str(&self.toolchain.source(name)?),
                ))
            };
            if let Some(source) = self.source_texts.entry(id).or_insert_with(read) {
                source.restore_columns(line);
            }
        }
    }

    /// Adds the functions of the inputs that nothing has needed, so that a proof can name them.
    pub(super) fn add_unused_routines(&mut self) {
        let place = |routine: &Routine| (routine.name.clone(), routine.span.file);
        let compiled = HashSet::from_iter(self.program.routines.values().map(place));
        let mut unused = Vec::new();
        for unit in self
            .units_in(Role::Program)
            .into_iter()
            .filter(|unit| !self.pulled_units.contains(unit))
        {
            let Unit { outline, file, .. } = &self.units[unit];
            for (&name, items) in &outline.names {
                let definitions = items
                    .iter()
                    .map(|&item| &outline.items[item])
                    .filter(|item| {
                        item.has_code && item.tokens.last().is_some_and(|last| last.text == "}")
                    });
                let names = definitions
                    .filter_map(|item| item.tokens.iter().find(|token| token.text == name));
                unused.extend(names.filter(|token| token.span.file == *file).map(|token| {
                    Routine {
                        name: name.to_owned(),
                        span: token.span,
                    }
                }));
            }
        }
        unused.sort_by_key(|routine| routine.span);
        for routine in unused
            .into_iter()
            .filter(|routine| !compiled.contains(&place(routine)))
        {
            self.program.routines.push(routine);
        }
    }

    pub(super) fn set_role(&mut self, unit: usize, role: Role) -> Result<()> {
        self.units[unit].role = role;
        match role {
            Role::Program => self.collect_constructors(unit),
            Role::Candidate | Role::Library => Ok(()),
        }
    }

    pub(super) fn units_in(&self, role: Role) -> Vec<usize> {
        Vec::from_iter((0..self.units.len()).filter(|&unit| self.units[unit].role == role))
    }

    pub(super) fn add_library(&mut self, text: String, wraps: bool) -> Result<()> {
        let name = super::START.to_owned();
        self.add_unit(
            crate::Unit {
                name,
                text,
                wraps,
                unwinds: false,
            },
            Role::Library,
        )
    }

    /// Does nothing unless that part of the library is still missing, and may define the symbol.
    pub(super) fn add_system_library(&mut self, symbol: &str) -> Result<()> {
        if self.units_in(Role::Library).len() > 1 || !library::system_may_define(symbol) {
            return Ok(());
        }
        let text = self.toolchain.preprocess(library::SYSTEM);
        let text = text.map_err(|sentence| Fault::error(self.body.span, sentence))?;
        // Its sums are the kernel's, and no concern of the user's.
        self.add_library(text, true)
    }

    pub(super) fn add_candidates(&mut self, symbol: &str, search: Search) -> Result<()> {
        let units = self.toolchain.candidates(symbol, search);
        let units = units.map_err(|sentence| Fault::error(self.body.span, sentence))?;
        units
            .into_iter()
            .try_for_each(|unit| self.add_unit(unit, Role::Candidate))
    }
}
