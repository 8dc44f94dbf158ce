//! Finds the definition of a symbol, as a linker would, and keeps track of the symbols in use.

use super::names::Declared;
use super::place::{At, Term};
use super::units::Role;
use super::{Compiler, Pending};
use crate::error::{Fault, Result};
use crate::types::Ty;
use crate::{Search, library};
use scoopc_ir::{Proc, ProcId};

/// The library names a function with this prefix to get the program's own, if that has one.
const USERS_PREFIX: &str = "__scoopc_users_";

#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub unit: usize,
    pub name: &'a str,
    pub declared: Declared<'a>,
}

impl<'a> Compiler<'a> {
    pub(super) fn definition_in(
        &mut self,
        unit: usize,
        name: &'a str,
    ) -> Result<Option<Definition<'a>>> {
        if !self.units[unit].may_define(name) {
            return Ok(None);
        }
        let own = self.declared(unit, name)?;
        let (is_weak, mut target) = (self.units[unit].weak_names.contains(name), name);
        let mut seen = Vec::new();
        while self.units[unit].aliases.contains(target) && !seen.contains(&target) {
            seen.push(target);
            target = self.units[unit].symbols[target];
            self.declared(unit, target)?;
        }
        let declared = self.declared(unit, target)?.filter(|it| it.is_defined);
        Ok(declared.map(|declared| Definition {
            unit,
            name: target,
            declared: Declared {
                is_static: own.is_some_and(|it| it.is_static),
                is_weak: own.map_or(is_weak, |it| it.is_weak),
                ..declared
            },
        }))
    }

    /// A linker gives a variable without a value the greatest size that any unit asks for.
    fn is_larger(&mut self, one: &Declared<'a>, other: &Declared<'a>) -> Result<bool> {
        self.complete(one.ty)?;
        self.complete(other.ty)?;
        let [one, other] = [one, other].map(|it| self.layouts.measure(it.ty).map(|it| it.0));
        Ok(one > other)
    }

    fn is_from_system(&self, declared: &Declared) -> bool {
        !self.program.is_users(declared.span)
    }

    /// The strongest definition with external linkage. One in a system header is only there to be inlined.
    fn exported(&mut self, role: Role, name: &'a str) -> Result<Option<Definition<'a>>> {
        let strength = |it: &Definition| (it.declared.code.is_some(), !it.declared.is_weak);
        let mut best: Option<Definition> = None;
        for unit in 0..self.units.len() {
            if self.units[unit].role != role {
                continue;
            }
            let Some(found) = self.definition_in(unit, name)? else {
                continue;
            };
            let is_inline = found.declared.is_weak && self.is_from_system(&found.declared);
            // A candidate with a `main` is another program.
            if found.declared.is_static
                || is_inline
                || role == Role::Candidate && self.definition_in(unit, "main")?.is_some()
            {
                continue;
            }
            match best {
                Some(old) if [strength(&old), strength(&found)] == [(true, true); 2] => {
                    let other = &self.program.files[self.units[old.unit].file].name;
                    let advice = match role {
                        Role::Candidate => "; name the right one among the inputs",
                        _ => "",
                    };
                    let message =
                        format!("`{name}` is defined in two files, here and in {other}{advice}");
                    return Err(Fault::error(found.declared.span, message));
                }
                Some(old)
                    if [strength(&old), strength(&found)] == [(false, true); 2]
                        && self.is_larger(&found.declared, &old.declared)? =>
                {
                    best = Some(found)
                }
                Some(old) if strength(&old) >= strength(&found) => {}
                _ => best = Some(found),
            }
        }
        Ok(best)
    }

    /// The definition that the name has for the current unit, among the program's own units. The
    /// library sees none of those.
    pub(super) fn users_definition(&mut self, name: &'a str) -> Result<Option<Definition<'a>>> {
        let own = self.body.unit;
        if self.units[own].role == Role::Library {
            return Ok(None);
        }
        match self.declared(own, name)? {
            Some(declared) if declared.is_static => self.definition_in(own, name),
            _ => self.exported(Role::Program, name),
        }
    }

    /// Makes a candidate part of the program, if it defines the symbol.
    fn pull_in(&mut self, symbol: &'a str, search: Search) -> Result<Option<Definition<'a>>> {
        self.add_candidates(symbol, search)?;
        let found = self.exported(Role::Candidate, symbol)?;
        if let Some(Definition { unit, .. }) = found {
            self.pulled_units.push(unit);
            self.set_role(unit, Role::Program)?;
        }
        Ok(found)
    }

    fn librarys_definition(&mut self, symbol: &'a str) -> Result<Option<Definition<'a>>> {
        let plain = library::plain_name(symbol, self.layouts.model);
        for may_add in [false, true] {
            if may_add {
                self.add_system_library(plain)?;
            }
            for name in [symbol, plain] {
                if let Some(found) = self.exported(Role::Library, name)? {
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    fn resolve(&mut self, name: &'a str) -> Result<Option<Definition<'a>>> {
        let own = self.body.unit;
        let declared = self.declared(own, name)?;
        let is_static = declared.is_some_and(|it| it.is_static);
        if self.units[own].role == Role::Library {
            if let Some(name) = name.strip_prefix(USERS_PREFIX) {
                let users = self.exported(Role::Program, name)?;
                return users.map_or_else(|| self.librarys_definition(name), |it| Ok(Some(it)));
            }
            return match is_static {
                true => self.definition_in(own, name),
                false => self.librarys_definition(name),
            };
        }
        let symbol = self.units[own].symbols.get(name).copied().unwrap_or(name);
        for name in [name, symbol] {
            if let Some(found) = self.users_definition(name)? {
                return Ok(Some(found));
            }
        }
        if is_static {
            return Ok(None);
        }
        // What the project declares itself is its own, and what the system declares is the system's.
        let is_projects = declared.is_some_and(|it| !self.is_from_system(&it));
        if is_projects && let Some(found) = self.pull_in(symbol, Search::Likely)? {
            return Ok(Some(found));
        } else if let Some(found) = self.librarys_definition(symbol)? {
            return Ok(Some(found));
        } else if let Some(inline) = self.definition_in(own, name)? {
            return Ok(Some(inline));
        }
        let search = if is_projects {
            Search::Exhaustive
        } else {
            Search::Likely
        };
        self.pull_in(symbol, search)
    }

    /// What a name with linkage stands for, with the type of its definition, if it has one.
    pub(super) fn link(&mut self, name: &'a str) -> Result<Option<Term<'a>>> {
        let (key, span) = ((self.body.unit, name), self.body.span);
        if let Some(known) = self.references.get(&key) {
            return Ok(known.clone());
        }
        let term = self.resolve(name)?.map(|it| self.entity(it)).transpose()?;
        self.references.insert(key, term.clone());
        self.body.span = span;
        Ok(term)
    }

    pub(super) fn library_function(&mut self, name: &'static str) -> Result<Option<ProcId>> {
        let library = self.units_in(Role::Library)[0];
        let term = self.at_file_scope(library, |this| this.link(name))?;
        Ok(match term.map(|it| it.at) {
            Some(At::Function(proc)) => Some(proc),
            _ => None,
        })
    }

    /// Has the definition compiled, once.
    pub(super) fn entity(
        &mut self,
        Definition {
            unit,
            name,
            declared,
        }: Definition<'a>,
    ) -> Result<Term<'a>> {
        if let Some(known) = self.entities.get(&(unit, name)) {
            return Ok(known.clone());
        }
        if self.units[unit].role == Role::Library {
            self.note_use(name);
        }
        let term = match (declared.ty, declared.code) {
            (Ty::Function(signature), Some(code)) => {
                let proc = self.program.procs.push(Proc::new(name.to_owned()));
                self.signatures.insert(proc, signature);
                self.pending.push(Pending::Function(proc, unit, code));
                Term {
                    at: At::Function(proc),
                    ty: declared.ty,
                }
            }
            _ => self.at_file_scope(unit, |this| {
                this.body.span = declared.span;
                this.static_object(name, declared, &mut |this, term| {
                    drop(this.entities.insert((unit, name), term))
                })
            })?,
        };
        self.entities.insert((unit, name), term.clone());
        Ok(term)
    }

    /// Whether code that `main` can reach uses this symbol of the library. If that turns out
    /// later, the function that asks is compiled again.
    pub(super) fn uses(&mut self, symbol: &'a str) -> bool {
        let is_used = self.used.contains(symbol);
        if !is_used {
            self.depend_on(symbol);
        }
        is_used
    }

    pub(super) fn note_use(&mut self, symbol: &'a str) {
        if self.used.insert(symbol) {
            self.invalidate(symbol);
        }
    }

    /// Has the function that is being compiled compiled again when the subject changes.
    pub(super) fn depend_on(&mut self, subject: &'a str) {
        let dependents = self.dependents.entry(subject).or_default();
        dependents.extend(self.current.filter(|it| dependents.last() != Some(it)));
    }

    pub(super) fn invalidate(&mut self, subject: &str) {
        for work in self.dependents.remove(subject).unwrap_or_default() {
            self.outdated
                .extend((!self.outdated.contains(&work)).then_some(work));
        }
    }
}
